"""Places buffers that have to share bytes. Plain data in, addresses out.

The attempts go from the one that costs the fewest flags to the one that packs best:

    buffers = [Buffer(64, ranges=[(0, 1)]), Buffer(64, ranges=[(1, 2)]), Buffer(128, ranges=[(3, 4)])]
    place(buffers, 128)  # [0, 64, 0]
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from heapq import heappop, heappush

from ptopy.passes.memory.buffers import Buffer, live_together, lowest_gap, peak
from ptopy.passes.memory.occupancy import Occupancy

# Work is counted in neighbours looked at, not in seconds, so that every machine gives the same answer.
_REORDERING_WORK = 600_000
_SEARCH_WORK = 1_000_000


def place(
    buffers: Sequence[Buffer],
    capacity: int,
    in_step: Iterable[tuple[int, int]] = (),
    *,
    tight: bool = False,
    searches: bool = True,
) -> list[int] | None:
    """An address for each buffer, or None. Buffers that have an address must not overlap each other.

    A pair `in_step` may share bytes only by starting at one address. `tight` keeps the plan low instead
    of spreading it out.
    """
    inside = [b for b in buffers if b.address is None or b.address + b.size <= capacity]
    if peak(inside)[0] > capacity or any(buffer.size > capacity for buffer in inside):
        return None
    board = _Board(buffers, capacity, in_step)
    fits = not tight and board.spread()
    if not fits:
        board.works_in_place = True
        fits = all(board.pack(group, searches) for group in board.groups())
    return [address or 0 for address in board.addresses] if fits else None


def conflicts(buffers: Sequence[Buffer]) -> list[set[int]]:
    """For each buffer, those that are live together with it."""
    found: list[set[int]] = [set() for _ in buffers]
    live: list[tuple[int, int]] = []  # a heap of (end, buffer)
    for start, end, index in sorted((*span, i) for i, buffer in enumerate(buffers) for span in buffer.ranges):
        while live and live[0][0] < start:
            heappop(live)
        for _, other in live:
            found[index].add(other)
            found[other].add(index)
        heappush(live, (end, index))
    return found


class _Board:
    def __init__(self, buffers: Sequence[Buffer], capacity: int, in_step: Iterable[tuple[int, int]]) -> None:
        self.buffers = buffers
        self.capacity = capacity
        self.addresses = [buffer.address for buffer in buffers]
        self.free = [index for index, buffer in enumerate(buffers) if buffer.address is None]
        self.given = Occupancy(buffers, capacity)
        self.occupancy: Occupancy | None = None  # a search, which takes buffers back, does without
        self.partners: list[set[int]] = [set() for _ in buffers]
        for a, b in dict.fromkeys(in_step):
            if not live_together(buffers[a], buffers[b]):
                self.partners[a].add(b)
                self.partners[b].add(a)
        self.works_in_place = False
        self.work = 0

    @cached_property
    def neighbours(self) -> list[set[int]]:
        return conflicts(self.buffers)

    def put(self, index: int, address: int | None) -> bool:
        """Whether there was an address to put the buffer at."""
        self.addresses[index] = address
        if address is not None and self.occupancy is not None:
            self.occupancy.take(self.buffers[index], address)
        return address is not None

    def clear(self, indices: Iterable[int]) -> None:
        for index in indices:
            self.addresses[index] = None

    def spans(self, indices: Iterable[int]) -> list[tuple[int, int]]:
        addresses, buffers = self.addresses, self.buffers
        return [(at, at + buffers[i].size) for i in indices if (at := addresses[i]) is not None]

    def lowest(self, index: int, start: int = 0) -> int | None:
        """The lowest address from `start` on that the buffers placed so far leave for this one."""
        buffer = self.buffers[index]
        if self.occupancy is None:
            self.work += 4 + len(self.neighbours[index])
        taken = self.occupancy.beside(buffer) if self.occupancy else self.spans(self.neighbours[index])
        partners = self.spans(self.partners[index])
        best = lowest_gap(buffer, sorted(taken + partners), start)
        for address in {
            address for address, _ in partners if self.works_in_place and start <= address < best
        }:
            others = taken + [span for span in partners if span[0] != address]
            if lowest_gap(buffer, sorted(others), address) == address:
                best = min(best, address)
        return best if best + buffer.size <= self.capacity else None

    def first_fit(self, order: Sequence[int], searches: bool = False) -> int | None:
        """Place them in this order. The result is the first one that finds no room."""
        self.clear(order)
        self.occupancy = None if searches else self.given.attempt()
        return next((index for index in order if not self.put(index, self.lowest(index))), None)

    def start_of(self, index: int) -> int:
        return next((start for start, _ in self.buffers[index].ranges), -1)

    def spread(self) -> bool:
        """Pack the buffers of one pipe low. The others take turns above them, which makes reuse late."""
        by_time = sorted((index for index in self.free if self.buffers[index].ranges), key=self.start_of)
        quiet = [index for index in by_time if self.buffers[index].on_one_pipe]
        if self.first_fit(quiet) is not None:
            return False
        floor = cursor = max((end for _, end in self.spans(quiet)), default=0)
        for index in by_time:
            if self.addresses[index] is None:
                found = (self.lowest(index, start) for start in (cursor, floor, 0))
                address = next((at for at in found if at is not None), None)
                if address is None:
                    return False
                self.put(index, address)
                cursor = max(floor, address + self.buffers[index].size)
        return True

    def groups(self) -> list[list[int]]:
        """The buffers to place, split so that no group constrains another."""
        self.clear(self.free)
        links, leader, latest = {index: set(self.partners[index]) for index in self.free}, 0, -1
        for start, end, index in sorted((*span, i) for i in self.free for span in self.buffers[i].ranges):
            if start <= latest:
                links[index].add(leader)
                links[leader].add(index)
            if end > latest:
                leader, latest = index, end
        unseen, groups = set(self.free), []
        for first in self.free:
            if first in unseen:
                unseen.remove(first)
                group = [first]
                for index in group:
                    reached = links[index] & unseen
                    unseen -= reached
                    group += reached
                groups.append(sorted(group))
        return groups

    def pack(self, group: list[int], searches: bool) -> bool:
        buffers = self.buffers

        def duration(index: int) -> int:
            return sum(end - start + 1 for start, end in buffers[index].ranges)

        keys: list[Callable[[int], tuple[int, int]]] = [
            lambda index: (-buffers[index].size, self.start_of(index)),
            lambda index: (-duration(index), -buffers[index].size),
            lambda index: (self.start_of(index), -buffers[index].size),
        ]
        orders = [sorted(group, key=key) for key in keys]
        if any(self.first_fit(order) is None for order in orders):
            return True
        return searches and (self.reorder(orders[0]) or self.search(group))

    def reorder(self, order: list[int]) -> bool:
        """Let whichever buffer finds no room go first, again and again."""
        limit = self.work + _REORDERING_WORK
        for _ in range(4 * len(order)):
            stuck = self.first_fit(order, searches=True)
            if stuck is None or self.work > limit:
                return stuck is None
            self.work += len(order)
            order.remove(stuck)
            order.insert(0, stuck)
        return False

    def search(self, group: list[int]) -> bool:
        """Try every way of placing the buffers from the lowest address up.

        Any plan can be pushed down into one of these, so the search is complete unless its work runs out.
        """
        self.clear(group)
        self.occupancy = None
        limit = self.work + _SEARCH_WORK
        placed: list[int] = []
        choices = [self.next_moves(group, 0, -1)]
        while choices and self.work < limit:
            if len(placed) == len(choices):
                self.addresses[placed.pop()] = None
            if not choices[-1]:
                choices.pop()
                continue
            address, index = choices[-1].pop()
            self.addresses[index] = address
            placed.append(index)
            if len(placed) == len(group):
                return True
            choices.append(self.next_moves(group, address, index))
        return False

    def next_moves(self, group: list[int], floor: int, last: int) -> list[tuple[int, int]]:
        """The (address, buffer) that may follow `last` at `floor`, the best at the end."""
        moves, waiting = [], [index for index in group if self.addresses[index] is None]
        for index in waiting:
            above = self.lowest(index, floor)
            if above is None:
                return []
            # One that would fit lower down belongs to a plan that is tried elsewhere.
            if (above, index) > (floor, last) and (self.partners[index] or self.lowest(index) == above):
                moves.append((above, index))
        if peak([self.buffers[index] for index in waiting])[0] > self.capacity - floor:
            return []
        return sorted(moves, key=lambda move: (-move[0], self.buffers[move[1]].size, -move[1]))
