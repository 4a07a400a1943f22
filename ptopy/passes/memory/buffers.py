"""The input of placement, as plain data, and what follows from it directly."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

Span = tuple[int, int]  # the first byte, and the one after the last


class Buffer:
    """Bytes to place, or with `address`, bytes that are already placed.

    `ranges` are the sorted times at which it is live, both ends included. It is `on_one_pipe` if taking over
    the bytes of another such buffer costs no flag.
    """

    __slots__ = ("address", "alignment", "on_one_pipe", "ranges", "size")

    def __init__(
        self,
        size: int,
        alignment: int = 1,
        ranges: Sequence[tuple[int, int]] = (),
        *,
        address: int | None = None,
        on_one_pipe: bool = False,
    ) -> None:
        self.size = size
        self.alignment = alignment
        self.ranges = ranges
        self.address = address
        self.on_one_pipe = on_one_pipe


def live_together(one: Buffer, other: Buffer) -> bool:
    return any(earlier[1] >= later[0] for earlier, later in pairwise(sorted([*one.ranges, *other.ranges])))


def absorb(buffer: Buffer, others: Sequence[Buffer]) -> None:
    """Let `buffer` stand for them too."""
    ranges: list[tuple[int, int]] = []
    for start, end in sorted(span for each in (buffer, *others) for span in each.ranges):
        if ranges and ranges[-1][1] >= start:
            start, earlier_end = ranges.pop()
            end = max(end, earlier_end)
        ranges.append((start, end))
    buffer.ranges, buffer.size = ranges, max(each.size for each in (buffer, *others))
    buffer.on_one_pipe &= all(other.on_one_pipe for other in others)


def aligned(address: int, alignment: int) -> int:
    return -(-address // alignment) * alignment


def lowest_gap(buffer: Buffer, taken: Iterable[Span], start: int = 0) -> int:
    """The lowest address from `start` on at which the buffer misses these sorted spans."""
    size, alignment = buffer.size, buffer.alignment
    address = aligned(start, alignment)
    for first, end in taken:
        if address + size <= first:
            break
        if end > address:
            address = aligned(end, alignment)
    return address


def side_by_side(buffers: Sequence[Buffer], capacity: int) -> list[int] | None:
    """Addresses at which no buffer shares a byte with one that is to be placed. It needs no ranges."""
    taken = sorted((b.address, b.address + b.size) for b in buffers if b.address is not None)
    addresses, cursor = [], 0
    for buffer in buffers:
        address = buffer.address
        if address is None:
            address = lowest_gap(buffer, taken, cursor)
            cursor = address + buffer.size
            if cursor > capacity:
                return None
        addresses.append(address)
    return addresses


def peak(buffers: Sequence[Buffer]) -> tuple[int, int]:
    """The most bytes that are live together with a buffer to place, and the first time at which they are."""
    changes = sorted(
        (time, sign * b.size, sign * (b.address is None))
        for b in buffers
        for start, end in b.ranges
        for time, sign in ((start, 1), (end + 1, -1))
    )
    load = waiting = most = when = 0
    for time, size, count in changes:
        load += size
        waiting += count
        if waiting and size > 0 and load > most:
            most, when = load, time
    return most, when


def live_at(buffers: Sequence[Buffer], time: int) -> list[int]:
    return [index for index, b in enumerate(buffers) if any(start <= time <= end for start, end in b.ranges)]
