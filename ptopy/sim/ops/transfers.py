"""Copies between GM and the local memories."""

from functools import partial
from math import prod
from typing import Any

import numpy as np
from xdsl.ir import SSAValue

from ptopy.dialects import pto
from ptopy.dialects.pto.tile_type import PADS, ROW_MAJOR
from ptopy.dialects.pto.types import VIEW_RANK
from ptopy.sim.dtypes import numpy_dtype
from ptopy.sim.meanings import Function, meaning, prepared_meaning
from ptopy.sim.ops.fixpipe import converted, drained, phase_of
from ptopy.sim.ops.transfer_limits import Transfer, moved_part
from ptopy.sim.ops.unit_flags import unit_flags
from ptopy.sim.pitches import is_compact
from ptopy.sim.processor import Processor
from ptopy.sim.values import Tile, View
from ptopy.target import DTYPES, Arch, Pipe, Space
from ptopy.target.units import BLOCK_BYTES

# Of the five axes, those that count rows and those that count columns.
_AXES = {
    "nd": ((0, 1, 2, 3), (4,)),
    "dn": ((3,), (0, 1, 2, 4)),
    "nz": ((2, 3), (0, 1, 4)),
    "mx_a_zz": ((0, 1, 3), (2, 4)),
    "mx_b_nn": ((2, 4), (0, 1, 3)),
}


def _least_cover(extents: list[int], count: int) -> list[int]:
    """The smallest extents that hold the first `count` positions."""
    cover: list[int] = []
    for extent in reversed(extents):
        cover.insert(0, min(count, extent))
        count = -(-count // max(extent, 1))
    return cover


def _in_pairs(tile: Tile, view: View) -> tuple[Tile, View]:
    """FP4 lies two to a byte. A vec tile counts pairs and a mat tile values; a view may count either."""
    axis = -1 if view.strides[-1] == 1 else -2
    shape = list(tile.shape)
    shape[axis] = shape[axis] if tile.space is Space.VEC else -(-shape[axis] // 2)
    if view.layout in ("nd", "dn") and view.shape[axis] == 2 * shape[axis]:
        extents, strides = list(view.shape), [stride // 2 for stride in view.strides]
        extents[axis], strides[axis] = shape[axis], 1
        view = view._replace(shape=tuple(extents), strides=tuple(strides))
    return tile.crop(*shape), view


def _common(core: Processor, op: Transfer, tile: Tile, view: View) -> tuple[Tile, View, tuple[int, int]]:
    """The parts that are copied, and the view's part as a matrix: its row axes come first."""
    if tile.dtype.startswith("!pto.f4") and len(view.shape) >= 2:
        tile, view = _in_pairs(tile, view)
    if len(view.shape) <= 2:
        tile = moved_part(core, op, tile, view, view.matrix_shape).crop(*view.matrix_shape)
        return tile, view.crop(*tile.shape), tile.shape
    missing = VIEW_RANK - len(view.shape)
    shape, strides = (1,) * missing + view.shape, (0,) * missing + view.strides
    down, across = ([shape[axis] for axis in axes] for axes in _AXES[view.layout])
    tile = moved_part(core, op, tile, view, (prod(down), prod(across))).crop(prod(down), prod(across))
    down, across = _least_cover(down, tile.shape[0]), _least_cover(across, tile.shape[1])
    ordered = tuple(strides[axis] for axes in _AXES[view.layout] for axis in axes)
    return tile, view._replace(shape=(*down, *across), strides=ordered), (prod(down), prod(across))


def _pad_last_block(core: Processor, tile: Tile) -> None:
    """In vec, the rest of each line's last 32 bytes takes the tile's pad value."""
    type_, (rows, cols) = tile.type, tile.shape
    if not type_.pad or type_.space is not Space.VEC or type_.is_boxed:
        return
    dtype, pad = numpy_dtype(type_.dtype), PADS[type_.pad]
    value: Any = 0
    if pad != "zero" and not (DTYPES[type_.dtype].is_float and dtype.itemsize == 1):  # common/constants.hpp
        value = getattr(np.iinfo(dtype), pad) if dtype.kind in "iu" else np.inf if pad == "max" else -np.inf
    block = BLOCK_BYTES // dtype.itemsize
    along_rows = type_.blayout == ROW_MAJOR
    rest = (
        tile.window(0, cols, rows, -cols % block) if along_rows else tile.window(rows, 0, -rows % block, cols)
    )
    if 0 not in rest.shape:
        core.write(rest, value)


@prepared_meaning(pto.TLoadOp, pipe=Pipe.MTE2)
def tload(op: pto.TLoadOp) -> Function:
    return partial(_load, op.src, op.dst)


def _load(src: SSAValue, dst: SSAValue, core: Processor, op: pto.TLoadOp) -> None:
    tile, view = core.tile(dst), core.view(src)
    # A loop repeats a plain copy of a whole tile, and all that there is to say of it was said the first time.
    form = (tile.frame, tile.shape, view.shape, view.strides, view.layout)
    if core.has_data and core.state.get(op) == form:
        core.write(tile, core.read(view))
        return
    given = tile.shape, view
    tile, view, matrix = _common(core, op, tile, view)
    if (
        (tile.shape, view) == given
        and view.shape == tile.shape
        and view.dtype == tile.dtype
        and not tile.type.pad
    ):
        core.state[op] = form
    content = core.read(view if view.dtype == tile.dtype else view._replace(dtype=tile.dtype))
    core.write(tile, content.reshape(matrix)[: tile.shape[0], : tile.shape[1]] if content.size else 0)
    _pad_last_block(core, tile)


@meaning(pto.TPrefetchOp, pipe=Pipe.MTE2)
def tprefetch(core: Processor, op: pto.TPrefetchOp) -> None:
    """Only the cache gains from it: the tile is a place to put the bytes, in no promised order."""
    core.read(op.src)
    core.scratch(op.dst)


def _store_pipe(op: pto.TStoreOp, arch: Arch) -> Pipe:
    return Pipe.FIX if op.src.type.space is Space.ACC else Pipe.MTE3


@meaning(pto.TStoreOp, pipe=_store_pipe)
def tstore(core: Processor, op: pto.TStoreOp) -> None:
    tile, phase = core.tile(op.src), None
    if tile.space is Space.ACC:
        tile = drained(core, op.src, is_compact(tile))
        phase = phase_of(core, op, is_passed=op.fp is None)  # TStoreAccFp takes none
        if op.fp is not None and not core.arch.is_a5:
            core.barrier(Pipe.FIX)  # after it names the scales (memory/tstore_common.hpp)
    tile, view, matrix = _common(core, op, tile, core.view(op.dst))
    if 0 in tile.shape:
        return
    if tile.shape != matrix:
        raise op.error(
            f"stores {tile.shape[0]}x{tile.shape[1]} elements, which cut an axis of its view short"
        )
    with unit_flags(core, phase, tile):
        content = converted(core, op, core.read(tile)).reshape(view.shape)
        core.write(view, content + core.read(view) if op.is_atomic else content)
