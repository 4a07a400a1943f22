"""Copies from mat to the factors, their scales and the two tables (a5/TExtract.hpp, a5/TMov.hpp)."""

from ptopy.dialects.pto.flags import BarrierOp
from ptopy.dialects.vpto.cube.bursts import MteL1BtOp, MteL1FbOp
from ptopy.dialects.vpto.cube.factors import Controls, MteL1L0aMxOp, MteL1L0aOp, MteL1L0bMxOp, MteL1L0bOp
from ptopy.passes.vpto.expand.expansion import Expansion
from ptopy.passes.vpto.expand.handles import Pair, Tile
from ptopy.passes.vpto.expand.numbers import Number
from ptopy.target import Pipe, Space
from ptopy.target.cube import BOX_BYTES, SCALE_SHIFT, TABLE_UNIT, is_fp4, line_length
from ptopy.target.units import BLOCK_BYTES, BOX_LINES


def copy_from_mat(x: Expansion, source: Tile, corner: Pair, target: Tile) -> None:
    if target.type.holds_mx_scales:
        _load_scales(x, source, corner, target)
    elif target.type.space in (Space.BIAS, Space.SCALING):
        _fill_table(x, source, corner, target)
    elif source.type.rows == 1 and target.type.space is Space.LEFT:
        _load_row(x, source, corner[1], target)
    elif source.is_in_strips and source.width * source.type.element_size == BLOCK_BYTES:
        _load_factor(x, source, corner, target)
    else:
        raise x.refuse(f"to {target.type.space} from a tile that is in neither NZ nor ZN order")


def _load(x: Expansion, source: Tile, target: Tile, *fields: Number | int, transpose: bool = False) -> None:
    controls = Controls(*map(x.number, fields))
    if 0 not in (controls.m_step.known, controls.k_step.known):
        cls = MteL1L0aOp if target.type.space is Space.LEFT else MteL1L0bOp
        x.emit(cls, src=x.start(source), dst=x.start(target), extents=controls, transpose=transpose or None)


def _filled(source: Tile, corner: Pair, target: Tile, is_packed: bool) -> Pair:
    """All of dst is filled, as far as src goes, unless it is packed."""
    if is_packed:
        return target.shape
    rows, cols = (
        (most - at).at_most(n)
        for n, most, at in zip(target.type.shape, source.type.shape, corner, strict=True)
    )
    return rows, cols


def _check_corner(x: Expansion, corner: Pair, box: tuple[int, int]) -> None:
    if any(start.cuts(unit) for start, unit in zip(corner, box, strict=True)):
        raise x.refuse("from a corner inside a box")


def _load_row(x: Expansion, source: Tile, col: Number, target: Tile) -> None:
    """The left factor of a GEMV is one plain row, which goes 512 bytes at a time."""
    held = line_length(source.type.dtype) * BOX_LINES
    _check_corner(x, (x.number(0), col), (1, held))
    _load(x, source, target, 0, col // held, 1, target.shape[1].units(held), 1, 1)


def _load_factor(x: Expansion, source: Tile, corner: Pair, target: Tile) -> None:
    line, is_transposed = line_length(source.type.dtype), source.order != target.order
    is_packed = target.is_compact or (is_transposed and source.type.element_size == 1)
    if source.pitch % BOX_LINES:
        raise x.refuse(f"from strips of {source.pitch} lines, which are no whole boxes")
    _check_corner(x, source.by_lines(corner), (BOX_LINES, line))
    (first, start), (lines, depth) = (
        source.by_lines(corner),
        target.by_lines(_filled(source, corner, target, is_packed)),
    )
    starts, stride = (first // BOX_LINES, start // line), source.pitch // BOX_LINES
    pitch = (lines if is_packed else x.number(target.type.shape[:: target.order][0])).units(BOX_LINES)
    if not is_transposed:
        _load(
            x, source, target, *starts, lines.units(BOX_LINES), depth.units(line), stride, pitch.at_least(1)
        )
        return
    square = max(line, BOX_LINES)
    _check_room(x, target, lines, depth, square)
    step, across = square // BOX_LINES, lines.round_up(square) // line
    if square == BOX_LINES or (lines.known is not None and pitch == lines.round_up(square) // BOX_LINES):
        _load(
            x,
            source,
            target,
            *starts,
            depth.units(square) * step,
            across,
            stride,
            pitch.at_least(1),
            transpose=True,
        )
        return
    # A square's spare lines run into the next strip, so the strips are written one at a time.
    for index in x.range(depth.units(square)):
        strip = target._replace(address=target.address + index * pitch * BOX_BYTES)
        _load(
            x,
            source,
            strip,
            starts[0] + index * step,
            starts[1],
            step,
            across,
            stride,
            across * step,
            transpose=True,
        )
        x.emit(BarrierOp, drained=Pipe.MTE1)


def _check_room(x: Expansion, target: Tile, lines: Number, depth: Number, square: int) -> None:
    """Whole squares are written, which the library lets run past the end of the tile."""
    whole, dtype = target.type.shape[:: target.order], target.type.dtype
    count, length = (
        x.number(most if n.known is None else n) for n, most in zip((lines, depth), whole, strict=True)
    )
    pitch = count.round_up(BOX_LINES) if target.is_compact or square > BOX_LINES else x.number(whole[0])
    end = ((length.round_up(square) // line_length(dtype) - 1) * pitch + count.round_up(square)) * BLOCK_BYTES
    if (end.known or 0) > target.type.size:
        unit = "values" if is_fp4(dtype) else "elements"
        raise x.refuse(f"that transposes into this tile, as whole squares of {square} {unit} would not fit")


def _load_scales(x: Expansion, source: Tile, corner: Pair, target: Tile) -> None:
    """The op names the factor's address, which is 16 times that of its scales."""
    is_left = target.order == 1
    fields: tuple[Number | int, ...]
    if source.is_plain and source.type.rows == 1:
        _check_corner(x, corner, (1, BLOCK_BYTES))
        boxes = target.shape[1].units(BLOCK_BYTES)
        fields = (0, corner[1] // BLOCK_BYTES, 1, boxes, boxes, boxes)
    elif source.type.config[:3] == target.type.config[:3]:
        _check_corner(x, source.by_lines(corner), (BOX_LINES, 2))
        (first, start), stride = source.by_lines(corner), source.type.shape[:: source.order][1] // 2
        lines, groups = target.by_lines(_filled(source, corner, target, target.is_compact))
        pitch = groups.units(2) if target.is_compact else target.type.shape[:: target.order][1] // 2
        fields = (first // BOX_LINES, start // 2, lines.units(BOX_LINES), groups.units(2), stride, pitch)
    else:
        raise x.refuse("of MX scales between two layouts")
    controls = Controls(*map(x.number, fields))
    if 0 not in (controls.m_step.known, controls.k_step.known):
        factor = x.pointer(
            target.address * (1 << SCALE_SHIFT), target.type.dtype, Space.LEFT if is_left else Space.RIGHT
        )
        x.emit(MteL1L0aMxOp if is_left else MteL1L0bMxOp, src=x.start(source), dst=factor, extents=controls)


def _fill_table(x: Expansion, source: Tile, corner: Pair, target: Tile) -> None:
    """A table is one run of elements."""
    if any(start.known != 0 for start in corner) and not source.is_plain:
        raise x.refuse(f"to {target.type.space} from a window of boxes")
    rows, cols = _filled(source, corner, target, False)
    is_bias, start = target.type.space is Space.BIAS, source.window(corner) if source.is_plain else source
    length = (rows * cols * source.type.element_size).units(BLOCK_BYTES if is_bias else TABLE_UNIT)
    cls = MteL1BtOp if is_bias else MteL1FbOp
    x.emit(cls, src=x.start(start), dst=x.start(target), length=length, count=1, src_gap=0, dst_gap=0)
