"""The bytes behind each tile, view and pointer of a function."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from math import prod
from typing import Any, cast

from xdsl.dialects.arith import SelectOp
from xdsl.dialects.func import FuncOp
from xdsl.dialects.scf import ForOp
from xdsl.ir import BlockArgument, Operation, SSAValue

from ptopy.analysis import view_bytes
from ptopy.analysis.fifo_slots import FifoSlots
from ptopy.analysis.flow_graph import FlowGraph
from ptopy.analysis.footprint import ADDRESSED, ANYWHERE, Extent, Footprint, any_of, key_of
from ptopy.analysis.integers import Integers
from ptopy.analysis.integers.expressions import (
    HUGE,
    LONGEST_CYCLE,
    ZERO,
    Cycle,
    Linear,
    flattened,
    trip_by_trip,
)
from ptopy.analysis.view_bytes import Handle, Place, bytes_of
from ptopy.dialects.pto.base import PtoOp, TileOp
from ptopy.dialects.pto.effects import view_source
from ptopy.dialects.pto.handles import may_be_resized, rebindings
from ptopy.dialects.pto.multi_tiles import AllocMultiTileOp, MultiTileGetOp
from ptopy.dialects.pto.pointer_casts import PointerCast
from ptopy.dialects.pto.pointers import AddPtrOp
from ptopy.dialects.pto.tile_type import ROW_MAJOR, TileBufType
from ptopy.dialects.pto.tile_views import SubviewOp
from ptopy.dialects.pto.tiles import IN_BOUNDS, AllocTileOp, TAssignOp, TileBufAddrOp
from ptopy.dialects.pto.types import BufferType, PipeType, PtrType, ViewType
from ptopy.dialects.pto.views import MakeTensorViewOp, PartitionViewOp
from ptopy.dialects.utils.by_class import ByClass
from ptopy.dialects.utils.orders import post_order
from ptopy.dialects.utils.traits import is_removable
from ptopy.dialects.utils.traversal import defining_op, ops_in
from ptopy.target import Arch, Space

_MOST_CHOICES = 64  # a value that may be more things than this is taken as their span


def _may_pick_bytes(cls: type[Operation]) -> bool:
    """Whether it is a tile op that may touch other bytes of an operand than its type says."""
    if not issubclass(cls, TileOp):
        return False
    has_scratch = "tmp" in dir(cls) or cls.scratch is not TileOp.scratch
    return bool(cls.IGNORES_ROWS) or has_scratch or cls.window_on is not TileOp.window_on


_MAY_PICK_BYTES = ByClass(_may_pick_bytes)


class Aliasing:
    """Parameters are taken to share no byte, except in the spaces of `entangled`.

    For pointers into local memory that holds only with `pointers_apart`.
    """

    def __init__(
        self,
        function: FuncOp,
        ops: Sequence[Operation],
        arch: Arch,
        entangled: Collection[Space] = (),
        *,
        pointers_apart: bool = False,
    ) -> None:
        self.function, self.arch, self.entangled = function, arch, entangled
        self._parameters = set(entry.args if (entry := function.body.first_block) else ())
        self.integers, self._pointers_apart = Integers(), pointers_apart
        self._inner: dict[tuple[SSAValue, Operation], Footprint | None] = {}
        self._places: dict[SSAValue, Place] = {}
        self._choices: dict[SSAValue, tuple[Extent, ...]] = {}  # all that a merged value may be
        self._sources: dict[SSAValue, list[SSAValue]] | None = None
        self._fifos: Any = None
        self._binders: dict[SSAValue, list[Operation]] = {}
        self._handles: dict[SSAValue, SSAValue] = {}  # a tassign's result is its operand under another name
        self._tiles: dict[tuple[SSAValue, TileBufType], Place] = {}  # by address
        for op, tile in rebindings(ops):
            tile = self._handles.get(tile, tile)
            self._binders.setdefault(tile, []).append(op)
            self._handles |= dict.fromkeys(op.results, tile)

    def footprint(self, value: SSAValue, op: Operation | None = None) -> Footprint:
        """What `op` may touch through its operand `value`."""
        place = self._place(value)
        if op is not None and op.regions and isinstance(op, PtoOp):
            return self._through_region(value, op) or bytes_of(place)
        picker = cast(TileOp, op) if op is not None and _MAY_PICK_BYTES[type(op)] else None
        if type(value.type) is PtrType and isinstance(op, PtoOp) and (reach := op.reach(self._most)):
            place = self._derived(place, view_bytes.reached, [reach.offset] if reach.offset else [], reach)
        elif picker and (picker.IGNORES_ROWS or value is picker.scratch):
            # Nothing keeps an index inside a window of GM.
            place = self._derived(
                place,
                view_bytes.gapless if isinstance(value.type, TileBufType) else view_bytes.unknown_view,
                (),
                None,
            )
        elif picker and (part := self._window_of(picker, value)):
            place = self._derived(place, view_bytes.subview, *part)
        elif type(view := defining_op(value)) is SubviewOp and (rows := self._rows_touched(view, op)):
            window = view.result.type.replace(rows=rows)
            place = self._derived(self._place(view.source), view_bytes.subview, view.offsets, window)
        return bytes_of(place)

    def _most(self, count: SSAValue) -> int:
        number = self.integers.linear(count)
        return number.high if number.low >= 0 else HUGE

    def _through_region(self, value: SSAValue, op: PtoOp) -> Footprint | None:
        """All that the ops inside touch in any trip. But tiles that take turns go on doing so."""
        if (value, op) not in self._inner:
            accesses = op.inner_accesses(value, self.arch)
            limits = [bytes_of(self._place(pointer)) for pointer, _ in accesses]
            found: Footprint | None = any_of(self.footprint(*access) for access in accesses)
            if limits and isinstance(first := limits[0], Cycle) and first.table[0].high < HUGE:
                found = first if len(set(map(key_of, limits))) == 1 else found
            self._inner[value, op] = (
                any_of(limits) if isinstance(found, tuple) and len(found) > _MOST_CHOICES else found
            )
        return self._inner[value, op]

    def _window_of(self, op: TileOp, value: SSAValue) -> tuple[Sequence[SSAValue], TileBufType] | None:
        """A corner that may lie inside a box makes the op touch more boxes than its shape says."""
        window, tile = op.window_on(value), value.type
        if window is None or not isinstance(tile, TileBufType):
            return None
        rows, cols = window[2]
        for index, unit in zip(window[:2], tile.box, strict=True):
            number = self.integers.of(index)
            for start in number.table if isinstance(number, Cycle) else [number]:
                if any(part % unit for part in (start.constant, *start.terms.values())):
                    return None
        return window[:2], tile.replace(rows=rows, cols=cols, valid_rows=rows, valid_cols=cols)

    def _rows_touched(self, view: SubviewOp, op: Operation | None) -> int | None:
        """Kernels gather rows through windows that are taller than their valid part."""
        tile = view.result.type
        has_whole_rows = tile.slayout == ROW_MAJOR if tile.is_boxed else tile.blayout == ROW_MAJOR
        if not (isinstance(op, TileOp) and op.keeps_to_valid_rows() and has_whole_rows):
            return None
        if view.valid_row is None or not self.keeps_valid_shape(view.result):
            return None
        # The library takes the number of rows from the view of GM.
        given = (each.type.shape[:-1] for each in op.operands if isinstance(each.type, ViewType))
        rows = [prod(extent or 1 for extent in shape) for shape in given]
        return min(max(self.integers.linear(view.valid_row).high, 1, *rows), tile.rows)

    def parameter_behind(self, value: SSAValue) -> SSAValue | None:
        """The parameter that a view is made from, if it is a root. This is cheaper than `footprint`."""
        base: Any = self._chain(value, ())[0]
        is_root = self._is_parameter(base) and base not in self._binders
        return base if is_root and isinstance(base.type, BufferType) and not self.entangled else None

    def keeps_valid_shape(self, tile: SSAValue) -> bool:
        """Whether the handle has the valid shape that it was made with for good."""
        is_rebound = tile in self._binders or tile in self._handles
        return not is_rebound and not may_be_resized(tile)

    def _is_parameter(self, value: SSAValue) -> bool:
        return value in self._parameters

    def _chain(self, value: SSAValue, known: Collection[SSAValue]) -> tuple[SSAValue, list[Operation]]:
        """The value that `value` is a view of, and the ops between them, last first."""
        views = []
        value = self._handles.get(value, value)
        while value not in known and value not in self._binders:
            op = defining_op(value)
            if op is None or (source := view_source(op)) is None:
                break
            views.append(op)
            value = self._handles.get(source, source)
        return value, views

    def _place(self, value: SSAValue) -> Place:
        if value in self._places and value not in self._handles:
            return self._places[value]
        if type(maker := defining_op(value)) is AllocTileOp and value not in self._binders:
            place = self._places[value] = self._tile_at(maker.addr, maker.tile, value)
            return place
        base, views = self._chain(value, self._places)
        if base not in self._places:
            self._places[base] = self._merged(base) if self._merges(base) else self._origin(base)
        place = self._places[base]
        for op in reversed(views):
            place = self._places[op.results[0]] = self._viewed(op, place)
        return place

    # Where bytes come from

    def _origin(self, value: SSAValue) -> Place:
        type_, op = value.type, defining_op(value)
        if not isinstance(type_, BufferType):
            return tuple(Extent.whole(space) for space in Space)
        if isinstance(op, AllocTileOp):
            return self._tile_at(op.addr, type_, value)  # type: ignore[arg-type]
        if isinstance(op, AllocMultiTileOp):
            return any_of(self._slot(op, slot).bytes for slot in range(op.count))
        if (
            isinstance(op, PointerCast)
            and _is_local_pointer(value)
            and not isinstance(op.operands[0].type, PtrType)
        ):
            return trip_by_trip(self._pointer_at, self.integers.of(op.operands[0]), type_.space)
        if not self._is_parameter(value) or type_.space in self.entangled:
            return (Extent.whole(type_.space),)
        if isinstance(type_, TileBufType):
            return view_bytes.tile_from(ZERO, type_, value)
        if type_.space is not Space.GM and not (self._pointers_apart and isinstance(type_, PtrType)):
            return (Extent.whole(type_.space),)
        return Handle(Extent.whole(type_.space, value), ZERO if isinstance(type_, PtrType) else None)

    def _pointer_at(self, address: Linear, space: Space) -> Handle:
        """An integer that is not surely an address may come from any pointer."""
        is_address = (
            address.low >= 0
            and space in self.arch.memories
            and address.high < self.arch.memories[space].capacity
        )
        return Handle(Extent.whole(space, ADDRESSED), address) if is_address else Handle(Extent.whole(space))

    def _tile_at(self, address: SSAValue | None, tile: TileBufType, owner: SSAValue) -> Place:
        if address is None:
            return view_bytes.tile_from(ZERO, tile, owner)
        if (address, tile) not in self._tiles:
            self._tiles[address, tile] = trip_by_trip(
                view_bytes.tile_from, self.integers.of(address), tile, ADDRESSED
            )
        return self._tiles[address, tile]

    def _slot(self, ring: AllocMultiTileOp, slot: int) -> Handle:
        if (planned := ring.slot_addresses(self.arch)) is not None:
            return view_bytes.tile_from(Linear(planned[slot]), ring.tile, ADDRESSED)
        offset = Linear(slot * ring.slot_stride(self.arch))
        if ring.addr is None:
            return view_bytes.tile_from(offset, ring.tile, ring.result)
        return view_bytes.tile_from(self.integers.linear(ring.addr).plus(offset), ring.tile, ADDRESSED)

    # Values that may be one of several

    def _merges(self, value: SSAValue) -> bool:
        op = defining_op(value)
        if value in self._binders:
            return True
        return (
            not self._is_parameter(value) if op is None else bool(op.regions or self._picked_from(op, value))
        )

    def _picked_from(self, op: Operation, value: SSAValue) -> Sequence[SSAValue]:
        """The arms of a select, or the pointer that a register's access has moved."""
        if isinstance(op, SelectOp):
            return op.operands[1:]
        is_moved = isinstance(op, PtoOp) and op.IS_MICRO and _is_local_pointer(value)
        return [each for each in op.operands if each.type is value.type] if is_moved else ()

    def _sources_of(self, value: SSAValue) -> Sequence[SSAValue]:
        op = defining_op(value)
        if op is not None and (picked := self._picked_from(op, value)):
            return picked
        if self._sources is None:
            self._sources = {}
            for source, target in FlowGraph(self.function).forwarded:
                self._sources.setdefault(target, []).append(source)
        return self._sources.get(value, ())

    def _merged(self, value: SSAValue) -> Place:
        binders, op = self._binders.get(value, ()), defining_op(value)
        if len(binders) == 1 and op is not None and not op.operands and _is_declaration(op):
            if op.parent is binders[0].parent:
                return self._bound(binders[0], value)
        elif not binders and (rotation := self._rotation(value)) is not None:
            return rotation
        if value not in self._choices:
            for merge in post_order(value, self._unknown_merges_behind):
                self._choices[merge] = self._gathered(merge)
        return self._choices[value]

    def _unknown_merges_behind(self, merge: SSAValue) -> list[SSAValue]:
        bases = (self._chain(source, ())[0] for source in self._parts(merge)[1])
        return [base for base in bases if base not in self._choices and self._merges(base)]

    def _gathered(self, value: SSAValue) -> tuple[Extent, ...]:
        found: list[Footprint] = []
        seen, pending = {(value, False)}, [(value, False)]
        while pending:
            merge, moved = pending.pop()
            places, sources = self._parts(merge)
            if merge in self._choices:
                places, sources = [self._choices[merge]], ()
            for source in sources:
                base, views = self._chain(source, ())
                if not self._merges(base):
                    places.append(self._place(source))
                elif (entry := (base, moved or not all(map(_keeps_to_bytes, views)))) not in seen:
                    seen.add(entry)
                    pending.append(entry)
            found += [view_bytes.widened(place) if moved else bytes_of(place) for place in places]
        return _few(any_of(extent.spanned() for extent in any_of(found)))

    def _parts(self, merge: SSAValue) -> tuple[list[Place], Sequence[SSAValue]]:
        """The places that a value has of its own, and the values that it may be instead."""
        op = defining_op(merge)
        places = [self._bound(binder, merge) for binder in self._binders.get(merge, ())]
        if op is not None and (source := view_source(op)) is not None:  # a view that is rebound
            return [*places, self._origin(merge)] if not _stays_inside(op) else places, [source]
        if op is not None and _is_declaration(op):
            return places, ()
        is_handed_on = op is None or op.regions or self._picked_from(op, merge)
        sources = self._sources_of(merge) if is_handed_on and not self._is_parameter(merge) else ()
        return places if sources else [*places, self._origin(merge)], sources

    def _bound(self, binder: Operation, handle: SSAValue[Any]) -> Place:
        if isinstance(binder, TAssignOp) and isinstance(handle.type, TileBufType):
            return self._tile_at(binder.addr, handle.type, handle)
        if not any(isinstance(operand.type, PipeType) for operand in binder.operands):
            return (Extent.whole(handle.type.space),)
        if self._fifos is None:
            self._fifos = FifoSlots(self.integers, self.arch)
        if not isinstance(handle.type, TileBufType):
            ring = self._fifos.ring_of(binder)
            return view_bytes.widened(self._place(ring)) if ring else (Extent.whole(Space.GM),)
        slots = self._fifos.footprint(binder, handle.type)
        return slots if isinstance(slots, tuple) else trip_by_trip(Handle, slots)

    def _rotation(self, value: SSAValue) -> Place | None:
        """Tiles that take turns: picked by a condition that repeats, or handed round by a loop."""
        op = defining_op(value)
        if isinstance(op, SelectOp):
            turn, (then, otherwise) = self.integers.of(op.cond), map(self._fixed, op.operands[1:])
            if not (isinstance(turn, Cycle) and then and otherwise) or any(e.terms for e in turn.table):
                return None
            return trip_by_trip(lambda chosen: then if chosen.constant else otherwise, turn)
        loop = value.block.parent_op() if isinstance(value, BlockArgument) else None
        if not isinstance(loop, ForOp):
            return None
        handed = ops_in(loop.body.block)[-1].operands
        table: list[Any] = []
        turn_of: Any = value
        while (
            turn_of in loop.body.block.args[1:]
            and turn_of not in self._binders
            and len(table) < LONGEST_CYCLE
        ):
            table.append(self._fixed(loop.iter_args[turn_of.index - 1]))
            turn_of = handed[turn_of.index - 1]
            if turn_of is value and None not in table:
                return Cycle(self.integers.scope_in(loop), table)
        return None

    def _fixed(self, value: SSAValue) -> Handle | None:
        if not isinstance(value.type, TileBufType) or self._merges(self._chain(value, ())[0]):
            return None
        place = self._place(value)
        return Handle(place.bytes) if isinstance(place, Handle) else None

    # Views

    def _viewed(self, op: Any, place: Place) -> Place:
        result = op.results[0].type
        if isinstance(op, MultiTileGetOp):
            ring, slot = defining_op(op.source), self.integers.of(op.slot)
            picks = slot.table if isinstance(slot, Cycle) else [slot]
            if isinstance(ring, AllocMultiTileOp) and all(0 <= e.low == e.high < ring.count for e in picks):
                return trip_by_trip(lambda each: self._slot(ring, each.low), slot)
            return place
        if isinstance(op, SubviewOp):
            return self._derived(place, view_bytes.subview, op.offsets, result)
        if isinstance(op, AddPtrOp):
            return self._derived(place, view_bytes.moved, [op.offset], result.element_size)
        if isinstance(op, PointerCast) and _is_local_pointer(op.results[0]):
            return place
        if isinstance(op, TileBufAddrOp):
            return self._pointer_into(op, place)
        if isinstance(op, MakeTensorViewOp):
            return self._derived(place, view_bytes.tensor_view, [*op.shape, *op.strides], result.element_size)
        if isinstance(op, PartitionViewOp):
            return self._derived(place, view_bytes.partition, [*op.offsets, *op.sizes], op)
        return self._derived(
            place, view_bytes.reinterpreted if _stays_inside(op) else view_bytes.unknown_view, (), result
        )

    def _pointer_into(self, op: TileBufAddrOp, tile: Place) -> Place:
        """A pointer that is in bounds may leave a subview, but not the tile that it is cut from."""
        base, views = self._chain(op.src, ())
        ring = next((view.results[0] for view in views if isinstance(view, MultiTileGetOp)), None)
        is_handed_on = base not in self._binders and self._merges(base)  # so it may be a subview itself
        if IN_BOUNDS not in op.attributes or is_handed_on:
            return self._derived(tile, view_bytes.free_pointer, (), None)
        whole = self._place(ring or base)
        if isinstance(tile, tuple) or isinstance(whole, tuple):
            return any_of(extent.spanned() for extent in any_of([bytes_of(whole)]))
        return trip_by_trip(lambda part, around: Handle(around.bytes.spanned(), part.start), tile, whole)

    def _derived(self, place: Place, view: Any, operands: Sequence[SSAValue], detail: object) -> Place:
        numbers = [self.integers.of(operand) for operand in operands]
        if isinstance(place, tuple):
            flat = [flattened(number) for number in numbers]
            return any_of(view(Handle(extent), detail, *flat).bytes for extent in place)
        return trip_by_trip(view, place, detail, *numbers)


def _is_declaration(op: Operation) -> bool:
    """It makes a handle that has no bytes yet."""
    return is_removable(op) and not op.operands and not op.regions and not hasattr(op, "addr")


def _stays_inside(view: Operation) -> bool:
    """A tile made from a tile lies within its source. A pointer or a view of GM need not."""
    source: Any = view_source(view)
    return isinstance(view.results[0].type, TileBufType) and isinstance(source.type, BufferType)


def _is_local_pointer(value: SSAValue) -> bool:
    return isinstance(value.type, PtrType) and value.type.space is not Space.GM


def _keeps_to_bytes(view: Operation) -> bool:
    return _stays_inside(view) or (_is_local_pointer(view.results[0]) and _is_local_pointer(view.operands[0]))


def _few(extents: tuple[Extent, ...]) -> tuple[Extent, ...]:
    if len(extents) <= _MOST_CHOICES:
        return extents
    roots = {extent.root for extent in extents}
    return any_of(Extent.whole(each.space, each.root if len(roots) == 1 else ANYWHERE) for each in extents)
