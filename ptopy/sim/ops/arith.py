"""Scalar arithmetic. It is written apart from the ops' folders, so that a run can catch a wrong fold."""

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from xdsl.dialects import arith
from xdsl.dialects import math as math_ops
from xdsl.dialects.builtin import UnrealizedConversionCastOp
from xdsl.ir import Operation, SSAValue

from ptopy.dialects import pto
from ptopy.dialects.arith_extras import IndexCastUIOp, RemfOp
from ptopy.dialects.arith_meaning import number_of, predicate_of
from ptopy.dialects.pto.types import PtrType
from ptopy.dialects.scalars import dtype
from ptopy.dialects.utils.attributes import dtype_of
from ptopy.sim.dtypes import as_elements, held, numpy_dtype
from ptopy.sim.meanings import Function, meaning, prepared_meaning
from ptopy.sim.ops.views import pointer_to
from ptopy.sim.processor import Processor, UnfitValues
from ptopy.target import DType


def as_unsigned(number: int, bits: int) -> int:
    return number % (1 << bits)


def as_signed(number: int, bits: int) -> int:
    half = 1 << bits - 1
    return (number + half) % (half << 1) - half


def _truncated(lhs: int, rhs: int) -> int:
    return lhs // rhs if (lhs < 0) == (rhs < 0) else -(-lhs // rhs)


def _shift(amount: int) -> int:
    """A shift by the width or more has no defined result."""
    return amount % 64


def _extreme(pick: Callable[..., float], *numbers: float) -> float:
    """A NaN wins, and -0 is less than +0."""
    return (
        math.nan if any(map(math.isnan, numbers)) else pick(numbers, key=lambda x: (x, math.copysign(1, x)))
    )


_SIGNED: dict[type[Operation], Callable[[int, int], int]] = {
    arith.AddiOp: operator.add,
    arith.SubiOp: operator.sub,
    arith.MuliOp: operator.mul,
    arith.DivSIOp: _truncated,
    arith.RemSIOp: lambda a, b: a - b * _truncated(a, b),
    arith.CeilDivSIOp: lambda a, b: -(-a // b),
    arith.FloorDivSIOp: operator.floordiv,
    arith.AndIOp: operator.and_,
    arith.OrIOp: operator.or_,
    arith.XOrIOp: operator.xor,
    arith.ShLIOp: lambda a, b: a << _shift(b),
    arith.ShRSIOp: lambda a, b: a >> _shift(b),
    arith.MaxSIOp: max,
    arith.MinSIOp: min,
}
_UNSIGNED: dict[type[Operation], Callable[[int, int], int]] = {
    arith.DivUIOp: operator.floordiv,
    arith.RemUIOp: operator.mod,
    arith.CeilDivUIOp: _SIGNED[arith.CeilDivSIOp],
    arith.ShRUIOp: _SIGNED[arith.ShRSIOp],
    arith.MaxUIOp: max,
    arith.MinUIOp: min,
}
_FLOAT: dict[type[Operation], Callable[..., Any]] = {
    arith.AddfOp: np.add,
    arith.SubfOp: np.subtract,
    arith.MulfOp: np.multiply,
    arith.DivfOp: np.divide,
    RemfOp: np.fmod,
    arith.NegfOp: np.negative,
    arith.MaximumfOp: partial(_extreme, max),
    arith.MinimumfOp: partial(_extreme, min),
    arith.MaxnumfOp: np.fmax,
    arith.MinnumfOp: np.fmin,
    arith.ExtFOp: float,
    arith.TruncFOp: float,
}
RELATIONS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}


def _integer_binary(
    cls: type[Operation], compute: Callable[[int, int], int], read: Callable[[int, int], int]
) -> None:
    @prepared_meaning(cls)
    def prepare(op: Operation) -> Function:
        (lhs, rhs), result, type_ = op.operands, op.results[0], dtype(op.results[0])
        bits, end = type_.bits, 1 << type_.bits - 1

        def execute(core: Processor, op: Operation) -> None:
            values = core.values
            left, right = values[lhs], values[rhs]
            if left < 0 or right < 0 or bits == 1:
                left, right = read(left, bits), read(right, bits)
            try:
                number = compute(left, right)
            except ZeroDivisionError:
                raise UnfitValues(op, "divides by zero", rhs, wants_positive=True) from None
            values[result] = number if 0 <= number < end else held(number, type_)

        return execute


def _float_op(cls: type[Operation], compute: Callable[..., object]) -> None:
    @meaning(cls)
    def execute(core: Processor, op: Operation) -> None:
        core[op.results[0]] = held(compute(*(core[value] for value in op.operands)), dtype(op.results[0]))


def _integer_cast(read: Callable[[int, int], int], *classes: type[Operation]) -> None:
    @prepared_meaning(*classes)
    def prepare(op: Operation) -> Function:
        source, result = op.operands[0], op.results[0]
        bits, type_ = dtype(source).bits, dtype(result)

        def execute(core: Processor, op: Operation) -> None:
            core.values[result] = held(read(core.values[source], bits), type_)

        return execute


for _table, _read in ((_SIGNED, as_signed), (_UNSIGNED, as_unsigned)):
    for _cls, _compute in _table.items():
        _integer_binary(_cls, _compute, _read)
for _cls, _compute in _FLOAT.items():
    _float_op(_cls, _compute)
_integer_cast(as_signed, arith.IndexCastOp, arith.ExtSIOp, arith.TruncIOp, arith.SIToFPOp)
_integer_cast(as_unsigned, IndexCastUIOp, arith.ExtUIOp, arith.UIToFPOp)


@meaning(pto.NegIOp, math_ops.AbsIOp, math_ops.AbsFOp)
def sign_change(core: Processor, op: Operation) -> None:
    number = core[op.operands[0]]
    core[op.results[0]] = held(-number if type(op) is pto.NegIOp else abs(number), dtype(op.results[0]))


@prepared_meaning(arith.ConstantOp)
def constant(op: arith.ConstantOp) -> Function:
    scalar = dtype_of(op.result.type)  # nothing can read the counts of `tmrgsort`
    known: dict[SSAValue, object] = {op.result: held(number_of(op), scalar) if scalar else None}
    return lambda core, op: core.values.update(known)


@prepared_meaning(arith.CmpiOp)
def cmpi(op: arith.CmpiOp) -> Function:
    (lhs, rhs), result, predicate = op.operands, op.result, predicate_of(op)
    read, bits = as_unsigned if predicate[0] == "u" else as_signed, dtype(lhs).bits
    holds = RELATIONS[predicate[-2:]]

    def execute(core: Processor, op: Operation) -> None:
        values = core.values
        values[result] = int(holds(read(values[lhs], bits), read(values[rhs], bits)))

    return execute


@meaning(arith.CmpfOp)
def cmpf(core: Processor, op: arith.CmpfOp) -> None:
    (left, right), predicate = (core[value] for value in op.operands), predicate_of(op)
    if predicate in ("true", "false"):
        holds = predicate == "true"
    elif math.isnan(left) or math.isnan(right):
        holds = predicate[0] == "u"
    else:
        holds = RELATIONS[predicate[1:]](left, right) if predicate[1:] in RELATIONS else predicate == "ord"
    core[op.results[0]] = int(holds)


@prepared_meaning(arith.SelectOp)
def select(op: Operation) -> Function:
    (condition, then, otherwise), result = op.operands, op.results[0]
    is_scalar = dtype_of(then.type) is not None

    def execute(core: Processor, op: Operation) -> None:
        values = core.values
        chosen = then if values[condition] else otherwise
        if not is_scalar:
            core.machine.branch(core, op, bool(values[condition]))
        values[result] = values[chosen] if is_scalar else core.passed([chosen])[0]

    return execute


@meaning(arith.FPToSIOp, arith.FPToUIOp)
def float_to_integer(core: Processor, op: Operation) -> None:
    number = core[op.operands[0]]
    core[op.results[0]] = held(number if math.isfinite(number) else 0, dtype(op.results[0]))


def reinterpreted(number: float, source: DType, target: DType) -> int | float:
    bits = as_elements(number, numpy_dtype(source.name))
    return held(bits.view(numpy_dtype(target.name)), target)


@meaning(arith.BitcastOp)
def bitcast(core: Processor, op: Operation) -> None:
    source, result = op.operands[0], op.results[0]
    core[result] = reinterpreted(core[source], dtype(source), dtype(result))


@meaning(arith.AddUIExtendedOp)
def add_extended(core: Processor, op: Operation) -> None:
    type_ = dtype(op.results[0])
    total = sum(as_unsigned(core[value], type_.bits) for value in op.operands)
    core.bind(op.results, [held(total, type_), total >> type_.bits])


@meaning(arith.MulSIExtendedOp, arith.MulUIExtendedOp)
def multiply_extended(core: Processor, op: Operation) -> None:
    type_, read = dtype(op.results[0]), as_unsigned if type(op) is arith.MulUIExtendedOp else as_signed
    product = math.prod(read(core[value], type_.bits) for value in op.operands)
    core.bind(op.results, [held(product, type_), held(product >> type_.bits, type_)])


@meaning(UnrealizedConversionCastOp)
def conversion_cast(core: Processor, op: Operation) -> None:
    content, target = core[op.operands[0]], dtype_of(op.results[0].type)
    if target is not None:
        content = held(content, target)
    elif isinstance(type_ := op.results[0].type, PtrType):
        content = pointer_to(content)._replace(dtype=type_.dtype)
    core[op.results[0]] = content
