"""How an op in a vector scope reaches memory: in items of `size` bytes, at positions from a pointer.

It moves bits, whatever the pointer's type. Before sections are inferred the Cube core comes here too, and
touches nothing.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from xdsl.ir import SSAValue

from ptopy.dialects.utils.locations import op_error
from ptopy.dialects.vpto.memory import BlockAccess, RegisterAccess
from ptopy.dialects.vpto.types import VRegType
from ptopy.sim.dtypes import Array, held, numpy_dtype
from ptopy.sim.in_flight import note_access
from ptopy.sim.ops.vpto.registers import blank
from ptopy.sim.processor import Processor
from ptopy.sim.values import Pointer, View
from ptopy.target import DTYPES, Core, Space


def in_bytes(pointer: Pointer) -> Pointer:
    return Pointer(pointer.memory, pointer.offset, "ui8")


def aligned(core: Processor, pointer: Pointer, alignment: int) -> Pointer:
    if pointer.offset % alignment:
        raise op_error(core.op, f"expects an address that is a multiple of {alignment}, got {pointer.offset}")
    return in_bytes(pointer)


def stepped(core: Processor, op: RegisterAccess) -> Pointer:
    """The op's pointer after its step. That also becomes its result, if it has one."""
    base: Pointer = core[op.pointer]
    steps = 0 if op.step is None else core[op.step]
    steps = int(held(steps, DTYPES["ui16"])) if isinstance(op, BlockAccess) else steps
    moved = base._replace(offset=base.offset + steps * op.step_bytes)
    if op.moved is not None:
        core[op.moved] = moved
    return moved


def address(core: Processor, op: RegisterAccess, alignment: int) -> Pointer:
    """Where the access starts: after the step, unless the op returns that pointer."""
    moved = stepped(core, op)
    return aligned(core, moved if op.moved is None else core[op.pointer], alignment)


def as_bytes(lanes: Array, size: int = 1) -> Array:
    """A row for each item."""
    return np.ascontiguousarray(lanes).view(np.uint8).reshape(-1, size)


def set_loaded(core: Processor, result: SSAValue[VRegType], bits: Array) -> None:
    lanes = np.ascontiguousarray(bits).ravel().view(numpy_dtype(result.type.dtype))
    core[result] = lanes if core.has_data else blank(result.type)


def _pieces(start: Pointer, size: int, positions: Array) -> Iterator[tuple[View, slice]]:
    """Rising positions as one view if they are evenly spaced, and else as one for each run."""
    steps = np.diff(positions)
    is_even = len(steps) and (steps == steps[0]).all()
    step, cuts = (int(steps[0]), []) if is_even else (1, (np.flatnonzero(steps != 1) + 1).tolist())
    for first, end in pairwise([0, *cuts, len(positions)]) if len(positions) else ():
        view = start.moved(int(positions[first]) * size).view((end - first, size), (step * size, 1))
        yield view, slice(first, end)


def _read(core: Processor, view: View, is_exact: bool = True) -> Array:
    if core.kind is not Core.VECTOR or 0 in view.shape:
        return np.zeros(view.shape, np.uint8)
    content = core.read(view)
    note_access(core, "VLD", view.footprint, is_exact)
    return content


def _write(core: Processor, view: View, content: Array | int, is_exact: bool = True) -> None:
    if core.kind is Core.VECTOR:
        core.write(view, content)
        note_access(core, "VST", view.footprint, is_exact)


def load(core: Processor, start: Pointer, count: int, needed: int | None = None) -> Array:
    """A run of bytes, of which those after the first `needed` are left zero."""
    content, needed = np.zeros(count, np.uint8), count if needed is None else needed
    content[:needed] = _read(core, start.view((needed,)))
    return content


def store(core: Processor, start: Pointer, content: Array) -> None:
    _write(core, start.view(content.shape), content)


def gather(core: Processor, start: Pointer, size: int, positions: Array, active: Array) -> Array:
    """A row for each position, which is zero if it is not active."""
    distinct, order = np.unique(positions[active], return_inverse=True)
    found, items = np.zeros((len(distinct), size), np.uint8), np.zeros((len(positions), size), np.uint8)
    for view, part in _pieces(start, size, distinct):
        found[part] = _read(core, view)
    items[active] = found[order]
    return items


def scatter(core: Processor, start: Pointer, items: Array, positions: Array, active: Array) -> None:
    """Of several items for one position, the last wins."""
    distinct, last = np.unique(positions[active][::-1], return_index=True)
    items = items[active][::-1][last]
    for view, part in _pieces(start, items.shape[1], distinct):
        _write(core, view, items[part])


def touch_any(core: Processor, start: Pointer, reach: int, *, writes: bool) -> None:
    """For the checker, where data picks the bytes: all within reach that the memory has."""
    size = start.memory.size or core.arch.memories[Space.VEC].capacity
    view = start.view((max(min(reach, size - start.offset), 1),))
    if writes:
        _write(core, view, 0, is_exact=False)
    else:
        _read(core, view, is_exact=False)
