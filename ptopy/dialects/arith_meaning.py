"""What the scalar ops compute, for folding, analysis and the Python front end. The simulator has its own."""

import math
import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import cast

from xdsl.dialects import arith
from xdsl.dialects.builtin import FloatAttr
from xdsl.ir import Attribute, Operation, SSAValue

from ptopy.dialects.arith_extras import IndexCastUIOp, RemfOp
from ptopy.dialects.pto.negation import NegIOp
from ptopy.dialects.scalars import FLOAT_PREDICATES, INTEGER_PREDICATES, dtype, read_as, wrapped
from ptopy.dialects.utils.traversal import defining_op, integer_of

IntegerBinaryOp = (
    arith.AddiOp | arith.SubiOp | arith.MuliOp | arith.DivSIOp | arith.DivUIOp | arith.RemSIOp | arith.RemUIOp
    | arith.CeilDivSIOp | arith.CeilDivUIOp | arith.FloorDivSIOp | arith.AndIOp | arith.OrIOp | arith.XOrIOp
    | arith.ShLIOp | arith.ShRSIOp | arith.ShRUIOp | arith.MaxSIOp | arith.MinSIOp | arith.MaxUIOp
    | arith.MinUIOp
)  # fmt: skip
FloatBinaryOp = (
    arith.AddfOp | arith.SubfOp | arith.MulfOp | arith.DivfOp | RemfOp
    | arith.MaximumfOp | arith.MinimumfOp | arith.MaxnumfOp | arith.MinnumfOp
)  # fmt: skip
IndexCastLike = arith.IndexCastOp | IndexCastUIOp
IntegerCastOp = IndexCastLike | arith.ExtSIOp | arith.ExtUIOp | arith.TruncIOp

# The ops that see their integers as unsigned.
UNSIGNED: set[type[Operation]] = {
    arith.DivUIOp, arith.RemUIOp, arith.CeilDivUIOp, arith.ShLIOp, arith.ShRUIOp, arith.MaxUIOp,
    arith.MinUIOp, IndexCastUIOp, arith.ExtUIOp, arith.UIToFPOp, arith.FPToUIOp,
    arith.MulUIExtendedOp,
}  # fmt: skip
IDEMPOTENT: set[type[Operation]] = {
    arith.AndIOp,
    arith.OrIOp,
    arith.MaxSIOp,
    arith.MinSIOp,
    arith.MaxUIOp,
    arith.MinUIOp,
}
COMMUTATIVE = IDEMPOTENT | {arith.AddiOp, arith.MuliOp, arith.XOrIOp}
# A right operand that changes nothing, and one that is also the result.
NEUTRAL: dict[type[Operation], int] = {
    **dict.fromkeys(
        (arith.AddiOp, arith.SubiOp, arith.OrIOp, arith.XOrIOp, arith.ShLIOp, arith.ShRSIOp, arith.ShRUIOp), 0
    ),
    **dict.fromkeys((arith.MuliOp, arith.DivSIOp, arith.DivUIOp), 1),
    **dict.fromkeys((arith.CeilDivSIOp, arith.CeilDivUIOp, arith.FloorDivSIOp), 1),
    arith.AndIOp: -1,
}
ABSORBING: dict[type[Operation], int] = {arith.MuliOp: 0, arith.AndIOp: 0, arith.OrIOp: -1}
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
INTEGER_BINARY: dict[type[Operation], Callable[[int, int], int | None]] = {
    arith.AddiOp: operator.add,
    arith.SubiOp: operator.sub,
    arith.MuliOp: operator.mul,
    arith.DivSIOp: lambda a, b: _quotient(a, b) if b else None,
    arith.RemSIOp: lambda a, b: a - b * _quotient(a, b) if b else None,
    arith.RemUIOp: lambda a, b: a % b if b else None,
    arith.AndIOp: operator.and_,
    arith.OrIOp: operator.or_,
    arith.XOrIOp: operator.xor,
    arith.ShLIOp: lambda a, b: a << b if b < 64 else None,
    **dict.fromkeys((arith.DivUIOp, arith.FloorDivSIOp), lambda a, b: a // b if b else None),
    **dict.fromkeys((arith.CeilDivSIOp, arith.CeilDivUIOp), lambda a, b: -(-a // b) if b else None),
    **dict.fromkeys((arith.ShRSIOp, arith.ShRUIOp), lambda a, b: a >> b if 0 <= b < 64 else None),
    **dict.fromkeys((arith.MaxSIOp, arith.MaxUIOp), max),
    **dict.fromkeys((arith.MinSIOp, arith.MinUIOp), min),
}
# The exact result, before it is rounded to the result's type. `standard_math` adds to it.
FLOAT_OPS: dict[type[Operation], Callable[..., float]] = {
    arith.NegfOp: operator.neg,
    arith.AddfOp: operator.add,
    arith.SubfOp: operator.sub,
    arith.MulfOp: operator.mul,
    arith.DivfOp: lambda a, b: a / b if b else a * math.copysign(math.inf, b),
    RemfOp: lambda a, b: math.fmod(a, b) if b and not math.isinf(a) else math.nan,
    arith.MaximumfOp: partial(_extremum, max, True),
    arith.MinimumfOp: partial(_extremum, min, True),
    arith.MaxnumfOp: partial(_extremum, max, False),
    arith.MinnumfOp: partial(_extremum, min, False),
    arith.ExtFOp: float,
    arith.TruncFOp: float,
}


def number_of(op: arith.ConstantOp) -> float:
    known = integer_of(op)
    return cast(FloatAttr, op.value).value.data if known is None else known


def float_of(value: SSAValue) -> float | None:
    """The number that a float constant gives `value`, if one does."""
    op = defining_op(value)
    return number_of(op) if isinstance(op, arith.ConstantOp) and isinstance(op.value, FloatAttr) else None


def rounded(number: float, type_: Attribute) -> float:
    try:
        return type_.round(number)  # type: ignore[attr-defined, no-any-return]
    except OverflowError:
        return math.copysign(math.inf, number)


def predicate_of(op: arith.CmpiOp | arith.CmpfOp) -> str:
    return (INTEGER_PREDICATES if isinstance(op, arith.CmpiOp) else FLOAT_PREDICATES)[op.predicate.value.data]


def evaluate_binary(kind: type[Operation], lhs: int, rhs: int, bits: int) -> int | None:
    unsigned = kind in UNSIGNED
    found = INTEGER_BINARY[kind](read_as(lhs, bits, unsigned), read_as(rhs, bits, unsigned))
    return None if found is None else wrapped(found, bits)


def evaluate_integer(op: Operation, numbers: Sequence[int]) -> int | None:
    """The result of an integer op for these operands; None where it is undefined."""
    if isinstance(op, arith.SelectOp):
        return numbers[1] if numbers[0] else numbers[2]
    bits = dtype(op.operands[0]).bits
    if type(op) in INTEGER_BINARY:
        return evaluate_binary(type(op), numbers[0], numbers[1], bits)
    if isinstance(op, arith.CmpiOp):
        predicate = predicate_of(op)
        return int(RELATIONS[predicate[-2:]](*(read_as(n, bits, predicate[0] == "u") for n in numbers)))
    if isinstance(op, IntegerCastOp):
        return wrapped(read_as(numbers[0], bits, type(op) in UNSIGNED), dtype(op.results[0]).bits)
    assert isinstance(op, NegIOp) or op.name == "math.absi", f"{op.name} is no integer op"
    return wrapped(-numbers[0] if isinstance(op, NegIOp) else abs(numbers[0]), bits)


def compare_floats(predicate: str, a: float, b: float) -> int:
    """An `o` predicate is false if an operand is NaN, and a `u` one is true."""
    if predicate in ("true", "false"):
        return int(predicate == "true")
    if math.isnan(a) or math.isnan(b):
        return int(predicate[0] == "u")
    return int(RELATIONS[predicate[1:]](a, b) if predicate[1:] in RELATIONS else predicate == "ord")
