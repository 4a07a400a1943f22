"""Copies between the local memories."""

import numpy as np

from ptopy.dialects import pto
from ptopy.dialects.pto.fixpipe import LocalCopy
from ptopy.dialects.pto.window_copies import WindowCopy
from ptopy.dialects.utils.properties import unwrap
from ptopy.sim.dtypes import Array
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.fixpipe import converted
from ptopy.sim.processor import Processor
from ptopy.sim.values import Tile
from ptopy.target import Arch, Core, Pipe, Space

_BOX_ROWS = 16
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


def _deliver(core: Processor, op: LocalCopy, content: Array, row: int = 0, col: int = 0) -> None:
    """A dual mode gives each Vector core one half."""
    mode = unwrap(op.acc_to_vec_mode)
    if mode in _SPLIT_AXES:
        parts = dict(enumerate(np.array_split(content, 2, _SPLIT_AXES[mode])))
    else:
        parts = {int(mode == "single_mode_vec1"): content}
    for lane, part in parts.items():
        if (tile := _destination(core, op, lane)) is not None:
            core.write(_window(core, "dst", tile, row, col, part.shape), part)


def _window(core: Processor, name: str, tile: Tile, row: int, col: int, shape: tuple[int, ...]) -> Tile:
    (rows, cols), (most_rows, most_cols) = shape, tile.frame.shape
    if rows and cols:
        row = core.machine.extent(core, f"the first of {rows} rows of {name}", row, most_rows - rows)
        col = core.machine.extent(core, f"the first of {cols} columns of {name}", col, most_cols - cols)
    return tile.window(row, col, rows, cols)


def packed_along_rows(exponents: Array) -> Array:
    """As ZZ boxes of 16 rows and two columns, in memory order. Missing rows are zero."""
    padded = np.pad(exponents, ((0, -len(exponents) % _BOX_ROWS), (0, 0)))
    return padded.reshape(-1, _BOX_ROWS, padded.shape[1] // 2, 2).transpose(0, 2, 1, 3).ravel()


def _pack_exponents(core: Processor, op: pto.TMovOp) -> None:
    source, target = core.tile(op.src), core.tile(op.dst)
    start = source.pointer("ui8")
    if unwrap(op.grp_axis) == "axis0":
        rows, cols = source.shape
        boxes = core.read(start.view(source.shape)).reshape(rows // 2, 2, cols // _BOX_ROWS, _BOX_ROWS)
        packed = boxes.transpose(2, 0, 3, 1).ravel()
    else:
        exponents = core.read(start.view(target.shape))
        packed = packed_along_rows(exponents)
        core.scratch(op.fp)
        core.write(start.moved(exponents.size).view((packed.size - exponents.size,)), 0)
    core.write(target.pointer("ui8").view(packed.shape), packed)


@meaning(pto.TMovOp, pipe=_pipe)
def tmov(core: Processor, op: pto.TMovOp) -> None:
    if op.packs_exponents:
        _pack_exponents(core, op)
        return
    source, target = core.tile(op.src), core.tile(op.dst)
    if source.space is Space.MAT:  # the hardware moves the matrix, whatever is valid in it
        source = source.window(0, 0, *map(max, source.shape, target.shape))
    elif target.space is source.space:
        source = source.crop(*target.shape)
    _deliver(core, op, converted(core, op, core.read(source)))


@meaning(pto.TExtractOp, pipe=_pipe)
def textract(core: Processor, op: WindowCopy) -> None:
    row, col = core[op.index_row], core[op.index_col]
    window = _window(core, "src", core.tile(op.src), row, col, core.tile(op.dst).shape)
    _deliver(core, op, converted(core, op, core.read(window), col))


@meaning(pto.TInsertOp, pipe=_pipe)
def tinsert(core: Processor, op: WindowCopy) -> None:
    _deliver(core, op, converted(core, op, core.read(op.src)), core[op.index_row], core[op.index_col])
