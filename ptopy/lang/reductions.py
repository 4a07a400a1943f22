"""Sums and extremes along an axis, and the largest elements of a row."""

import math
from typing import Any

from ptopy.dialects.pto.sorts import LISTS, RUN
from ptopy.dialects.pto.vector.base import round_up
from ptopy.lang import scalars
from ptopy.lang.control import unless_empty
from ptopy.lang.copies import fill_around
from ptopy.lang.elementwise import arange, as_rows, assign
from ptopy.lang.indexing import most, same_shape, shape_text, static
from ptopy.lang.places import described, mistake
from ptopy.lang.tiles import Tile, expect_tile, new_tile
from ptopy.lang.tracer import METHODS, emit
from ptopy.target import Space


def reduce(name: str, tile: Tile, axis: int | None = None, *, keepdims: bool = True) -> Tile:
    """The reduced axis stays, with one element, so that the result broadcasts against the tile."""
    expect_tile(tile, Space.VEC)
    if not keepdims:
        raise mistake("a tile always has two axes, so a reduction keeps the one that it reduces")
    if axis is None:
        return reduce(name, reduce(name, tile, 1), 0)
    if not isinstance(axis, int) or axis not in (-2, -1, 0, 1):
        raise mistake(f"expected the axis 0 or 1, got {described(axis)}")
    if scalars.bounds_of(tile.shape[axis])[0] <= 0:
        raise mistake(
            f"axis {axis} of this {shape_text(tile.shape)} tile may be empty, and then has no {name}",
            "load it with pad=",
        )
    along_rows, dtype = axis % 2 == 1, tile.type.dtype
    result = new_tile((tile.shape[0], 1) if along_rows else (1, tile.shape[1]), dtype)
    if tile.is_column and along_rows:
        return assign(tile, result)
    with unless_empty(tile.shape):
        if along_rows or tile.is_column:
            emit(f"pto.trow{name}", src=as_rows(tile), dst=result)
        else:
            emit(f"pto.tcol{name}", src=tile, dst=as_rows(result))
    return result


def topk(row: Any, count: int) -> tuple[Tile, Tile]:
    """The `count` largest elements of an f32 row, largest first, and their i32 indices."""
    count = scalars.static_size(count, "the count")
    if expect_tile(row, Space.VEC).type.dtype != "f32" or static(row.shape[0]) != 1 or row.is_column:
        raise mistake(f"expected one row of f32, got {row!r}")
    if count > (least := scalars.bounds_of(row.shape[1])[0]):
        raise mistake(f"cannot take {count} elements of a row that may have only {least}")
    length = RUN
    while length < most(row.shape[1]):
        length *= LISTS  # each merge joins four sorted runs
    values = row
    if not same_shape(row.shape, (1, length)):
        fill_around(row, values := new_tile((1, length), "f32"), -math.inf)
    indices = arange(0, length)
    unsigned = emit("pto.bitcast", src=indices, result=indices.type.replace(dtype="ui32")).result
    # A record is a value and its index, so it takes two elements.
    records, spare = (new_tile((1, 2 * length), "f32") for _ in range(2))
    emit("pto.tsort32", src=values, idx=unsigned, dst=records)
    run = RUN
    while run < length:
        emit("pto.tmrgsort", srcs=[records], block_len=scalars.as_type(2 * run, "i32"), dsts=[spare])
        records, spare, run = spare, records, run * LISTS
    width = round_up(count, RUN)  # the library gathers only into whole rows
    best, found = records.narrowed((1, 2 * width)), [new_tile((1, width), each) for each in ("f32", "i32")]
    for result, pattern in zip(found, ("P0101", "P1010"), strict=True):
        emit("pto.tgather", src=best, dst=result, mask_pattern=pattern, axis="row")
    return found[0][:, :count], found[1][:, :count]


METHODS.update(reduce=reduce)
