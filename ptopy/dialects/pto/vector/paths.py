"""Which loop the library picks for an elementwise op, and how to steer A2/A3 off the faulty ones.

It runs adjacent rows as one instruction. Otherwise it goes row by row if `dst` has few rows, in column strips
if the strides allow, and else by a general loop (a2a3/TBinOp.hpp, TBinSOp.hpp, TUnaryOp.hpp).
"""

from collections.abc import Sequence

from ptopy.dialects.pto.tile_type import TileBufType, largest_valid_shape
from ptopy.dialects.pto.vector.base import has_long_rows, lanes_of
from ptopy.target.units import MOST_REPEATS


def is_one_row(*tiles: TileBufType) -> bool:
    return all(tile.rows == 1 for tile in tiles)


def is_one_run(*tiles: TileBufType) -> bool:
    """By the types alone."""
    return is_one_row(*tiles) or all(tile.valid_cols == tile.cols for tile in tiles)


def every_strip(cols: int, tile: TileBufType) -> Sequence[int]:
    return range(lanes_of(tile), cols, lanes_of(tile))


def last_strip(cols: int, *tiles: TileBufType) -> Sequence[int]:
    """The general loop does the whole repeats row by row, and then the ends of all rows."""
    rest = cols % min(map(lanes_of, tiles))
    return [cols - rest] if 0 < rest < cols else []


def for_two_tiles(dst: TileBufType) -> TileBufType | None:
    """Row by row, the count of a row's repeats has only 8 bits. A taller type gets the general loop."""
    overflows = largest_valid_shape(dst)[1] // lanes_of(dst) > MOST_REPEATS
    return _tall(dst) if overflows and not is_one_run(dst) else None


def for_one_tile(dst: TileBufType, src: TileBufType) -> TileBufType | None:
    if is_one_run(dst, src):
        return None
    return _general(dst, dst.rows, src.rows > MOST_REPEATS or has_long_rows(src) or has_long_rows(dst))


def for_a_scalar(dst: TileBufType, src: TileBufType) -> TileBufType | None:
    if is_one_run(dst, src):
        return None
    return _general(dst, max(src.rows, dst.rows), has_long_rows(src) or has_long_rows(dst))


def _general(dst: TileBufType, rows: int, has_no_strips: bool) -> TileBufType | None:
    """The general loop does only one repeat of each row, unless `dst` has more rows than lanes."""
    lanes, cols = lanes_of(dst), largest_valid_shape(dst)[1]
    if rows <= dst.cols // lanes:
        return _tall(dst) if cols // lanes > MOST_REPEATS else None
    return _tall(dst) if has_no_strips and dst.rows <= lanes <= cols else None


def _tall(dst: TileBufType) -> TileBufType:
    lanes = lanes_of(dst)
    return dst.replace(rows=max(lanes, dst.cols // lanes) + 1)
