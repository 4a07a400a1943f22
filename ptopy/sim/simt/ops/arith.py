"""`arith`, on scalars and lane by lane. A test compares it with the scalar unit's."""

from collections.abc import Callable
from typing import Any

import numpy as np
from xdsl.dialects import arith
from xdsl.dialects import math as math_ops
from xdsl.dialects.builtin import DenseIntOrFPElementsAttr, FloatAttr, UnrealizedConversionCastOp
from xdsl.ir import Operation

from ptopy.dialects import pto
from ptopy.dialects.arith_extras import IndexCastUIOp, RemfOp
from ptopy.dialects.arith_meaning import predicate_of
from ptopy.sim.dtypes import Array, as_elements, held, numpy_dtype, widened
from ptopy.sim.ops.arith import RELATIONS
from ptopy.sim.ops.vector.rounding import converted
from ptopy.sim.processor import UnfitValues
from ptopy.sim.simt.rows import as_bytes, from_bytes, lane_name, signed, unsigned
from ptopy.sim.simt.threads import Threads, computes, on_threads
from ptopy.target import DTYPES

Binary = Callable[[Array, Array], Any]
Reading = Callable[[Array], Array]


def _truncated(lhs: Array, rhs: Array) -> Any:
    return (lhs - np.fmod(lhs, rhs)) // rhs


def _ceiling(lhs: Array, rhs: Array) -> Any:
    return lhs // rhs + (lhs % rhs != 0)


def _extreme(lhs: Array, rhs: Array, greater: bool) -> Array:
    """A NaN wins, and -0 is less than +0."""
    tied = np.where(np.signbit(lhs) == greater, rhs, lhs)
    return np.where(lhs == rhs, tied, (np.maximum if greater else np.minimum)(lhs, rhs))


# A shift by the width or more has no defined result.
_INTEGER: dict[type[Operation], tuple[Binary, Reading]] = {
    arith.AddiOp: (np.add, signed),
    arith.SubiOp: (np.subtract, signed),
    arith.MuliOp: (np.multiply, signed),
    arith.AndIOp: (np.bitwise_and, signed),
    arith.OrIOp: (np.bitwise_or, signed),
    arith.XOrIOp: (np.bitwise_xor, signed),
    arith.ShLIOp: (lambda a, b: a << b % 64, signed),
    arith.ShRSIOp: (lambda a, b: a >> b % 64, signed),
    arith.ShRUIOp: (lambda a, b: a >> b % 64, unsigned),
    arith.MaxSIOp: (np.maximum, signed),
    arith.MinSIOp: (np.minimum, signed),
    arith.MaxUIOp: (np.maximum, unsigned),
    arith.MinUIOp: (np.minimum, unsigned),
}
_DIVISIONS: dict[type[Operation], tuple[Binary, Reading]] = {
    arith.DivSIOp: (_truncated, signed),
    arith.RemSIOp: (np.fmod, signed),
    arith.CeilDivSIOp: (_ceiling, signed),
    arith.FloorDivSIOp: (np.floor_divide, signed),
    arith.DivUIOp: (np.floor_divide, unsigned),
    arith.RemUIOp: (np.remainder, unsigned),
    arith.CeilDivUIOp: (_ceiling, unsigned),
}
_FLOAT: dict[type[Operation], Callable[..., Any]] = {
    arith.AddfOp: np.add,
    arith.SubfOp: np.subtract,
    arith.MulfOp: np.multiply,
    arith.DivfOp: np.divide,
    RemfOp: np.fmod,
    arith.NegfOp: np.negative,
    math_ops.AbsFOp: np.abs,
    arith.MaximumfOp: lambda a, b: _extreme(a, b, True),
    arith.MinimumfOp: lambda a, b: _extreme(a, b, False),
    **dict.fromkeys((arith.MaxnumfOp, pto.FMaxOp), np.fmax),
    **dict.fromkeys((arith.MinnumfOp, pto.FMinOp), np.fmin),
}
_READS_UNSIGNED = (IndexCastUIOp, arith.ExtUIOp, arith.UIToFPOp, arith.MulUIExtendedOp)


def _reading(op: Operation) -> Reading:
    return unsigned if isinstance(op, _READS_UNSIGNED) or getattr(op, "is_unsigned", False) else signed


@on_threads(arith.ConstantOp)
def constant(threads: Threads, op: Any) -> None:
    value, name = op.value, lane_name(op.result.type)
    if isinstance(value, DenseIntOrFPElementsAttr):
        row = np.array([as_elements(each, numpy_dtype(name)) for each in value.get_values()])
    else:
        number = value.value.data
        row = as_elements(
            number if isinstance(value, FloatAttr) else held(number, DTYPES[name]), numpy_dtype(name)
        )
    threads[op.result] = threads.spread(row, op.result.type)


@computes(*_INTEGER)
def integer_binary(op: Operation, lhs: Array, rhs: Array) -> Any:
    compute, read = _INTEGER[type(op)]
    return compute(read(lhs), read(rhs))


@on_threads(*_DIVISIONS)
def division(threads: Threads, op: Operation) -> None:
    compute, read = _DIVISIONS[type(op)]
    lhs, rhs = (read(threads[value]) for value in op.operands)
    if not rhs[threads.active].all():
        raise UnfitValues(op, "divides by zero", op.operands[1], wants_positive=True)
    threads[op.results[0]] = compute(lhs, rhs + (rhs == 0))


@computes(*_FLOAT)
def float_op(op: Operation, *operands: Array) -> Any:
    return _FLOAT[type(op)](*map(widened, operands))


@computes(pto.NegIOp, math_ops.AbsIOp)
def sign_change(op: Operation, numbers: Array) -> Any:
    return -signed(numbers) if isinstance(op, pto.NegIOp) else np.abs(signed(numbers))


@computes(arith.IndexCastOp, IndexCastUIOp, arith.ExtSIOp, arith.ExtUIOp, arith.TruncIOp)
def integer_cast(op: Operation, numbers: Array) -> Array:
    return _reading(op)(numbers)


def rounded_to(numbers: Array, op: Operation) -> Array:
    """Doubles or wide integers as the floats of the op's result, rounded once."""
    source = "f64" if numbers.dtype.kind == "f" else "i64"
    if (target := lane_name(op.results[0].type)) in ("f32", "f64"):
        return numbers.astype(numpy_dtype(target))
    return converted(numbers, source, target, "RINT", False)


@computes(arith.SIToFPOp, arith.UIToFPOp)
def integer_to_float(op: Operation, numbers: Array) -> Array:
    return rounded_to(_reading(op)(numbers), op)


@computes(arith.ExtFOp, arith.TruncFOp)
def float_cast(op: Operation, numbers: Array) -> Array:
    return rounded_to(numbers.astype(np.float64), op)


@computes(arith.FPToSIOp, arith.FPToUIOp)
def float_to_integer(op: Operation, numbers: Array) -> Array:
    return converted(numbers, lane_name(op.operands[0].type), "i64", "TRUNC", False)


@computes(arith.BitcastOp)
def bitcast(op: Operation, rows: Array) -> Array:
    return from_bytes(as_bytes(rows), op.results[0].type)


@computes(arith.CmpiOp)
def cmpi(op: arith.CmpiOp, lhs: Array, rhs: Array) -> Any:
    predicate = predicate_of(op)
    read = unsigned if predicate[0] == "u" else signed
    return RELATIONS[predicate[-2:]](read(lhs), read(rhs))


@computes(arith.CmpfOp)
def cmpf(op: arith.CmpfOp, lhs: Array, rhs: Array) -> Array:
    predicate, lhs, rhs = predicate_of(op), widened(lhs), widened(rhs)
    if predicate in ("true", "false"):
        return np.full(len(lhs), predicate == "true")
    ordered = RELATIONS[predicate[1:]](lhs, rhs) if predicate[1:] in RELATIONS else predicate == "ord"
    return np.where(np.isnan(lhs) | np.isnan(rhs), predicate[0] == "u", ordered)


@computes(arith.AddUIExtendedOp)
def add_extended(op: Operation, lhs: Array, rhs: Array) -> tuple[Array, Array]:
    total = (unsigned(lhs) + unsigned(rhs)) % 2 if lhs.dtype == np.bool_ else lhs + rhs
    return total, unsigned(total) < unsigned(lhs)


@computes(arith.MulSIExtendedOp, arith.MulUIExtendedOp, pto.MulHiOp, pto.MulI32ToI64Op)
def wide_product(op: Operation, lhs: Array, rhs: Array) -> tuple[Array, ...]:
    bits, (lhs, rhs) = DTYPES[lane_name(op.operands[0].type)].bits, map(_reading(op), (lhs, rhs))
    high = (lhs * rhs if bits <= 32 else lhs.astype(object) * rhs.astype(object)) >> bits
    halves = lhs * rhs, high.astype(lhs.dtype)
    return halves[1:] if isinstance(op, pto.MulHiOp) else halves[: len(op.results)]


@on_threads(UnrealizedConversionCastOp)
def conversion_cast(threads: Threads, op: Operation) -> None:
    content = threads[op.operands[0]]
    if isinstance(content, np.ndarray):
        threads[op.results[0]] = content
    else:
        threads.run_on_core(op)
