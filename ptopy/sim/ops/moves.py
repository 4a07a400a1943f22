"""Copies between the local memories."""

from functools import partial

import numpy as np
from xdsl.ir import SSAValue

from ptopy.dialects import pto
from ptopy.dialects.pto.fixpipe import LocalCopy
from ptopy.dialects.pto.tile_type import ROW_MAJOR
from ptopy.dialects.pto.window_copies import WindowCopy
from ptopy.dialects.utils.properties import unwrap
from ptopy.sim.dtypes import Array
from ptopy.sim.meanings import Function, meaning, prepared_meaning
from ptopy.sim.ops.boxes import load_boxes
from ptopy.sim.ops.fixpipe import converted, drained, is_moved_packed, phase_of
from ptopy.sim.ops.move_limits import (
    check_corner,
    check_move_in_vec,
    check_vec_to_mat,
    check_window_in_vec,
    is_plain_rows,
)
from ptopy.sim.ops.scales import bind_ahead
from ptopy.sim.ops.unit_flags import unit_flags
from ptopy.sim.pitches import as_vector, is_compact, note_pitch, packed
from ptopy.sim.processor import Processor
from ptopy.sim.values import Tile
from ptopy.target import Arch, Core, Pipe, Space
from ptopy.target.cube import is_fp4, line_length
from ptopy.target.units import BLOCK_BYTES, BOX_LINES, round_up

Pair = tuple[int, int]

_SPLIT_AXES = {"dual_mode_split_m": 0, "dual_mode_split_n": 1}


def _pipe(op: LocalCopy, arch: Arch) -> Pipe:
    source, target = op.src.type, op.dst.type
    if source.space is Space.VEC:
        return Pipe.V if target.space is Space.VEC else Pipe.MTE3
    fills_fixpipe = type(op) is pto.TMovOp and target.space is Space.SCALING and not target.holds_mx_scales
    return Pipe.FIX if source.space is Space.ACC or fills_fixpipe else Pipe.MTE1


def _destination(core: Processor, op: LocalCopy, lane: int) -> Tile | None:
    """A copy between cores writes the other core's memory, where that core runs."""
    tile = core.tile(op.dst)
    kind, machine = tile.space.core or Core.VECTOR, core.machine
    if kind is op.src.type.space.core:
        return tile
    assert tile.memory is not None
    address = machine.address_of(tile.memory) + tile.address
    peer = next((peer for peer in machine.peers(core.block, kind) if peer.lane == lane), None)
    if peer is None or machine.locate(core, tile.space, address)[0] is not tile.memory:
        return tile if lane == (unwrap(op.acc_to_vec_mode) == "single_mode_vec1") else None
    return Tile(tile.type, *machine.locate(peer, tile.space, address), tile.shape, tile.frame)


def _deliver(
    core: Processor, op: LocalCopy, content: Array, corner: Pair = (0, 0), spill: Pair | None = None
) -> None:
    """A dual mode gives each Vector core one half. Up to the shape `spill`, the rest is overwritten too."""
    mode = unwrap(op.acc_to_vec_mode)
    if mode in _SPLIT_AXES:
        parts = dict(enumerate(np.array_split(content, 2, _SPLIT_AXES[mode])))
    else:
        parts = {int(mode == "single_mode_vec1"): content}
    for lane, part in parts.items():
        if (tile := _destination(core, op, lane)) is not None:
            window = _window(core, "dst", tile, *corner, part.shape)
            if spill not in (None, part.shape) and part.size and len(parts) == 1:
                core.scratch(_on_its_own(_widened(window, spill or window.shape)))
            core.write(_on_its_own(window), part)


def _on_its_own(window: Tile) -> Tile:
    """Plain rows are a tile at their first byte, so a copy of a window onto itself is seen to be in place."""
    if window.frame.is_boxed or window.corner == (0, 0):
        return window
    return Tile(window.type, window.memory, window.first_byte, window.shape, window.frame)


def _widened(window: Tile, shape: Pair) -> Tile:
    """As far as its tile goes."""
    rows, cols = (
        min(n, most - at) for n, most, at in zip(shape, window.frame.shape, window.corner, strict=True)
    )
    return window.window(0, 0, max(rows, window.shape[0]), max(cols, window.shape[1]))


def _window(core: Processor, name: str, tile: Tile, row: int, col: int, shape: tuple[int, ...]) -> Tile:
    (rows, cols), (most_rows, most_cols) = shape, tile.frame.shape
    if rows and cols:
        row = core.machine.extent(core, f"the first of {rows} rows of {name}", row, most_rows - rows)
        col = core.machine.extent(core, f"the first of {cols} columns of {name}", col, most_cols - cols)
    return tile.window(row, col, rows, cols)


def packed_along_rows(exponents: Array) -> Array:
    """As ZZ boxes of 16 rows and two columns, in memory order. Missing rows are zero."""
    padded = np.pad(exponents, ((0, -len(exponents) % BOX_LINES), (0, 0)))
    return padded.reshape(-1, BOX_LINES, padded.shape[1] // 2, 2).transpose(0, 2, 1, 3).ravel()


def _pack_exponents(core: Processor, op: pto.TMovOp) -> None:
    source, target = core.tile(op.src), core.tile(op.dst)
    start = source.pointer("ui8")
    if unwrap(op.grp_axis) == "axis0":
        rows, cols = source.shape
        boxes = core.read(start.view(source.shape)).reshape(rows // 2, 2, cols // BOX_LINES, BOX_LINES)
        packed = boxes.transpose(2, 0, 3, 1).ravel()
    else:
        exponents = core.read(start.view(target.shape))
        packed = packed_along_rows(exponents)
        core.scratch(op.fp)
        core.write(start.moved(exponents.size).view((packed.size - exponents.size,)), 0)
    core.write(target.pointer("ui8").view(packed.shape), packed)


def _from_accumulator(core: Processor, op: LocalCopy, row: int, col: int) -> None:
    """From TMov.hpp, TExtract.hpp and TInsert.hpp of each family, and memory/tmov_common.hpp."""
    source, target, is_extract = core.tile(op.src), core.tile(op.dst), isinstance(op, pto.TExtractOp)
    is_move, is_to_vec = isinstance(op, pto.TMovOp), target.space is Space.VEC
    if not core.arch.is_a5 or not (is_move or is_to_vec):
        is_packed = False
    elif is_move:
        is_packed = is_moved_packed(source, target.type)
    else:
        is_packed = is_compact(source) if is_extract else not target.frame.is_boxed
    shape = target.shape if is_extract and unwrap(op.acc_to_vec_mode) not in _SPLIT_AXES else source.shape
    corner = _window(core, "src", source, row, col, shape).corner if is_extract else (0, 0)
    part = drained(core, op.src, is_packed, (*corner, *shape))
    # Into boxes, a move or an insert takes every row of the accumulator, valid or not.
    rows = source.frame.rows if target.frame.is_boxed and not is_extract else shape[0]
    cols = shape[1]
    if target.frame.is_boxed or is_extract:
        cols = round_up(cols, max(target.frame.box[1], BLOCK_BYTES // target.type.element_size))
    if not is_extract and row + rows > target.frame.rows and unwrap(op.acc_to_vec_mode) not in _SPLIT_AXES:
        message = f"writes all {rows} rows of its accumulator on the NPU, which reach beyond those of dst"
        core.depart(message, guessed=op.operands[1:3] if row else ())
    with unit_flags(core, phase_of(core, op, is_passed=is_move and is_to_vec), part):
        content = converted(core, op, core.read(part), corner[1])
        _deliver(core, op, content, (0, 0) if is_extract else (row, col), (rows, cols))


def _load_fp4(core: Processor, source: Tile, target: Tile, row: int, col: int) -> None:
    """Its tiles count values, of which a byte holds two, so the copy goes by boxes (a5/TExtract.hpp)."""
    line, is_transposed = line_length(source.dtype), source.frame.slayout != target.frame.slayout
    if target.space is Space.LEFT and source.frame.rows == 1:
        count = -(-target.shape[1] // (line * BOX_LINES))
        load_boxes(core, source.pointer().moved(col // 2), target.pointer(), (1, count), (1, 1), False)
        return
    shape = target.shape if is_compact(target) or is_transposed else target.type.shape
    order = 1 if source.frame.slayout == ROW_MAJOR else -1
    (lines, depth), (first, start), pitch = (
        shape[::order],
        (row, col)[::order],
        source.frame.shape[::order][0],
    )
    corner = source.pointer().moved((start // line * pitch + first) * BLOCK_BYTES)
    counts = (round_up(lines, line if is_transposed else BOX_LINES) // BOX_LINES, -(-depth // line))
    strides = (pitch // BOX_LINES, -(-(depth if is_transposed else lines) // BOX_LINES))
    load_boxes(core, corner, target.pointer(), counts, strides, is_transposed)


def _from_mat(core: Processor, op: LocalCopy, row: int, col: int) -> None:
    """All of dst is filled, unless it is compact or a vector (textract_common.hpp, a5/TExtract.hpp)."""
    dst = op.operands[1] if type(op) is pto.TMovOp else op.dst  # by name is several times slower
    if dst.type.holds_mx_scales:
        bind_ahead(core, op, dst)
    source, target, is_move = core.tile(op.operands[0]), core.tile(dst), isinstance(op, pto.TMovOp)
    if is_fp4(source.dtype) and target.space in (Space.LEFT, Space.RIGHT):
        _load_fp4(core, source, target, row, col)
        return
    (rows, cols), is_transposed = target.shape, source.frame.slayout != target.frame.slayout
    # Bytes are transposed in pairs of boxes, by the code for compact tiles.
    has_byte_form = is_move or core.arch.is_a5 or target.space is Space.RIGHT
    sized_by: SSAValue | None = dst
    if target.space is Space.LEFT and source.frame.rows == 1:
        target = as_vector(target, cols)
    elif is_compact(target) or (is_transposed and target.type.element_size == 1 and has_byte_form):
        is_wider = is_transposed and target.space is Space.LEFT and not core.arch.is_a5
        target = packed(target, rows, round_up(cols, BOX_LINES if is_wider else 1)).crop(rows, cols)
    else:
        target, sized_by = target.whole(), None
        rows, cols = (max(rows, source.shape[0]), max(cols, source.shape[1])) if is_move else (rows, cols)
    used = _window(core, "src", source, row, col, (min(rows, target.shape[0]), min(cols, target.shape[1])))
    check_corner(core, op, source, used.corner)
    content = core.read(used)
    if used.shape != target.shape:
        content = core.peek(_widened(used, target.shape))
    if source.dtype != target.dtype:
        content = converted(core, op, content)
    core.write(target.crop(*content.shape), content)
    note_pitch(core, target, sized_by)


def _move_in_vec(core: Processor, op: LocalCopy, source: Tile, target: Tile) -> None:
    check_move_in_vec(core, op, source, target)
    part = source.crop(*target.shape)
    content = core.read(part)
    if (
        not core.arch.is_a5 and is_plain_rows(source) and is_plain_rows(target)
    ):  # whole blocks (a2a3/TMov.hpp)
        cols = round_up(part.shape[1], BLOCK_BYTES // source.type.element_size)
        content = core.peek(_widened(part, (part.shape[0], min(cols, target.frame.cols))))
    _deliver(core, op, converted(core, op, content))


def _from_vec(core: Processor, op: LocalCopy, row: int, col: int) -> None:
    source, target, is_insert = core.tile(op.src), core.tile(op.dst), isinstance(op, pto.TInsertOp)
    if target.space is Space.VEC and isinstance(op, pto.TMovOp):
        _move_in_vec(core, op, source, target)
        return
    sized = source if is_insert else target
    part, (rows, cols) = (
        source if is_insert else _window(core, "src", source, row, col, target.shape),
        sized.shape,
    )
    # One element, by its type, is copied by the scalar unit between two flags.
    is_scalar = target.space is Space.VEC and sized.type.valid_shape == (1, 1)
    if is_scalar and not (core.arch.is_a5 and is_insert and source.frame.is_boxed):
        core.then(Pipe.S)
    elif target.space is Space.VEC:
        check_window_in_vec(core, op, part, col)
    else:
        check_vec_to_mat(core, op, source, target, col)
    if core.arch.is_a5 and source.frame.is_boxed and core.pipe is not Pipe.S:
        is_by_boxes = unwrap(getattr(op, "tinsert_mode", None)) or not (
            is_insert or target.space is Space.VEC
        )
        rows, cols = round_up(rows, BOX_LINES if is_by_boxes else 1), round_up(cols, source.frame.box[1])
    content = converted(core, op, core.read(_on_its_own(part)))
    _deliver(core, op, content, (row, col) if is_insert else (0, 0), (rows, cols))
    if core.pipe is Pipe.S:
        core.then(Pipe.V)


_BY_SOURCE = {Space.ACC: _from_accumulator, Space.MAT: _from_mat, Space.VEC: _from_vec}


@prepared_meaning(pto.TMovOp, pipe=_pipe)
def tmov(op: pto.TMovOp) -> Function:
    return _pack_exponents if op.packs_exponents else partial(_BY_SOURCE[op.src.type.space], row=0, col=0)


@meaning(pto.TExtractOp, pto.TInsertOp, pipe=_pipe)
def window_copy(core: Processor, op: WindowCopy) -> None:
    _BY_SOURCE[op.src.type.space](core, op, core[op.index_row], core[op.index_col])
