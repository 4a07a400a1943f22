"""Rows or elements of a table in GM, by index."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import prod
from typing import Any

import numpy as np

from ptopy.dialects import pto
from ptopy.sim.dtypes import Array
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.indexing import inside, pick, place
from ptopy.sim.ops.vector.library import flags, misuses
from ptopy.sim.processor import Processor
from ptopy.sim.values import Pointer, Tile, View
from ptopy.target import Arch, Pipe, Space

_COMBINE: dict[str, Any] = {"add": np.add.at, "max": np.maximum.at, "min": np.minimum.at}


_Transfer = pto.MGatherOp | pto.MScatterOp
S, V, MTE2, MTE3 = Pipe.S, Pipe.V, Pipe.MTE2, Pipe.MTE3
_AROUND_A_LOOP = ([(V, S), (MTE2, S), (MTE3, S)], [(S, V), (S, MTE2), (S, MTE3)])
# The flags before and after the work on a vec tile in a2a3/MGather.hpp and MScatter.hpp, by `by_rows`.
_A3_FLAGS = {
    (pto.MGatherOp, False): _AROUND_A_LOOP,
    (pto.MGatherOp, True): ([(V, S), (MTE3, S)], [(S, MTE2), (MTE2, V), (MTE2, MTE3), (S, V), (S, MTE3)]),
    (pto.MScatterOp, False): _AROUND_A_LOOP,
    (pto.MScatterOp, True): ([(V, S), (MTE2, S)], [(MTE3, S), (MTE3, V), (MTE3, MTE2)]),
}


def _first_pipe(op: _Transfer, arch: Arch) -> Pipe:
    """The scalar unit reads the indices, but where A5 has Vector threads for it."""
    tile = op.tile.type
    one_element = not op.by_rows and tile.valid_shape == (1, 1)
    return V if arch.is_a5 and tile.space is Space.VEC and not one_element else S


@contextmanager
def _own_flags(core: Processor, op: _Transfer) -> Iterator[None]:
    before: Sequence[tuple[Pipe, Pipe]] = []
    after: Sequence[tuple[Pipe, Pipe]] = []
    if op.tile.type.space is not Space.VEC:
        after = [(S, MTE2)] if op.by_rows else []
    elif not core.arch.is_a5:
        before, after = _A3_FLAGS[type(op), op.by_rows]
    elif core.pipe is S:
        before, after = [(V, S)], [(S, V)]
    flags(core, *before)
    yield
    flags(core, *after)


def _table(core: Processor, op: _Transfer) -> View:
    """By elements, the table is taken to be dense whatever its strides. So is it by A5's threads."""
    view, cols = core.view(op.mem), core.tile(op.tile).shape[1]
    start = Pointer(view.memory, view.offset, view.dtype)
    if not op.by_rows:
        return start.view((prod(view.shape),))
    row_stride = view.strides[-2] if len(view.shape) > 1 else view.shape[-1]
    if core.pipe is V and row_stride != cols and cols and view.matrix_shape[0] > 1:
        misuses(core, f"takes the rows of the table to be {cols} elements apart, not {row_stride}")
    return start.view((view.matrix_shape[0], cols), (row_stride, 1))


def _indices(core: Processor, op: _Transfer) -> Array:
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
    with _own_flags(core, op):
        target, table, indices = core.tile(op.dst), _table(core, op), _indices(core, op)
        if core.pipe is S and op.by_rows:
            _start_row_loads(core, op, target)
        found: Array | int = 0
        if core.has_data:
            found = pick(core, table, *_bounded(core, indices, table.shape[0], op.gather_oob.data))
        else:
            core.read(table)
        if op.gm_scratch is not None:
            core.write(op.gm_scratch, 0)  # the real order of its contents is the library's own affair
            core.then(MTE2)
            core.read(op.gm_scratch)
            core.write(target.whole(), 0)
        core.write(target, found)


def _start_row_loads(core: Processor, op: pto.MGatherOp, target: Tile) -> None:
    """No flag comes before the loads. Zeros for rows out of range go first: in vec, from the scalar unit."""
    clears = op.gather_oob.data == "zero"
    if clears and target.space is Space.VEC:
        core.write(target, 0)
        core.then(MTE2)
        return
    core.wait(MTE2, [])
    core.pipe = MTE2
    if clears:
        core.write(target.whole(), 0)


@meaning(pto.MScatterOp, pipe=_first_pipe)
def mscatter(core: Processor, op: pto.MScatterOp) -> None:
    with _own_flags(core, op):
        table, indices = _table(core, op), _indices(core, op)
        if core.pipe is S and op.by_rows:
            core.then(MTE3)
        entries = core.read(op.src)
        if not core.has_data:
            core.write(table, 0)
            return
        indices, chosen = _bounded(core, indices, table.shape[0], op.scatter_oob.data)
        place(core, table, indices[chosen], entries[chosen], _COMBINE.get(op.scatter_atomic_op.data))
