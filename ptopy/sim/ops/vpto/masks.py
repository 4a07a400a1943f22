"""Masks: patterns, tails, and logic on them."""

from __future__ import annotations

from typing import Any

import numpy as np

from ptopy.dialects.vpto.logical import CreateMask
from ptopy.dialects.vpto.masks import PatternMask, PBitcast, TailMask
from ptopy.dialects.vpto.types import MASK_WIDTHS, REGISTER_BYTES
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
_LOGIC: dict[str, Function] = {
    "pto.pand": lambda lhs, rhs, mask: lhs & rhs & mask,
    "pto.por": lambda lhs, rhs, mask: (lhs | rhs) & mask,
    "pto.pxor": lambda lhs, rhs, mask: (lhs ^ rhs) & mask,
    "pto.pnot": lambda bits, mask: ~bits & mask,
    "pto.psel": lambda lhs, rhs, mask: np.where(mask, lhs, rhs),
}
# The bits that may be set, from those of the operands that may be.
_BOUNDS: dict[str, Function] = {
    **_LOGIC,
    "pto.pxor": _LOGIC["pto.por"],
    "pto.pnot": lambda bits, mask: mask,
    "pto.psel": lambda lhs, rhs, mask: lhs & mask | rhs,
}


def _lanes(op: PatternMask | TailMask) -> Array:
    return np.arange(REGISTER_BYTES // op.made.width)


@meaning(*(f"pto.{stem}_{width}" for stem in ("pset", "pge") for width in MASK_WIDTHS))
def pattern_mask(core: Processor, op: PatternMask) -> None:
    if op.pattern in _PATTERNS:
        core[op.result] = Mask.of(_PATTERNS[op.pattern](_lanes(op)))
    elif (count := op.leading) is not None:
        core[op.result] = Mask.of(_lanes(op) < count)
    else:
        raise op.error(f"has no meaning in the simulator for {op.pattern}", "name the lanes with PAT_VLN")


@meaning(*(f"pto.plt_{width}" for width in MASK_WIDTHS))
def tail_mask(core: Processor, op: TailMask) -> None:
    count, lanes = held(core[op.count], DTYPES["ui32"]), _lanes(op)
    core[op.result] = Mask.of(lanes < count)
    core[op.rest] = held(max(count - len(lanes), 0), DTYPES["i32"])


@meaning(*_LOGIC)
def logic(core: Processor, op: Any) -> None:
    masks: list[Mask] = [core[value] for value in op.inputs]
    is_exact = all(mask.is_exact for mask in masks)
    core[op.result] = Mask((_LOGIC if is_exact else _BOUNDS)[op.name](*(m.bits for m in masks)), is_exact)


@meaning("pto.pbitcast")
def pbitcast(core: Processor, op: PBitcast) -> None:
    core[op.result] = core[op.input]


@meaning("pto.vmi.create_mask")
def create_mask(core: Processor, op: CreateMask) -> None:
    core[op.result] = np.arange(op.result.type.data) < core[op.count]
