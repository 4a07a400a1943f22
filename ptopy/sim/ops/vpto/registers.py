"""Registers and masks as values, and the frame around a function of them."""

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


def register(content: Any, type_: VRegType) -> Array:
    """Numbers, cast to the type's lanes. Lanes that they do not reach are zero."""
    lanes = np.zeros(type_.lanes, numpy_dtype(type_.dtype))
    lanes[: len(content) if np.ndim(content) else None] = np.asarray(content).astype(lanes.dtype)
    return lanes


def operands(core: Processor, op: RegisterOp) -> list[Any]:
    """Registers as arrays. Scalars and masks take after the op's first register."""
    first = next(value.type for value in (*op.operands, *op.results) if isinstance(value.type, VRegType))

    def ready(value: SSAValue) -> Any:
        content = core[value]
        if isinstance(value.type, VRegType):
            return content
        if isinstance(value.type, MaskType):
            return content.lanes(first.lanes)
        return np.array(held(content, DTYPES[first.dtype]), numpy_dtype(first.dtype))

    return [ready(value) for value in op.operands]


def computes(*classes: type[Operation]) -> Callable[[Function], Function]:
    """Register a function of the op and its `operands`. It gives a result, or a tuple of them."""

    def define(function: Function) -> Function:
        @meaning(*classes)
        def execute(core: Processor, op: Any) -> None:
            if not core.has_data:
                core.bind(op.results, [blank(result.type) for result in op.results])
                return
            made = function(op, *operands(core, op))
            for result, content in zip(op.results, made if type(made) is tuple else (made,), strict=True):
                core[result] = register(content, result.type)

        return function

    return define


def zeroed(content: Array, active: Array) -> Array:
    return np.where(active, content, np.zeros((), content.dtype))
