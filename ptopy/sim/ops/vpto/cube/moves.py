"""Copies between mat and the other local memories."""

import numpy as np

from ptopy.dialects import pto
from ptopy.dialects.vpto.cube.factors import BoxLoad, Controls, ScaleLoad
from ptopy.sim.dtypes import Array, numpy_dtype
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.boxes import load_boxes
from ptopy.sim.ops.scales import scales_beside
from ptopy.sim.ops.vpto.cube.loads import as_bytes
from ptopy.sim.ops.vpto.cube.state import aligned, counted, on_owner
from ptopy.sim.processor import Processor
from ptopy.sim.values import Pointer, View
from ptopy.target import Pipe
from ptopy.target.cube import BOX_BYTES, REAL_VEC_BYTES, SCALE_SHIFT, TABLE_UNIT
from ptopy.target.units import BLOCK_BYTES

_ToMat = pto.MteUbL1Op | pto.CopyUbufToCbufOp
_ToVec = pto.MteL1UbOp | pto.CopyCbufToUbufOp
_ToBias = pto.MteL1BtOp | pto.CopyCbufToBtOp
_ToScaling = pto.MteL1FbOp | pto.CopyCbufToFbufOp


def _bursts(
    core: Processor,
    op: _ToMat | _ToVec | _ToBias | _ToScaling,
    source: Pointer,
    target: Pointer,
    unit: int = BLOCK_BYTES,
    growth: int = 1,
) -> tuple[View, View]:
    """The bytes on each side. Each that is read becomes `growth` of them."""
    count, length = counted(core, "count", op.count, 12), counted(core, "length", op.length, 16) * unit

    def side(start: Pointer, size: int, gap: int) -> View:
        return aligned(core, as_bytes(start)).view((count, size), (size + gap * unit, 1))

    gaps = [counted(core, "each gap", each, 16) for each in (op.src_gap, op.dst_gap)]
    return side(source, length, gaps[0]), side(target, length * growth, gaps[1])


@meaning(pto.MteUbL1Op, pto.CopyUbufToCbufOp, pipe=Pipe.MTE3)
def vec_to_mat(core: Processor, op: _ToMat) -> None:
    source, target = (on_owner(core, core[each]) for each in (op.src, op.dst))
    assert source is not None and target is not None
    core.carry(*_bursts(core, op, source, target))


@meaning(pto.MteL1UbOp, pto.CopyCbufToUbufOp, pipe=Pipe.MTE1)
def mat_to_vec(core: Processor, op: _ToVec) -> None:
    is_wrapper = isinstance(op, pto.MteL1UbOp)
    lane = 0 if isinstance(op, pto.MteL1UbOp) else counted(core, "sub_block", op.sub_block, 1)
    if (start := on_owner(core, core[op.dst], lane)) is None:
        return
    source, target = _bursts(core, op, core[op.src], start)
    loops = [core[value] for value in op.operands[6:]] if is_wrapper else []
    for at in range(0, len(loops), 3):
        count = counted(core, "each count", loops[at], 21)
        source, target = (
            each._replace(shape=(count, *each.shape), strides=(step, *each.strides))
            for each, step in zip((source, target), loops[at + 1 : at + 3], strict=True)
        )
    if len(target.shape) == 2:
        source, target = _within_plan(core, source, target)
    core.carry(source, target)


def _within_plan(core: Processor, source: View, target: View) -> tuple[View, View]:
    """Vec goes on beyond what a plan may use, so bursts that end there do no harm that we could see."""
    size, end = target.memory.size, target.footprint.high
    if size is None or not size < end <= REAL_VEC_BYTES or not core.machine.is_placed(target.memory):
        return source, target
    core.depart(f"writes bytes {size} to {end} of vec, which the vendor's compiler keeps for itself")
    (_, length), (step, _) = target.shape, target.strides
    whole = max(0, (size - target.offset - length) // step + 1)
    rest = max(0, size - target.offset - whole * step)
    core.carry(source.window((whole, 0), (1, rest)), target.window((whole, 0), (1, rest)))
    return source.crop(whole, length), target.crop(whole, length)


@meaning(pto.MteL1FbOp, pto.CopyCbufToFbufOp, pipe=Pipe.FIX)
def mat_to_scaling(core: Processor, op: _ToScaling) -> None:
    core.carry(*_bursts(core, op, core[op.src], core[op.dst], TABLE_UNIT))


@meaning(pto.MteL1BtOp, pto.CopyCbufToBtOp, pipe=Pipe.MTE1)
def mat_to_bias(core: Processor, op: _ToBias) -> None:
    dtype, growth = op.src.type.dtype, 4 // op.src.type.element_size
    keeps_bits = dtype == "f16" and isinstance(op, pto.CopyCbufToBtOp) and not core[op.converts]

    def widened(raw: Array) -> Array:
        wide = (
            raw.view(np.uint16).astype(np.uint32) if keeps_bits else raw.view(numpy_dtype(dtype)).astype("f4")
        )
        return wide.view(np.uint8)

    source, target = _bursts(core, op, core[op.src], core[op.dst], growth=growth)
    core.carry(source, target, widened if growth > 1 else None)


@meaning(BoxLoad, pipe=Pipe.MTE1)
def load_factor(core: Processor, op: BoxLoad) -> None:
    fields = zip(Controls._fields, op.controls(core.__getitem__), (16, 16, 8, 8, 16, 16), strict=True)
    m_start, k_start, m_step, k_step, *strides = (counted(core, *field) for field in fields)
    source, target = aligned(core, core[op.src]), core[op.dst]
    if op.HOLDS_SCALES:
        address = target.offset >> (SCALE_SHIFT if isinstance(op, ScaleLoad) else 0)
        starts = (
            as_bytes(source, (m_start * strides[0] + k_start) * BLOCK_BYTES),
            aligned(core, Pointer(scales_beside(core, target.memory), address, "ui8")),
        )
        window, scales = (
            start.view((m_step, k_step * BLOCK_BYTES), (stride * BLOCK_BYTES, 1))
            for start, stride in zip(starts, strides, strict=True)
        )
        core.carry(window, scales)
        return
    first = source._replace(offset=source.offset + (k_start * strides[0] + m_start) * BOX_BYTES)
    flag = getattr(op, "transposed", None)
    is_transposed = bool(getattr(op, "transpose", False) or (flag and core[flag]))
    target = aligned(core, target, BOX_BYTES)
    load_boxes(core, first, target, (m_step, k_step), (strides[0], strides[1]), is_transposed)
