"""Scalar arithmetic. It is written apart from the ops' folders, so that a run can catch a wrong fold."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from xdsl.ir import SSAValue

from ptopy.dialects.arith_meaning import number_of, predicate_of
from ptopy.dialects.pto.types import PtrType
from ptopy.ir import Op, dtype_of
from ptopy.sim.dtypes import held, numpy_dtype
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.views import pointer_to
from ptopy.sim.processor import Processor
from ptopy.target import DType


def dtype(value: SSAValue) -> DType:
    found = dtype_of(value.type)
    assert found is not None
    return found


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


_SIGNED: dict[str, Callable[[int, int], int]] = {
    "addi": operator.add,
    "subi": operator.sub,
    "muli": operator.mul,
    "divsi": _truncated,
    "remsi": lambda a, b: a - b * _truncated(a, b),
    "ceildivsi": lambda a, b: -(-a // b),
    "floordivsi": operator.floordiv,
    "andi": operator.and_,
    "ori": operator.or_,
    "xori": operator.xor,
    "shli": lambda a, b: a << _shift(b),
    "shrsi": lambda a, b: a >> _shift(b),
    "maxsi": max,
    "minsi": min,
}
_UNSIGNED: dict[str, Callable[[int, int], int]] = {
    "divui": operator.floordiv,
    "remui": operator.mod,
    "ceildivui": _SIGNED["ceildivsi"],
    "shrui": _SIGNED["shrsi"],
    "maxui": max,
    "minui": min,
}
_FLOAT: dict[str, Callable[..., Any]] = {
    "addf": np.add,
    "subf": np.subtract,
    "mulf": np.multiply,
    "divf": np.divide,
    "remf": np.fmod,
    "negf": np.negative,
    "maximumf": np.maximum,
    "minimumf": np.minimum,
    "maxnumf": np.fmax,
    "minnumf": np.fmin,
    "extf": float,
    "truncf": float,
}
RELATIONS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}


def _integer_binary(name: str, compute: Callable[[int, int], int], read: Callable[[int, int], int]) -> None:
    @meaning(f"arith.{name}")
    def execute(core: Processor, op: Op) -> None:
        values, (lhs, rhs), type_ = core.values, op.inputs, dtype(op.results[0])
        left, right = values[lhs], values[rhs]
        if left < 0 or right < 0 or type_.bits == 1:
            left, right = read(left, type_.bits), read(right, type_.bits)
        try:
            result = compute(left, right)
        except ZeroDivisionError:
            raise op.error("divides by zero") from None
        values[op.results[0]] = result if 0 <= result < 1 << type_.bits - 1 else held(result, type_)


def _float_op(name: str, compute: Callable[..., Any]) -> None:
    @meaning(f"arith.{name}")
    def execute(core: Processor, op: Op) -> None:
        core[op.results[0]] = held(compute(*(core[value] for value in op.inputs)), dtype(op.results[0]))


def _integer_cast(names: str, read: Callable[[int, int], int]) -> None:
    @meaning(*(f"arith.{name}" for name in names.split()))
    def execute(core: Processor, op: Op) -> None:
        source, result = op.inputs[0], op.results[0]
        core[result] = held(read(core[source], dtype(source).bits), dtype(result))


for _table, _read in ((_SIGNED, as_signed), (_UNSIGNED, as_unsigned)):
    for _name, _compute in _table.items():
        _integer_binary(_name, _compute, _read)
for _name, _compute in _FLOAT.items():
    _float_op(_name, _compute)
_integer_cast("index_cast extsi trunci sitofp", as_signed)
_integer_cast("index_castui extui uitofp", as_unsigned)


@meaning("pto.negi", "math.absi", "math.absf")
def sign_change(core: Processor, op: Op) -> None:
    number = core[op.inputs[0]]
    core[op.results[0]] = held(-number if op.name == "pto.negi" else abs(number), dtype(op.results[0]))


@meaning("arith.constant")
def constant(core: Processor, op: Any) -> None:
    scalar = dtype_of(op.result.type)  # nothing can read the counts of `tmrgsort`
    core[op.result] = held(number_of(op), scalar) if scalar else None


@meaning("arith.cmpi")
def cmpi(core: Processor, op: Any) -> None:
    (lhs, rhs), predicate = op.inputs, predicate_of(op)
    read, bits = as_unsigned if predicate[0] == "u" else as_signed, dtype(lhs).bits
    core[op.result] = int(RELATIONS[predicate[-2:]](read(core[lhs], bits), read(core[rhs], bits)))


@meaning("arith.cmpf")
def cmpf(core: Processor, op: Any) -> None:
    (left, right), predicate = (core[value] for value in op.inputs), predicate_of(op)
    if predicate in ("true", "false"):
        holds = predicate == "true"
    elif math.isnan(left) or math.isnan(right):
        holds = predicate[0] == "u"
    else:
        holds = RELATIONS[predicate[1:]](left, right) if predicate[1:] in RELATIONS else predicate == "ord"
    core[op.results[0]] = int(holds)


@meaning("arith.select")
def select(core: Processor, op: Op) -> None:
    condition, then, otherwise = op.inputs
    if dtype_of(then.type) is None:
        core.machine.branch(core, op, bool(core[condition]))
    core.bind(op.results, core.passed([then if core[condition] else otherwise]))


@meaning("arith.fptosi", "arith.fptoui")
def float_to_integer(core: Processor, op: Op) -> None:
    number = core[op.inputs[0]]
    core[op.results[0]] = held(number if math.isfinite(number) else 0, dtype(op.results[0]))


def reinterpreted(number: float, source: DType, target: DType) -> int | float:
    bits = np.array(number).astype(numpy_dtype(source.name))
    return held(bits.view(numpy_dtype(target.name)), target)


@meaning("arith.bitcast")
def bitcast(core: Processor, op: Op) -> None:
    source, result = op.inputs[0], op.results[0]
    core[result] = reinterpreted(core[source], dtype(source), dtype(result))


@meaning("arith.addui_extended")
def add_extended(core: Processor, op: Op) -> None:
    type_ = dtype(op.results[0])
    total = sum(as_unsigned(core[value], type_.bits) for value in op.inputs)
    core.bind(op.results, [held(total, type_), total >> type_.bits])


@meaning("arith.mulsi_extended", "arith.mului_extended")
def multiply_extended(core: Processor, op: Op) -> None:
    type_, read = dtype(op.results[0]), as_unsigned if "mului" in op.name else as_signed
    product = math.prod(read(core[value], type_.bits) for value in op.inputs)
    core.bind(op.results, [held(product, type_), held(product >> type_.bits, type_)])


@meaning("builtin.unrealized_conversion_cast")
def conversion_cast(core: Processor, op: Op) -> None:
    content, target = core[op.inputs[0]], dtype_of(op.results[0].type)
    if target is not None:
        content = held(content, target)
    elif isinstance(type_ := op.results[0].type, PtrType):
        content = pointer_to(content)._replace(dtype=type_.dtype)
    core[op.results[0]] = content
