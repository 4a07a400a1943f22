"""Instructions on one pipe that the hardware keeps in order, because they stream through one large tile."""

from __future__ import annotations

from typing import Any

from xdsl.ir import SSAValue

from ptopy.analysis.aliasing import Aliasing
from ptopy.analysis.footprint import key_of
from ptopy.dialects.pto.base import TileOp
from ptopy.dialects.pto.tile_type import ROW_MAJOR, TileType
from ptopy.dialects.pto.tiles import AllocTile
from ptopy.ir import Op, Phase, constant_of, defining_op
from ptopy.target import Pipe, Space

_FEWEST_BOXES = 10  # of 16 x 16, from which products may accumulate with no barrier
_FEWEST_BYTES = 15 * 256 + 1  # 16 repeats of the Vector unit on A2/A3


def chain_of(op: Op, phase: Phase, value: SSAValue, aliasing: Aliasing) -> tuple[object, bool]:
    """A name for the tile that `op` streams through, if any, and whether it may follow a write of it."""
    name = _name(op, phase.pipe, value, aliasing)
    if name is None or not isinstance(op, TileOp):
        return None, False
    if phase.pipe is Pipe.M:
        return name, op.accumulates
    return name, any(read is value or _name(op, phase.pipe, read, aliasing) == name for read in phase.reads)


def _name(op: Op, pipe: Pipe, value: SSAValue[Any], aliasing: Aliasing) -> object:
    tile = value.type
    if not isinstance(tile, TileType) or tile.size < _FEWEST_BYTES or not isinstance(op, TileOp):
        return None
    if pipe is Pipe.M and tile.space is not Space.ACC:
        return None
    shape = _valid_shape(value) if aliasing.keeps_valid_shape(value) else None
    if shape is None:
        return None
    rows, cols = shape
    if pipe is Pipe.M:
        is_long = -(-rows // 16) * -(-cols // 16) >= _FEWEST_BOXES
    else:
        is_whole = (
            rows == 1 or cols == tile.cols if tile.blayout == ROW_MAJOR else cols == 1 or rows == tile.rows
        )
        streams = op.in_place and op.scratch is None and not tile.is_boxed and tile.compact == 0
        is_long = streams and is_whole and rows * cols * tile.element_size >= _FEWEST_BYTES
    return (key_of(aliasing.footprint(value)), shape, tile.shape, tile.element_size) if is_long else None


def _valid_shape(value: SSAValue[TileType]) -> tuple[int, int] | None:
    maker = defining_op(value)
    rows, cols = value.type.valid_shape
    if isinstance(maker, AllocTile):
        rows = constant_of(maker.valid_row) if rows is None else rows
        cols = constant_of(maker.valid_col) if cols is None else cols
    return None if rows is None or cols is None else (rows, cols)
