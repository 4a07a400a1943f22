"""Rows or elements of a table in GM, by index."""

from math import prod
from typing import Any

import numpy as np

from ptopy.dialects import pto
from ptopy.sim.dtypes import Array
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.indexing import inside, pick, place
from ptopy.sim.processor import Processor
from ptopy.sim.values import Pointer, Tile, View
from ptopy.target import Arch, Pipe, Space

_COMBINE: dict[str, Any] = {"add": np.add.at, "max": np.maximum.at, "min": np.minimum.at}


def _first_pipe(op: pto.MGatherOp | pto.MScatterOp, arch: Arch) -> Pipe:
    """The scalar unit reads the indices, but where A5 has Vector threads for it."""
    tile = op.tile.type
    one_element = not op.by_rows and tile.valid_shape == (1, 1)
    return Pipe.V if arch.is_a5 and tile.space is Space.VEC and not one_element else Pipe.S


def _table(view: View, by_rows: bool, cols: int) -> View:
    """By elements, the table is taken to be dense whatever its strides."""
    start = Pointer(view.memory, view.offset, view.dtype)
    if not by_rows:
        return start.view((prod(view.shape),))
    row_stride = view.strides[-2] if len(view.shape) > 1 else view.shape[-1]
    return start.view((view.matrix_shape[0], cols), (row_stride, 1))


def _indices(core: Processor, op: pto.MGatherOp | pto.MScatterOp) -> Array:
    """As the hardware reads them: unsigned, so that a negative one is past the end."""
    given, (rows, cols) = core[op.idx], core.tile(op.tile).shape
    if isinstance(given, Tile):
        given = core.tile(op.idx).window(0, 0, *((rows, cols) if not op.by_rows else given.shape))
    found = core.read(given).astype(np.uint32).astype(np.int64)
    return found.ravel()[:rows] if op.by_rows else found.reshape(-1, found.shape[-1])[:rows, :cols]


def _bounded(core: Processor, indices: Array, count: int, policy: str) -> tuple[Array, Array]:
    """The indices under an out-of-bounds policy, and which of them count."""
    if policy == "clamp":
        indices = np.minimum(indices, count - 1)
    elif policy == "wrap":
        indices = indices % count
    return indices, inside(core, indices, count) if policy == "undefined" else indices < count


@meaning(pto.MGatherOp, pipe=_first_pipe)
def mgather(core: Processor, op: pto.MGatherOp) -> None:
    target, indices = core.tile(op.dst), _indices(core, op)
    if core.pipe is Pipe.S and op.by_rows:
        core.then(Pipe.MTE2)
    found: Array | int = 0
    if core.has_data:
        table = _table(core.view(op.mem), op.by_rows, target.shape[1])
        found = pick(core, table, *_bounded(core, indices, table.shape[0], op.gather_oob.data))
    else:
        core.read(op.mem)
    if op.gm_scratch is not None:
        core.write(op.gm_scratch, 0)  # the real order of its contents is the library's own affair
        core.then(Pipe.MTE2)
        core.read(op.gm_scratch)
    core.write(target, found)


@meaning(pto.MScatterOp, pipe=_first_pipe)
def mscatter(core: Processor, op: pto.MScatterOp) -> None:
    indices = _indices(core, op)
    if core.pipe is Pipe.S and op.by_rows:
        core.then(Pipe.MTE3)
    entries = core.read(op.src)
    if not core.has_data:
        core.write(op.mem, 0)
        return
    table = _table(core.view(op.mem), op.by_rows, entries.shape[1])
    indices, chosen = _bounded(core, indices, table.shape[0], op.scatter_oob.data)
    place(core, table, indices[chosen], entries[chosen], _COMBINE.get(op.scatter_atomic_op.data))
