"""Times the events of a run. Cores share one clock, queues have no limit, and nothing contends for GM."""

from __future__ import annotations

from collections import defaultdict
from functools import cache
from math import ceil

from ptopy.dialects.pto.trace import TraceMarker, declared_flows, source_line
from ptopy.sim.events import Barrier, Event, Mark, Observer, Signal, Wait, Work
from ptopy.sim.processor import Processor
from ptopy.sim.timeline.markers import Stamp, add_markers
from ptopy.sim.timeline.model import Arrow, Slice, SliceKind, Timeline
from ptopy.sim.timeline.pricing import cost_of
from ptopy.target import Pipe
from ptopy.target.costs import ISSUE_CYCLES


def pipe_name(pipe: Pipe) -> str:
    return pipe.removeprefix("PIPE_")


class _Clock:
    """One core. A pipe may start more at `free`, and its earlier work is complete at `done`.

    `free[Pipe.S]` is thus when the next instruction is issued.
    """

    def __init__(self) -> None:
        self.free: defaultdict[Pipe, int] = defaultdict(int)
        self.done: defaultdict[Pipe, int] = defaultdict(int)
        self.work: list[Slice] = []

    def issue(self, pipe: Pipe) -> int:
        """Queue one instruction. The result is when its pipe reaches it."""
        reached = max(self.free[Pipe.S], self.free[pipe])
        self.free[Pipe.S] += ISSUE_CYCLES
        return reached

    def drained(self) -> int:
        return max([0, *self.free.values(), *self.done.values()])


class Modeller(Observer):
    def __init__(self) -> None:
        self._timeline = Timeline("modelled", "cycles")
        self._clocks: defaultdict[str, _Clock] = defaultdict(_Clock)
        self._raised: dict[Signal, Slice] = {}
        self._stamps: list[Stamp] = []
        self._flows: list[tuple[str, str]] = []
        self._source = cache(source_line)

    def _add(self, kind: SliceKind, event: Event, pipe: Pipe, name: str, start: int, end: int) -> Slice:
        made = Slice(kind, event.core.name, pipe_name(pipe), name, start, end, self._source(event.op))
        self._timeline.slices.append(made)
        return made

    def work(self, event: Work) -> None:
        clock, pipe, cost = self._clocks[event.core.name], event.pipe, cost_of(event)
        start = clock.issue(pipe)
        end = start + max(ceil(cost.body), ISSUE_CYCLES) + (cost.head if start >= clock.done[pipe] else 0)
        clock.free[pipe], clock.done[pipe] = end, max(clock.done[pipe], end + cost.tail)
        made = self._add("op", event, pipe, event.op.name.removeprefix("pto."), start, end)
        made.work = event
        clock.work.append(made)

    def signal(self, event: Signal) -> None:
        """A set does not hold up the later work of its pipe."""
        clock = self._clocks[event.core.name]
        start = max(clock.issue(event.pipe), clock.done[event.pipe])
        name = f"set {_channel_name(event)}"
        self._raised[event] = self._add("sync", event, event.pipe, name, start, start + ISSUE_CYCLES)

    def wait(self, event: Wait) -> None:
        if not event.signals:
            return
        clock, sets = self._clocks[event.core.name], [self._raised[signal] for signal in event.signals]
        start, name = clock.issue(event.pipe), _channel_name(event.signals[0])
        ready = max(each.end for each in sets)
        end = clock.free[event.pipe] = max(start, ready) + ISSUE_CYCLES
        made = self._add("stall" if ready > start else "sync", event, event.pipe, f"wait {name}", start, end)
        self._timeline.arrows += [Arrow(name, each, made) for each in sets]

    def barrier(self, event: Barrier) -> None:
        clock, drains_all = self._clocks[event.core.name], event.pipe is Pipe.ALL
        pipe = Pipe.S if drains_all else event.pipe
        ready = clock.drained() if drains_all else clock.done[pipe]
        start = clock.issue(pipe)
        end = clock.free[pipe] = max(start, ready) + ISSUE_CYCLES
        name = f"barrier {pipe_name(event.pipe)}"
        self._add("stall" if ready > start else "sync", event, pipe, name, start, end)

    def mark(self, event: Mark) -> None:
        core, op = event.core, event.op
        if isinstance(op, TraceMarker):
            payload = None if op.payload is None else int(core[op.payload])
            place = (core.block, core.name, op.group, op.lane)
            issued = len(self._clocks[core.name].work)
            self._stamps.append(Stamp(*place, op.kind, op.label, self._source(op), payload, issued))

    def exit(self, core: Processor) -> None:
        if not self._timeline.cores:
            program = core.machine.program
            self._timeline.cores = [each.name for each in core.machine.cores]
            markers = [op for op in program.ops_under(program.module) if isinstance(op, TraceMarker)]
            self._flows = declared_flows(markers)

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
        self._timeline.length = max((clock.drained() for clock in self._clocks.values()), default=0)
        return self._timeline


def _channel_name(signal: Signal) -> str:
    match signal.channel:
        case ("flag", Pipe() as source, Pipe() as target, number):
            return f"{pipe_name(source)}→{pipe_name(target)} {number}"
        case ("lock", number):
            return f"lock {number}"
        case ("macro",):
            return "phase"
        case ("cross", number, *_) if not signal.op.name.startswith(("pto.tpush", "pto.tpop", "pto.tfree")):
            return f"cross-core {number}"
    return "FIFO entry" if "push" in signal.op.name else "FIFO slot"
