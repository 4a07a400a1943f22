"""Sums and extremes along an axis, and where the extremes are."""

from collections.abc import Iterator
from contextlib import contextmanager

from ptopy.lang import scalars
from ptopy.lang.control import unless_empty
from ptopy.lang.elementwise import as_rows, assign
from ptopy.lang.halves import along
from ptopy.lang.indexing import shape_text, static
from ptopy.lang.places import described, mistake
from ptopy.lang.scalars import Scalar
from ptopy.lang.tiles import Array, Tile, expect_tile, new_tile
from ptopy.lang.tracer import METHODS, emit
from ptopy.target import Space


def axis_of(tile: Array, axis: object) -> int:
    """A row or a column need not be told its axis."""
    if axis is None and 1 in map(static, tile.shape):
        return int(static(tile.shape[0]) == 1)
    if not isinstance(axis, int) or axis not in (-2, -1, 0, 1):
        raise mistake(f"expected the axis 0 or 1, got {described(axis)}")
    return axis % 2


def reduce(name: str, tile: Array, axis: int | None = None, *, keepdims: bool = True) -> Tile:
    """The reduced axis stays, with one element, so that the result broadcasts against the tile."""
    if not keepdims:
        raise mistake("a tile always has two axes, so a reduction keeps the one that it reduces")
    if axis is None and not name.startswith("arg"):
        return reduce(name, reduce(name, tile, 1), 0)
    axis = axis_of(tile, axis)
    if scalars.bounds_of(tile.shape[axis])[0] <= 0:
        raise mistake(
            f"axis {axis} of this {shape_text(tile.shape)} tile may be empty, and then has no {name}",
            "load it with pad=",
        )
    return along(axis, _reduced)(name, tile, axis)


def _reduced(name: str, given: Array, axis: int) -> Tile:
    tile, is_place = expect_tile(given, Space.VEC), name.startswith("arg")
    shape = (tile.shape[0], 1) if axis else (1, tile.shape[1])
    result = new_tile(shape, "i32" if is_place else tile.type.dtype)
    if tile.is_column and axis:
        return assign(0 if is_place else tile, result)
    with unless_empty(tile.shape):
        if axis or tile.is_column:
            emit(f"pto.trow{name}", src=as_rows(tile), dst=result)
        else:
            emit(f"pto.tcol{name}", src=tile, dst=as_rows(result))
    return result


@contextmanager
def extreme_of(name: str, tile: Tile) -> Iterator[Scalar]:
    """The "min" or the "max" of all elements, in a branch that runs if there are any."""
    with unless_empty(tile.shape):
        yield _reduced(name, _reduced(name, tile, 1), 0)[0, 0]


METHODS.update(reduce=reduce)
