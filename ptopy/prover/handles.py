"""The ops that make, move and resize tiles, views and pointers. None of them touches their bytes."""

from typing import Any

from xdsl.dialects.arith import AddiOp
from xdsl.ir import Operation, SSAValue

from ptopy.dialects import pto
from ptopy.dialects.pto.functions import callee_of, owner
from ptopy.dialects.pto.marks import is_helper
from ptopy.dialects.pto.tile_type import ROW_MAJOR, TileBufType
from ptopy.dialects.pto.tiles import VIEW_SEMANTICS
from ptopy.dialects.pto.types import PtrType
from ptopy.dialects.pto.view_layouts import inferred_layout
from ptopy.dialects.utils.locations import place_of
from ptopy.dialects.utils.properties import unwrap
from ptopy.dialects.utils.traversal import constant_of, defining_op, ops_of
from ptopy.prover.events import ANY_GM, CannotFollow, follows_inputs
from ptopy.prover.scope import Scope, reads
from ptopy.prover.terms import Term, choose, clamped, equal, greatest, quotient, remainder, term
from ptopy.prover.values import TileValue, ViewValue
from ptopy.sim.ops.tiles import reshaped_frame
from ptopy.sim.values import box_steps
from ptopy.target import Space

_ADDRESSES = (0, (1 << 63) - 1)


def valid_shape(scope: Scope, type_: TileBufType, *given: SSAValue | None) -> list[Term]:
    """A dynamic extent that is not given is the whole extent. One that is too large is cut, as in a run."""
    extents = []
    for stated, whole, value in zip(type_.valid_shape, type_.shape, given or (None, None), strict=True):
        extent = (
            term(whole if stated is None else stated) if stated is not None or value is None else scope[value]
        )
        if extent.low < 0 or extent.high > whole:
            scope.assume("a valid shape fits its tile")
        extents.append(clamped(extent, 0, whole))
    return extents


def any_valid_shape(scope: Scope, type_: TileBufType) -> list[Term]:
    pairs = zip(type_.valid_shape, type_.shape, strict=True)
    return [scope.anything(0, whole).term if stated is None else term(stated) for stated, whole in pairs]


def _tile(op: Operation, type_: TileBufType, address: Term, shape: list[Term]) -> TileValue:
    if type_.holds_mx_scales:
        raise CannotFollow(op, "holds MX scales, whose place the prover does not follow")
    return TileValue(type_, type_, address, *shape)  # type: ignore[arg-type]


def _storage(scope: Scope, op: Any) -> Term:
    inlined = [call for call in scope.calls if is_helper(callee_of(call))]
    return scope.shared.unplaced((op, *inlined)) if op.addr is None else scope[op.addr]


@reads(pto.AllocTileOp)
def _alloc(scope: Scope, op: pto.AllocTileOp) -> None:
    tile = _tile(op, op.tile, _storage(scope, op), valid_shape(scope, op.tile, op.valid_row, op.valid_col))
    is_moving = VIEW_SEMANTICS in op.attributes and follows_inputs(tile.address)
    scope[op.result] = tile._replace(limit=_parent_range(scope, op)) if is_moving else tile


def _parent_range(scope: Scope, view: pto.AllocTileOp) -> tuple[Term, Term] | None:
    """A lowered subview is at a constant in its parent, plus an offset. Any tile there may be the parent."""
    base = view.addr
    while base is not None and isinstance(step := defining_op(base), AddiOp):
        base = step.lhs
    start = constant_of(base)
    tiles = [op for op in ops_of(owner(view), pto.AllocTileOp) if op.tile.space is view.tile.space]
    placed = [(constant_of(op.addr), op.tile.size) for op in tiles if VIEW_SEMANTICS not in op.attributes]
    around = [
        (at, at + size)
        for at, size in placed
        if at is not None and start is not None and at <= start < at + size
    ]
    if not around:
        return None
    low, high = min(each[0] for each in around), max(each[1] for each in around)
    scope.assume(f"the subview at {place_of(view)} stays in bytes {low} to {high} of {view.tile.space}")
    return term(low), term(high)


@reads(pto.DeclareTileOp)
def _declare(scope: Scope, op: pto.DeclareTileOp) -> None:
    scope[op.result] = _tile(
        op, op.result.type, scope.shared.unplaced(op), valid_shape(scope, op.result.type)
    )


@reads(pto.TAssignOp)
def _assign(scope: Scope, op: pto.TAssignOp) -> None:
    if not isinstance(scope[op.tile], TileValue):
        raise CannotFollow(op, "moves a view, which the prover does not follow")
    handle = scope.values[op.result] = scope.values[op.tile]
    scope.held[handle] = scope[op.tile]._replace(address=scope[op.addr], limit=None)


@reads(pto.SetValidShapeOp)
def _resize(scope: Scope, op: pto.SetValidShapeOp) -> None:
    rows, cols = valid_shape(scope, op.source.type, op.valid_row, op.valid_col)
    scope.held[scope.values[op.source]] = scope[op.source]._replace(rows=rows, cols=cols)


@reads(pto.GetValidShapeOp, pto.TileValidRowsOp, pto.TileValidColsOp)
def _extents(scope: Scope, op: Operation) -> None:
    tile = scope[op.operands[0]]
    scope.bind(op.results, [tile.rows, tile.cols][type(op) is pto.TileValidColsOp :][: len(op.results)])


@reads(pto.SubviewOp)
def _subview(scope: Scope, op: pto.SubviewOp) -> None:
    source: TileValue = scope[op.source]
    frame, corner = source.frame, [scope[value] for value in op.offsets]
    box, steps = box_steps(frame)
    inner = (box[1], 1) if frame.slayout == ROW_MAJOR else (1, box[0])
    skipped = term(0)
    for at, whole, size, step, within in zip(corner, source.type.shape, box, steps, inner, strict=True):
        at = clamped(at, 0, whole - 1)
        skipped += quotient(at, term(size)) * step + remainder(at, term(size)) * within
    limit = source.limit
    if any(map(follows_inputs, corner)):
        scope.assume("a subview stays inside its source")
        limit = source.span()
    rows, cols = valid_shape(scope, op.result.type, op.valid_row, op.valid_col)
    address = source.address + skipped * frame.element_size
    scope[op.result] = TileValue(op.result.type, frame, address, rows, cols, limit)


@reads(pto.TReshapeOp)
def _reshape(scope: Scope, op: pto.TReshapeOp) -> None:
    source, type_ = scope[op.src], op.result.type
    frame, (rows, cols) = reshaped_frame(source.type, source.frame, type_), valid_shape(scope, type_)
    scope[op.result] = source._replace(type=type_, frame=frame, rows=rows, cols=cols)


@reads(pto.BitcastOp)
def _bitcast(scope: Scope, op: pto.BitcastOp) -> None:
    source, type_ = scope[op.src], op.result.type
    frame = source.frame.replace(dtype=type_.dtype) if type_.size == source.type.size else type_
    scope[op.result] = source._replace(type=type_, frame=frame)


@reads(pto.AllocMultiTileOp)
def _ring(scope: Scope, op: pto.AllocMultiTileOp) -> None:
    """Its value is the tuple of its slots."""
    alignment, base = scope.arch.memories[op.tile.space].alignment, _storage(scope, op)
    stride, known = (
        -(-op.tile.size // alignment) * alignment,
        op.addr is None and op.slot_addresses(scope.arch),
    )
    addresses = map(term, known) if known else (base + slot * stride for slot in range(op.count))
    shape = valid_shape(scope, op.tile, op.valid_row, op.valid_col)
    scope[op.result] = tuple(_tile(op, op.tile, address, shape) for address in addresses)


@reads(pto.MultiTileGetOp)
def _slot(scope: Scope, op: pto.MultiTileGetOp) -> None:
    """As in the C++, an index out of range picks slot 0."""
    slots = scope[op.source]
    address = slots[0].address
    for number, slot in enumerate(slots):
        address = choose(equal(scope[op.slot], number), slot.address, address)
    scope[op.result] = slots[0]._replace(address=address)


@reads(pto.TileBufAddrOp)
def _address(scope: Scope, op: pto.TileBufAddrOp) -> None:
    scope[op.result] = scope.pointer(op.src)._replace(dtype=op.result.type.dtype)


@reads(pto.AddPtrOp)
def _addptr(scope: Scope, op: pto.AddPtrOp) -> None:
    scope[op.result] = scope[op.ptr].moved(scope[op.offset])


@reads(pto.CastPtrOp, pto.IntToPtrOp, pto.PtrToIntOp)
def _cast_pointer(scope: Scope, op: Operation) -> None:
    (source,), (result,) = op.operands, op.results
    if isinstance(scope[source], Term):
        assert isinstance(result.type, PtrType)
        space = result.type.space
        scope[result] = ViewValue(
            ANY_GM if space is Space.GM else space, space, scope[source], result.type.dtype
        )
    elif isinstance(result.type, PtrType):
        if result.type.space is not scope.pointer(source).space:
            raise CannotFollow(op, "moves a pointer to another memory")
        scope[result] = scope.pointer(source)._replace(dtype=result.type.dtype)
    else:
        pointer = scope.pointer(source)
        scope[result] = scope.anything(*_ADDRESSES).term if pointer.space is Space.GM else pointer.offset


@reads(pto.MakeTensorViewOp)
def _view(scope: Scope, op: pto.MakeTensorViewOp) -> None:
    layout = inferred_layout(op) if len(op.shape) > 2 else unwrap(op.layout) or "nd"
    shape, strides = _sizes(scope, op.shape), tuple(scope[each] for each in op.strides)
    scope[op.result] = scope.pointer(op.ptr)._replace(shape=shape, strides=strides, layout=layout)


@reads(pto.PartitionViewOp)
def _partition(scope: Scope, op: pto.PartitionViewOp) -> None:
    view: ViewValue = scope[op.source]
    shape = (
        _sizes(scope, op.sizes) if None in op.stated_shape else tuple(term(n or 0) for n in op.stated_shape)
    )
    for offset, stride in zip(op.offsets, view.strides, strict=True):
        view = view.moved(scope[offset] * stride)
    scope[op.result] = view._replace(shape=shape)


def _sizes(scope: Scope, values: Any) -> tuple[Term, ...]:
    return tuple(greatest(scope[each], term(0)) for each in values)


@reads(pto.GetTensorViewDimOp, pto.GetTensorViewStrideOp)
def _view_query(scope: Scope, op: Operation) -> None:
    view, axis = (scope[each] for each in op.operands)
    numbers = view.shape if type(op) is pto.GetTensorViewDimOp else view.strides
    if axis.value in range(len(numbers)):
        scope[op.results[0]] = numbers[axis.value]
    else:
        scope.give_any(op)
