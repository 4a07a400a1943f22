"""Reads and writes whose places come from data. A table is a view whose first axis is indexed."""

from collections.abc import Callable, Iterator

import numpy as np

from ptopy.sim.dtypes import Array, numpy_dtype
from ptopy.sim.findings import Fault
from ptopy.sim.processor import Processor
from ptopy.sim.values import Tile, View
from ptopy.target import DTYPES


def flat(tile: Tile, dtype: str | None = None) -> View:
    """Every element from the tile's first to its last, as the hardware numbers them."""
    span = tile.whole().footprint
    return tile.pointer(dtype).view(((span.high - span.low) // DTYPES[dtype or tile.dtype].size,))


def inside(core: Processor, indices: Array, count: int) -> Array:
    """Which indices name one of `count` entries. The others draw a warning."""
    good: Array = (indices >= 0) & (indices < count)
    if not good.all():
        message = f"has the index {indices[~good][0]}, outside 0 to {count - 1}: the result is undefined"
        core.machine.report(Fault("index-range", core.op, message, "warning"))
    return good


def _entries(table: View, first: int, count: int) -> View:
    return table.window((first, *(0 for _ in table.shape[1:])), (count, *table.shape[1:]))


def _runs(table: View, indices: Array) -> Iterator[tuple[int, View]]:
    """The stretches to touch: one, unless bytes that hold nothing lie between the indices."""
    wanted = np.unique(indices)
    runs = [wanted] if wanted.size else []
    if runs and table.memory.unwritten is not None:
        span = _entries(table, int(wanted[0]), int(wanted[-1] - wanted[0]) + 1).footprint
        if table.memory.unwritten[span.low : span.high].any():
            runs = np.split(wanted, np.flatnonzero(np.diff(wanted) > 1) + 1)
    return ((int(run[0]), _entries(table, int(run[0]), int(run[-1] - run[0]) + 1)) for run in runs)


def _staged(core: Processor, table: View, indices: Array) -> tuple[int, Array]:
    """The lowest index, and a copy of the table from there that is right wherever the indices point."""
    low, high = (int(indices.min()), int(indices.max()) + 1) if indices.size else (0, 0)
    copy = np.zeros((high - low, *table.shape[1:]), numpy_dtype(table.dtype))
    for first, run in _runs(table, indices):
        copy[first - low : first - low + run.shape[0]] = core.read(run)
    return low, copy


def pick(core: Processor, table: View, indices: Array, chosen: Array) -> Array:
    """`table[indices]` where `chosen`, and zero elsewhere. It needs data."""
    found = np.zeros((*indices.shape, *table.shape[1:]), numpy_dtype(table.dtype))
    low, copy = _staged(core, table, wanted := indices[chosen].astype(np.int64))
    found[chosen] = copy[wanted - low]
    return found


def place(
    core: Processor, table: View, indices: Array, entries: Array, combine: Callable[..., None] | None
) -> None:
    """`table[indices] = entries` in order, or `combine(table, indices, entries)`. It needs data."""
    low, copy = _staged(core, table, indices)
    (combine or np.ndarray.__setitem__)(copy, indices - low, entries)
    for first, run in _runs(table, indices):
        core.write(run, copy[first - low : first - low + run.shape[0]])
