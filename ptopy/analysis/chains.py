"""Instructions on one pipe that the hardware keeps in order, because they stream through one large tile."""

from itertools import pairwise
from typing import Any

from xdsl.ir import Operation, SSAValue

from ptopy.analysis.aliasing import Aliasing
from ptopy.analysis.footprint import Extent, Footprint, extents_of, key_of
from ptopy.dialects.pto.base import PipeEffects, TileOp
from ptopy.dialects.pto.extents import valid_at
from ptopy.dialects.pto.tile_type import ROW_MAJOR, TileBufType
from ptopy.syntax.internals import operands_of
from ptopy.target import Pipe, Space
from ptopy.target.units import CHAIN_BOXES, CHAIN_REPEATS, REPEAT_BYTES

_FEWEST_BYTES = (CHAIN_REPEATS - 1) * REPEAT_BYTES + 1


def chain_of(op: Operation, effect: PipeEffects, value: SSAValue, aliasing: Aliasing) -> tuple[object, bool]:
    """A name for the tile that `op` streams through, if any, and whether it may follow a write of it."""
    name = _name(op, effect.pipe, value, aliasing)
    if name is None or not isinstance(op, TileOp):
        return None, False
    if effect.pipe is Pipe.M:
        return name, op.ACCUMULATES
    return name, any(read is value or _is_alias(op, read, value, name, aliasing) for read in effect.reads)


def _is_alias(op: Operation, read: SSAValue, value: SSAValue, name: object, aliasing: Aliasing) -> bool:
    """Slots of one ring have one name, but need not be one slot."""
    if _name(op, Pipe.V, read, aliasing) != name:
        return False
    one, other = aliasing.footprint(read), aliasing.footprint(value)
    return not isinstance(one, tuple) and key_of(one) == key_of(other)


def _name(op: Operation, pipe: Pipe, value: SSAValue[Any], aliasing: Aliasing) -> object:
    tile = value.type
    if not isinstance(tile, TileBufType) or tile.size < _FEWEST_BYTES or not isinstance(op, TileOp):
        return None
    if tile.space is not Space.ACC if pipe is Pipe.M else tile.is_boxed or not op.is_one_instruction():
        return None
    rows, cols = shape = valid_at(op, value)
    if rows is None or cols is None:
        return None
    if pipe is Pipe.M:
        is_long = _boxes(op, Space.LEFT, 0, rows) * _boxes(op, Space.RIGHT, 1, cols) >= CHAIN_BOXES
    else:
        is_whole = (
            rows == 1 or cols == tile.cols if tile.blayout == ROW_MAJOR else cols == 1 or rows == tile.rows
        )
        is_long = tile.compact == 0 and is_whole and rows * cols * tile.element_size >= _FEWEST_BYTES
    starts = _starts(aliasing.footprint(value), tile.size) if is_long else None
    return starts and (starts, shape, tile.shape, tile.element_size)


def _starts(footprint: Footprint, size: int) -> object:
    """Where a dense tile may be, if any two of those places are the same or apart."""
    if isinstance(footprint, Extent):
        return (footprint.root, footprint.low) if footprint.is_plain and footprint.length == size else None
    extents = extents_of(footprint)
    if not all(each.is_plain and each.length == size and each.root is extents[0].root for each in extents):
        return None
    lows = sorted({each.low for each in extents})
    return (extents[0].root, *lows) if all(b - a >= size for a, b in pairwise(lows)) else None


def _boxes(product: TileOp, space: Space, axis: int, most: int) -> int:
    """The fewest along one axis of a product. Only whole ones count, as in the vendor's test."""
    factor: Any = next(value for value in operands_of(product) if getattr(value.type, "space", None) is space)
    return min(valid_at(product, factor)[axis] or 0, most) // 16
