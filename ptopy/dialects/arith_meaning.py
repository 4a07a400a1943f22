"""What the scalar ops compute, for folding, analysis and the Python front end. The simulator has its own."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from functools import partial

from xdsl.dialects.builtin import FloatAttr
from xdsl.ir import Attribute, SSAValue

from ptopy.dialects import arith, arith_casts, arith_extended, arith_float
from ptopy.dialects.pto.negation import NegI
from ptopy.dialects.scalars import FLOAT_PREDICATES, INTEGER_PREDICATES, dtype, read_as, wrapped
from ptopy.ir import Op, defining_op

IntegerBinaryOp = (
    arith.AddI | arith.SubI | arith.MulI | arith.DivSI | arith.DivUI | arith.RemSI | arith.RemUI
    | arith.CeilDivSI | arith.CeilDivUI | arith.FloorDivSI | arith.AndI | arith.OrI | arith.XOrI
    | arith.ShLI | arith.ShRSI | arith.ShRUI | arith.MaxSI | arith.MinSI | arith.MaxUI | arith.MinUI
)  # fmt: skip
IndexCastOp = arith_casts.IndexCast | arith_casts.IndexCastUI
IntegerCastOp = IndexCastOp | arith_casts.ExtSI | arith_casts.ExtUI | arith_casts.TruncI

# The ops that see their integers as unsigned.
UNSIGNED: set[type[Op]] = {
    arith.DivUI, arith.RemUI, arith.CeilDivUI, arith.ShLI, arith.ShRUI, arith.MaxUI, arith.MinUI,
    arith_casts.IndexCastUI, arith_casts.ExtUI, arith_float.UIToFP, arith_float.FPToUI,
    arith_extended.MulUIExtended,
}  # fmt: skip
IDEMPOTENT: set[type[Op]] = {arith.AndI, arith.OrI, arith.MaxSI, arith.MinSI, arith.MaxUI, arith.MinUI}
COMMUTATIVE = IDEMPOTENT | {arith.AddI, arith.MulI, arith.XOrI}
# A right operand that changes nothing, and one that is also the result.
NEUTRAL: dict[type[Op], int] = {
    **dict.fromkeys((arith.AddI, arith.SubI, arith.OrI, arith.XOrI, arith.ShLI, arith.ShRSI, arith.ShRUI), 0),
    **dict.fromkeys((arith.MulI, arith.DivSI, arith.DivUI), 1),
    **dict.fromkeys((arith.CeilDivSI, arith.CeilDivUI, arith.FloorDivSI), 1),
    arith.AndI: -1,
}
ABSORBING: dict[type[Op], int] = {arith.MulI: 0, arith.AndI: 0, arith.OrI: -1}
RELATIONS: dict[str, Callable[[float, float], bool]] = {
    name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")
}


def _quotient(lhs: int, rhs: int) -> int:
    """Rounds towards zero."""
    return abs(lhs) // abs(rhs) * (1 if (lhs < 0) == (rhs < 0) else -1)


def _extremum(pick: Callable[..., float], keeps_nan: bool, a: float, b: float) -> float:
    """Zeros are ordered, -0 below +0. A NaN operand is either the result or is passed over."""
    if math.isnan(a) or math.isnan(b):
        return math.nan if keeps_nan else b if math.isnan(a) else a
    return pick(a, b, key=lambda x: (x, math.copysign(1, x)))


# The result before it wraps, or None where it is undefined.
INTEGER_BINARY: dict[type[Op], Callable[[int, int], int | None]] = {
    arith.AddI: operator.add,
    arith.SubI: operator.sub,
    arith.MulI: operator.mul,
    arith.DivSI: lambda a, b: _quotient(a, b) if b else None,
    arith.RemSI: lambda a, b: a - b * _quotient(a, b) if b else None,
    arith.RemUI: lambda a, b: a % b if b else None,
    arith.AndI: operator.and_,
    arith.OrI: operator.or_,
    arith.XOrI: operator.xor,
    arith.ShLI: lambda a, b: a << b if b < 64 else None,
    **dict.fromkeys((arith.DivUI, arith.FloorDivSI), lambda a, b: a // b if b else None),
    **dict.fromkeys((arith.CeilDivSI, arith.CeilDivUI), lambda a, b: -(-a // b) if b else None),
    **dict.fromkeys((arith.ShRSI, arith.ShRUI), lambda a, b: a >> b if 0 <= b < 64 else None),
    **dict.fromkeys((arith.MaxSI, arith.MaxUI), max),
    **dict.fromkeys((arith.MinSI, arith.MinUI), min),
}
# The exact result, before it is rounded to the result's type.
FLOAT_OPS: dict[type[Op], Callable[..., float]] = {
    arith_float.NegF: operator.neg,
    arith_float.AbsF: math.fabs,
    arith_float.AddF: operator.add,
    arith_float.SubF: operator.sub,
    arith_float.MulF: operator.mul,
    arith_float.DivF: lambda a, b: a / b if b else a * math.copysign(math.inf, b),
    arith_float.RemF: lambda a, b: math.fmod(a, b) if b and not math.isinf(a) else math.nan,
    arith_float.MaximumF: partial(_extremum, max, True),
    arith_float.MinimumF: partial(_extremum, min, True),
    arith_float.MaxNumF: partial(_extremum, max, False),
    arith_float.MinNumF: partial(_extremum, min, False),
    arith_float.ExtF: float,
    arith_float.TruncF: float,
}


def number_of(op: arith.Constant) -> float:
    known = op.integer
    return op.value.value.data if known is None else known


def float_of(value: SSAValue) -> float | None:
    """The number that a float constant gives `value`, if one does."""
    op = defining_op(value)
    return number_of(op) if isinstance(op, arith.Constant) and isinstance(op.value, FloatAttr) else None


def rounded(number: float, type_: Attribute) -> float:
    try:
        return type_.round(number)  # type: ignore[attr-defined, no-any-return]
    except OverflowError:
        return math.copysign(math.inf, number)


def predicate_of(op: arith.CmpI | arith_float.CmpF) -> str:
    return (INTEGER_PREDICATES if isinstance(op, arith.CmpI) else FLOAT_PREDICATES)[op.code]


def evaluate_binary(kind: type[Op], lhs: int, rhs: int, bits: int) -> int | None:
    unsigned = kind in UNSIGNED
    found = INTEGER_BINARY[kind](read_as(lhs, bits, unsigned), read_as(rhs, bits, unsigned))
    return None if found is None else wrapped(found, bits)


def evaluate_integer(op: Op, numbers: Sequence[int]) -> int | None:
    """The result of an integer op for these operands; None where it is undefined."""
    if isinstance(op, arith.Select):
        return numbers[1] if numbers[0] else numbers[2]
    bits = dtype(op.inputs[0]).bits
    if type(op) in INTEGER_BINARY:
        return evaluate_binary(type(op), numbers[0], numbers[1], bits)
    if isinstance(op, arith.CmpI):
        predicate = predicate_of(op)
        return int(RELATIONS[predicate[-2:]](*(read_as(n, bits, predicate[0] == "u") for n in numbers)))
    if isinstance(op, IntegerCastOp):
        return wrapped(read_as(numbers[0], bits, type(op) in UNSIGNED), dtype(op.results[0]).bits)
    assert isinstance(op, NegI | arith_extended.AbsI), f"{op.name} is no integer op"
    return wrapped(-numbers[0] if isinstance(op, NegI) else abs(numbers[0]), bits)


def compare_floats(predicate: str, a: float, b: float) -> int:
    """An `o` predicate is false if an operand is NaN, and a `u` one is true."""
    if predicate in ("true", "false"):
        return int(predicate == "true")
    if math.isnan(a) or math.isnan(b):
        return int(predicate[0] == "u")
    return int(RELATIONS[predicate[1:]](a, b) if predicate[1:] in RELATIONS else predicate == "ord")
