"""Every variant of every bundled core, with the official vectors where they are at hand."""

from pathlib import Path

import pytest

from athena.hdl.elaborate import elaborate
from athena.model.design.load import bundled_manifests, load_design
from athena.model.design.sweep import expand
from athena.verification.check import verify

KAT = Path(__file__).resolve().parents[3] / "shared" / "kat"
# Values that a family or a bundled campaign sets, beyond the manifests' own sweeps.
FURTHER = [
    ("sha256", {"LUT_RAM": [0]}),
    ("bmw256", {"FOLDED": [1]}),
    ("sm3", {"LUT_RAM": [0]}),
    ("ascon-hash256", {"ROUNDS": [6]}),
    ("groestl256", {"SBOX_BRAM": [0], "SBOX_TABLE": [1]}),
    ("groestl256", {"SBOX_BRAM": [1], "ROUND_CYCLES": [2]}),
]
VARIANTS = [variant for path in bundled_manifests().values() for variant in expand(load_design(path))]
VARIANTS += [expand(load_design(f"bundled:{name}"), values)[0] for name, values in FURTHER]

MCEVOY = {512: {1: 68, 2: 38, 4: 23}, 1024: {1: 84, 2: 46, 4: 27}}
KAPS = {
    "blake256": (290, 290),
    "groestl256": (389, 547),
    "jh256": (800, 801),
    "keccak256": (2396, 3764),
    "skein512-256": (2398, 2439),
    "sha256": (436, 595),
}


@pytest.mark.parametrize("variant", VARIANTS, ids=lambda variant: variant.label)
def test_it_is_right_and_takes_no_more_cycles_than_its_paper(variant, runner):
    manifest, vectors = variant.manifest, KAT / f"{variant.manifest.algorithm}.rsp"
    found = verify(elaborate(variant, runner), runner, vectors=[vectors] if vectors.exists() else [])
    assert (found.passed, found.message, found.warnings) == (True, None, ())
    busy = found.core_cycles.per_block
    assert 0 < busy <= found.cycles.per_block
    if manifest.algorithm == "ascon-hash256":
        assert found.cycles.per_block == 12 // variant.parameters.get("ROUNDS", 1)
    elif manifest.category.startswith("lightweight"):
        assert found.cycles.per_block <= KAPS[manifest.algorithm][manifest.category.endswith("bram")]
    elif manifest.name.endswith("-mcevoy"):
        assert busy <= MCEVOY[found.block_bits][variant.parameters["UNROLL"]]
    elif manifest.name == "groestl256":
        assert busy <= 10 * variant.parameters["ROUND_CYCLES"]
    elif manifest.algorithm.startswith(("sha3", "shake", "keccak")):
        assert busy == 24
        assert found.aggregate_cycles_per_block == (12 if manifest.name.endswith("-2stage") else None)
