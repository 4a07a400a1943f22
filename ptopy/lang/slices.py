"""Subscripts of tiles. A slice is a window on the same bytes, but one with a step is a copy."""

from typing import Any

from ptopy.dialects.utils.attributes import scalar_type
from ptopy.lang import scalars
from ptopy.lang.control import unless_empty
from ptopy.lang.copies import copy, load
from ptopy.lang.dtypes import f32, i32
from ptopy.lang.elementwise import assign, maximum, minimum
from ptopy.lang.gathers import counting, taken
from ptopy.lang.halves import along
from ptopy.lang.indexing import Cut, cuts_of, most, same_shape
from ptopy.lang.masks import where
from ptopy.lang.places import mistake
from ptopy.lang.tensors import Tensor
from ptopy.lang.tiles import Array, Blanks, Shape, Tile, expect_tile, new_tile
from ptopy.lang.tracer import METHODS, emit, tracer
from ptopy.target import Space

_EVERY_SECOND = ("P0101", "P1010")


def _cuts(tile: Array, subscript: object) -> list[Cut]:
    cuts = cuts_of(subscript, tile.shape, tile.shape)
    if len(cuts) != 2:
        raise mistake("a tile always has two axes, so it takes no None", "a reduction keeps its axis")
    return cuts


def _checked_cuts(tile: Tile, subscript: object) -> list[Cut]:
    cuts = _cuts(tile, subscript)
    for cut in cuts:
        if cut.subscript:
            cut.subscript.check("a tile")
    return cuts


def _axis_cut(subscript: object) -> int:
    """1 if it is written so that it keeps all rows."""
    items = subscript if isinstance(subscript, tuple) and subscript else (subscript,)
    first = items[0]
    is_all = isinstance(first, slice) and first.start is first.stop is first.step is None
    return int(is_all or (first is ... and len(items) <= 2))


def _shape(cuts: list[Cut]) -> Shape:
    rows, cols = (1 if cut.extent is None else cut.extent for cut in cuts)
    return rows, cols


def _element(tile: Tile, cuts: list[Cut], field: str) -> dict[str, Any]:
    if tile.type.space is not Space.VEC:
        raise mistake(f"only a tile in vec gives single elements, but this one is in {tile.type.space}")
    pitch = 1 if tile.is_column else tile.frame.cols if tile.type.rows > 1 else 0
    return {field: tile, "offset": cuts[0].start * pitch + cuts[1].start}


def get_item(tile: Array, subscript: object) -> Any:
    """A slice, in which an index keeps its axis; or one element, from two indices."""
    if subscript is ...:
        return tile
    return along(_axis_cut(subscript), _part)(tile, subscript)  # type: ignore[arg-type]


def _part(tile: Tile, subscript: object) -> Any:
    tile.check_in_scope()
    cuts = _checked_cuts(tile, subscript)
    if all(cut.extent is None for cut in cuts):
        read = emit("pto.tgetval", **_element(tile, cuts, "src"), dst=scalar_type(tile.type.dtype))
        return scalars.wrap(read.dst)
    if all(cut.step == 1 for cut in cuts):
        return tile.cut((cuts[0].start, cuts[1].start), _shape(cuts))
    result = _stepped(expect_tile(tile, Space.VEC), cuts)
    result.frozen = "a slice with a step is a copy, so assign to the subscript itself"
    return result


def _stepped(tile: Tile, cuts: list[Cut]) -> Tile:
    shape, (down, across) = _shape(cuts), cuts
    result = new_tile(shape, tile.type.dtype, as_row=True)
    is_dense = same_shape(
        [tile.shape[1], shape[1], 2 * shape[1]], [tile.frame.cols, result.type.cols, tile.shape[1]]
    )
    is_all = same_shape((down.start, down.step, shape[0]), (0, 1, tile.shape[0]))
    if (
        is_dense
        and is_all
        and across.step == 2
        and isinstance(across.start, int)
        and tile.type.element_size in (2, 4)
    ):
        with unless_empty(shape):
            emit("pto.tgather", src=tile, dst=result, mask_pattern=_EVERY_SECOND[across.start], axis="row")
        return result
    if not most(shape[0]) or not most(shape[1]):
        return result
    return taken(tile, *(counting(shape[axis], axis) * cut.step + cut.start for axis, cut in enumerate(cuts)))


def set_item(tile: Array, subscript: object, value: object) -> None:
    cuts = _cuts(tile, subscript)
    if all(cut.extent is None for cut in cuts):
        along(0, _set_element)(tile, subscript, value)  # type: ignore[arg-type]
    elif all(cut.step == 1 for cut in cuts):
        copy(value, get_item(tile, subscript))
    else:
        value = load(value) if isinstance(value, Tensor) else value
        along(_axis_cut(subscript), _set_stepped)(tile, subscript, value)  # type: ignore[arg-type]


def _set_element(tile: Tile, subscript: object, value: object) -> None:
    tile.check_writable()
    place = _element(tile, _checked_cuts(tile, subscript), "dst")
    emit("pto.tsetval", **place, val=scalars.as_type(value, tile.type.dtype))


def _set_stepped(tile: Tile, subscript: object, value: Any) -> Tile:
    """Each element finds the nearest one of the slice, and takes its value if that is itself."""
    cuts = _checked_cuts(expect_tile(tile, Space.VEC), subscript)
    shape, nearest, hits = _shape(cuts), [], []
    is_blank = (
        tile.ssa in tracer().part(Blanks) and tile.storage.written_at < 0 and tile.scope is tracer().scope
    )
    for axis, cut in enumerate(cuts):
        places = counting(tile.shape[axis], axis)
        if not same_shape((cut.start, cut.step, shape[axis]), (0, 1, tile.shape[axis])):
            offsets = (places - cut.start).astype(f32)
            places = minimum(
                maximum((offsets / cut.step).astype(i32, rounding="nearest"), 0), shape[axis] - 1
            )
            hits.append((places * cut.step).astype(f32) == offsets)
        nearest.append(places)
    values = assign(value, new_tile(shape, tile.type.dtype, as_row=True))
    with unless_empty(shape):
        spread = taken(values, *nearest)
        assign(
            spread if is_blank else where(hits[0] if len(hits) == 1 else hits[0] & hits[1], spread, tile),
            tile,
        )
    return tile


METHODS.update(get_item=get_item, set_item=set_item)
