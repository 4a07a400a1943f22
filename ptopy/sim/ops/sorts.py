"""Sorts of 8-byte records: the value in the first four bytes, and its index in the others."""

from collections.abc import Sequence

import numpy as np

from ptopy.dialects import pto
from ptopy.dialects.pto.sorts import LISTS, RUN
from ptopy.dialects.utils.locations import op_error
from ptopy.sim.dtypes import Array
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.vector.library import drain, flags, goes_wrong, misuses, use_scratch
from ptopy.sim.ops.vector.overlaps import keep_aligned, keep_apart
from ptopy.sim.processor import Processor
from ptopy.sim.values import Tile
from ptopy.target import Pipe
from ptopy.target.units import BLOCK_BYTES, MOST_REPEATS, round_up
from ptopy.target.words import RECORD_BYTES


def _write_rows(core: Processor, target: Tile, rows: Array) -> None:
    if rows.shape[1] > target.type.cols:
        raise op_error(
            core.op, f"makes rows of {rows.shape[1]} elements, but dst has {target.type.cols} columns"
        )
    core.write(target.window(0, 0, *rows.shape), rows)


@meaning(pto.TSort32Op, pipe=Pipe.V)
def tsort32(core: Processor, op: pto.TSort32Op) -> None:
    target = core.tile(op.dst)
    rows, cols = target.shape[0], core.tile(op.src).shape[1]
    keep_apart(core, target, core.tile(op.src), core.tile(op.idx))
    values = core.read(op.src, (rows, cols))
    shared = core.tile(op.idx).shape[0] == 1
    indices = np.broadcast_to(core.read(op.idx, (1 if shared else rows, cols)), values.shape).astype(
        np.uint32
    )
    runs = np.broadcast_to(np.arange(cols) // RUN, values.shape)
    order = np.lexsort((indices, -values.astype(np.float32), runs))
    records = np.empty((rows, cols, 2), np.uint32)
    records[..., 0] = np.take_along_axis(values, order, 1).view(f"u{values.itemsize}")
    records[..., 1] = np.take_along_axis(indices, order, 1)
    _write_rows(core, target, records.reshape(rows, 2 * cols).view(values.dtype))
    if rows and cols % RUN:
        _sort_last_run(core, op, target, cols)
    if rows:
        drain(core)  # a2a3/TSort32.hpp


def _sort_last_run(core: Processor, op: pto.TSort32Op, target: Tile, cols: int) -> None:
    """TSort32.hpp pads a copy of the row in tmp, or of its last run if it is long, and sorts whole runs."""
    if op.tmp is None:
        misuses(core, f"leaves out the last {cols % RUN} columns when there is no tmp", "give it one")
        return
    size, padded = target.type.element_size, round_up(cols, RUN)
    is_long = cols * (size if core.arch.is_a5 else 1) > MOST_REPEATS * RUN
    keep_apart(
        core, use_scratch(core, op.tmp, (RUN if is_long else padded) * size), target, core.tile(op.idx)
    )
    kept, stored = (count * RECORD_BYTES // size for count in (cols, padded))
    if stored > target.type.cols:
        goes_wrong(core, f"writes {stored} elements to each row of dst", f"give dst {stored} columns")
    else:
        core.scratch(target.window(0, kept, target.shape[0], stored - kept))


def _records(elements: Array) -> Array:
    width = RECORD_BYTES // elements.itemsize
    return elements[: len(elements) // width * width].reshape(-1, width)


def merge_order(lists: Sequence[Array], stop_when_one_ends: bool) -> Array:
    """Take the largest head each time, from the first list that has it."""
    # A record cannot leave before those ahead of it, which matters only if a list is not sorted.
    keys = [np.minimum.accumulate(records[:, 0].astype(np.float32)) for records in lists]
    order = np.argsort(-np.concatenate(keys), kind="stable")
    if stop_when_one_ends and order.size:
        lasts = np.cumsum([len(records) for records in lists]) - 1
        order = order[: np.flatnonzero(np.isin(order, lasts))[0] + 1]
    return order


def _merged(lists: Sequence[Array], stop_when_one_ends: bool = False) -> Array:
    merged: Array = np.concatenate(lists)[merge_order(lists, stop_when_one_ends)]
    return merged


def _copy_merged(core: Processor, op: pto.TMrgSortOp, target: Tile, merged: Array, size: int) -> None:
    """TMrgSort.hpp merges into tmp, and copies the valid width of `dst` from there in whole blocks."""
    part = use_scratch(core, op.tmp, size)
    keep_apart(core, part, *map(core.tile, op.srcs))
    keep_aligned(core, part, target)
    if op.exhausted:  # the scalar unit reads the counts
        flags(core, (Pipe.V, Pipe.S))
    drain(core)
    core.scratch(part)
    row = merged.reshape(1, -1)[:, : target.shape[1]]
    stored = min(round_up(target.shape[1], BLOCK_BYTES // row.itemsize), target.type.cols)
    core.scratch(target.window(0, row.shape[1], 1, max(stored - row.shape[1], 0)))
    _write_rows(core, target, row)


@meaning(pto.TMrgSortOp, pipe=Pipe.V)
def tmrgsort(core: Processor, op: pto.TMrgSortOp) -> None:
    target, sources = core.tile(op.dst), [core.read(source).ravel() for source in op.srcs]
    if op.block_len is None:
        merged = _merged([_records(source) for source in sources], bool(op.exhausted) and core.has_data)
        _copy_merged(core, op, target, merged, sum(source.nbytes for source in sources))
        return
    keep_apart(core, target, core.tile(op.srcs[0]))
    (source,), length = sources, core[op.block_len]
    if length <= 0 or length * source.itemsize % RECORD_BYTES:
        if core.has_data:
            raise op.error(f"expects blockLen to be a positive number of whole records, got {length}")
        core.write(target, 0)
        return
    groups = source[: len(source) // (LISTS * length) * LISTS * length].reshape(-1, LISTS, length)
    merged = np.array([_merged([_records(block) for block in group]) for group in groups], source.dtype)
    _write_rows(core, target, merged.reshape(1, groups.size))
