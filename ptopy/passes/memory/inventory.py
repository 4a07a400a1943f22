"""What one function keeps in its local memories: storage to place, and bytes that are taken already."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from xdsl.dialects.builtin import i64
from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Operation, SSAValue

from ptopy.analysis.integers import Integers
from ptopy.dialects.pto.base import TileOp
from ptopy.dialects.pto.functions import callee_of, definition_of
from ptopy.dialects.pto.multi_tiles import AllocMultiTileOp
from ptopy.dialects.pto.pipes import TPopOp
from ptopy.dialects.pto.reservations import RESERVATION_ALIGNMENT, ReserveBufferOp
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.tiles import Allocation, AllocTileOp, TAssignOp
from ptopy.dialects.pto.types import PtrType
from ptopy.dialects.scalars import make_constant
from ptopy.dialects.utils.attributes import dtype_of
from ptopy.dialects.utils.editing import insert_before
from ptopy.dialects.utils.properties import INT32
from ptopy.dialects.utils.traversal import constant_of, walk
from ptopy.passes.memory.buffers import Buffer, Span, aligned
from ptopy.target import LIBRARY_SCRATCH, Arch, Pipe, Space


class Claim:
    """Bytes at a known place, and the op that uses them. A `lasting` claim holds for the whole function."""

    __slots__ = ("lasting", "op", "space", "span")

    def __init__(self, op: Operation, space: Space, span: Span, *, lasting: bool = False) -> None:
        self.op = op
        self.space = space
        self.span = span
        self.lasting = lasting


class Inventory:
    """A *unit* is a position in `buffers`, `spaces` and `owners`.

    Claims may overlap, and data may pass from one to another through the bytes that they share. So they are
    cut at each other's ends, and each piece is a unit.
    """

    def __init__(
        self,
        function: FuncOp,
        arch: Arch,
        footprints: Mapping[FuncOp, Sequence[Claim]],
        foreign: Iterable[Claim],
    ) -> None:
        self.arch = arch
        self.integers = Integers()
        self.buffers: list[Buffer] = []
        self.spaces: list[Space] = []
        self.owners: list[Operation] = []
        self.units_of: dict[Operation, list[int]] = {}
        self.lasting: set[int] = set()
        self.unplaced: list[Operation] = []
        self.claims: list[Claim] = []
        self.sums: list[TileOp] = []  # those that add to another tile than their result

        ops = walk(function)
        for op in ops:
            self.claims += claims_of(op, arch, self.integers)
            if isinstance(op, CallOp):
                inside = footprints.get(definition_of(callee_of(op)), ())
                self.claims += [Claim(op, c.space, c.span, lasting=c.lasting) for c in inside]
            elif isinstance(op, TileOp) and op.RUNS_ON is Pipe.M:
                self.sums += [op] * (op.accumulated not in (None, op.operands[-1]))
            elif isinstance(op, Allocation) and not op.is_placed:
                alignment = arch.memories[op.tile.space].safe_alignment
                slots = op.count if isinstance(op, AllocMultiTileOp) else 1
                self._want(op, op.tile.space, op.tile.size, alignment, slots)
        for reservation in ops:
            if isinstance(reservation, ReserveBufferOp) and reservation.base is None:
                self._want(
                    reservation,
                    reservation.space.data,
                    reservation.size.value.data,
                    RESERVATION_ALIGNMENT,
                    1,
                )
                self.lasting.update(self.units_of[reservation])
        everything = [*self.claims, *foreign]
        for space in self.wanted_spaces():
            self._cut([claim for claim in everything if claim.space is space], space)

    def wanted_spaces(self) -> list[Space]:
        return list(dict.fromkeys(self.spaces))

    def units_in(self, space: Space) -> list[int]:
        return [unit for unit, its_space in enumerate(self.spaces) if its_space is space]

    def _add(self, op: Operation, space: Space, buffer: Buffer) -> int:
        self.buffers.append(buffer)
        self.spaces.append(space)
        self.owners.append(op)
        return len(self.buffers) - 1

    def _want(self, op: Operation, space: Space, size: int, alignment: int, slots: int) -> None:
        self.unplaced.append(op)
        self.units_of[op] = [self._add(op, space, Buffer(size, alignment)) for _ in range(slots)]

    def _cut(self, claims: Sequence[Claim], space: Space) -> None:
        ends = sorted({end for claim in claims for end in claim.span})
        pieces: dict[Span, int] = {}
        for claim in claims:
            first, last = (bisect_left(ends, end) for end in claim.span)
            for piece in pairwise(ends[first : last + 1]):
                if piece not in pieces:
                    pieces[piece] = self._add(claim.op, space, Buffer(piece[1] - piece[0], address=piece[0]))
                if claim.lasting:
                    self.lasting.add(pieces[piece])
                else:
                    self.units_of.setdefault(claim.op, []).append(pieces[piece])

    def owned(self) -> dict[SSAValue, frozenset[int]]:
        return {
            op.results[0]: frozenset(units)
            for op, units in self.units_of.items()
            if isinstance(op, Allocation | TAssignOp)
        }

    def assign(self, addresses: Mapping[int, int]) -> None:
        """Write the addresses, which are by unit, into the IR."""
        for op in self.unplaced:
            starts = [addresses[unit] for unit in self.units_of[op]]
            if isinstance(op, AllocTileOp):
                op.set_operands(addr=insert_before(op, make_constant(starts[0], i64)).result)
            elif isinstance(op, AllocMultiTileOp):
                op.set_slot_addresses(starts)
            elif isinstance(op, ReserveBufferOp):
                op.base = INT32.wrap(starts[0])
            self.claims += claims_of(op, self.arch, self.integers)


def crowded_spaces(wanted: Iterable[Allocation | ReserveBufferOp], arch: Arch) -> list[Space]:
    """The memories that might not hold all of these side by side."""
    totals = Counter[Space]()
    for op in wanted:
        if isinstance(op, ReserveBufferOp):
            totals[op.space.data] += op.size.value.data + RESERVATION_ALIGNMENT
        else:
            slot = aligned(op.tile.size, arch.memories[op.tile.space].safe_alignment)
            totals[op.tile.space] += slot * (op.count if isinstance(op, AllocMultiTileOp) else 1)
    room = {space: arch.memories[space].real_capacity for space in totals}
    room[Space.VEC] = arch.memories[Space.VEC].real_capacity if arch.is_a5 else LIBRARY_SCRATCH[0]
    return [space for space, total in totals.items() if total > room[space]]


def claims_of(op: Operation, arch: Arch, integers: Integers) -> list[Claim]:
    """The bytes that the op itself names. An address that is not known claims all that it might be."""

    def starting_at(address: SSAValue, space: Space, size: int) -> list[Claim]:
        start, capacity = integers.linear(address), arch.memories[space].capacity
        lowest = max(start.low, 0) if start.terms else start.constant
        return [Claim(op, space, (lowest, max(min(start.high, capacity), lowest) + size))]

    if isinstance(op, TileOp):
        return [Claim(op, Space.VEC, LIBRARY_SCRATCH)] if op.uses_library_scratch(arch) else []
    if isinstance(op, AllocTileOp):
        return [] if op.addr is None else starting_at(op.addr, op.tile.space, op.tile.size)
    if isinstance(op, TAssignOp) and isinstance(op.tile.type, TileBufType):
        return starting_at(op.addr, op.tile.type.space, op.tile.type.size)
    if isinstance(op, AllocMultiTileOp):
        if op.addr is not None:
            return starting_at(op.addr, op.tile.space, op.count * op.slot_stride(arch))
        return [Claim(op, op.tile.space, (at, at + op.tile.size)) for at in op.slot_addresses(arch) or ()]
    if isinstance(op, ReserveBufferOp) and op.base is not None:
        return [
            Claim(
                op, op.space.data, (op.base.value.data, op.base.value.data + op.size.value.data), lasting=True
            )
        ]
    if isinstance(op, TPopOp) and (slots := op.slots()) and (base := constant_of(slots.base)) is not None:
        return [Claim(op, slots.space, (base, base + slots.count * slots.size), lasting=True)]
    return []


def raw_pointer_claims(op: Operation, arch: Arch) -> list[Claim]:
    """A local pointer that is made from an integer may reach anything above its address."""
    made = op.results[0].type if op.results and len(op.operands) == 1 else None
    if not isinstance(made, PtrType) or made.space is Space.GM or not dtype_of(op.operands[0].type):
        return []
    start = max(constant_of(op.operands[0]) or 0, 0)
    return [Claim(op, made.space, (start, start + arch.memories[made.space].capacity), lasting=True)]
