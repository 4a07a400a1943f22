"""Aligned loads and stores of registers and masks."""

from collections.abc import Container

import numpy as np

from ptopy.dialects import pto
from ptopy.dialects.vpto.mask_memory import MaskLoad, MaskStore
from ptopy.dialects.vpto.memory import RegisterAccess
from ptopy.dialects.vpto.types import REGISTER_BYTES, VRegType
from ptopy.sim.dtypes import Array, held
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.vpto.access import address, as_bytes, gather, load, scatter, set_loaded, store
from ptopy.sim.ops.vpto.demand import needed_bytes
from ptopy.sim.ops.vpto.registers import Function, Mask
from ptopy.sim.processor import Processor
from ptopy.target import DTYPES, Pipe
from ptopy.target.units import BLOCK_BYTES

BLOCKS = REGISTER_BYTES // BLOCK_BYTES


def _extended(ratio: int) -> Function:
    return lambda elements: elements.astype(f"u{elements.itemsize * ratio}")


# For each family: the elements read, given those in a register, and how they make the register.
_LOADS: dict[str, tuple[Function, Function]] = {
    "NORM": (lambda lanes: lanes, lambda elements: elements),
    "BRC": (lambda lanes: 1, lambda elements: elements.repeat(REGISTER_BYTES // elements.itemsize)),
    "BRC_BLK": (lambda lanes: lanes // BLOCKS, lambda elements: np.tile(elements, BLOCKS)),
    "E2B": (lambda lanes: BLOCKS, lambda elements: elements.repeat(BLOCK_BYTES // elements.itemsize)),
    "US": (lambda lanes: lanes // 2, lambda elements: elements.repeat(2)),
    "DS": (lambda lanes: lanes * 2, lambda elements: elements[::2]),
    "UNPK": (lambda lanes: lanes // 2, _extended(2)),
    "UNPK4": (lambda lanes: lanes // 4, _extended(4)),
}
_NARROWING = {"NORM": 1, "1PT": 1, "PK": 2, "PK4": 4}


def _family(op: RegisterAccess, type_: VRegType, known: Container[str]) -> tuple[str, int]:
    family, width = op.distribution(type_.width)
    if family not in known:
        raise op.error(f"has no meaning in the simulator for the distribution {family}")
    return family, 1 if family == "UNPK4" else width


@meaning(pto.VLdsOp, pipe=Pipe.V)
def vlds(core: Processor, op: pto.VLdsOp) -> None:
    family, width = _family(op, op.result.type, _LOADS)
    counted, spread = _LOADS[family]
    count = needed = counted(REGISTER_BYTES // width)
    if family in ("NORM", "US", "DS", "UNPK", "UNPK4"):  # the lanes follow the elements in order
        needed = -(-needed_bytes(core, op.result) * count // REGISTER_BYTES)
    content = load(core, address(core, op, min(count * width, BLOCK_BYTES)), count * width, needed * width)
    set_loaded(core, op.result, spread(content.view(f"u{width}")))


@meaning(pto.VLdsX2Op, pipe=Pipe.V)
def vldsx2(core: Processor, op: pto.VLdsX2Op) -> None:
    _, width = op.distribution(BLOCK_BYTES)
    pairs = load(core, address(core, op, BLOCK_BYTES), 2 * REGISTER_BYTES).reshape(-1, 2, width)
    set_loaded(core, op.low, pairs[:, 0])
    set_loaded(core, op.high, pairs[:, 1])


@meaning(pto.VStsOp, pipe=Pipe.V)
def vsts(core: Processor, op: pto.VStsOp) -> None:
    family, width = _family(op, op.value.type, _NARROWING)
    items = as_bytes(core[op.value], width)[:, : width // _NARROWING[family]]
    if family == "1PT":
        store(core, address(core, op, width), items[0])
        return
    start, active = address(core, op, BLOCK_BYTES), core[op.mask].lanes(len(items))
    if (count := int(active.sum())) and active[:count].all():  # a tail, as nearly every mask is
        store(core, start, items[:count])
    else:
        scatter(core, start, items, np.arange(len(items)), active)


@meaning(pto.VStsX2Op, pipe=Pipe.V)
def vstsx2(core: Processor, op: pto.VStsX2Op) -> None:
    _, width = op.distribution(op.low.type.width)
    pairs = np.stack([as_bytes(core[op.low], width), as_bytes(core[op.high], width)], axis=1)
    store(core, address(core, op, BLOCK_BYTES), pairs.ravel())


def _blocks(core: Processor, op: pto.VSldbOp | pto.VSstbOp) -> tuple[Array, Array]:
    return np.arange(BLOCKS) * held(core[op.block_stride], DTYPES["ui16"]), core[op.mask].lanes(BLOCKS)


@meaning(pto.VSldbOp, pipe=Pipe.V)
def vsldb(core: Processor, op: pto.VSldbOp) -> None:
    set_loaded(core, op.result, gather(core, address(core, op, BLOCK_BYTES), BLOCK_BYTES, *_blocks(core, op)))


@meaning(pto.VSstbOp, pipe=Pipe.V)
def vsstb(core: Processor, op: pto.VSstbOp) -> None:
    scatter(core, address(core, op, BLOCK_BYTES), as_bytes(core[op.value], BLOCK_BYTES), *_blocks(core, op))


@meaning(MaskLoad, pipe=Pipe.V)
def load_mask(core: Processor, op: MaskLoad) -> None:
    needed = -(-needed_bytes(core, op.result) * op.size // REGISTER_BYTES)
    bits = np.unpackbits(load(core, address(core, op, op.alignment), op.size, needed), bitorder="little") != 0
    bits = bits.repeat(2) if op.dist.data == "US" else bits[:: len(bits) // REGISTER_BYTES]
    core[op.result] = Mask(bits) if core.has_data else Mask(np.ones_like(bits), is_exact=False)


@meaning(MaskStore, pipe=Pipe.V)
def store_mask(core: Processor, op: MaskStore) -> None:
    packed = np.packbits(core[op.value].lanes(op.size * 8), bitorder="little")
    store(core, address(core, op, op.alignment), packed)
