"""A function as auto-sync sees it: a tree of steps, with flags and barriers in the gaps between them.

Pipes are numbers, and sets of accesses are bit masks; see `ptopy.analysis.dependence`.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from operator import or_
from typing import Any, NamedTuple

from ptopy.analysis.dependence import Clock, MemoryAccess, S

ALL_PIPES = -1

# What a gap holds: (action, subject). The subject is a `Flag`, a `Ring` or, for a barrier, a pipe.
SET, WAIT, RING_SET, RING_WAIT, BARRIER = range(5)
Sync = tuple[int, Any]


class Node:
    """`origin` is the op that it stands for, and `issues` is all that it may leave in flight.

    For each of its pipes, `needs` is what must be complete before its work there starts.
    """

    __slots__ = ("block", "index", "issues", "needs", "origin")

    blocks: Sequence[Block] = ()
    block: Block
    index: int

    def __init__(self, origin: Any) -> None:
        self.origin = origin
        self.issues = 0
        self.needs: list[tuple[int, int]] = []


class Instruction(Node):
    """An instruction, or a call. `values` has the operand behind each of its first accesses."""

    __slots__ = ("accesses", "values")

    accesses: list[MemoryAccess]
    values: list[Any]


class Given(Node):
    """Sync that the input already has."""

    __slots__ = ("syncs",)

    def __init__(self, origin: Any, syncs: list[Sync]) -> None:
        super().__init__(origin)
        self.syncs = syncs


class Exit(Node):
    """A return. `is_busy` says that work may be in flight there."""

    __slots__ = ("is_busy",)

    def __init__(self, origin: Any) -> None:
        super().__init__(origin)
        self.is_busy = False
        self.needs = [(S, -1)]


class Branch(Node):
    """One of `blocks` runs, or none if it `may_skip`."""

    __slots__ = ("blocks", "may_skip")

    def __init__(self, origin: Any, blocks: Sequence[Block], may_skip: bool) -> None:
        super().__init__(origin)
        self.blocks, self.may_skip = blocks, may_skip

    @property
    def size(self) -> int:
        """In gaps."""
        return self.block.places[self.index + 1] - self.block.places[self.index]

    def sum_up(self) -> None:
        needs: dict[int, int] = {}
        for block in self.blocks:
            self.issues |= block.issued_from(0)
            for node in block.nodes:
                for pipe, bits in node.needs:
                    needs[pipe] = needs.get(pipe, 0) | bits
        self.needs = list(needs.items())


class Loop(Branch):
    """Each trip runs `blocks` in order, and the loop ends after the first. In a graph, it runs any one."""

    __slots__ = ("clock", "given_rings", "in_flight", "is_graph", "repeats", "rings")

    def __init__(
        self,
        origin: Any,
        blocks: Sequence[Block],
        may_skip: bool,
        repeats: bool = True,
        is_graph: bool = False,
    ) -> None:
        super().__init__(origin, blocks, may_skip)
        self.repeats, self.is_graph = repeats, is_graph
        self.clock = Clock()
        self.rings: list[Ring] = []  # those that turn with it
        self.given_rings: list[GivenRing] = []
        self.in_flight: list[int] = []  # the state that its own work leaves, once it is settled

    def sum_up(self) -> None:
        super().sum_up()
        self.issues = self.clock.after_loop(self.issues)


class Block:
    """Gap i comes before node i, and has the number `places[i]` in text order.

    No flag crosses the edge of a sealed block. A shared one runs on both kinds of core.
    """

    __slots__ = ("_after", "_before", "gaps", "is_sealed", "is_shared", "nodes", "owner", "places", "scope")

    scope: Block  # the sealed block at or around it, which primes and drains its rings

    def __init__(self, nodes: list[Node], is_sealed: bool = False, is_shared: bool = False) -> None:
        self.nodes, self.is_sealed, self.is_shared = nodes, is_sealed, is_shared
        self.gaps: list[list[Sync]] = [[] for _ in range(len(nodes) + 1)]
        self.places: list[int] = []
        self.owner: Branch | None = None
        self._before: list[int] = []
        self._after: list[int] = []

    def issued_before(self, index: int) -> int:
        self._before = self._before or [0, *accumulate((node.issues for node in self.nodes), or_)]
        return self._before[index]

    def issued_from(self, index: int) -> int:
        self._after = self._after or [0, *accumulate((node.issues for node in self.nodes[::-1]), or_)]
        return self._after[len(self.nodes) - index]

    def link(self, scope: Block, place: int = 0) -> int:
        """Number the gaps from `place` on, fill in the links and masks, and return the next number."""
        self.scope = self if self.is_sealed else scope
        for index, node in enumerate(self.nodes):
            node.block, node.index = self, index
            self.places.append(place)
            place += 1
            if isinstance(node, Branch):
                for block in node.blocks:
                    block.owner = node
                    place = block.link(self.scope, place)
                node.sum_up()
        self.places.append(place)
        return place + 1


class Site(NamedTuple):
    """A set or a wait in a gap. The subject of a barrier is its pipe."""

    subject: Flag | Ring | int
    block: Block
    gap: int
    sets: bool


class Cause(NamedTuple):
    """Why sync was added: on `pipe`, `node` would start before `lack` is complete."""

    node: Node
    pipe: int
    lack: int
    loop: Loop | None  # if `lack` is of one of its earlier trips


class Flag:
    """A set in gap `start` of a block, and its wait in gap `end`, which is not earlier."""

    __slots__ = ("block", "end", "issued", "source", "start", "target", "token")

    def __init__(self, source: int, target: int, block: Block, start: int, end: int, issued: int) -> None:
        self.source, self.target, self.block, self.start, self.end = source, target, block, start, end
        self.issued = issued  # between the two
        self.token = 0  # what its last set did not cover


class Ring:
    """A flag from one trip to a later one. It is primed before its first wait and drained at the end.

    Each use is a block, the gap of a wait and the gap of a set. An ordinary ring is up between uses. One
    that turns with a `loop` has `width` ids, and a wait takes the set of `distance` trips before.
    """

    __slots__ = ("distance", "guards", "loop", "primes", "row", "source", "target", "uses", "width")

    def __init__(self, source: int, target: int, row: int) -> None:
        self.source, self.target = source, target
        self.row = row  # where the state keeps its tokens
        self.uses: list[tuple[Block, int, int]] = []
        self.guards = 0
        self.loop: Loop | None = None
        self.distance = self.width = 1
        self.primes: list[Flag] = []  # the sets before `loop` that its first trips wait for

    @property
    def tokens(self) -> int:
        """How many are up at once: one more than `distance` if a trip sets before it waits."""
        return self.distance + (self.loop is not None and self.uses[0][2] <= self.uses[0][1])


class GivenRing(Ring):
    """A turning ring of the input. `primed` are the rows of the flags that its first trips wait for."""

    __slots__ = ("primed", "sets_first")

    def __init__(self, source: int, target: int, row: int, primed: list[int], sets_first: bool) -> None:
        super().__init__(source, target, row)
        self.primed, self.sets_first, self.distance = primed, sets_first, len(primed)

    @property
    def tokens(self) -> int:
        return self.distance + self.sets_first
