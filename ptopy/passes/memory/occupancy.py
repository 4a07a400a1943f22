"""The bytes that placed buffers take, by time. Thousands may be live at once, too many to list in pairs."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from math import gcd

from ptopy.passes.memory.buffers import Buffer, Span


class Occupancy:
    """A segment tree over the times at which buffers start. A set of bytes is a mask, with a bit for a grain.

    It starts with the buffers that have an address.
    """

    def __init__(self, buffers: Sequence[Buffer], capacity: int) -> None:
        self._capacity = capacity
        self._grain = gcd(*(b.alignment if b.address is None else b.address for b in buffers)) or 1
        self._times = sorted({start for buffer in buffers for start, _ in buffer.ranges})
        self._given: Occupancy | None = None
        self._throughout: dict[int, int] = defaultdict(int)  # by node: taken at all of its times
        self._sometime: dict[int, int] = defaultdict(int)
        for buffer in buffers:
            if buffer.address is not None:
                self.take(buffer, buffer.address)

    def attempt(self) -> "Occupancy":
        """One in which more can be placed, while this one stays as it is."""
        made = copy(self)
        made._given, made._throughout, made._sometime = self, defaultdict(int), defaultdict(int)
        return made

    def take(self, buffer: Buffer, address: int) -> None:
        first, end = (min(max(each, 0), self._capacity) for each in (address, address + buffer.size))
        mask = (1 << -(-end // self._grain)) - (1 << first // self._grain) if first < end else 0
        for node, is_inside in self._nodes(buffer):
            self._sometime[node] |= mask
            if is_inside:
                self._throughout[node] |= mask

    def beside(self, buffer: Buffer) -> list[Span]:
        """The sorted spans, in whole grains, that are taken at some time when the buffer is live."""
        mask = 0
        for node, is_inside in self._nodes(buffer):
            for each in (self, self._given) if self._given else (self,):
                mask |= (each._sometime if is_inside else each._throughout).get(node, 0)
        edges, ends = mask ^ mask << 1, []
        while edges:
            ends.append((highest := edges.bit_length() - 1) * self._grain)
            edges ^= 1 << highest
        return list(zip(ends[::-2], ends[-2::-2], strict=True))

    def _nodes(self, buffer: Buffer) -> Iterator[tuple[int, bool]]:
        """The nodes that make up its ranges, and those above them."""
        leaves = 1 << len(self._times).bit_length()
        for start, end in buffer.ranges:
            low, high = (leaves + bisect_left(self._times, time) for time in (start, end + 1))
            first, last = low, high - 1
            while first:
                if low < high and low & 1:
                    yield low, True
                if low < high and high & 1:
                    yield high - 1, True
                low, high, first, last = low + 1 >> 1, high >> 1, first >> 1, last >> 1
                yield first, False
                yield last, False
