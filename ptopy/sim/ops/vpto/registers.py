"""Registers and masks as values, and the frame around a function of them.

The checker has no data, so a register that follows from a load is `blank` there. It does compute integers
that follow from scalars alone, since they may be the offsets of a gather.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from xdsl.ir import Operation, SSAValue

from ptopy.dialects.vpto.base import RegisterOp
from ptopy.dialects.vpto.types import REGISTER_BYTES, MaskType, VRegType
from ptopy.sim.dtypes import Array, held, numpy_dtype
from ptopy.sim.meanings import meaning
from ptopy.sim.processor import Processor
from ptopy.target import DTYPES

Function = Callable[..., Any]


class Mask(NamedTuple):
    """A bit for each byte of a register. In the checker, one made from data has all that it may have."""

    bits: Array
    is_exact: bool = True

    @staticmethod
    def of(active: Array) -> Mask:
        bits = np.zeros(REGISTER_BYTES, np.bool_)
        bits[:: REGISTER_BYTES // len(active)] = active
        return Mask(bits)

    def lanes(self, count: int) -> Array:
        return self.bits[:: REGISTER_BYTES // count]


@cache
def blank(type_: VRegType) -> Array:
    return np.broadcast_to(np.zeros((), numpy_dtype(type_.dtype)), type_.lanes)


def is_known(core: Processor, value: SSAValue) -> bool:
    if isinstance(value.type, VRegType):
        return core[value] is not blank(value.type)
    return not isinstance(value.type, MaskType) or core[value].is_exact


def register(content: Any, type_: VRegType) -> Array:
    """Numbers, cast to the type's lanes. Lanes that they do not reach are zero."""
    lanes = np.zeros(type_.lanes, numpy_dtype(type_.dtype))
    lanes[: len(content) if np.ndim(content) else None] = np.asarray(content).astype(lanes.dtype)
    return lanes


def unsigned(lanes: Array) -> Array:
    """The bits of each lane."""
    return np.ascontiguousarray(lanes).view(f"u{lanes.itemsize}")


def zeroed(content: Array, active: Array) -> Array:
    return np.where(active, content, np.zeros((), content.dtype))


def _first_register(op: Operation) -> VRegType:
    return next(value.type for value in (*op.operands, *op.results) if isinstance(value.type, VRegType))


def _operands(core: Processor, op: RegisterOp) -> list[Any]:
    """Registers as arrays. Scalars and masks take after the op's first register."""
    first = _first_register(op)

    def ready(value: SSAValue) -> Any:
        content = core[value]
        if isinstance(value.type, VRegType):
            return content
        if isinstance(value.type, MaskType):
            return content.lanes(first.lanes)
        return np.array(held(content, DTYPES[first.dtype]), numpy_dtype(first.dtype))

    return [ready(value) for value in op.operands]


def can_compute(core: Processor, op: RegisterOp) -> bool:
    """If not, the results are set to what the checker knows of them."""
    if core.has_data:
        return True
    if not DTYPES[_first_register(op).dtype].is_float and all(is_known(core, each) for each in op.operands):
        return True
    masks = [core[each] for each in op.operands if isinstance(each.type, MaskType)]
    for result in op.results:
        core[result] = (
            blank(result.type) if isinstance(result.type, VRegType) else Mask(masks[-1].bits, False)
        )
    return False


def computes(*classes: type[Operation]) -> Callable[[Function], Function]:
    """Register a function of the op and its operands. It gives the lanes of a result, or a tuple of them."""

    def define(function: Function) -> Function:
        @meaning(*classes)
        def execute(core: Processor, op: RegisterOp) -> None:
            compute(core, op, function)

        return function

    return define


def compute(core: Processor, op: RegisterOp, function: Function) -> None:
    if can_compute(core, op):
        made = function(op, *_operands(core, op))
        for result, content in zip(op.results, made if type(made) is tuple else (made,), strict=True):
            type_ = result.type
            core[result] = register(content, type_) if isinstance(type_, VRegType) else Mask.of(content)
