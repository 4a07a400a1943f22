"""How far apart the boxes of a tile lie, where an op goes by its own extents and not by the tile's type.

`mad` is given M, K and N and no stride (TMatmul.hpp), so it takes its operands to be packed. A copy packs
only a compact tile. Each op uses its real pitch, and a reader warns if the writer used another.
"""

from functools import lru_cache, partial
from typing import NamedTuple

from xdsl.ir import Operation, SSAValue

from ptopy.dialects.pto.tile_type import COL_MAJOR, COMPACT_MODES, ROW_MAJOR, TileBufType
from ptopy.sim.processor import Processor
from ptopy.sim.values import Tile


class _Written(NamedTuple):
    tile: Tile
    op: Operation
    sized_by: SSAValue | None


def is_compact(tile: Tile) -> bool:
    return COMPACT_MODES[tile.type.compact] == "normal"


def packed(tile: Tile, rows: int, cols: int) -> Tile:
    """Its first `rows` by `cols`, in boxes with no room between them."""
    return _reframed(tile, (rows, cols), _packed_frame(tile.frame, rows, cols))


def as_vector(tile: Tile, cols: int) -> Tile:
    """Its first row as a plain run of elements, which is how GEMV has its left factor."""
    return _reframed(tile, (1, cols), _vector_frame(tile.frame))


def as_accumulator(tile: Tile) -> Tile:
    """The accumulator has boxes of 16 by 16, whatever a tile's type says, if its memory has room for them."""
    frame = _accumulator_frame(tile.frame)
    if frame is tile.frame or not tile.memory or tile.address + frame.size > (tile.memory.size or 0):
        return tile
    return _reframed(tile, tile.shape, frame)


@lru_cache(256)
def _accumulator_frame(frame: TileBufType) -> TileBufType:
    is_boxed = (frame.blayout, frame.slayout, frame.element_size) == (COL_MAJOR, ROW_MAJOR, 4)
    return frame.replace(rows=max(frame.rows, 16), fractal=1024) if is_boxed else frame


def _reframed(tile: Tile, shape: tuple[int, int], frame: TileBufType) -> Tile:
    return Tile(tile.type, tile.memory, tile.address, shape, frame)


@lru_cache(1 << 10)
def _packed_frame(frame: TileBufType, rows: int, cols: int) -> TileBufType:
    if not frame.is_boxed or frame.rows < frame.box[0]:
        return frame
    rows, cols = (
        max(1, -(-extent // box)) * box for extent, box in zip((rows, cols), frame.box, strict=True)
    )
    return frame.replace(rows=rows, cols=cols, valid_rows=None, valid_cols=None, compact=0)


@lru_cache(256)
def _vector_frame(frame: TileBufType) -> TileBufType:
    return frame.replace(rows=1, valid_rows=None, compact=0)


def note_pitch(core: Processor, tile: Tile, sized_by: SSAValue | None) -> None:
    """The op writes `tile`. `sized_by` is the operand whose valid shape gave the pitch, if one did."""
    if 0 not in tile.shape:
        core.always(partial(_note, _Written(tile, core.op, sized_by), tile.end))


def _note(written: _Written, end: int, core: Processor) -> None:
    tile = written.tile
    known: dict[int, _Written] = core.state.setdefault(("pitches", tile.memory), {})
    for address in [each for each in known if tile.address < each < end]:
        del known[address]
    known[tile.address] = written


def check_pitch(core: Processor, tile: Tile, sized_by: SSAValue | None) -> None:
    """The op reads `tile`, which may be a window."""
    if 0 not in tile.shape:
        core.always(partial(_check, tile, sized_by))


def _check(tile: Tile, sized_by: SSAValue | None, core: Processor) -> None:
    written: _Written | None = core.state.get(("pitches", tile.memory), {}).get(tile.address)
    if written is None or written.tile.frame is tile.frame or written.tile.frame.box != tile.frame.box:
        return
    if _agree(tile.frame, written.tile.frame, tile.corner, tile.shape, written.tile.shape):
        return
    if all(each and core.machine.is_guessed(core, [each]) for each in (sized_by, written.sized_by)):
        return  # two guesses need not be of one size
    core.depart(
        f"reads {tile.space} as laid out for {_extent(tile.frame)}, but it was written for "
        f"{_extent(written.tile.frame)}",
        "give the tile compact=1, or a shape with no whole box beyond its valid shape",
        related=[(written.op, "wrote it")],
    )


Pair = tuple[int, int]


@lru_cache(1 << 10)
def _agree(first: TileBufType, second: TileBufType, corner: Pair, shape: Pair, filled: Pair) -> bool:
    """On the last element that is both read and written, and so on all of them."""
    row, col = (
        min(start + extent, most) - 1 for start, extent, most in zip(corner, shape, filled, strict=True)
    )
    places = [Tile(frame, None, 0, (1, 1), corner=(row, col)).first_byte for frame in (first, second)]
    return places[0] == places[1]


def _extent(frame: TileBufType) -> str:
    if frame.rows == 1:
        return "one row"
    return f"{frame.cols} columns" if frame.blayout == ROW_MAJOR else f"{frame.rows} rows"
