"""The ops that make, change and ask about tiles and views. They leave only scalar arithmetic."""

from xdsl.dialects.arith import SelectOp
from xdsl.ir import Operation, SSAValue

from ptopy.dialects.pto.fences import CmoCacheInvalidOp
from ptopy.dialects.pto.matmul_mx import TGetScaleAddrOp
from ptopy.dialects.pto.multi_tiles import AllocMultiTileOp
from ptopy.dialects.pto.pipes import DeclareGlobalOp
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.tile_views import BitcastOp, SubviewOp, TReshapeOp
from ptopy.dialects.pto.tiles import (
    AllocTileOp,
    DeclareTileOp,
    GetValidShapeOp,
    SetValidShapeOp,
    TAssignOp,
    TileBufAddrOp,
    ValidExtent,
)
from ptopy.dialects.pto.types import PtrType, ViewType
from ptopy.dialects.pto.view_layouts import inferred_layout
from ptopy.dialects.pto.view_queries import GetTensorViewDimOp, ViewQuery
from ptopy.dialects.pto.views import MakeTensorViewOp, PartitionViewOp
from ptopy.dialects.utils.editing import replace_uses
from ptopy.passes.vpto.expand.expansion import Expansion, template
from ptopy.passes.vpto.expand.handles import Pair, Tile, View
from ptopy.passes.vpto.expand.variables import EXTENTS, START
from ptopy.target import Space
from ptopy.target.cube import SCALE_SHIFT


def _valid_shape(x: Expansion, type_: TileBufType, *given: SSAValue | None) -> Pair:
    """Real kernels pass the rows that remain, which may be more than a tile has."""
    rows, cols = (
        x.number(whole if stated is None else stated)
        if value is None
        else x.number(value).at_most(whole).at_least(0)
        for stated, whole, value in zip(type_.valid_shape, type_.shape, given or (None, None), strict=True)
    )
    return rows, cols


@template(AllocTileOp)
def _alloc_tile(x: Expansion, op: AllocTileOp) -> None:
    if op.addr is None:
        raise x.refuse("while it has no address", "run pto-plan-memory first")
    x.define(
        op.result, Tile(op.tile, x.number(op.addr), _valid_shape(x, op.tile, op.valid_row, op.valid_col))
    )


@template(SubviewOp, AllocMultiTileOp)
def _unresolved(x: Expansion, op: Operation) -> None:
    raise x.refuse("while it has no address", "run pto-resolve-buffer-select first")


@template(DeclareTileOp)
def _declare_tile(x: Expansion, op: DeclareTileOp) -> None:
    x.define(op.result, Tile(op.result.type, x.number(0), _valid_shape(x, op.result.type)))


@template(TAssignOp)
def _tassign(x: Expansion, op: TAssignOp) -> None:
    address = x.number(op.addr)
    if isinstance(op.tile.type, TileBufType):
        x.define(op.tile, x.tile(op.tile)._replace(address=address), [START])
    else:
        pointer = x.pointer(address, op.tile.type.dtype, Space.GM)
        x.define(op.tile, x.view(op.tile)._replace(pointer=pointer), [START])


@template(TGetScaleAddrOp)
def _tget_scale_addr(x: Expansion, op: TGetScaleAddrOp) -> None:
    x.define(op.dst, x.tile(op.dst)._replace(address=x.tile(op.src).address // (1 << SCALE_SHIFT)), [START])


@template(SetValidShapeOp)
def _set_validshape(x: Expansion, op: SetValidShapeOp) -> None:
    shape = _valid_shape(x, op.source.type, op.valid_row, op.valid_col)
    x.define(op.source, Tile(op.source.type, x.number(0), shape), [EXTENTS])


@template(GetValidShapeOp, ValidExtent)
def _valid_extents(x: Expansion, op: GetValidShapeOp | ValidExtent) -> None:
    shape = x.tile(op.operands[0]).shape
    for result, extent in zip(
        op.results, [shape[op.AXIS]] if isinstance(op, ValidExtent) else shape, strict=True
    ):
        replace_uses(result, extent.value())


@template(TileBufAddrOp)
def _tile_buf_addr(x: Expansion, op: TileBufAddrOp) -> None:
    pointer = x.start(x.tile(op.src))
    pointer.name_hint = op.result.name_hint
    replace_uses(op.result, pointer)


@template(TReshapeOp, BitcastOp)
def _reinterpret(x: Expansion, op: TReshapeOp | BitcastOp) -> None:
    source, type_ = x.tile(op.src), op.result.type
    shape = source.shape if isinstance(op, BitcastOp) else _valid_shape(x, type_)
    x.define(op.result, Tile(type_, source.address, shape))


@template(MakeTensorViewOp)
def _make_tensor_view(x: Expansion, op: MakeTensorViewOp) -> None:
    if not isinstance(op.ptr.type, PtrType):
        raise x.refuse(f"of {op.ptr.type}", "make the view of a pointer")
    shape, strides = (tuple(map(x.number, values)) for values in (op.shape, op.strides))
    x.define(op.result, View(op.ptr, op.result.type.dtype, shape, strides, inferred_layout(op)))


@template(PartitionViewOp)
def _partition_view(x: Expansion, op: PartitionViewOp) -> None:
    source = x.view(op.source)
    steps = (x.number(offset) * stride for offset, stride in zip(op.offsets, source.strides, strict=True))
    sizes = (
        size if stated is None else stated for size, stated in zip(op.sizes, op.stated_shape, strict=True)
    )
    pointer = x.moved(source.pointer, sum(steps, x.number(0)))
    x.define(op.result, source._replace(pointer=pointer, shape=tuple(map(x.number, sizes))))


@template(DeclareGlobalOp)
def _declare_global(x: Expansion, op: DeclareGlobalOp) -> None:
    type_ = op.entry.type
    nothing = (x.number(0),) * len(type_.shape)
    x.define(op.entry, View(x.pointer(x.number(0), type_.dtype, Space.GM), type_.dtype, nothing, nothing), ())


@template(CmoCacheInvalidOp)
def _cache_invalid(x: Expansion, op: CmoCacheInvalidOp) -> None:
    address = x.view(op.addr).pointer if op.addr and isinstance(op.addr.type, ViewType) else op.addr
    x.emit(CmoCacheInvalidOp, addr=address, space=op.space)


@template(ViewQuery)
def _view_query(x: Expansion, op: ViewQuery) -> None:
    view, axis = x.view(op.tensor_view), x.number(op.dim_index)
    numbers = view.shape if isinstance(op, GetTensorViewDimOp) else view.strides
    answer = numbers[axis.known or 0].value()
    for other in range(1, len(numbers)) if axis.known is None else ():
        chosen = axis.equals(other)
        assert not isinstance(chosen, bool)
        answer = x.insert(SelectOp(chosen, numbers[other].value(), answer)).result
    replace_uses(op.result, answer)
