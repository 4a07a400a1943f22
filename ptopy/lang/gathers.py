"""Elements of a tile, picked by a tile of indices."""

from typing import Any

from ptopy.lang import scalars
from ptopy.lang.control import unless_empty
from ptopy.lang.dtypes import BYTE_FLOATS
from ptopy.lang.elementwise import (
    arange,
    assign,
    astype,
    common_shape,
    operands_of,
    row_major,
    transpose,
    widened,
)
from ptopy.lang.guards import Subscript
from ptopy.lang.halves import along
from ptopy.lang.indexing import most, same_shape, shape_text, static
from ptopy.lang.masks import where
from ptopy.lang.places import here, mistake
from ptopy.lang.reductions import axis_of, extreme_of
from ptopy.lang.scalars import Integer
from ptopy.lang.tiles import Array, Tile, expect_array, expect_tile, new_tile
from ptopy.lang.tracer import emit, tracer
from ptopy.target import DTYPES, Space

# A type that holds each value of one that A2/A3 cannot gather.
_CARRIERS = {"bf16": "f32", "i8": "f16", "ui8": "f16"} | dict.fromkeys(BYTE_FLOATS, "f32")


def counting(extent: Integer, axis: int) -> Any:
    """0, 1, 2 and so on, along one axis."""
    row = arange(0, max(most(extent), 2)).narrowed((1, extent))
    return row if axis else transpose(row)


def taken(source: Tile, rows: Any, cols: Any) -> Tile:
    """`source[rows, cols]`, for tiles of indices that broadcast."""
    dtype, table = _CARRIERS.get(source.type.dtype, source.type.dtype), source
    if source.is_column or source.is_slice or dtype != source.type.dtype:
        table = assign(source, new_tile(source.shape, dtype, as_row=True))
    places = row_major(rows * table.frame.cols + cols)
    result = new_tile(places.shape, dtype, as_row=True)
    offsets = None if tracer().arch.is_a5 else new_tile(places.shape, "i32", as_row=True)
    with unless_empty(places.shape):
        emit("pto.tgather", src=table, indices=places, tmp=offsets, dst=result)
    return result if dtype == source.type.dtype else astype(result, source.dtype)


def checked_indices(given: object, whole: Integer, axis: int, owner: str) -> Tile:
    indices = expect_tile(given, Space.VEC)
    if indices.type.dtype != "i32":
        raise mistake(f"expected indices of i32, got {indices!r}", "convert them with .astype")
    for name in ("min", "max") if tracer().is_simulated else ():
        with extreme_of(name, indices) as index:
            Subscript(index, whole, axis, here()).check(owner)
    return indices


def _coordinates(tile: Tile, indices: object, axis: int) -> tuple[Any, Any]:
    """Across the axis, one of the tile and its indices may have a single row or column for all."""
    picked, across = checked_indices(indices, tile.shape[axis], axis, "a tile"), 1 - axis
    extents = tile.shape[across], picked.shape[across]
    if 1 not in map(static, extents) and not scalars.same(*extents):
        shapes = f"{shape_text(tile.shape)} and {shape_text(picked.shape)}"
        raise mistake(f"expected a tile and indices that agree on axis {across}, got {shapes}")
    others = 0 if static(extents[0]) == 1 else counting(extents[0], across)
    return (others, picked) if axis else (picked, others)


def _gather(source: Tile, indices: Tile, axis: int) -> Tile:
    return taken(source, *_coordinates(expect_tile(source, Space.VEC), indices, axis))


def gather(source: Array, indices: Array, axis: int | None = None) -> Tile:
    """`result[i, j] = source[i, indices[i, j]]` along axis 1, as NumPy's `take_along_axis`."""
    axis = axis_of(expect_array(source), axis)
    return along(axis, _gather)(source, indices, axis)  # type: ignore[arg-type]


def _scatter(target: Tile, indices: Tile, values: Any, axis: int) -> Tile:
    """The op clears its result and takes only words, so it goes to a new tile, and then a choice merges."""
    rows, cols = _coordinates(expect_tile(target, Space.VEC), indices, axis)
    operands = [rows, cols, operands_of(target, values)[1]]
    shape, wide = common_shape(operands), "f32" if DTYPES[target.type.dtype].is_float else "i32"
    room = [max(most(one), most(other), 1) for one, other in zip(shape, target.shape, strict=True)]
    spread, hit = (new_tile((room[0], room[1]), each, as_row=True) for each in (wide, "f32"))
    places = widened(rows * spread.type.cols + cols, shape, "i32")
    with unless_empty(shape):
        for source, result in ((operands[2], spread), (1, hit)):
            source = assign(source, new_tile(shape, result.type.dtype, as_row=True))
            emit("pto.tscatter", src=source, indexes=places, dst=result)
        kept = target if target.type.dtype == wide else assign(target, new_tile(target.shape, wide))
        assign(where(hit.narrowed(target.shape) > 0, spread.narrowed(target.shape), kept), target)
    return target


def scatter(target: Array, indices: Array, values: object, axis: int | None = None) -> None:
    """`target[i, indices[i, j]] = values[i, j]` along axis 1, as NumPy's `put_along_axis`."""
    axis = axis_of(expect_array(target), axis)
    is_own = same_shape(target.shape[:1], expect_array(indices).shape[:1]) or static(indices.shape[0]) == 1
    along(axis if is_own else 0, _scatter)(target, indices, values, axis)  # type: ignore[arg-type]
