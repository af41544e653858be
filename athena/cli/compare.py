"""`athena compare`."""

from dataclasses import asdict
from typing import Any

import click

from athena import api
from athena.cli.common import print_results
from athena.cli.query_options import query_options
from athena.results.compare import Comparison
from athena.results.tables.wording import figure, meaning
from athena.support.tables import Cell, Column, Table


def _table(found: Comparison) -> Table:
    caveats_a, caveats_b = (Cell("", footnotes=tuple(codes)) for codes in (found.caveats_a, found.caveats_b))
    rows = [
        (found.a, figure(found.best_a), figure(found.median_a), found.samples_a, caveats_a),
        (found.b, figure(found.best_b), figure(found.median_b), found.samples_b, caveats_b),
    ]
    numbers = [Column(name, numeric=True) for name in ("best", "median", "samples")]
    title = ", ".join(filter(None, (found.device, found.flow, found.fidelity, found.point)))
    chance = "" if found.p_value is None else f", p = {found.p_value:.2g}"
    footnotes = {code: meaning(code) for code in (*found.caveats_a, *found.caveats_b)}
    table = Table(
        [Column("design"), *numbers, Column("caveats")],
        rows,
        title=f"{title}: {found.metric}",
        notes=[f"Ratio {found.ratio:.3f}{chance}: {found.verdict}."],
        footnotes=footnotes,
    )
    return table if footnotes else table.only(range(len(table.columns) - 1))


@click.command("compare")
@click.argument("first", metavar="A")
@click.argument("second", metavar="B")
@query_options
def command(first: str, second: str, format_: str, **given: Any) -> None:
    """Say whether A and B differ by more than seed noise.

    Each is a design, a variant such as name[UNROLL=2], or a revision: name@3f2a or name@previous.
    """
    found = api.compare(first, second, **given)
    print_results(format_, [asdict(comparison) for comparison in found], map(_table, found))
