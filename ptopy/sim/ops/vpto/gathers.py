"""Loads and stores at the offsets in a register."""

import numpy as np
from xdsl.ir import SSAValue

from ptopy.dialects import pto
from ptopy.dialects.utils.traversal import defining_op
from ptopy.dialects.vpto.types import REGISTER_BYTES, VRegType
from ptopy.sim.dtypes import Array, held
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.vpto.access import address, as_bytes, gather, scatter, set_loaded, touch_any
from ptopy.sim.ops.vpto.memory import BLOCKS
from ptopy.sim.ops.vpto.registers import is_known, unsigned
from ptopy.sim.processor import Processor
from ptopy.target import DTYPES, Pipe
from ptopy.target.units import BLOCK_BYTES

_Indexed = pto.VGather2Op | pto.VGather2BcOp | pto.VGatherBOp | pto.VScatterOp


def _largest(core: Processor, offsets: SSAValue[VRegType]) -> int:
    """What an offset that follows from data may be: any, unless `vmins` has just limited it."""
    element, maker = DTYPES[offsets.type.dtype], defining_op(offsets)
    if isinstance(maker, pto.VMinsOp) and element.unsigned:
        return int(held(core[maker.scalar], element))
    return (1 << element.bits) - 1


def _requests(core: Processor, op: _Indexed, size: int) -> tuple[Array, Array]:
    """The offsets, and which are active. If the checker does not know them, it touches all in their reach."""
    offsets, active = unsigned(core[op.offsets]), core[op.mask].lanes(op.offsets.type.lanes)
    if active.any() and not is_known(core, op.offsets):
        last = BLOCK_BYTES if isinstance(op, pto.VGatherBOp) else size
        reach = _largest(core, op.offsets) * size + last
        touch_any(core, address(core, op, size), reach, writes=isinstance(op, pto.VScatterOp))
        active = np.zeros_like(active)
    return offsets.astype(np.int64), active


@meaning(pto.VGather2Op, pto.VGather2BcOp, pipe=Pipe.V)
def gather_elements(core: Processor, op: pto.VGather2Op | pto.VGather2BcOp) -> None:
    size, lanes = (
        op.base.type.element_size,
        as_bytes(np.zeros(REGISTER_BYTES, np.uint8), op.offsets.type.width),
    )
    lanes[:, :size] = gather(core, address(core, op, size), size, *_requests(core, op, size))
    set_loaded(core, op.result, lanes)


@meaning(pto.VGatherBOp, pipe=Pipe.V)
def gather_blocks(core: Processor, op: pto.VGatherBOp) -> None:
    offsets, active = (each[:BLOCKS] for each in _requests(core, op, 1))
    positions, rests = np.divmod(offsets, BLOCK_BYTES)
    if (wrong := offsets[active & (rests != 0)]).size:
        raise op.error(f"expects offsets that are multiples of {BLOCK_BYTES}, got {wrong[0]}")
    set_loaded(core, op.result, gather(core, address(core, op, BLOCK_BYTES), BLOCK_BYTES, positions, active))


@meaning(pto.VScatterOp, pipe=Pipe.V)
def vscatter(core: Processor, op: pto.VScatterOp) -> None:
    size = op.value.type.width
    items = as_bytes(core[op.value], op.offsets.type.width)[:, :size]
    scatter(core, address(core, op, size), items, *_requests(core, op, size))
