"""The largest elements of each row. The sorts work on records: a value, and then its index."""

import math

from xdsl.dialects.arith import ConstantOp
from xdsl.dialects.builtin import DenseIntOrFPElementsAttr, VectorType, i16

from ptopy.dialects.pto.sorts import LISTS, RUN
from ptopy.lang import scalars
from ptopy.lang.control import counted_loop
from ptopy.lang.elementwise import arange
from ptopy.lang.halves import rowwise
from ptopy.lang.indexing import most, same_shape, static
from ptopy.lang.places import mistake
from ptopy.lang.tiles import Tile, expect_tile, new_tile
from ptopy.lang.tracer import add, emit
from ptopy.lang.transfers import fill_around
from ptopy.target import Space
from ptopy.target.units import round_up

_PIECE = RUN * LISTS**3  # a longer row is sorted a piece at a time, so that its records fit


@rowwise
def topk(row: Tile, count: int) -> tuple[Tile, Tile]:
    """The `count` largest elements of each row of an f32 tile, largest first, and their i32 indices."""
    count, tile = scalars.static_size(count, "the count"), expect_tile(row, Space.VEC)
    if tile.type.dtype != "f32" or tile.is_column:
        raise mistake(f"expected rows of f32, got {tile!r}")
    if count > (least := scalars.bounds_of(tile.shape[1])[0]):
        raise mistake(f"cannot take {count} elements of a row that may have only {least}")
    rows, width = tile.shape[0], round_up(count, RUN)  # the library gathers only into whole rows
    values, places = (new_tile((rows, width), each) for each in ("f32", "i32"))
    if static(rows) == 1:
        _unzip(_best(tile, width), values, places)
    else:
        with counted_loop(0, rows) as index:
            _unzip(_best(tile[index], width), values[index], places[index])
    return values[:, :count], places[:, :count]


def _unzip(records: Tile, values: Tile, places: Tile) -> None:
    for result, pattern in ((values, "P0101"), (places, "P1010")):
        emit("pto.tgather", src=records, dst=result, mask_pattern=pattern, axis="row")


def _best(row: Tile, count: int) -> Tile:
    length = most(row.shape[1])
    piece = _PIECE if count <= _PIECE else length
    best = _sorted(row[:, :piece], 0)[:, : 2 * count]
    for first in range(piece, length, piece):
        lists = [best, _sorted(row[:, first : first + piece], first)[:, : 2 * count]]
        taken = add(ConstantOp(DenseIntOrFPElementsAttr.from_list(VectorType(i16, [LISTS]), [0])))
        emit("pto.tmrgsort", srcs=lists, dsts=[best := new_tile((1, 2 * count), "f32")], excuted=taken.result)
    return best  # type: ignore[no-any-return]


def _sorted(row: Tile, first: int) -> Tile:
    length = RUN
    while length < most(row.shape[1]):
        length *= LISTS  # each merge joins four sorted runs
    if not same_shape(row.shape, (1, length)):
        fill_around(row, row := new_tile((1, length), "f32"), -math.inf)
    indices = arange(first, length)
    unsigned = emit("pto.bitcast", src=indices, result=indices.type.replace(dtype="ui32")).result
    records, spare = (new_tile((1, 2 * length), "f32") for _ in range(2))
    emit("pto.tsort32", src=row, idx=unsigned, dst=records)
    run = RUN
    while run < length:
        emit("pto.tmrgsort", srcs=[records], block_len=scalars.as_type(2 * run, "i32"), dsts=[spare])
        records, spare, run = spare, records, run * LISTS
    return records
