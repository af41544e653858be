"""Simulates the netlist of an entry's best run. Until that passes, the run has the caveat `unchecked-netlist`."""

from dataclasses import dataclass, replace

from athena.campaign.entry import Entry, job_of
from athena.campaign.request import Request
from athena.execute.runner import Runner
from athena.model.caveat import Caveat
from athena.model.measurement import Measurement
from athena.model.plan import Stage
from athena.model.verification import Verification
from athena.model.vocabulary import Status
from athena.results.database import Database
from athena.results.lookup import winners_of
from athena.results.rows import Query
from athena.search.protocol import Trial
from athena.support.errors import AthenaError

Netlist = tuple[str, tuple[Stage, ...]]


def _netlist_of(entry: Entry, trial: Trial, found: Measurement) -> Netlist | None:
    """None unless the flow gives a netlist, and the core has a protocol to drive it through."""
    variant = entry.prepared.variant
    if found.status != Status.OK or not entry.prepared.verification.vectors_checked:
        return None
    return entry.flow.netlist_stages(job_of(variant, entry.target, entry.flow, trial, entry.point), found)


def marked_unchecked(entry: Entry, trial: Trial, found: Measurement) -> Measurement:
    if _netlist_of(entry, trial, found) is None:
        return found
    return replace(found, caveats=(*found.caveats, Caveat.UNCHECKED_NETLIST))


@dataclass(frozen=True)
class NetlistCheck:
    entry: Entry
    run_id: int
    netlist_name: str
    stages: tuple[Stage, ...]

    def simulate(self, runner: Runner, timeout_s: float) -> Verification | AthenaError:
        """A netlist that cannot be simulated is not known to be wrong, so that gives an error and no verdict."""
        from athena.verification.check import check_netlist

        try:
            prepared = self.entry.prepared
            return check_netlist(prepared.variant, self.stages, runner, timeout_s, prepared.verification)
        except AthenaError as error:
            return error


def next_check(database: Database, request: Request, entry: Entry) -> NetlistCheck | None:
    """The check of a run that the rankings will show, if there is one still to be checked."""
    query = Query(request.objective, max_area=request.settings.max_area)
    with database.read() as connection:
        winners = winners_of(connection, entry.entry_id, query)
    for run in winners:
        if run.netlist_checked:
            continue
        if netlist := _netlist_of(entry, Trial(run.options, run.seed, run.target_mhz), run.measurement):
            return NetlistCheck(entry, run.id, *netlist)
    return None
