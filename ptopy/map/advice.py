"""What bounds a run, and the change that shortens it most."""

from collections import Counter
from typing import NamedTuple

from xdsl.ir import Operation

from ptopy.diagnostics import counted
from ptopy.dialects.pto.transfers import TLoadOp
from ptopy.map.experiments import experiments
from ptopy.map.survey import Survey
from ptopy.sim.timeline.model import Timeline
from ptopy.sim.values import Footprint

_LEAST_GAIN = 0.02
_RELOADED = 0.25  # the share of the time of loads from which repeats are pointed out


class Bound(NamedTuple):
    core: str
    pipe: str
    share: float

    def __str__(self) -> str:
        return f"{self.pipe} of {self.core}, busy for {self.share:.0%} of the run"


def bound_of(timeline: Timeline) -> Bound | None:
    busy = timeline.busy()
    bounds = (Bound(core, pipe, time / timeline.length) for core in busy for pipe, time in busy[core].items())
    return max(bounds, key=lambda bound: bound.share, default=None)


def heaviest(survey: Survey, bound: Bound) -> str:
    """Where the time of the busiest pipe goes."""
    cycles, reloaded = Counter[Operation](), Counter[Operation]()
    seen: set[Footprint] = set()
    for each, work in survey.work:
        if (each.core, each.row) == bound[:2]:
            cycles[work.op] += each.end - each.start
            reloaded[work.op] += (each.end - each.start) * (
                isinstance(work.op, TLoadOp) and seen.issuperset(work.reads)
            )
            seen.update(work.reads)
    if not cycles.total():
        return ""
    if (share := reloaded.total() / cycles.total()) >= _RELOADED:
        return (
            f"{share:.0%} of {bound.pipe}'s time loads bytes again, "
            f"most at line {survey.line(reloaded.most_common(1)[0][0])}"
        )
    op, most = cycles.most_common(1)[0]
    return f"{op.name} at line {survey.line(op)} takes {most / cycles.total():.0%} of {bound.pipe}'s time"


def next_step(survey: Survey) -> str:
    """Only a change that has been compiled and timed is advised."""
    lacks_trips = 0 in survey.assumed.values() and survey.ops_left_out
    if survey.run is None or survey.timeline is None or lacks_trips or bound_of(survey.timeline) is None:
        return "Give arguments for which the kernel runs and has work to do, as NAME=VALUE."
    tried, now = list(experiments(survey)), survey.run.length
    best = min(tried, key=lambda each: each.cycles, default=None)
    if best and best.cycles < (1 - _LEAST_GAIN) * now:
        return (
            f"{best.advice}. That takes {counted(best.cycles, 'cycle')}, {1 - best.cycles / now:.0%} fewer."
        )
    remarks = [*survey.ctx.diagnostics, *(remark for each in tried for remark in each.remarks)]
    reasons = (f" {each.message.partition('op ')[2]}" for each in remarks if "no room" in each.message)
    loop = next(reasons, None)
    return "None of the changes that were tried gains." + (
        f" A loop{loop}, so smaller tiles may." if loop else ""
    )
