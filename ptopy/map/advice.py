"""What bounds a run, and the one change that is likeliest to shorten it."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from xdsl.ir import Operation

from ptopy.dialects.pto.transfers import TLoadOp
from ptopy.map.survey import Buffer, Survey
from ptopy.map.tables import size_text
from ptopy.sim.events import Work
from ptopy.sim.timeline.model import Slice, Timeline
from ptopy.sim.timeline.modelled import FIFO_SLOT
from ptopy.sim.values import Footprint
from ptopy.target import Space

_SATURATED = 0.8  # a pipe this busy leaves little for overlap to gain
_RELOADED = 0.25  # the share of loaded bytes from which keeping them pays

_LIGHTEN = {
    "S": "Replace scalar loops by tile ops",
    "V": "Merge Vector ops, or move some of their work to the Cube core",
    "M": "The Cube unit sets the pace, so only a narrower type or fewer products will help",
    "MTE1": "Use each tile in left and right for more products",
    "MTE2": "Load less, or a narrower type",
    "MTE3": "Store less, or a narrower type",
    "FIX": "Accumulate longer before draining acc, or drain to a narrower type",
}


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


def next_step(survey: Survey) -> str:
    timeline = survey.timeline
    lacks_trips = 0 in survey.assumed.values() and survey.ops_left_out
    if timeline is None or lacks_trips or (bound := bound_of(timeline)) is None:
        return "Give arguments for which the kernel runs and has work to do, as NAME=VALUE."
    if bound.share >= _SATURATED:
        return _lighten(survey, bound)
    # Each obstacle is weighed by how often it lies on the path that sets the length.
    path = timeline.critical_path()
    obstacles = [*_full_barriers(survey, path), *_reuses(survey, path), *_turns(survey, path)]
    if obstacles:
        return max(obstacles, key=lambda obstacle: obstacle[0])[1]
    return (
        "The run is one chain of ops that each need the last. "
        "Give each block more tiles, so that loads, compute and stores can overlap."
    )


def _lighten(survey: Survey, bound: Bound) -> str:
    on_pipe = [(each, work) for each, work in survey.work if (each.core, each.row) == bound[:2]]
    cycles, reloaded = Counter[Operation](), Counter[Operation]()
    seen: set[Footprint] = set()
    for each, work in on_pipe:
        cycles[work.op] += each.end - each.start
        if bound.pipe == "MTE2" and isinstance(work.op, TLoadOp) and seen.issuperset(work.reads):
            reloaded[work.op] += each.end - each.start
        seen.update(work.reads)
    if reloaded.total() >= _RELOADED * cycles.total():
        line, share = survey.line(reloaded.most_common(1)[0][0]), reloaded.total() / cycles.total()
        return f"Keep what line {line} loads in local memory: {share:.0%} of MTE2's time loads bytes again."
    op, most = cycles.most_common(1)[0]
    share, line = most / cycles.total(), survey.line(op)
    return f"{_LIGHTEN[bound.pipe]}. {op.name} at line {line} takes {share:.0%} of {bound.pipe}'s time."


def _full_barriers(survey: Survey, path: list[Slice]) -> Iterator[tuple[int, str]]:
    last_work = max((place for place, each in enumerate(path) if each.kind == "op"), default=0)
    stalls = (each for each in path[:last_work] if each.kind == "stall" and each.name == "barrier ALL")
    for op, count in Counter(each.event.op for each in stalls if each.event).most_common(1):
        yield (
            count + 1,  # it also hides every reuse behind it
            f"Get rid of the full barrier at line {survey.line(op)}, which stops all pipes.",
        )


def _reuses(survey: Survey, path: list[Slice]) -> Iterator[tuple[int, str]]:
    """A pipe waits to overwrite bytes that another is still reading."""
    works = [each.event for each in path if isinstance(each.event, Work)]
    waits = Counter(
        (later.op, written.memory.space, written.low, written.high)
        for earlier, later in pairwise(works)
        for written in later.writes
        if earlier.pipe is not later.pipe and any(_overlap(written, read) for read in earlier.reads)
    )
    totals = Counter[Operation]()
    for (op, space, _, _), count in waits.items():
        totals[op] += count * (space is not Space.GM)
    for op, count in (+totals).most_common(1):
        spans = [key[1:] for key in waits if key[0] is op and key[1] is not Space.GM]
        space, low, high = spans[0]
        buffer = _buffer_at(survey, op, space, low)
        name, size = (buffer.name, buffer.high - buffer.low) if buffer else ("its tile", high - low)
        free = survey.arch.memories[space].real_capacity - survey.used_bytes(space)
        verdict = "" if size <= free else ", so shrink the tiles first"
        action = "Double-buffer" if len(spans) == 1 else "Add a slot to"
        yield (
            count,
            f"{action} {name}: {op.name} at line {survey.line(op)} "
            "waits for its old contents to be read. "
            f"A slot takes {size_text(size)}, and {space} has {size_text(max(free, 0))} free{verdict}.",
        )


def _overlap(one: Footprint, other: Footprint) -> bool:
    return one.memory is other.memory and one.low < other.high and other.low < one.high


def _buffer_at(survey: Survey, user: Operation, space: Space, address: int) -> Buffer | None:
    """Where buffers share bytes, the one that the op names is meant."""
    found = [each for each in survey.buffers if each.space is space and each.low <= address < each.high]
    return max(
        found, key=lambda each: any(result in user.operands for result in each.op.results), default=None
    )


def _turns(survey: Survey, path: list[Slice]) -> Iterator[tuple[int, str]]:
    """The path leaves a core and comes back to it, so the cores wait for each other in turn."""
    waits = [later for earlier, later in pairwise(path) if earlier.core != later.core and later.event]
    for is_slot in (True, False):
        found = [each.event.op for each in waits if each.event and each.name.endswith(FIFO_SLOT) == is_slot]
        if not found or (count := len(found) if is_slot else (len(found) - 1) // 2) < 1:
            continue
        line = survey.line(Counter(found).most_common(1)[0][0])
        if is_slot:
            yield count, f"Raise slot_num: the push at line {line} waits for a free slot."
        else:
            yield count, f"The cores take turns at line {line}. Let the producer run some tiles ahead."
