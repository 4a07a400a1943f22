"""Copies from vec, within it or to mat (a5/TMov.hpp, a5/TExtract.hpp, a5/TInsert.hpp)."""

from ptopy.dialects.vpto.copies import MteUbUbOp
from ptopy.dialects.vpto.cube.bursts import MteUbL1Op
from ptopy.passes.vpto.expand.expansion import Expansion
from ptopy.passes.vpto.expand.handles import Pair, Tile
from ptopy.passes.vpto.expand.numbers import Number
from ptopy.passes.vpto.expand.registers.matrices import Matrix
from ptopy.passes.vpto.expand.registers.sweeps import copy
from ptopy.target import Space
from ptopy.target.units import BLOCK_BYTES


def copy_from_vec(
    x: Expansion,
    source: Tile,
    target: Tile,
    shape: Pair,
    src_corner: Pair | None = None,
    dst_corner: Pair | None = None,
) -> None:
    """With a `dst_corner` it is an insertion, which must leave the rest of each line alone."""
    size, origin = source.type.element_size, (x.number(0), x.number(0))
    tiles, is_in_vec = (source, target), target.type.space is Space.VEC
    has_blocks = all(
        each.is_plain or (each.is_in_strips and each.width * size == BLOCK_BYTES) for each in tiles
    )
    keeps_form = source.is_plain == target.is_plain or (is_in_vec and source.is_plain)
    is_turned = source.is_plain and target.is_in_strips and (source.order, target.order) == (1, -1)
    if is_in_vec and is_turned and src_corner is None and dst_corner is None:
        _rows_to_column_strips(x, source, target, shape)
        return
    if source.order != target.order or not has_blocks or not keeps_form:
        raise x.refuse("between these two layouts")
    corners = (src_corner or origin, dst_corner or origin)
    if is_in_vec and target.is_plain:
        copy(x, Matrix.of(target).at(*corners[1]).shaped(*shape), Matrix.of(source).at(*corners[0]))
        return
    starts = [source.by_lines(corner)[1] * size for corner in corners]
    source, target = (tile.window(corner) for tile, corner in zip(tiles, corners, strict=True))
    lines, length = source.by_lines(shape)
    is_cut = dst_corner is not None and target.is_plain
    if any(start.cuts(BLOCK_BYTES) for start in starts) or (is_cut and (length * size).cuts(BLOCK_BYTES)):
        raise x.refuse(f"of a window that cuts a block of {BLOCK_BYTES} bytes")
    blocks = length * size // BLOCK_BYTES if is_cut else (length * size).units(BLOCK_BYTES)
    if target.is_plain:
        _bursts(x, source, target, lines, blocks, *(each.pitch * size // BLOCK_BYTES for each in tiles))
    elif not source.is_plain:
        _bursts(x, source, target, blocks, lines, source.pitch, target.pitch)
    else:
        for index in x.range(blocks):
            part = source._replace(address=source.address + index * BLOCK_BYTES)
            strip = target._replace(address=target.address + index * (target.pitch * BLOCK_BYTES))
            _bursts(x, part, strip, lines, x.number(1), source.pitch * size // BLOCK_BYTES, 1)


def _rows_to_column_strips(x: Expansion, source: Tile, target: Tile, shape: Pair) -> None:
    """A strip of ZN boxes is a matrix in column-major order."""
    (rows, cols), strips = shape, Matrix.of(target).strided(target.pitch * target.width, 1)
    for strip in x.range(rows.units(target.width)):
        part = strips.at(strip, 0).strided(1, target.width)
        lines = (rows - strip * target.width).at_most(target.width)
        copy(x, part.shaped(lines, cols), Matrix.of(source).at(strip * target.width, 0))


def _bursts(x: Expansion, source: Tile, target: Tile, count: Number, length: Number, *pitches: int) -> None:
    """The length and the two pitches are in blocks."""
    x.emit(
        MteUbUbOp if target.type.space is Space.VEC else MteUbL1Op,
        src=x.start(source),
        dst=x.start(target),
        length=length,
        count=count,
        src_gap=pitches[0] - length,
        dst_gap=pitches[1] - length,
    )
