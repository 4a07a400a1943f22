"""How much of a tile an op surely writes, and how much it may read. Both count from the tile's corner."""

from collections.abc import Mapping
from functools import singledispatch
from math import prod
from typing import Any

from xdsl.ir import SSAValue

from ptopy.dialects.pto.base import TileOp
from ptopy.dialects.pto.extents import valid_at
from ptopy.dialects.pto.fixpipe import LocalCopy
from ptopy.dialects.pto.gather import TGatherOp
from ptopy.dialects.pto.matmul import Product
from ptopy.dialects.pto.moves import TExtractOp, TMovOp
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.transfers import TLoadOp, TStoreOp
from ptopy.dialects.pto.types import VIEW_RANK
from ptopy.dialects.pto.vector.broadcasts import Combine, Expand
from ptopy.dialects.pto.vector.convert import TCvtOp
from ptopy.dialects.pto.vector.elementwise import Binary, ByScalar, Unary
from ptopy.dialects.pto.vector.fills import TCiOp, TExpandSOp, TFillPadOp
from ptopy.dialects.pto.vector.partial import Partial
from ptopy.dialects.pto.vector.rearrange import TConcatOp, TTransOp
from ptopy.dialects.pto.vector.reductions import ColumnReduction, RowReduction
from ptopy.target import Arch, Space

Shape = tuple[int, int]
TileValue = SSAValue[TileBufType]
Valid = Mapping[TileValue, tuple[int | None, int | None]]  # the valid shapes of an op's tiles, where known

NOTHING = (0, 0)

_Pointwise = Binary | Unary | ByScalar | TCvtOp


def _least(valid: Valid, *tiles: TileValue) -> Shape:
    """The valid shape that all of them surely have."""
    rows, cols = zip(*map(valid.__getitem__, tiles), strict=True)
    return min(each or 0 for each in rows), min(each or 0 for each in cols)


def _most(valid: Valid, tile: TileValue) -> Shape:
    rows, cols = valid[tile]
    return tile.type.rows if rows is None else rows, tile.type.cols if cols is None else cols


def _within(shape: Shape, other: Shape) -> Shape:
    return min(shape[0], other[0]), min(shape[1], other[1])


def _tiles(op: TileOp) -> list[Any]:
    return [each for each in op.operands if isinstance(each.type, TileBufType) and each is not op.scratch]


def _is_all_of(view: SSAValue[Any], tile: TileValue, shape: Shape) -> bool:
    """The library takes some extents from the view. One of boxes has their axes in another order."""
    *down, across = (extent or 0 for extent in (1, *view.type.shape))
    is_boxed = tile.type.is_boxed and len(view.type.shape) == VIEW_RANK
    return prod(down) * across == prod(shape) if is_boxed else (prod(down), across) == shape


@singledispatch
def written_shape(op: TileOp, valid: Valid) -> Shape:
    """Of `dst`. Too little only costs speed; too much would lose data."""
    covered: Any = op.covered()
    return NOTHING if covered is None else covered.type.shape


@written_shape.register
def _(op: _Pointwise, valid: Valid) -> Shape:
    return NOTHING if op.KEEPS_DESTINATION or isinstance(op, Partial) else _least(valid, *_tiles(op))


@written_shape.register(Combine | Expand | TExpandSOp)
def _(op: Any, valid: Valid) -> Shape:
    return op.dst.type.shape if op.covered() else _least(valid, op.dst)


@written_shape.register
def _(op: TFillPadOp, valid: Valid) -> Shape:
    """Whole rows, down to the valid ones."""
    return NOTHING if op.in_mat() else (_least(valid, op.dst)[0], op.dst.type.cols)


@written_shape.register
def _(op: TLoadOp, valid: Valid) -> Shape:
    shape = _least(valid, op.dst)
    return shape if _is_all_of(op.src, op.dst, shape) and len(op.operands) == 2 else NOTHING


@written_shape.register
def _(op: TMovOp | TExtractOp, valid: Valid) -> Shape:
    if op.src.type.space.core is not op.dst.type.space.core or op.scale is not None:
        return NOTHING
    return _least(valid, op.dst, op.src) if isinstance(op, TMovOp) else _least(valid, op.dst)


@written_shape.register(Product)
def _(op: Any, valid: Valid) -> Shape:
    factors = {tile.type.space: _least(valid, tile) for tile in _tiles(op)}
    return 1 if op.IS_GEMV else factors[Space.LEFT][0], factors[Space.RIGHT][1]


@written_shape.register(RowReduction | ColumnReduction)
def _(op: Any, valid: Valid) -> Shape:
    rows, cols = _least(valid, op.src)
    if not (rows and cols):
        return NOTHING
    return _within((rows, 1) if isinstance(op, RowReduction) else (1, cols), _least(valid, op.dst))


@written_shape.register
def _(op: TCiOp, valid: Valid) -> Shape:
    return _within((1, op.dst.type.cols), _least(valid, op.dst))


@written_shape.register
def _(op: TTransOp, valid: Valid) -> Shape:
    return _within(_least(valid, op.src)[::-1], _least(valid, op.dst))


@written_shape.register
def _(op: TConcatOp, valid: Valid) -> Shape:
    (rows, left), (other_rows, right) = _least(valid, op.src0), _least(valid, op.src1)
    return _within((min(rows, other_rows), left + right if left else 0), _least(valid, op.dst))


@written_shape.register
def _(op: TGatherOp, valid: Valid) -> Shape:
    return NOTHING if op.indices is None else _least(valid, op.dst, op.indices)


@singledispatch
def read_shape(op: TileOp, valid: Valid, tile: TileValue) -> Shape | None:
    """None stands for any of the bytes that were allocated with the tile."""
    return None


@read_shape.register(_Pointwise | Combine)
def _(op: Any, valid: Valid, tile: TileValue) -> Shape:
    (rows, cols), (dst_rows, dst_cols) = _most(valid, tile), _most(valid, op.dst)
    return _within((max(rows, dst_rows), max(cols, dst_cols)), tile.type.shape)


@read_shape.register(RowReduction | ColumnReduction)
def _(op: Any, valid: Valid, tile: TileValue) -> Shape:
    return _most(valid, tile)


@read_shape.register
def _(op: TStoreOp, valid: Valid, tile: TileValue) -> Shape | None:
    shape = _most(valid, tile)
    return shape if tile is op.src and _is_all_of(op.dst, tile, shape) else None


@read_shape.register
def _(op: TMovOp, valid: Valid, tile: TileValue) -> Shape | None:
    """A move within vec takes the rest of a row's last block along."""
    is_plain = (
        op.is_plain and op.src.type.space is op.dst.type.space and op.src.type.config == op.dst.type.config
    )
    return tile.type.shape if is_plain else None


def ignores_overlap(op: TileOp, source: SSAValue, arch: Arch) -> bool:
    """Whether it computes the same with `dst` at the address of this source as with the two apart."""
    if isinstance(op, TCvtOp):
        return not op.outruns(source)
    if not isinstance(op, _Pointwise | Combine) or not op.IN_PLACE or op.KEEPS_DESTINATION:
        return False
    return not any(source in pair and op.scratch not in pair for pair in op.kept_apart(arch))


def is_plain_copy(op: LocalCopy) -> bool:
    """Whether `dst` becomes what `src` is, byte for byte."""
    tile = op.src.type
    is_whole = valid_at(op, op.src) == valid_at(op, op.dst) == tile.shape
    return isinstance(op, TMovOp) and op.is_plain and tile is op.dst.type and is_whole
