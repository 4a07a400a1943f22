"""Loads and stores of registers. They move bits, whatever the pointer's type."""

from typing import Any

import numpy as np

from ptopy.dialects import pto
from ptopy.dialects.utils.locations import op_error
from ptopy.dialects.vpto.memory import RegisterAccess
from ptopy.dialects.vpto.types import BLOCK_BYTES, REGISTER_BYTES, VRegType
from ptopy.sim.dtypes import Array, numpy_dtype
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.vpto.demand import needed_bytes
from ptopy.sim.ops.vpto.registers import Function
from ptopy.sim.ops.vpto.scope import check_load, note_store
from ptopy.sim.processor import Processor
from ptopy.sim.values import Pointer
from ptopy.target import Core, Pipe

_BLOCKS = REGISTER_BYTES // BLOCK_BYTES


def _extended(ratio: int) -> Function:
    return lambda elements: elements.astype(f"u{elements.itemsize * ratio}")


# For each family: the elements read, given those in a register, and how they make the register.
_LOADS: dict[str, tuple[Function, Function]] = {
    "NORM": (lambda lanes: lanes, lambda elements: elements),
    "BRC": (lambda lanes: 1, lambda elements: elements.repeat(REGISTER_BYTES // elements.itemsize)),
    "BRC_BLK": (lambda lanes: lanes // _BLOCKS, lambda elements: np.tile(elements, _BLOCKS)),
    "E2B": (lambda lanes: _BLOCKS, lambda elements: elements.repeat(BLOCK_BYTES // elements.itemsize)),
    "US": (lambda lanes: lanes // 2, lambda elements: elements.repeat(2)),
    "DS": (lambda lanes: lanes * 2, lambda elements: elements[::2].copy()),
    "UNPK": (lambda lanes: lanes // 2, _extended(2)),
    "UNPK4": (lambda lanes: lanes // 4, _extended(4)),
}
_NARROWING = {"NORM": 1, "1PT": 1, "PK": 2, "PK4": 4}


def _address(core: Processor, op: Any, width: int, alignment: int) -> Pointer:
    """Where the access starts, as a pointer to `width` bytes."""
    base: Pointer = core[op.base]
    moved = base if op.offset is None else base.moved(core[op.offset])
    if (updated := getattr(op, "updated", None)) is not None:
        core[updated], moved = moved, base
    if moved.offset % alignment:
        raise op_error(op, f"expects an address that is a multiple of {alignment}, got {moved.offset}")
    return moved._replace(dtype=f"ui{width * 8}")


def _load(core: Processor, start: Pointer, count: int, needed: int) -> Array:
    elements = np.zeros(count, numpy_dtype(start.dtype))
    if needed and core.kind is Core.VECTOR:  # before sections are inferred, the Cube core comes here too
        view = start.view((needed,))
        elements[:needed] = core.read(view)
        check_load(core, view.footprint)
    return elements


def _store(core: Processor, start: Pointer, elements: Array, active: Array) -> None:
    """Each run of active lanes is one write."""
    edges = np.flatnonzero(np.diff(active, prepend=False, append=False)).tolist()
    for first, end in zip(edges[::2], edges[1::2], strict=True) if core.kind is Core.VECTOR else ():
        view = start.moved(first).view((end - first,))
        core.write(view, elements[first:end])
        note_store(core, view.footprint)


def _typed(bits: Array, type_: VRegType) -> Array:
    return np.ascontiguousarray(bits).view(numpy_dtype(type_.dtype))


def _bits(lanes: Array, width: int) -> Array:
    return np.ascontiguousarray(lanes).view(f"u{width}")


def _family(op: RegisterAccess, type_: VRegType, known: dict[str, Any]) -> tuple[str, int]:
    family, width = op.distribution(type_.width)
    if family not in known:
        raise op.error(f"has no meaning in the simulator for the distribution {family}")
    return family, 1 if family == "UNPK4" else width


@meaning(pto.VLdsOp, pto.VLdusOp, pipe=Pipe.V)
def load(core: Processor, op: pto.VLdsOp | pto.VLdusOp) -> None:
    family, width = _family(op, op.result.type, _LOADS)
    counted, spread = _LOADS[family]
    count = needed = counted(REGISTER_BYTES // width)
    if family in ("NORM", "US", "DS", "UNPK", "UNPK4"):  # the lanes follow the elements in order
        needed = -(-needed_bytes(core, op) * count // REGISTER_BYTES)
    alignment = width if isinstance(op, pto.VLdusOp) else min(count * width, BLOCK_BYTES)
    elements = _load(core, _address(core, op, width, alignment), count, needed)
    core[op.result] = _typed(spread(elements), op.result.type)
    if isinstance(op, pto.VLdusOp):
        core[op.next_align] = None


@meaning(pto.VLdasOp, pipe=Pipe.V)
def vldas(core: Processor, op: pto.VLdasOp) -> None:
    """The loads that follow read memory themselves."""
    core[op.result] = None


@meaning(pto.VLdsX2Op, pipe=Pipe.V)
def vldsx2(core: Processor, op: pto.VLdsX2Op) -> None:
    _, width = op.distribution(BLOCK_BYTES)
    both = _load(core, _address(core, op, 1, BLOCK_BYTES), 2 * REGISTER_BYTES, 2 * REGISTER_BYTES)
    for result, half in zip((op.low, op.high), both.reshape(-1, 2, width).swapaxes(0, 1), strict=True):
        core[result] = _typed(half.ravel(), result.type)


@meaning(pto.VStsOp, pipe=Pipe.V)
def vsts(core: Processor, op: pto.VStsOp) -> None:
    family, width = _family(op, op.value.type, _NARROWING)
    lanes, narrow = _bits(core[op.value], width), width // _NARROWING[family]
    active = np.ones(1, np.bool_) if family == "1PT" else core[op.mask].lanes(len(lanes))
    start = _address(core, op, narrow, width if family == "1PT" else BLOCK_BYTES)
    _store(core, start, lanes.astype(f"u{narrow}"), active)


@meaning(pto.VStsX2Op, pipe=Pipe.V)
def vstsx2(core: Processor, op: pto.VStsX2Op) -> None:
    _, width = op.distribution(op.low.type.width)
    both = np.stack([_bits(core[op.low], width), _bits(core[op.high], width)], axis=1).ravel()
    _store(core, _address(core, op, width, BLOCK_BYTES), both, np.ones(len(both), np.bool_))
