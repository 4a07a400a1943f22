"""Gathers and scatters between tiles, and the histogram."""

from typing import Any

import numpy as np
from xdsl.ir import Operation, SSAValue

from ptopy.dialects import pto
from ptopy.dialects.pto.gather import MASK_PATTERNS
from ptopy.dialects.pto.histogram import BINS
from ptopy.dialects.pto.tiles import VIEW_SEMANTICS
from ptopy.dialects.utils.properties import unwrap
from ptopy.sim.dtypes import Array, numpy_dtype, widened
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.indexing import flat, inside, pick
from ptopy.sim.ops.vector.library import (
    copy_rest_of_blocks,
    drain,
    goes_wrong,
    lanes,
    on_scalar_unit,
    pitch,
    spoil_rest_of_repeats,
    use_scratch,
)
from ptopy.sim.ops.vector.overlaps import keep_aligned, keep_apart, keep_in_step
from ptopy.sim.processor import Processor
from ptopy.sim.values import Tile
from ptopy.target import Arch, Pipe
from ptopy.target.units import BLOCK_BYTES, REPEAT_BYTES

_OFFSET_BYTES = 4


def _masked(op: pto.TGatherOp | pto.TScatterOp) -> tuple[slice, slice]:
    first, step = MASK_PATTERNS[unwrap(op.mask_pattern) or "P1111"]
    along = slice(first, None, step)
    return (along, slice(None)) if unwrap(op.axis) == "col" else (slice(None), along)


def _from_tile(core: Processor, value: SSAValue, indices: Array, dtype: str | None = None) -> Array:
    source = core.tile(value)
    if not core.has_data:  # a lowered subview has its parent's shape, which would reach past the parent
        is_view = isinstance(value.owner, Operation) and VIEW_SEMANTICS in value.owner.attributes
        core.read(source if is_view else source.whole())
        return np.zeros(indices.shape, numpy_dtype(dtype or source.dtype))
    table = flat(source, dtype)
    return pick(core, table, indices, inside(core, indices, table.shape[0]))


def _gather_pipe(op: pto.TGatherOp, arch: Arch) -> Pipe:
    return Pipe.V if op.cdst is None or arch.is_a5 else Pipe.S


@meaning(pto.TGatherOp, pipe=_gather_pipe)
def tgather(core: Processor, op: pto.TGatherOp) -> None:
    source, target = core.tile(op.src), core.tile(op.dst)
    if op.indices is not None:
        _gather_indexed(core, op, source, target, core.tile(op.indices).window(0, 0, *target.shape))
    elif op.mask_pattern is None:
        _gather_matches(core, op)
    else:
        _gather_masked(core, op, source, target)


def _gather_indexed(core: Processor, op: pto.TGatherOp, source: Tile, target: Tile, indices: Tile) -> None:
    """a2a3/TGather.hpp turns a row of indices into offsets: in `dst`, or for 16 bits in tmp at that pitch."""
    rows, cols = target.shape
    if not rows or not cols:
        return
    places = core.read(indices)
    keep_apart(core, target, source)
    keep_in_step(core, target, indices, by_rows=True)
    if core.arch.is_a5:  # a5/TGather.hpp
        wanted = {1: 2, 4: 4}.get(target.type.element_size, indices.type.element_size)
        if indices.type.element_size != wanted:
            goes_wrong(core, f"reads the indices as {8 * wanted} bits", "convert them first")
    else:
        offsets: Tile | None = target
        if target.type.element_size < _OFFSET_BYTES:
            offsets = use_scratch(core, op.tmp, ((rows - 1) * pitch(target) + cols) * _OFFSET_BYTES)
            keep_apart(core, offsets, source)
            keep_aligned(core, offsets, target)
            (keep_aligned if rows == 1 or pitch(indices) == pitch(target) else keep_apart)(
                core, offsets, indices
            )
        core.scratch(offsets)
        drain(core)
        core.scratch(None if offsets is target else offsets)
    core.write(target, _from_tile(core, op.src, places))


def _gather_masked(core: Processor, op: pto.TGatherOp, source: Tile, target: Tile) -> None:
    found = core.read(source)[_masked(op)].view(numpy_dtype(target.dtype))
    keep_aligned(core, target, source)
    if unwrap(op.axis) != "col":  # the rows follow one another with no gap
        _check_room(op, found.size, flat(target).shape[0])
        core.write(target.pointer().view(found.shape), found)
        return
    # Both TGather.hpp copy as many rows as src has, and not as many as the pattern picks.
    rows, cols = source.shape
    if rows > target.type.rows:
        goes_wrong(core, f"writes {rows} rows to dst, which has {target.type.rows}", "give dst that many")
    else:
        core.scratch(target.window(len(found), 0, rows - len(found), cols))
    core.write(target.window(0, 0, *found.shape), found)


def _check_room(op: pto.TGatherOp, count: int, room: int) -> None:
    if count > room:
        raise op.error(f"selects {count} elements, but dst has room for {room}")


def _gather_matches(core: Processor, op: Any) -> None:
    """Each row of `dst` lists the places that compare true, and `cdst` holds each row's count."""
    source, target, is_scalar = core.tile(op.src), core.tile(op.dst), not core.arch.is_a5
    if is_scalar:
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
    if is_scalar:
        core.then(Pipe.S)
    core.write(core.tile(op.cdst).pointer().view((len(matches),)), matches.sum(axis=1))


@meaning(pto.TGatherBOp, pipe=Pipe.V)
def tgatherb(core: Processor, op: pto.TGatherBOp) -> None:
    target = core.tile(op.dst)
    rows, cols = target.shape
    blocks = -(-cols * target.type.element_size // BLOCK_BYTES)
    starts = core.read(op.offsets, (rows, blocks)).astype(np.int64)
    found = _from_tile(core, op.src, starts[..., None] + np.arange(BLOCK_BYTES), "ui8")
    elements = found.reshape(rows, blocks * BLOCK_BYTES).view(numpy_dtype(target.dtype))
    keep_apart(core, target, core.tile(op.src))
    core.write(target, elements[:, :cols])
    if core.arch.is_a5 or not cols % lanes(target):
        return
    # a2a3/TGatherB.hpp does the ends of all rows in one instruction, with no mask.
    if rows > 1 and pitch(core.tile(op.offsets)) != REPEAT_BYTES // BLOCK_BYTES:
        goes_wrong(core, "takes the offsets for the ends of the rows to be 8 apart", "gather whole repeats")
    spoil_rest_of_repeats(core, target)


@meaning(pto.TScatterOp, pipe=Pipe.V)
def tscatter(core: Processor, op: pto.TScatterOp) -> None:
    """TScatter.hpp clears all of `dst` first. A2/A3 then moves single elements on the scalar unit."""
    source, target = core.tile(op.src), core.tile(op.dst)
    if unwrap(op.mask_pattern) == "P1111":
        source = source.window(0, 0, *target.shape)
        keep_in_step(core, target, source, by_rows=True)
        core.write(target, core.read(source))
        if not core.arch.is_a5:
            copy_rest_of_blocks(core, source, target)
        return
    keep_apart(core, target.whole(), source, *([] if op.indexes is None else [core.tile(op.indexes)]))
    if target.frame.shape != target.type.shape:
        goes_wrong(core, "clears as many elements as a subview's parent has", "give dst a tile of its own")
    if core.arch.is_a5:
        _scatter(core, op, source, target)
        return
    core.write(target.whole(), 0)
    with on_scalar_unit(core):
        if unwrap(op.axis) != "col":
            _scatter(core, op, source, target)
    if unwrap(op.axis) == "col":
        _scatter(core, op, source, target)


def _scatter(core: Processor, op: pto.TScatterOp, source: Tile, target: Tile) -> None:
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
    if rows > 1 and pitch(core.tile(op.dst)) != BINS:  # a5/THistogram.hpp
        goes_wrong(core, f"takes the rows of dst to be {BINS} elements apart", f"give dst {BINS} columns")
    core.write(core.tile(op.dst).window(0, 0, rows, BINS), counts.cumsum(axis=1))
