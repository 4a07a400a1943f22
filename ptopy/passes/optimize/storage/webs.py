"""Groups the uses of tiles into webs: a write, every read that may see it, their other writes, and so on.

Two webs share bytes by nobody's need, so each can move on its own. The search goes backwards, and holds
the reads that are still looking for their data, by the bytes that they lack.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, combinations

from xdsl.dialects.arith import CmpiOp
from xdsl.dialects.func import FuncOp
from xdsl.dialects.scf import ForOp, IfOp
from xdsl.ir import Block, BlockArgument, Operation
from xdsl.utils.disjoint_set import DisjointSet

from ptopy.dialects.arith_meaning import predicate_of
from ptopy.dialects.pto.base import TileOp
from ptopy.dialects.pto.sections import Section
from ptopy.dialects.pto.tiles import PLANNED
from ptopy.dialects.utils.traversal import constant_of, defining_op, ops_in, walk
from ptopy.passes.optimize.storage.body import Body, Use
from ptopy.passes.optimize.storage.runs import whole_of
from ptopy.passes.optimize.storage.shapes import ignores_overlap
from ptopy.passes.optimize.surroundings import Surroundings
from ptopy.target import Space

Pending = dict[int, int]  # the reads, a bit for each, by the mask of the bytes that they lack
Trips = tuple[tuple[ForOp, bool], ...]  # for some of the loops around: whether this is the first trip

_MOST_TOLD_APART = 3  # nested loops whose first trip is followed on its own
_IN_FIRST_TRIP = {"eq": True, "sle": True, "ne": False, "sgt": False}  # counter against lower bound


@dataclass(eq=False)
class Web:
    """A pinned web stays where it is. One that is `carried` by a loop lives from trip to trip."""

    uses: list[Use]
    space: Space
    low: int
    high: int
    bit: int
    is_read_first: bool = False
    is_pinned: bool = False
    carried: set[Operation] = field(default_factory=set)


class Webs:
    """They stay true while ops move in ways that `touched` allows. `in_place` pairs a source and a result."""

    def __init__(self, function: FuncOp, around: Surroundings) -> None:
        self.body = body = Body(function, around)
        self._uses = [use for step in body.steps.values() for use in step.uses]
        self._bit = {use: 1 << number for number, use in enumerate(self._uses)}
        self._by_root: dict[Operation | None, int] = {}
        for use, bit in self._bit.items():
            self._by_root[use.root] = self._by_root.get(use.root, 0) | bit
        self._tests = {op: test for op in body.ops if isinstance(op, IfOp) and (test := _first_trip_test(op))}
        self._tested = {loop for loop, _ in self._tests.values()}
        self._readers: dict[Use, int] = {}
        self._fed = 0  # the reads that have met a write
        self._exposed: dict[tuple[Operation, Trips], Pending] = {}
        self._carried: dict[Operation, int] = {}
        self.in_place: list[tuple[Use, Use]] = []
        unfed = _all_of(self._before(function.body.blocks[0], {}, ()))
        self.all = self._grouped()
        self.of = {use: web for web in self.all for use in web.uses}
        for web in self._webs_in(unfed):
            web.is_read_first = web.is_pinned = True
        for loop, reads in self._carried.items():
            for web in self._webs_in(reads):
                web.carried.add(loop)

    def feeding(self, ops: Iterable[Operation]) -> set[Operation]:
        """These steps, and all whose results may reach them."""
        steps, found = self.body.steps, set(ops)
        reads = sum(self._bit[use] for op in found for use in steps[op].uses)
        count = 0
        while count < len(found):  # another round finds what a loop carries
            count = len(found)
            for op, step in reversed(steps.items()):
                if op not in found and any(self._readers.get(use, 0) & reads for use in step.uses):
                    found.add(op)
                    reads |= sum(map(self._bit.__getitem__, step.uses))
        return found

    def touched(self, op: Operation, *, by_web: bool = True) -> tuple[int, int]:
        """What the op and all inside it read and write. Moves that go by web need a new layout."""
        reads = writes = 0
        for step in filter(None, map(self.body.steps.get, (op, *walk(op)))):
            reads, writes = reads | step.reads, writes | step.writes
            for use in step.uses:
                web = self.of.get(use)
                bit = web.bit if by_web and web and not web.is_pinned else 0
                reads |= use.reads and (bit or use.reads)
                writes |= use.may_write and (bit or use.may_write)
        return reads, writes

    def is_fenced(self, op: Operation) -> bool:
        return any(step.is_fence for step in filter(None, map(self.body.steps.get, (op, *walk(op)))))

    def is_local(self, web: Web, loop: ForOp) -> bool:
        """Whether each trip could have other bytes for it."""
        if web.is_pinned or loop in web.carried:
            return False
        handles = (use.root for use in web.uses if use.root in self.body.handles.resized)
        return all(loop.is_ancestor(op) for op in chain((use.op for use in web.uses), filter(None, handles)))

    def under(self, op: Operation) -> list[Web]:
        steps = filter(None, map(self.body.steps.get, (op, *walk(op))))
        return list(dict.fromkeys(self.of[use] for step in steps for use in step.uses if use in self.of))

    # From reads back to writes

    def _before(self, block: Block, after: Pending, trips: Trips) -> Pending:
        pending = after
        for op in reversed(ops_in(block)):
            if isinstance(op, ForOp):
                pending = self._before_loop(op, pending, trips)
            elif isinstance(op, IfOp):
                pending = self._before_branch(op, pending, trips)
            elif isinstance(op, Section):
                pending = self._before(op.body.block, pending, trips)
            elif PLANNED in op.attributes and (undefined := self._by_root.get(op, 0) & self._fed):
                pending = {mask: reads & ~undefined for mask, reads in pending.items() if reads & ~undefined}
            if (step := self.body.steps.get(op)) is not None:
                pending = self._before_uses(step.uses, pending)
        return pending

    def _before_uses(self, uses: list[Use], pending: Pending) -> Pending:
        written = 0
        for use in uses:
            if use.may_write:
                readers = _all_of({mask: reads for mask, reads in pending.items() if mask & use.may_write})
                self._readers[use] = self._readers.get(use, 0) | readers
                self._fed |= readers
                written |= use.writes
        left = [(mask & ~written, reads) for mask, reads in pending.items()]
        return _merged(*left, *((use.reads, self._bit[use]) for use in uses))

    def _before_branch(self, branch: IfOp, after: Pending, trips: Trips) -> Pending:
        regions = branch.regions
        if branch in self._tests and (is_first := dict(trips).get(self._tests[branch][0])) is not None:
            regions = regions[:1] if is_first == self._tests[branch][1] else regions[1:]
        arms = [self._before(region.block, after, trips) if region.blocks else after for region in regions]
        return _merged(*(entry for arm in arms for entry in arm.items()))

    def _before_loop(self, loop: ForOp, after: Pending, trips: Trips) -> Pending:
        (fewest, most), block = self.body.trips(loop), loop.body.block
        is_told_apart = loop in self._tested and len(trips) < _MOST_TOLD_APART
        first, later = (((*trips, (loop, each)) if is_told_apart else trips) for each in (True, False))
        end, start = after, None
        if most > 1:
            if (loop, later) not in self._exposed:
                self._exposed[loop, later] = self._before(block, {}, later)
            end = _merged(*after.items(), *self._exposed[loop, later].items())
            start = self._before(block, end, later)
            self._carried[loop] = self._carried.get(loop, 0) | _all_of(start)
        if start is None or is_told_apart:
            start = self._before(block, end, first)
            # What only the first trip looks for may still come from the last trip of an earlier run.
            self._carried[loop] = self._carried.get(loop, 0) | (_all_of(start) if most > 1 else 0)
        return start if fewest else _merged(*start.items(), *after.items())

    # From links to webs

    def _members(self, bits: int) -> Iterator[Use]:
        while bits:
            number = bits.bit_length() - 1
            yield self._uses[number]
            bits ^= 1 << number

    def _webs_in(self, bits: int) -> Iterator[Web]:
        return (self.of[use] for use in self._members(bits) if use in self.of)

    def _grouped(self) -> list[Web]:
        sets, members = DisjointSet(self._uses), dict(self._bit)
        for tie in self._ties():
            leader = sets.find(next(self._members(tie)))
            while rest := tie & ~members[leader]:  # a step for each group, not for each use
                sets.union(leader, other := sets.find(next(self._members(rest))))
                joined = members.pop(leader) | members.pop(other)
                members[leader := sets.find(leader)] = joined
        groups: dict[Use, list[Use]] = {}
        for use in self._uses:
            groups.setdefault(sets.find(use), []).append(use)
        webs: list[Web] = []
        for uses in groups.values():
            if wholes := [whole_of(use.root) for use in uses if use.root is not None]:
                low, high = (
                    min(each.start for each in wholes),
                    max(each.start + each.length for each in wholes),
                )
                own, bit = [use for use in uses if use.root], 1 << self.body.bit_count + len(webs)
                is_claimed = any((use.holds | use.reads | use.may_write) & self.body.claimed for use in uses)
                webs.append(Web(own, wholes[0].space, low, high, bit, is_pinned=is_claimed))
        return webs

    def _ties(self) -> Iterator[int]:
        """Sets of uses that belong to one web."""
        yield from (self._bit[write] | readers for write, readers in self._readers.items())
        yield from filter(
            None, map(self._by_root.get, self.body.handles.resized)
        )  # their handles cannot be copied
        for op, step in self.body.steps.items():
            for one, other in combinations([use for use in step.uses if use.root], 2):
                if isinstance(op, TileOp) and self._must_stay_together(op, one, other):
                    yield self._bit[one] | self._bit[other]

    def _must_stay_together(self, op: TileOp, one: Use, other: Use) -> bool:
        source, result = (one, other) if other.may_write else (other, one)
        if source.value is op.accumulated and result.may_write:
            return True
        if not (source.reads | source.may_write) & result.may_write:
            return False
        is_in_step = source.start == result.start is not None and result.value is getattr(op, "dst", None)
        if is_in_step and not source.may_write and ignores_overlap(op, source.value, self.body.arch):
            self.in_place.append((source, result))
            return False
        return True


def _all_of(pending: Pending) -> int:
    found = 0
    for reads in pending.values():
        found |= reads
    return found


def _merged(*entries: tuple[int, int]) -> Pending:
    pending: Pending = {}
    for mask, reads in entries:
        if mask:
            pending[mask] = pending.get(mask, 0) | reads
    return pending


def _first_trip_test(branch: IfOp) -> tuple[ForOp, bool] | None:
    """The loop, and the condition's value in its first trip, if it has the other value in all later ones.

    A sum that starts in the first trip would otherwise seem to be read before it is written.
    """
    test = defining_op(branch.cond)
    if not isinstance(test, CmpiOp) or not isinstance(test.lhs, BlockArgument) or test.lhs.index:
        return None
    loop, value = test.lhs.block.parent_op(), _IN_FIRST_TRIP.get(predicate_of(test))
    if not isinstance(loop, ForOp) or value is None:
        return None
    is_lower = test.rhs is loop.lb or constant_of(test.rhs) == constant_of(loop.lb) is not None
    return (loop, value) if is_lower else None
