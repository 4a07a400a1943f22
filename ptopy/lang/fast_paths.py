"""The library picks a fast path from the static width of the result, and some are wrong for some tiles.

A handle whose width is known only at run time gets the general path. As read in pto-isa 3186c381.
"""

from ptopy.dialects.pto.vector.base import BLOCK_BYTES
from ptopy.lang.tiles import Tile
from ptopy.lang.tracer import emit, tracer

_MOST_REPEATS = _LONGEST_STRIDE = 255  # both have 8 bits, and a stride counts blocks


def _general(tile: Tile) -> Tile:
    if tile.type.rows == 1 or tile.type.valid_cols is None:
        return tile
    rows, cols = tile.shape
    made = emit(
        "pto.subview",
        source=tile,
        offsets=(0, 0),
        sizes=tile.type.shape,
        valid_row=rows,
        valid_col=cols,
        result=tile.type.replace(valid_cols=None),
    )
    return tile.alias(made.result, tile.shape)


def to_fill(target: Tile) -> Tile:
    """A2/A3 would fill the rows as if no gap lay between them."""
    has_gaps = target.type.valid_cols != target.frame.cols
    return _general(target) if has_gaps and not tracer().arch.is_a5 else target


def to_combine(op: str, target: Tile, whole: Tile) -> Tile:
    """For an op that combines the tile `whole` with a row or a column."""
    if tracer().arch.is_a5:  # it would give `whole` the stride of the result
        return _general(target) if whole.frame.cols != target.frame.cols else target
    stride = max(whole.frame.cols, target.frame.cols) * target.type.element_size // BLOCK_BYTES
    overflows = stride > _LONGEST_STRIDE or target.type.rows > _MOST_REPEATS
    return _general(target) if overflows and op.startswith("colexpand") else target


def spills_over(target: Tile, unit: int) -> bool:
    """Whether an op that writes `unit` bytes at a time on A2/A3 would reach a slice's neighbours."""
    is_wider = unit > target.type.element_size and not tracer().arch.is_a5
    return is_wider and target.is_slice and not target.fills_blocks
