"""Gives blocks of bytes addresses at which they hold each other up least. Plain data in, addresses out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import inf

from ptopy.passes.memory.buffers import aligned

NEGLIGIBLE = 1e-6  # the harm of sharing between blocks that one pipe orders anyway

_NEAR = 256  # blocks further apart in time are not weighed against each other


@dataclass(eq=False, kw_only=True)
class Block:
    """Live from `first` to `last`. One with an `address` stays. `slack` more bytes must be addressable."""

    size: int
    first: int
    last: int
    address: int | None = None
    slack: int = 0
    is_quiet: bool = False  # only one pipe touches it


Harm = Callable[[int, int], float]  # of the blocks with these numbers sharing a byte, the earlier one first


def spread(blocks: Sequence[Block], capacity: int, alignment: int, harm: Harm) -> list[int] | None:
    """Blocks that are live together share no byte, unless both had an address. None if they do not fit."""
    board = _Board(blocks, capacity, alignment, harm)
    by_size = sorted(board.free, key=lambda number: -blocks[number].size)
    quiet, noisy = ([n for n in by_size if blocks[n].is_quiet is wanted] for wanted in (True, False))
    best: tuple[float, list[int]] | None = None
    for order, least in ((noisy + quiet, 0.0), (quiet + noisy, NEGLIGIBLE), (by_size, NEGLIGIBLE)):
        found = board.fill(order, least)
        best = found if best is None or (found and found[0] < best[0]) else best
        if best and best[0] < 1000 * NEGLIGIBLE:
            break
    best = best or board.fill(by_size, inf)
    return best and best[1]


def peak(blocks: Sequence[Block]) -> int:
    """The most bytes that the blocks to place need at one time."""
    free = [block for block in blocks if block.address is None]
    load = most = 0
    for _, size in sorted([(b.first, b.size) for b in free] + [(b.last + 1, -b.size) for b in free]):
        most = max(most, load := load + size)
    return most


class _Board:
    def __init__(self, blocks: Sequence[Block], capacity: int, alignment: int, harm: Harm) -> None:
        self.blocks, self.capacity, self.alignment, self.harm = blocks, capacity, alignment, harm
        self.free = [number for number, block in enumerate(blocks) if block.address is None]
        self._eras: dict[int, list[int]] = {}
        self._costs: dict[int, list[tuple[int, float]]] = {}
        for number, block in enumerate(blocks):
            for era in range(block.first // _NEAR, block.last // _NEAR + 1):
                self._eras.setdefault(era, []).append(number)

    def fill(self, order: Sequence[int], least: float) -> tuple[float, list[int]] | None:
        """Each block in turn takes the cheapest address. Harm up to `least` does not count."""
        addresses, total = [block.address for block in self.blocks], 0.0
        for number in order:
            found = min(self._choices(number, addresses, least), default=None)
            if found is None:
                return None
            total += found[0]
            addresses[number] = found[1]
        return total, [address or 0 for address in addresses]

    def _choices(self, number: int, addresses: list[int | None], least: float) -> Iterator[tuple[float, int]]:
        """Sweeps upwards over the addresses at which the block would start or cease to meet another."""
        block, edges = self.blocks[number], [(0, 0, 0.0)]
        for other, cost in self._costs_of(number):
            if (at := addresses[other]) is not None and (cost > least or cost == inf):
                clashes, cost = (1, 0.0) if cost == inf else (0, cost)
                end = aligned(at + self.blocks[other].size, self.alignment)
                edges += [(max(at - block.size + 1, 0), clashes, cost), (end, -clashes, -cost)]
        edges.sort()
        clashing, total, top = 0, 0.0, self.capacity - block.size - block.slack
        for (address, clashes, cost), following in zip(edges, [*edges[1:], None], strict=True):
            clashing, total = clashing + clashes, total + cost
            if address > top:
                return
            if (
                not clashing
                and not address % self.alignment
                and (following is None or following[0] > address)
            ):
                yield round(total, 7), address

    def _costs_of(self, number: int) -> list[tuple[int, float]]:
        if number not in self._costs:
            block = self.blocks[number]
            eras = range(block.first // _NEAR - 1, block.last // _NEAR + 2)
            near = {other for era in eras for other in self._eras.get(era, ())} - {number}
            self._costs[number] = [(other, self._cost(number, other)) for other in sorted(near)]
        return self._costs[number]

    def _cost(self, one: int, other: int) -> float:
        if self.blocks[one].last < self.blocks[other].first:
            return self.harm(one, other)
        return self.harm(other, one) if self.blocks[other].last < self.blocks[one].first else inf
