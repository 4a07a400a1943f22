"""Happens-before between pipes and cores, by vector clocks.

A clock counts, for each pipe of each core, the work that is known to be complete. Each pipe has the
clock that holds before its next work starts. A signal carries its pipe's clock, with that pipe's own
work counted in, and a wait joins it into the pipe that waits.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ptopy.sim.checker.conflicts import Access, is_ordered_pipe, judge_conflict, store_in_flight
from ptopy.sim.events import Barrier, CoreState, Observer, Signal, Wait, Work
from ptopy.sim.footprint import shared_span
from ptopy.sim.machine import Machine
from ptopy.sim.processor import Processor
from ptopy.sim.values import Footprint, Memory
from ptopy.target import Pipe, Space

Clock = tuple[int, ...]
Stamp = tuple[int, int]  # a pipe's place in the clocks, and the number of some work on it

_WORKING_PIPES = (Pipe.S, Pipe.V, Pipe.M, Pipe.MTE1, Pipe.MTE2, Pipe.MTE3, Pipe.FIX)
_SLOTS = dict.fromkeys(Pipe, len(_WORKING_PIPES)) | {pipe: n for n, pipe in enumerate(_WORKING_PIPES)}
_SLOTS_PER_CORE = len(_WORKING_PIPES) + 1  # the pipes that nothing runs on share one


class _Entry(NamedTuple):
    number: int  # of the work, on its pipe
    low: int
    high: int
    work: Work


class _History:
    """The latest access to each footprint by one pipe, oldest first, and the span of them all."""

    __slots__ = ("entries", "high", "low")

    def __init__(self, low: int, high: int) -> None:
        self.entries: dict[Footprint, _Entry] = {}
        self.low = low
        self.high = high


class RaceFinder(Observer):
    """Watches one execution, and reports to the machine. `compared` measures its effort."""

    def __init__(self, machine: Machine[Processor]) -> None:
        self.machine = machine
        self.compared = 0
        names = [start.name for start in machine.launch.starts()]
        self._first_slot = {name: number * _SLOTS_PER_CORE for number, name in enumerate(names)}
        self._issued = [0] * (len(names) * _SLOTS_PER_CORE)
        self._known: list[Clock] = [tuple(self._issued)] * len(self._issued)
        self._carried: dict[Signal, Clock] = {}
        self._reads: dict[Memory, dict[int, _History]] = {}
        self._writes: dict[Memory, dict[int, _History]] = {}

    def _slots(self, core: CoreState) -> range:
        first = self._first_slot[core.name]
        return range(first, first + _SLOTS_PER_CORE)

    def latest(self, work: Work) -> Stamp:
        """Of the work that it was last told of."""
        slot = self._slots(work.core)[_SLOTS[work.pipe]]
        return slot, self._issued[slot]

    def step(self, core: CoreState) -> Stamp:
        """Of something that the scalar unit does now, beside its work."""
        slot = self._slots(core)[_SLOTS[Pipe.S]]
        self._issued[slot] += 1
        return slot, self._issued[slot]

    def precedes(self, stamp: Stamp, work: Work) -> bool:
        return self._known[self.latest(work)[0]][stamp[0]] >= stamp[1]

    def unfinished_writes(self, core: CoreState, memory: Memory) -> Iterator[tuple[Footprint, Work, Stamp]]:
        """Those that the core's scalar unit does not know to be complete."""
        scalar = self._slots(core)[_SLOTS[Pipe.S]]
        for slot, history in self._writes.get(memory, {}).items():
            for footprint, entry in reversed(history.entries.items()):
                if slot == scalar or entry.number <= self._known[scalar][slot]:
                    break
                self.compared += 1
                yield footprint, entry.work, (slot, entry.number)

    def _drained(self, slot: int) -> Clock:
        known = self._known[slot]
        return (*known[:slot], self._issued[slot], *known[slot + 1 :])

    def _hold(self, core: CoreState, pipe: Pipe, clocks: Sequence[Clock]) -> None:
        """What the scalar unit waits for is complete before anything that it issues later."""
        for slot in self._slots(core) if pipe is Pipe.S else (self._first_slot[core.name] + _SLOTS[pipe],):
            self._known[slot] = tuple(map(max, self._known[slot], *clocks))

    def signal(self, event: Signal) -> None:
        self._carried[event] = self._drained(self._first_slot[event.core.name] + _SLOTS[event.pipe])

    def wait(self, event: Wait) -> None:
        if event.signals:
            self._hold(event.core, event.pipe, [self._carried[signal] for signal in event.signals])

    def barrier(self, event: Barrier) -> None:
        slots = self._slots(event.core)
        if event.pipe is Pipe.ALL:
            self._known[slots.start : slots.stop] = [tuple(map(max, *map(self._drained, slots)))] * len(slots)
        else:
            self._known[slots[_SLOTS[event.pipe]]] = self._drained(slots[_SLOTS[event.pipe]])

    def work(self, event: Work) -> None:
        slot = self._first_slot[event.core.name] + _SLOTS[event.pipe]
        written = [*event.writes, *event.scratch] if event.scratch else event.writes
        for footprint in event.reads:
            self._compare(event, slot, footprint, False, True)
        for footprint in written:
            self._compare(event, slot, footprint, True, True)
            self._compare(event, slot, footprint, True, False)
        self._issued[slot] += 1
        for footprint in event.reads:
            self._record(self._reads, event, slot, footprint)
        for footprint in written:
            self._record(self._writes, event, slot, footprint)

    def _compare(self, work: Work, slot: int, mine: Footprint, writes: bool, with_writes: bool) -> None:
        memory, origin, pattern, _ = mine
        histories = (self._writes if with_writes else self._reads).get(memory)
        if histories is None:
            return
        known, low, high = self._known[slot], origin + pattern.low, origin + pattern.high
        for other, history in histories.items():
            complete = known[other]
            if complete == self._issued[other] or high <= history.low or history.high <= low:
                continue
            if other == slot and is_ordered_pipe(work.pipe, work.core.arch):
                continue
            for theirs, entry in reversed(history.entries.items()):
                if entry.number <= complete:
                    break
                self.compared += 1
                if high <= entry.low or entry.high <= low:
                    continue
                if span := shared_span(pattern, theirs.pattern, theirs.origin - origin):
                    earlier, later = Access(entry.work, theirs, with_writes), Access(work, mine, writes)
                    judge_conflict(self.machine, earlier, later, (origin + span[0], origin + span[1]))

    def _record(self, table: dict[Memory, dict[int, _History]], work: Work, slot: int, at: Footprint) -> None:
        memory, origin, pattern, _ = at
        low, high = origin + pattern.low, origin + pattern.high
        histories = table.get(memory) or table.setdefault(memory, {})
        history = histories.get(slot) or histories.setdefault(slot, _History(low, high))
        history.entries.pop(at, None)
        history.entries[at] = _Entry(self._issued[slot], low, high, work)
        history.low, history.high = min(history.low, low), max(history.high, high)

    def exit(self, core: CoreState) -> None:
        scalar, *queued = self._slots(core)
        for memory, histories in self._writes.items():
            for slot in queued if memory.space is Space.GM else ():
                last = next(reversed(histories[slot].entries.values())) if slot in histories else None
                if last is not None and last.number > self._known[scalar][slot]:
                    self.machine.report(store_in_flight(last.work))
