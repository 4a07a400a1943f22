"""Times the events of one block, or of blocks that wait for each other. Queues have no limit."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from math import ceil
from operator import itemgetter
from typing import NamedTuple
from weakref import WeakKeyDictionary

from ptopy.dialects import pto
from ptopy.dialects.pto.fifo import Transfer
from ptopy.dialects.pto.trace import declared_flows, source_line
from ptopy.dialects.utils.traversal import ops_of
from ptopy.sim.events import Barrier, CoreState, Event, Mark, Signal, Wait, Work
from ptopy.sim.launch import Start
from ptopy.sim.program import Program
from ptopy.sim.timeline.markers import Stamp, add_markers
from ptopy.sim.timeline.model import Arrow, Slice, SliceKind, Timeline
from ptopy.sim.timeline.pricing import Pricer, is_pipelined
from ptopy.target import Pipe
from ptopy.target.costs import ISSUE_CYCLES

FIFO_SLOT = "FIFO slot"


def pipe_name(pipe: Pipe) -> str:
    return pipe.removeprefix("PIPE_")


class _Moment(NamedTuple):
    time: int = 0
    cause: Slice | None = None


def _latest(*moments: _Moment) -> _Moment:
    return max(moments, key=itemgetter(0), default=_Moment())


class _Clock:
    """One core. A pipe may start more at `free`, and its earlier work is complete at `done`.

    `free[Pipe.S]` is thus when the next instruction is issued. `sharers` cores divide GM's bandwidth, and
    there is `room` for so many more slices.
    """

    def __init__(self, sharers: int, room: float) -> None:
        self.sharers = sharers
        self.room = room
        self.owed = 0.0  # the fraction of a cycle that micro-ops have left over
        self.free: defaultdict[Pipe, _Moment] = defaultdict(_Moment)
        self.done: defaultdict[Pipe, _Moment] = defaultdict(_Moment)
        self.work: list[Slice] = []

    def issue(self, pipe: Pipe) -> _Moment:
        """Queue one instruction. The result is when its pipe reaches it."""
        issued = self.free[Pipe.S]
        reached = _latest(self.free[pipe], issued)
        self.free[Pipe.S] = _Moment(issued.time + ISSUE_CYCLES, issued.cause)
        return reached

    def drained(self) -> _Moment:
        return _latest(*self.done.values(), *self.free.values())


class Context:
    """What the blocks of a run share."""

    def __init__(self, program: Program) -> None:
        self.arch = program.arch
        self.flows = declared_flows(ops_of(program.module, pto.TraceMarkerOp))
        self.pricer = Pricer(program.arch)
        self.source = cache(source_line)


class BlockModeller:
    """The cores of `starts` share a clock, and GM with the like cores of all `resident` blocks."""

    def __init__(self, context: Context, starts: Sequence[Start], resident: int, most_slices: float) -> None:
        self._context = context
        self._timeline = Timeline("modelled", "cycles", cores=[each.name for each in starts])
        lanes = Counter((each.block, each.kind) for each in starts)
        self._clocks = {
            each.name: _Clock(resident * lanes[each.block, each.kind], most_slices / len(starts))
            for each in starts
        }
        self._running = len(starts)
        self._raised: WeakKeyDictionary[Signal, Slice] = WeakKeyDictionary()
        self._last_set = self._last_kept = _Moment()
        self._stamps: list[Stamp] = []

    def _add(self, kind: SliceKind, event: Event, pipe: Pipe, name: str, start: _Moment, end: int) -> Slice:
        """A slice that finds no room has no event and no cause, so that it holds on to nothing."""
        core, timeline = event.core.name, self._timeline
        made = Slice(kind, core, pipe_name(pipe), name, start.time, end, self._context.source(event.op))
        timeline.totals[core, made.row, kind] += end - start.time
        clock = self._clocks[core]
        if clock.room < 1:
            timeline.is_cut = True
            return made
        clock.room -= 1
        made.event, made.cause = event, start.cause
        timeline.slices.append(made)
        if end >= self._last_kept.time:
            self._last_kept = _Moment(end, made)
        return made

    def _hold(self, event: Event, pipe: Pipe, name: str, ready: _Moment) -> Slice:
        clock = self._clocks[event.core.name]
        start = clock.issue(pipe)
        over = _latest(start, ready)
        kind: SliceKind = "sync" if over is start else "stall"
        made = self._add(kind, event, pipe, name, _Moment(start.time, over.cause), over.time + ISSUE_CYCLES)
        clock.free[pipe] = _Moment(made.end, made)
        return made

    def work(self, event: Work) -> None:
        clock, pipe = self._clocks[event.core.name], event.pipe
        cost = self._context.pricer.cost(event, clock.sharers)
        if is_pipelined(event):
            start = _latest(clock.free[pipe], clock.free[Pipe.S])
            whole, clock.owed = divmod(clock.owed + cost.body, 1)
        else:
            start, whole = clock.issue(pipe), max(ceil(cost.body), ISSUE_CYCLES)
        is_idle = start.time >= clock.done[pipe].time
        end = start.time + int(whole) + cost.head * is_idle
        made = self._add("op", event, pipe, event.op.name.removeprefix("pto."), start, end)
        made.latency = cost.tail
        self._timeline.cycles[event.op] += end - start.time
        clock.free[pipe] = _Moment(end, made)
        clock.done[pipe] = _latest(_Moment(end + cost.tail, made), clock.done[pipe])
        if made.event:
            clock.work.append(made)

    def signal(self, event: Signal) -> None:
        """A set does not hold up the later work of its pipe."""
        clock, name = self._clocks[event.core.name], f"set {_channel_name(event)}"
        start = _latest(clock.done[event.pipe], clock.issue(event.pipe))
        made = self._add("sync", event, event.pipe, name, start, start.time + ISSUE_CYCLES)
        self._raised[event] = made
        self._last_set = _latest(self._last_set, _Moment(made.end, made))

    def wait(self, event: Wait) -> None:
        if sets := [self._raised[signal] for signal in event.signals]:
            name, ready = _channel_name(event.signals[0]), _latest(*(_Moment(s.end, s) for s in sets))
            made = self._hold(event, event.pipe, f"wait {name}", ready)
            self._timeline.arrows += [Arrow(name, each, made) for each in sets if each.event and made.event]

    def barrier(self, event: Barrier) -> None:
        clock, name = self._clocks[event.core.name], f"barrier {pipe_name(event.pipe)}"
        if event.pipe is Pipe.ALL:
            self._hold(event, Pipe.S, name, clock.drained())
        else:
            self._hold(event, event.pipe, name, clock.done[event.pipe])

    def mark(self, event: Mark) -> None:
        core, op = event.core, event.op
        if isinstance(op, pto.TraceMarkerOp) and self._has_room_for_mark(core):
            payload = None if op.payload is None else int(core[op.payload])
            place = (core.block, core.name, op.group.data, op.lane.data)
            issued = len(self._clocks[core.name].work)
            source = self._context.source(op)
            self._stamps.append(Stamp(*place, op.kind.data, op.label.data, source, payload, issued))

    def _has_room_for_mark(self, core: CoreState) -> bool:
        clock = self._clocks[core.name]
        clock.room -= 1
        self._timeline.is_cut |= clock.room < 0
        return clock.room >= 0

    def _span(self, first: Stamp, last: Stamp) -> tuple[int, int]:
        """Issue runs far ahead of the pipes, so a range is drawn around the work issued inside it."""
        work = self._clocks[first.core].work
        if inside := work[first.at : last.at]:
            return min(each.start for each in inside), max(each.end for each in inside)
        moment = work[first.at - 1].end if first.at else 0
        return moment, moment

    def exit(self, core: CoreState) -> Timeline | None:
        """The result is the timeline, once the last core has returned."""
        self._running -= 1
        if self._running:
            return None
        timeline = self._timeline
        add_markers(timeline, self._stamps, self._context.flows, self._span)
        timeline.length, timeline.last = _latest(
            *(clock.drained() for clock in self._clocks.values()), self._last_set
        )
        if timeline.is_cut:  # the ends of ranges may be among what is left out
            timeline.last, timeline.notes = self._last_kept.cause, []
        return timeline


def _channel_name(signal: Signal) -> str:
    match signal.channel:
        case ("flag", Pipe() as source, Pipe() as target, number):
            return f"{pipe_name(source)}→{pipe_name(target)} {number}"
        case ("lock", number):
            return f"lock {number}"
        case ("unit",):
            return "unit flag"
        case ("macro",):
            return "phase"
        case ("cross", number, *_) if not isinstance(signal.op, Transfer):
            return f"cross-core {number}"
    return "FIFO entry" if isinstance(signal.op, Transfer) and signal.op.PRODUCES else FIFO_SLOT
