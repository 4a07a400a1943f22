"""How much of a tile an op surely writes, and how much it may read. Both count from the tile's corner."""

from functools import singledispatch
from math import prod
from typing import Any

from xdsl.ir import SSAValue

from ptopy.dialects.pto.base import TileOp
from ptopy.dialects.pto.extents import most_valid_at, valid_at
from ptopy.dialects.pto.fixpipe import LocalCopy
from ptopy.dialects.pto.gather import TGatherOp
from ptopy.dialects.pto.matmul import Product
from ptopy.dialects.pto.moves import TExtractOp, TMovOp
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.transfers import TLoadOp, TStoreOp
from ptopy.dialects.pto.vector.broadcasts import Combine, Expand
from ptopy.dialects.pto.vector.convert import TCvtOp
from ptopy.dialects.pto.vector.elementwise import Binary, ByScalar, Unary
from ptopy.dialects.pto.vector.fills import TCiOp, TExpandSOp
from ptopy.dialects.pto.vector.partial import Partial
from ptopy.dialects.pto.vector.rearrange import TConcatOp, TTransOp
from ptopy.dialects.pto.vector.reductions import ColumnReduction, RowReduction
from ptopy.target import Arch, Space

Shape = tuple[int, int]
TileValue = SSAValue[TileBufType]

NOTHING = (0, 0)

_Pointwise = Binary | Unary | ByScalar | TCvtOp


def _least(op: TileOp, *tiles: TileValue) -> Shape:
    """The valid shape that all of them surely have."""
    rows, cols = zip(*(valid_at(op, tile) for tile in tiles), strict=True)
    return min(each or 0 for each in rows), min(each or 0 for each in cols)


def _within(shape: Shape, other: Shape) -> Shape:
    return min(shape[0], other[0]), min(shape[1], other[1])


def _tiles(op: TileOp) -> list[Any]:
    return [each for each in op.operands if isinstance(each.type, TileBufType) and each is not op.scratch]


def _is_all_of(view: SSAValue[Any], shape: Shape) -> bool:
    return prod(extent or 0 for extent in view.type.shape) == prod(shape)


@singledispatch
def written_shape(op: TileOp) -> Shape:
    """Of `dst`. Too little only costs speed; too much would lose data."""
    covered: Any = op.covered()
    return NOTHING if covered is None else covered.type.shape


@written_shape.register
def _(op: _Pointwise) -> Shape:
    return NOTHING if op.KEEPS_DESTINATION or isinstance(op, Partial) else _least(op, *_tiles(op))


@written_shape.register(Combine | Expand | TExpandSOp)
def _(op: Any) -> Shape:
    return op.dst.type.shape if op.covered() else _least(op, op.dst)


@written_shape.register
def _(op: TLoadOp) -> Shape:
    shape = _least(op, op.dst)
    return shape if _is_all_of(op.src, shape) and len(op.operands) == 2 else NOTHING


@written_shape.register
def _(op: TMovOp | TExtractOp) -> Shape:
    if op.src.type.space.core is not op.dst.type.space.core or op.scale is not None:
        return NOTHING
    return _least(op, op.dst, op.src) if isinstance(op, TMovOp) else _least(op, op.dst)


@written_shape.register(Product)
def _(op: Any) -> Shape:
    factors = {tile.type.space: _least(op, tile) for tile in _tiles(op)}
    return 1 if op.IS_GEMV else factors[Space.LEFT][0], factors[Space.RIGHT][1]


@written_shape.register(RowReduction | ColumnReduction)
def _(op: Any) -> Shape:
    rows, cols = _least(op, op.src)
    if not (rows and cols):
        return NOTHING
    return _within((rows, 1) if isinstance(op, RowReduction) else (1, cols), _least(op, op.dst))


@written_shape.register
def _(op: TCiOp) -> Shape:
    return _within((1, op.dst.type.cols), _least(op, op.dst))


@written_shape.register
def _(op: TTransOp) -> Shape:
    return _within(_least(op, op.src)[::-1], _least(op, op.dst))


@written_shape.register
def _(op: TConcatOp) -> Shape:
    (rows, left), (other_rows, right) = _least(op, op.src0), _least(op, op.src1)
    return _within((min(rows, other_rows), left + right if left else 0), _least(op, op.dst))


@written_shape.register
def _(op: TGatherOp) -> Shape:
    return NOTHING if op.indices is None else _least(op, op.dst, op.indices)


@singledispatch
def read_shape(op: TileOp, tile: TileValue) -> Shape | None:
    """None stands for any of the bytes that were allocated with the tile."""
    return None


@read_shape.register(_Pointwise | Combine)
def _(op: Any, tile: TileValue) -> Shape:
    (rows, cols), (dst_rows, dst_cols) = most_valid_at(op, tile), most_valid_at(op, op.dst)
    return _within((max(rows, dst_rows), max(cols, dst_cols)), tile.type.shape)


@read_shape.register(RowReduction | ColumnReduction)
def _(op: Any, tile: TileValue) -> Shape:
    return most_valid_at(op, tile)


@read_shape.register
def _(op: TStoreOp, tile: TileValue) -> Shape | None:
    shape = most_valid_at(op, tile)
    return shape if tile is op.src and _is_all_of(op.dst, shape) else None


@read_shape.register
def _(op: TMovOp, tile: TileValue) -> Shape | None:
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
    is_whole = _least(op, op.src, op.dst) == tile.shape
    return isinstance(op, TMovOp) and op.is_plain and tile is op.dst.type and is_whole
