"""Times the events of a run. Cores share one clock, queues have no limit, and nothing contends for GM."""

from collections import defaultdict
from functools import cache
from math import ceil
from operator import itemgetter
from typing import NamedTuple

from ptopy.dialects import pto
from ptopy.dialects.pto.fifo import Transfer
from ptopy.dialects.pto.trace import declared_flows, source_line
from ptopy.dialects.utils.traversal import ops_of
from ptopy.sim.events import Barrier, Event, Mark, Observer, Signal, Wait, Work
from ptopy.sim.launch import Launch
from ptopy.sim.program import Program
from ptopy.sim.timeline.markers import Stamp, add_markers
from ptopy.sim.timeline.model import Arrow, Slice, SliceKind, Timeline
from ptopy.sim.timeline.pricing import Pricer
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

    `free[Pipe.S]` is thus when the next instruction is issued.
    """

    def __init__(self) -> None:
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


class Modeller(Observer):
    def __init__(self, program: Program, launch: Launch) -> None:
        self._timeline = Timeline("modelled", "cycles")
        self._timeline.cores = [each.name for each in launch.starts()]
        self._flows = declared_flows(ops_of(program.module, pto.TraceMarkerOp))
        self._clocks: defaultdict[str, _Clock] = defaultdict(_Clock)
        self._raised: dict[Signal, Slice] = {}
        self._stamps: list[Stamp] = []
        self._pricer = Pricer(program.arch)
        self._source = cache(source_line)

    def _add(self, kind: SliceKind, event: Event, pipe: Pipe, name: str, start: _Moment, end: int) -> Slice:
        source = self._source(event.op)
        made = Slice(kind, event.core.name, pipe_name(pipe), name, start.time, end, source)
        made.event, made.cause = event, start.cause
        self._timeline.slices.append(made)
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
        clock, pipe, cost = self._clocks[event.core.name], event.pipe, self._pricer.cost(event, 1)
        start = clock.issue(pipe)
        is_idle = start.time >= clock.done[pipe].time
        end = start.time + max(ceil(cost.body), ISSUE_CYCLES) + cost.head * is_idle
        made = self._add("op", event, pipe, event.op.name.removeprefix("pto."), start, end)
        made.latency = cost.tail
        clock.free[pipe] = _Moment(end, made)
        clock.done[pipe] = _latest(_Moment(end + cost.tail, made), clock.done[pipe])
        clock.work.append(made)

    def signal(self, event: Signal) -> None:
        """A set does not hold up the later work of its pipe."""
        clock, name = self._clocks[event.core.name], f"set {_channel_name(event)}"
        start = _latest(clock.done[event.pipe], clock.issue(event.pipe))
        self._raised[event] = self._add("sync", event, event.pipe, name, start, start.time + ISSUE_CYCLES)

    def wait(self, event: Wait) -> None:
        if sets := [self._raised[signal] for signal in event.signals]:
            name, ready = _channel_name(event.signals[0]), _latest(*(_Moment(s.end, s) for s in sets))
            made = self._hold(event, event.pipe, f"wait {name}", ready)
            self._timeline.arrows += [Arrow(name, each, made) for each in sets]

    def barrier(self, event: Barrier) -> None:
        clock, name = self._clocks[event.core.name], f"barrier {pipe_name(event.pipe)}"
        if event.pipe is Pipe.ALL:
            self._hold(event, Pipe.S, name, clock.drained())
        else:
            self._hold(event, event.pipe, name, clock.done[event.pipe])

    def mark(self, event: Mark) -> None:
        core, op = event.core, event.op
        if isinstance(op, pto.TraceMarkerOp):
            payload = None if op.payload is None else int(core[op.payload])
            place = (core.block, core.name, op.group.data, op.lane.data)
            issued = len(self._clocks[core.name].work)
            self._stamps.append(Stamp(*place, op.kind.data, op.label.data, self._source(op), payload, issued))

    def _span(self, first: Stamp, last: Stamp) -> tuple[int, int]:
        """Issue runs far ahead of the pipes, so a range is drawn around the work issued inside it."""
        work = self._clocks[first.core].work
        if inside := work[first.at : last.at]:
            return min(each.start for each in inside), max(each.end for each in inside)
        moment = work[first.at - 1].end if first.at else 0
        return moment, moment

    def finish(self) -> Timeline:
        """Call it once, after the run."""
        add_markers(self._timeline, self._stamps, self._flows, self._span)
        ends = [clock.drained() for clock in self._clocks.values()]
        ends += [_Moment(each.end, each) for each in self._raised.values()]
        self._timeline.length, self._timeline.last = _latest(*ends)
        return self._timeline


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
