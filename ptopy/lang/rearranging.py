"""Running sums, and a tile's elements in another shape or under another type."""

import math
from collections.abc import Sequence

from ptopy.lang import scalars
from ptopy.lang.dtypes import spelling
from ptopy.lang.elementwise import add, assign, duplicate, maximum
from ptopy.lang.gathers import counting, taken
from ptopy.lang.halves import along, rowwise, whole
from ptopy.lang.indexing import most, shape_text, static
from ptopy.lang.masks import where
from ptopy.lang.places import described, mistake
from ptopy.lang.reductions import axis_of
from ptopy.lang.tiles import Array, Tile, expect_tile, new_tile, tile_type
from ptopy.lang.tracer import METHODS, emit
from ptopy.target import DTYPES, Space
from ptopy.target.units import BLOCK_BYTES


def cumsum(tile: Array, axis: int | None = None) -> Tile:
    axis = axis_of(tile, axis)
    return along(axis, _cumsum)(tile, axis)  # type: ignore[arg-type]


def _cumsum(tile: Tile, axis: int) -> Tile:
    """Each round adds the sums from twice as far back as the last."""
    shape = expect_tile(tile, Space.VEC).shape
    total, distance = assign(tile, new_tile(shape, tile.type.dtype, as_row=True)), 1
    while distance < most(shape[axis]):
        if axis and distance * tile.type.element_size % BLOCK_BYTES:  # no window starts inside a block
            earlier = counting(shape[1], 1) - distance
            total += where(earlier >= 0, taken(total, counting(shape[0], 0), maximum(earlier, 0)), 0)
        else:
            later = total[:, distance:] if axis else total[distance:]
            add(later, total.narrowed(later.shape), out=later)
        distance *= 2
    return total


@whole
def reshape(tile: Tile, *shape: int | Sequence[int]) -> Tile:
    """A copy with the same elements in row-major order. One extent may be -1, and one alone makes a row."""
    extents = [1, *(shape[0] if len(shape) == 1 and isinstance(shape[0], Sequence) else shape)]
    if None in map(static, expect_tile(tile, Space.VEC).shape):
        raise mistake(f"cannot reshape {tile!r}, whose tail is known only at run time", "load it with pad=")
    given = [n if isinstance(n, int) and n == -1 else scalars.static_size(n, "an extent") for n in extents]
    count = math.prod(tile.shape)
    rows, cols = (count // abs(math.prod(given)) if n == -1 else n for n in [1, *given][-2:])
    if len(given) > 3 or given.count(-1) > 1 or rows * cols != count:
        raise mistake(f"cannot reshape {shape_text(tile.shape)} to {described(tuple(given[1:]))}")
    type_ = tile_type((rows, cols), tile.type.dtype, Space.VEC)
    if tile.shape == tile.type.shape == tile.frame.shape and type_.shape == (rows, cols):
        result = duplicate(Tile(tile.retyped(type_, (rows, cols)).ssa, (rows, cols), tile.storage))
    else:
        places = counting(rows, 0) * cols + counting(cols, 1)
        from_rows = places // tile.shape[1]
        result = taken(tile, from_rows, places - from_rows * tile.shape[1])
    result.frozen = "a reshaped tile is a copy"
    return result


@rowwise
def view(tile: Tile, dtype: object) -> Tile:
    """The same bytes, as elements of another type of the same size."""
    name = spelling(dtype)
    if DTYPES[name].size != expect_tile(tile, Space.VEC).type.element_size:
        raise mistake(f"a view keeps the size of each element, so {tile.type.dtype} cannot become {name}")
    if name == tile.type.dtype:
        return tile
    made = tile.alias(emit("pto.bitcast", src=tile, result=tile.type.replace(dtype=name)).result, tile.shape)
    made.frame = tile.frame.replace(dtype=name)
    return made


METHODS.update(cumsum=cumsum, reshape=reshape, view=view)
