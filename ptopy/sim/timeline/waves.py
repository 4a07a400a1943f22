"""Deals the blocks of a launch to the chip's cores, in waves."""

from collections import Counter
from dataclasses import replace
from heapq import heappop, heappush
from math import inf
from numbers import Integral

from xdsl.ir import Operation

from ptopy.diagnostics import error
from ptopy.sim.events import Barrier, CoreState, Mark, Observer, Signal, Wait, Work
from ptopy.sim.launch import LANES, Launch
from ptopy.sim.program import Program
from ptopy.sim.timeline.model import Timeline
from ptopy.sim.timeline.modelled import BlockModeller, Context
from ptopy.target import Core


def check_core_count(cores: int | None) -> None:
    if cores is not None and (not isinstance(cores, Integral) or cores < 1):
        raise error(f"expected at least one core, got {cores!r}")


class Modeller(Observer):
    """Times each block from 0, and starts it on the core that is free first. Read the results after the run.

    `cores` is how many blocks run at once. A block that the launch does not execute is taken to be like the
    first, or like the last if it is in a last wave that is not full. The totals cover everything, but slices
    are kept only up to about `most_slices`.
    """

    def __init__(
        self, program: Program, launch: Launch, cores: int | None = None, most_slices: float = inf
    ) -> None:
        check_core_count(cores)
        self.length = 0
        self.busy: dict[str, dict[str, int]] = {}
        self.cycles = Counter[Operation]()  # of each op, over all trips, cores and blocks
        self.slowest = Timeline("modelled", "cycles")
        self.kept: list[Timeline] = []  # of the blocks whose slices there was room for
        self._context, self._launch, self._cores = Context(program), launch, cores
        self._most_slices = self._room = most_slices
        self._waves = iter(launch.waves())
        self._running: BlockModeller | None = None
        self._placed = 0
        self._free: list[int] = []  # when each core that has had a block is free
        self._starts: list[int] = []  # of those kept
        self._notes: dict[str, None] = {}
        self._is_partial = False

    @property
    def cores(self) -> int:
        """A block that uses one Vector core leaves the other to a second block."""
        launch = self._launch
        is_half = Core.CUBE not in launch.by_kind and launch.lanes == 1
        return self._cores or self._context.arch.clusters * (LANES if is_half else 1)

    def resident_with(self, block: int) -> int:
        """The blocks in its wave."""
        blocks = self._launch.blocks
        return blocks if self._launch.is_joined else min(self.cores, blocks - block + block % self.cores)

    def weight(self, block: int) -> int:
        """The blocks that an executed one stands for, itself included."""
        blocks = self._launch.blocks
        if len(self._launch.executed) == blocks:
            return 1
        like_last = blocks % self.cores if blocks > self.cores and blocks % self.cores else 1
        return like_last if block else blocks - like_last

    # Events

    def _block(self) -> BlockModeller:
        if self._running is None:
            blocks = next(self._waves)
            starts, resident = self._launch.starts(blocks), self.resident_with(blocks[0])
            self._running = BlockModeller(self._context, starts, resident, self._most_slices)
        return self._running

    def work(self, event: Work) -> None:
        self._block().work(event)

    def signal(self, event: Signal) -> None:
        self._block().signal(event)

    def wait(self, event: Wait) -> None:
        self._block().wait(event)

    def barrier(self, event: Barrier) -> None:
        self._block().barrier(event)

    def mark(self, event: Mark) -> None:
        self._block().mark(event)

    def exit(self, core: CoreState) -> None:
        if (timeline := self._block().exit(core)) is not None:
            self._running = None
            self._finish(core.block, timeline)

    # Placing

    def _finish(self, block: int, timeline: Timeline) -> None:
        if timeline.length > self.slowest.length or not self.slowest.cores:
            self.slowest = timeline
        self._notes |= dict.fromkeys(timeline.notes)
        weight = self.weight(block)
        self.cycles.update({op: cycles * weight for op, cycles in timeline.cycles.items()})
        if self._launch.is_joined:
            self._note_joined()
            self.busy, start = timeline.busy(), 0
            self.length = timeline.length
        else:
            starts = [self._place(timeline) for _ in range(weight)]
            start = starts[-1 if block else 0]
        self._room -= len(timeline.slices)
        self._is_partial |= timeline.is_cut or self._room < 0
        if self._room >= 0 or not self.kept:
            self.kept.append(timeline)
            self._starts.append(start)

    def _place(self, timeline: Timeline) -> int:
        """As the next block. The result is its start."""
        start = heappop(self._free) if len(self._free) == self.cores else 0
        heappush(self._free, end := start + timeline.length)
        self.length = max(self.length, end)
        names = [each.name for each in self._launch.starts([self._placed])]
        self.busy.update(zip(names, timeline.busy().values(), strict=True))
        self._placed += 1
        return start

    def _note_joined(self) -> None:
        if (blocks := self._launch.blocks) > self.cores:
            note = (
                f"{blocks} blocks wait for each other, and are timed as if at once, but only {self.cores} fit"
            )
            self._notes[note] = None

    # Results

    @property
    def notes(self) -> list[str]:
        return list(self._notes)

    def timeline(self) -> Timeline:
        """The blocks whose slices were kept, on one clock."""
        whole = Timeline("modelled", "cycles", self.length, notes=self.notes)
        for start, block in zip(self._starts, self.kept, strict=True):
            moved = {
                each: replace(each, start=each.start + start, end=each.end + start) for each in block.slices
            }
            whole.cores += block.cores
            whole.slices += moved.values()
            whole.arrows += [replace(a, source=moved[a.source], target=moved[a.target]) for a in block.arrows]
        if self._is_partial:
            whole.notes.append(f"the timeline holds only the first {len(whole.slices)} slices of the run")
        if len(self._launch.executed) < self._launch.blocks:
            whole.notes.append("the blocks are alike, so the timeline holds only the first and the last")
        return whole
