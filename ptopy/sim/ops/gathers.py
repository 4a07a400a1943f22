"""Gathers and scatters between tiles, and the histogram."""

from typing import Any

import numpy as np

from ptopy.dialects import pto
from ptopy.dialects.pto.gather import MASK_PATTERNS
from ptopy.dialects.pto.histogram import BINS
from ptopy.dialects.utils.properties import unwrap
from ptopy.sim.dtypes import Array, numpy_dtype, widened
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.indexing import flat, inside, pick
from ptopy.sim.processor import Processor
from ptopy.sim.values import Tile
from ptopy.target import Arch, Pipe

_BLOCK_BYTES = 32


def _masked(op: pto.TGatherOp | pto.TScatterOp) -> tuple[slice, slice]:
    first, step = MASK_PATTERNS[unwrap(op.mask_pattern) or "P1111"]
    along = slice(first, None, step)
    return (along, slice(None)) if unwrap(op.axis) == "col" else (slice(None), along)


def _from_tile(core: Processor, source: Tile, indices: Array, dtype: str | None = None) -> Array:
    if not core.has_data:
        core.read(source.whole())
        return np.zeros(indices.shape, numpy_dtype(dtype or source.dtype))
    table = flat(source, dtype)
    return pick(core, table, indices, inside(core, indices, table.shape[0]))


def _gather_pipe(op: pto.TGatherOp, arch: Arch) -> Pipe:
    return Pipe.V if op.cdst is None or arch.is_a5 else Pipe.S


@meaning(pto.TGatherOp, pipe=_gather_pipe)
def tgather(core: Processor, op: pto.TGatherOp) -> None:
    source, target = core.tile(op.src), core.tile(op.dst)
    if op.indices is not None:
        found = _from_tile(core, source, core.read(op.indices, target.shape))
        core.scratch(None if core.arch.is_a5 else op.tmp)
        core.write(target, found)
    elif op.mask_pattern is None:
        _gather_matches(core, op)
    else:
        found = core.read(source)[_masked(op)].view(numpy_dtype(target.dtype))
        if unwrap(op.axis) == "col":
            core.write(target.window(0, 0, *found.shape), found)
        else:  # the rows follow one another with no gap
            _check_room(op, found.size, flat(target).shape[0])
            core.write(target.pointer().view(found.shape), found)


def _check_room(op: pto.TGatherOp, count: int, room: int) -> None:
    if count > room:
        raise op.error(f"selects {count} elements, but dst has room for {room}")


def _gather_matches(core: Processor, op: Any) -> None:
    """Each row of `dst` lists the places that compare true, and `cdst` holds each row's count."""
    source, target, on_scalar_unit = core.tile(op.src), core.tile(op.dst), not core.arch.is_a5
    if on_scalar_unit:
        core.scratch(op.tmp)
        core.then(Pipe.V)
        core.scratch(op.tmp)
    compare = np.greater if unwrap(op.cmp_mode) == "gt" else np.equal
    matches = compare(widened(core.read(source)), core[op.k_value])
    for row, hits in enumerate(matches if core.has_data else ()):
        places = np.flatnonzero(hits) + row * source.type.cols + (unwrap(op.offset) or 0)
        _check_room(op, places.size, target.type.cols)
        core.write(target.window(row, 0, 1, places.size), places)
    if not core.has_data:
        core.write(target, 0)
    if on_scalar_unit:
        core.then(Pipe.S)
    core.write(core.tile(op.cdst).pointer().view((len(matches),)), matches.sum(axis=1))


@meaning(pto.TGatherBOp, pipe=Pipe.V)
def tgatherb(core: Processor, op: pto.TGatherBOp) -> None:
    target = core.tile(op.dst)
    rows, cols = target.shape
    blocks = -(-cols * target.type.element_size // _BLOCK_BYTES)
    starts = core.read(op.offsets, (rows, blocks)).astype(np.int64)
    found = _from_tile(core, core.tile(op.src), starts[..., None] + np.arange(_BLOCK_BYTES), "ui8")
    elements = found.reshape(rows, blocks * _BLOCK_BYTES).view(numpy_dtype(target.dtype))
    core.write(target.window(0, 0, *elements.shape), elements)


@meaning(pto.TScatterOp, pipe=Pipe.V)
def tscatter(core: Processor, op: pto.TScatterOp) -> None:
    source, target = core.tile(op.src), core.tile(op.dst)
    if unwrap(op.mask_pattern) == "P1111":
        core.write(target, core.read(source, target.shape))
        return
    if not core.arch.is_a5 and unwrap(op.axis) != "col":
        core.write(target.whole(), 0)
        core.then(Pipe.S)
    spread = np.zeros(target.type.shape, numpy_dtype(target.dtype))
    if op.indexes is None:
        spread[_masked(op)][: source.shape[0], : source.shape[1]] = core.read(source)
    else:
        indices = core.read(op.indexes)
        chosen = inside(core, indices, spread.size)
        spread.flat[indices[chosen]] = core.read(source, indices.shape)[chosen]
    core.write(target.whole(), spread)


@meaning(pto.THistogramOp, pipe=Pipe.V)
def thistogram(core: Processor, op: pto.THistogramOp) -> None:
    values, byte = core.read(op.src), op.counted_byte
    rows, higher = len(values), values.itemsize - 1 - byte
    counted = np.ones(values.shape, bool)
    if higher and values.itemsize == 2:  # one filter for each row
        counted = values >> 8 == core.read(op.idx, (rows, 1))
    elif higher:  # one for each higher byte, from the top
        for level, wanted in enumerate(core.read(op.idx, (higher, 1))):
            counted &= (values >> 8 * (3 - level)) % BINS == wanted
    counts = np.zeros((rows, BINS), np.int64)
    np.add.at(counts, (np.nonzero(counted)[0], (values[counted] >> 8 * byte) % BINS), 1)
    core.write(core.tile(op.dst).window(0, 0, rows, BINS), counts.cumsum(axis=1))
