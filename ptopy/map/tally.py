"""What the map counts over a whole run, in room that does not grow with its trips."""

from collections import Counter
from collections.abc import Callable, Hashable

from xdsl.ir import Operation

from ptopy.sim.events import Observer, Signal, Work
from ptopy.sim.timeline.pricing import transfer_of
from ptopy.target import Pipe, Space


class Tally(Observer):
    """`weight` gives the number of blocks that an executed one stands for."""

    def __init__(self, weight: Callable[[int], int]) -> None:
        self._weight = weight
        self.moved = Counter[tuple[Operation, Pipe, Space, Space]]()  # bytes
        self.spans: set[tuple[Space, int, int]] = set()  # of local memory
        self.channels: dict[tuple[Operation, tuple[Hashable, ...]], None] = {}  # with an id, in order

    def work(self, event: Work) -> None:
        source, target, size = transfer_of(event)
        self.moved[event.op, event.pipe, source, target] += size * self._weight(event.core.block)
        touched = (*event.reads, *event.writes, *event.scratch)
        self.spans.update(
            (at.memory.space, at.low, at.high) for at in touched if at.memory.space is not Space.GM
        )

    def signal(self, event: Signal) -> None:
        if event.channel[0] in ("flag", "lock", "cross"):
            self.channels[event.op, event.channel] = None
