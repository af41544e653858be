import sqlite3
from pathlib import Path

import pytest
from projects import write_design

ALONE = ("--family", "ecp5", "--no-baseline", "--format", "json")


def stored(sql):
    return sqlite3.connect("results_db/athena.sqlite").execute(sql).fetchall()


def test_samples_measure_noise_and_change_neither_the_figure_nor_the_effort(athena, fake):
    design = write_design(Path("a"))
    [before] = athena("run", design, *ALONE).json
    [after] = athena("run", design, *ALONE, "--samples", 8).json
    same = ("run_id", "tp_per_area", "runs", "budget", "cpu_s")
    assert [after[key] for key in same] == [before[key] for key in same]
    assert len(after["samples"]) == 8
    assert before["value"] in after["samples"]
    assert max(after["samples"]) > after["value"]
    assert stored("SELECT max(tp_per_area), sum(noise_only) FROM results") == [
        (pytest.approx(after["value"]), 7)
    ]
    assert "Nothing new to run" in athena("run", design, *ALONE, "--samples", 8).err


def test_only_quick_cores_are_sampled_and_the_ranking_stays_fair(athena, fake):
    for name in "ab":
        write_design(Path(name), name)
    athena("run", "a", "b", *ALONE)
    with sqlite3.connect("results_db/athena.sqlite") as connection:
        connection.execute(
            "UPDATE records SET stages = json_set(stages, '$[#-1].cpu_s', 181) "
            "WHERE run_id = (SELECT run_id FROM results WHERE design = 'b')"
        )
    Path("c.toml").write_text('designs = ["a", "b"]\nsamples = 3\nsample_within = "3m"\n')
    rows = athena("run", "--config", "c.toml", *ALONE).json
    assert {row["design"]: (len(row["samples"]), row["equal_effort"]) for row in rows} == {
        "a": (3, True),
        "b": (0, True),
    }


def test_a_later_search_runs_a_sampled_seed_for_itself_and_a_snapshot_stays(athena, fake):
    design = write_design(Path("a"))
    [sampled] = athena("run", design, *ALONE, "--samples", 8).json
    athena("snapshot", "paper")
    [searched] = athena("run", design, *ALONE, "--strategy", "seeds", "--budget", 8).json
    assert (searched["runs"], searched["value"]) == (8, max(sampled["samples"]))
    assert len(searched["samples"]) == 7
    assert athena("rank", "--snapshot", "paper", "--format", "json").json[0]["value"] == sampled["value"]


def test_the_held_out_seeds_of_a_search_count_as_samples(athena, fake):
    [row] = athena("run", write_design(Path("a")), *ALONE, "--strategy", "seeds", "--samples", 6).json
    assert (row["runs"], row["budget"], len(row["samples"])) == (5, "5 runs", 6)
    assert stored("SELECT seed FROM runs WHERE noise_only ORDER BY seed") == [(6,), (7,)]


def test_a_sample_does_not_stand_in_for_a_retracted_run(athena, fake):
    [row] = athena("run", write_design(Path("a")), *ALONE, "--samples", 3).json
    athena("retract", row["run_id"])
    ranked = athena("rank", "--format", "json")
    assert ranked.json == []
    assert "retracted" in ranked.err
    assert athena("history", "a", "--format", "json").code != 70


def test_samples_stay_samples_in_a_text_export(athena, fake):
    rows = athena("run", write_design(Path("a")), *ALONE, "--samples", 8).json
    athena("snapshot", "--export", "all.jsonl")
    athena("import", "all.jsonl", "--db", "other.sqlite")
    assert athena("rank", "--db", "other.sqlite", "--format", "json").json == rows
