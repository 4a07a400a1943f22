"""Padding of the part of a tile that is not valid."""

import numpy as np

from ptopy.dialects import pto
from ptopy.dialects.pto.tile_type import PADS, TileBufType
from ptopy.dialects.pto.vector.base import same_start
from ptopy.sim.dtypes import Array, numpy_dtype
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.vector.fills import fill_pipe
from ptopy.sim.ops.vector.library import copy_rest_of_blocks, drain, finish_scalar_work, goes_wrong, rest_of
from ptopy.sim.ops.vector.overlaps import keep_in_step
from ptopy.sim.ops.vector.rounding import converted
from ptopy.sim.processor import Processor
from ptopy.sim.values import Tile
from ptopy.target import DTYPES, Pipe, Space
from ptopy.target.units import round_up


def _pad(tile: TileBufType) -> Array:
    """`max` and `min` are infinite if the type can be, and else its limits."""
    pad, dtype = PADS[tile.pad], numpy_dtype(tile.dtype)
    if pad == "zero":
        return np.zeros(dtype.itemsize, np.uint8).view(dtype)
    if not DTYPES[tile.dtype].is_float:
        return np.array(getattr(np.iinfo(dtype), pad), dtype)
    infinite = np.full((1, 2), np.inf if pad == "max" else -np.inf)
    finite_only = tile.dtype.startswith(("f8E4M3", "!pto.f4"))
    return converted(infinite, "f64", tile.dtype, "RINT", saturates=finite_only)[:, :1]


@meaning(pto.TFillPadOp, pipe=fill_pipe)
def tfillpad(core: Processor, op: pto.TFillPadOp) -> None:
    """TFillPad.hpp pads whole rows, down to the valid rows of `dst`. In place it reads nothing."""
    source, dst, pad = core.tile(op.src), core.tile(op.dst), _pad(op.dst.type)
    if dst.space is Space.MAT:
        _pad_boxes(core, dst)
        return
    if 0 in dst.shape and not core.arch.is_a5:
        return
    (rows, cols), width = source.shape, dst.type.cols
    if dst.frame.cols > width:
        goes_wrong(core, "pads the whole rows of a subview's parent", "pad a tile of its own")
    kept = dst.window(0, 0, rows, cols)
    in_place = source.frame.shape == dst.frame.shape and same_start(op.src, op.dst)
    if not in_place:
        keep_in_step(core, kept, source)
        core.write(kept, core.read(source).view(pad.dtype))
    if not core.arch.is_a5:
        _pad_last_blocks(core, op, kept, pad, in_place)
        cols += rest_of(kept).shape[1]
    core.write(dst.window(0, cols, rows, max(width - cols, 0)), pad)
    core.write(dst.window(rows, 0, max(dst.shape[0] - rows, 0), width), pad)


def _pad_last_blocks(core: Processor, op: pto.TFillPadOp, kept: Tile, pad: Array, in_place: bool) -> None:
    """a2a3/TFillPad.hpp, up to its last barrier. It trusts a source with the same pad to hold that."""
    rest = rest_of(kept)
    if op.src.type.pad == op.dst.type.pad:
        if not in_place:
            copy_rest_of_blocks(core, core.tile(op.src), kept)
        if 0 not in rest.shape and not _was_padded(op):
            how = "leaves the rest of the last valid block alone, since src and dst have the same pad"
            goes_wrong(core, how, "give src no pad")
    elif kept.type.element_size == 1:
        core.then(Pipe.S)
        core.write(rest, pad)
        finish_scalar_work(core)
        core.pipe = Pipe.V
    else:
        core.write(rest, pad)
    drain(core)


def _was_padded(op: pto.TFillPadOp) -> bool:
    """Whether the latest op that named `src` was a load, which pads that block."""
    earlier = op.prev_op
    while earlier is not None and not any(op.src in each.operands for each in earlier.walk()):
        earlier = earlier.prev_op
    return isinstance(earlier, pto.TLoadOp)


def _pad_boxes(core: Processor, dst: Tile) -> None:
    """In mat the valid part is in `dst` already. Zeros go below it, and into the boxes to its right."""
    (rows, cols), (height, width) = dst.shape, dst.type.shape
    cols = round_up(cols, dst.frame.box[1])
    core.write(dst.window(rows, 0, height - rows, cols), 0)
    core.write(dst.window(0, cols, height, width - cols), 0)
