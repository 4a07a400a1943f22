"""Masks: patterns, tails, and logic on them."""

from typing import Any

import numpy as np
from xdsl.ir import Operation

from ptopy.dialects import pto
from ptopy.dialects.vpto.masks import CountedMask, MaskMaker, PatternMask, TailMask
from ptopy.dialects.vpto.types import REGISTER_BYTES
from ptopy.sim.dtypes import Array, held
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.vpto.registers import Function, Mask
from ptopy.sim.processor import Processor
from ptopy.target import DTYPES

_PATTERNS: dict[str, Function] = {
    "PAT_ALL": lambda lane: lane >= 0,
    "PAT_ALLF": lambda lane: lane < 0,
    "PAT_M3": lambda lane: lane % 3 == 0,
    "PAT_M4": lambda lane: lane % 4 == 0,
}
_LOGIC: dict[type[Operation], Function] = {
    pto.PAndOp: lambda lhs, rhs, mask: lhs & rhs & mask,
    pto.POrOp: lambda lhs, rhs, mask: (lhs | rhs) & mask,
    pto.PXorOp: lambda lhs, rhs, mask: (lhs ^ rhs) & mask,
    pto.PNotOp: lambda bits, mask: ~bits & mask,
    pto.PSelOp: lambda lhs, rhs, mask: np.where(mask, lhs, rhs),
}
# The bits that may be set, from those of the operands that may be.
_BOUNDS: dict[type[Operation], Function] = {
    **_LOGIC,
    pto.PXorOp: _LOGIC[pto.POrOp],
    pto.PNotOp: lambda bits, mask: mask,
    pto.PSelOp: lambda lhs, rhs, mask: lhs & mask | rhs,
}


def _lanes(op: MaskMaker) -> Array:
    return np.arange(REGISTER_BYTES // op.MADE.width)


@meaning(PatternMask)
def pattern_mask(core: Processor, op: PatternMask) -> None:
    if op.pattern.data in _PATTERNS:
        core[op.result] = Mask.of(_PATTERNS[op.pattern.data](_lanes(op)))
    elif (count := op.leading) is not None:
        core[op.result] = Mask.of(_lanes(op) < count)
    else:
        raise op.error(
            f"has no meaning in the simulator for {op.pattern.data}", "name the lanes with PAT_VLN"
        )


@meaning(TailMask)
def tail_mask(core: Processor, op: TailMask) -> None:
    count, lanes = held(core[op.count], DTYPES["ui32"]), _lanes(op)
    core[op.result] = Mask.of(lanes < count)
    core[op.rest] = held(max(count - len(lanes), 0), DTYPES["i32"])


@meaning(CountedMask)
def counted_mask(core: Processor, op: CountedMask) -> None:
    lanes, trip = _lanes(op), held(core[op.trip], DTYPES["ui16"])
    core[op.result] = Mask.of(lanes + trip * len(lanes) < held(core[op.count], DTYPES["ui32"]))


@meaning(*_LOGIC)
def logic(core: Processor, op: Any) -> None:
    masks: list[Mask] = [core[value] for value in op.operands]
    is_exact = all(mask.is_exact for mask in masks)
    core[op.result] = Mask((_LOGIC if is_exact else _BOUNDS)[type(op)](*(m.bits for m in masks)), is_exact)


@meaning(pto.PBitcastOp)
def pbitcast(core: Processor, op: pto.PBitcastOp) -> None:
    core[op.result] = core[op.input]


@meaning(pto.VmiCreateMaskOp)
def create_mask(core: Processor, op: pto.VmiCreateMaskOp) -> None:
    core[op.result] = np.arange(op.result.type.data) < core[op.count]
