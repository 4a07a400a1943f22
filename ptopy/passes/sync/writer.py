"""Puts the placer's flags, rings and barriers into the IR, with the ids that they were given."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from xdsl.dialects import arith
from xdsl.dialects.arith import IndexCastOp
from xdsl.dialects.scf import ForOp
from xdsl.ir import Operation, SSAValue

from ptopy.analysis.dependence import PIPES
from ptopy.dialects.arith_meaning import NEUTRAL, evaluate_binary
from ptopy.dialects.pto import locks
from ptopy.dialects.pto.flags import BarrierOp, SetFlagDynOp, SetFlagOp, WaitFlagDynOp, WaitFlagOp
from ptopy.dialects.scalars import make_constant
from ptopy.dialects.utils.attributes import INDEX_TYPE
from ptopy.dialects.utils.editing import insert_after, insert_before
from ptopy.dialects.utils.locations import located_at
from ptopy.dialects.utils.traits import is_terminator
from ptopy.dialects.utils.traversal import constant_of
from ptopy.passes.sync.events import EVENT, FULL_BARRIER, IN_PLACE, LOCK, Choice
from ptopy.passes.sync.program import BARRIER, RING_SET, SET, Block, Exit, Flag, Loop, Ring, Site
from ptopy.syntax.internals import stamped
from ptopy.target import Pipe

Number = SSAValue | int

_STATIC_LOCKS = (locks.GetBufOp, locks.RlsBufOp)
_DYNAMIC_LOCKS = (locks.GetBufDynOp, locks.RlsBufDynOp)


@cache
def _static_flag(source: int, target: int, id_: int, sets: bool) -> Operation:
    kind = SetFlagOp if sets else WaitFlagOp
    return kind(src_pipe=PIPES[source], dst_pipe=PIPES[target], event_id=f"EVENT_ID{id_}")


@cache
def _barrier(pipe: Pipe) -> Operation:
    return BarrierOp(drained=pipe)


def barrier_on(pipe: Pipe) -> Operation:
    return stamped(_barrier(pipe))


class Edge(NamedTuple):
    """A set that primes a ring for one of its first trips, or a wait that drains it."""

    subject: Ring
    sets: bool
    trip: int = 0


class Writer:
    """`written` has what each flag, barrier and lock that it has made stands for."""

    def __init__(self, choices: dict[Flag | Ring, Choice], rings: Sequence[Ring]) -> None:
        self.written: list[tuple[Operation, Site | Edge]] = []
        self._choices = choices
        self._ops: list[Operation] = []  # made, and not yet in the IR
        self._primed: dict[Block, dict[tuple[int, int, int], Ring]] = {}  # rings that share are primed once
        self._primes: dict[object, tuple[Ring, int]] = {}  # the ring and the trip of each priming set
        for ring in rings:
            self._primes |= {prime: (ring, trip) for trip, prime in enumerate(ring.primes)}
            if ring.loop is None and choices[ring].means == EVENT:
                key = (ring.source, ring.target, choices[ring].base)
                self._primed.setdefault(ring.uses[0][0].scope, {})[key] = ring

    def write(self, block: Block) -> None:
        """A set goes just after the node before its gap, and the rest just before the node after it."""
        nodes, primed = block.nodes, self._primed.get(block, {})
        for (_, _, id_), ring in primed.items():
            self._signal(ring, id_, Edge(ring, True))
        for index, gap in enumerate(block.gaps):
            previous = nodes[index - 1] if index else None
            for action, subject in gap:
                if action in (SET, RING_SET) and subject not in self._primes:
                    self._set(subject, block, index)
            if isinstance(previous, Loop):
                self._drain(previous)
            for _, subject in gap if self._primes else ():  # after the drains, whose ids they may take over
                if subject in self._primes:
                    self._prime(*self._primes[subject])
            if self._ops and previous is not None:
                for op in reversed(self._taken()):
                    insert_after(previous.origin, op)
            if index == len(nodes):
                break
            node = nodes[index]
            if gap:
                self._waits(block, index)
            if isinstance(node, Exit):
                node.is_busy |= bool(primed)
            for op in self._taken() if self._ops else ():
                insert_before(node.origin, op)
            for inner in node.blocks:
                self.write(inner)
        for (_, _, id_), ring in primed.items():
            self._signal(ring, id_, Edge(ring, False))
        if self._ops:
            last = nodes[-1].origin.parent.last_op
            for op in self._taken():
                (insert_before if is_terminator(last) else insert_after)(last, op)

    def _taken(self) -> list[Operation]:
        ops, self._ops = self._ops, []
        return ops

    def _set(self, subject: Flag | Ring, block: Block, gap: int) -> None:
        choice = self._choices[subject]
        if choice.means in (EVENT, LOCK):
            self._signal(subject, self._id(subject, choice.distance), Site(subject, block, gap, True))

    def _waits(self, block: Block, gap: int) -> None:
        is_drained = False
        for action, subject in block.gaps[gap]:
            if action in (SET, RING_SET):
                continue
            site = Site(subject, block, gap, False)
            if action == BARRIER:
                is_full = block.is_shared and PIPES[subject].core is not None
            else:
                is_full = self._choices[subject].means == FULL_BARRIER
            if is_full or action == BARRIER:
                if not is_drained:
                    self._add(barrier_on(Pipe.ALL if is_full else PIPES[subject]), site)
                is_drained |= is_full
                continue
            id_ = self._id(subject, 0)
            if self._choices[subject].means == IN_PLACE:
                self._add(self._flag(subject, id_, True), site)
            self._signal(subject, id_, site)

    def _signal(self, subject: Flag | Ring, id_: Number, role: Site | Edge) -> None:
        if self._choices[subject].means != LOCK:
            self._add(self._flag(subject, id_, role.sets), role)
            return
        pipe = PIPES[subject.source if role.sets else subject.target]
        for kind in _STATIC_LOCKS if isinstance(id_, int) else _DYNAMIC_LOCKS:
            self._add(kind(op_type=pipe, buf_id=id_), role)

    def _flag(self, subject: Flag | Ring, id_: Number, sets: bool) -> Operation:
        if isinstance(id_, int):
            return stamped(_static_flag(subject.source, subject.target, id_, sets))
        pipes = {"src_pipe": PIPES[subject.source], "dst_pipe": PIPES[subject.target]}
        return (SetFlagDynOp if sets else WaitFlagDynOp)(**pipes, event_id=id_)

    def _add(self, op: Operation, role: Site | Edge) -> None:
        if isinstance(role, Edge):  # it may stand far from the op that it serves
            block, gap, _ = role.subject.uses[0]
            located_at(op, block.nodes[gap].origin)
        self._ops.append(op)
        self.written.append((op, role))

    # Rings that turn: trip t waits on id `t % width`, and sets the id of trip `t + distance`.

    def _prime(self, ring: Ring, trip: int) -> None:
        choice = self._choices[ring]
        if choice.means in (EVENT, LOCK) and trip < choice.distance:
            self._signal(ring, choice.base + trip % choice.width, Edge(ring, True, trip))

    def _drain(self, loop: Loop) -> None:
        for ring in loop.rings:
            choice = self._choices[ring]
            if choice.means == EVENT:
                trips = 0 if choice.distance == choice.width else self._trip_count(loop.origin)
                for ahead in range(choice.distance):
                    self._signal(ring, self._turned(choice, trips, ahead), Edge(ring, False))

    def _id(self, subject: Flag | Ring, ahead: int) -> Number:
        choice = self._choices[subject]
        if not isinstance(subject, Ring) or subject.loop is None or choice.width == 1:
            return choice.base
        loop: ForOp = subject.loop.origin
        trip = self._apply(arith.SubiOp, self._index(loop.body.block.args[0]), self._index(loop.lb))
        return self._turned(choice, self._apply(arith.DivUIOp, trip, self._index(loop.step)), ahead)

    def _turned(self, choice: Choice, trip: Number, ahead: int) -> Number:
        turn = self._apply(arith.RemUIOp, self._apply(arith.AddiOp, trip, ahead % choice.width), choice.width)
        return self._apply(arith.AddiOp, turn, choice.base)

    def _trip_count(self, loop: ForOp) -> Number:
        lower, upper, step = map(self._index, loop.operands[:3])
        span = self._apply(arith.SubiOp, self._apply(arith.MaxSIOp, upper, lower), lower)
        return span if step == 1 else self._apply(arith.CeilDivUIOp, span, step)

    def _index(self, value: SSAValue) -> Number:
        known = constant_of(value)
        if known is not None or value.type == INDEX_TYPE:
            return value if known is None else known
        return self._made(IndexCastOp(value, INDEX_TYPE))

    def _apply(self, kind: type[arith.SignlessIntegerBinaryOperation], lhs: Number, rhs: Number) -> Number:
        if isinstance(lhs, int) and isinstance(rhs, int):
            return evaluate_binary(kind, lhs, rhs, 64) or 0
        if rhs == NEUTRAL.get(kind):
            return lhs
        left, right = (self._made(make_constant(n)) if isinstance(n, int) else n for n in (lhs, rhs))
        return self._made(kind(left, right))

    def _made(self, op: Operation) -> SSAValue:
        self._ops.append(op)
        return op.results[0]
