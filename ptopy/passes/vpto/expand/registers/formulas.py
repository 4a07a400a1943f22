"""What each op computes from one element of each operand, and in which type."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from xdsl.ir import Operation

from ptopy.dialects import pto
from ptopy.dialects.pto.vector.base import HIGH_PRECISION
from ptopy.dialects.utils.properties import unwrap
from ptopy.dialects.vpto.arithmetic import VPreluOp
from ptopy.passes.vpto.expand.registers import floats, integers
from ptopy.passes.vpto.expand.registers.conversions import convert
from ptopy.passes.vpto.expand.registers.sweeps import Function
from ptopy.passes.vpto.expand.registers.vectors import Vector
from ptopy.target import DTYPES


def as_is(dtype: str) -> str:
    return dtype


def in_words(dtype: str) -> str:
    element = DTYPES[dtype]
    return dtype if element.size >= 4 else "f32" if element.is_float else f"{'u' * element.unsigned}i32"


def no_bytes(dtype: str) -> str:
    return dtype.replace("i8", "i16")


def _for_vdiv(dtype: str) -> str:
    return dtype if dtype == "f16" else in_words(dtype)


class Formula(NamedTuple):
    """`work` gives the type to compute in, from that of the result.

    `on_integers` replaces the function for those, and `precise` for f32 under `high_precision`. A narrower
    float is then computed in f32, which is precise enough.
    """

    function: Function
    work: Callable[[str], str] = as_is
    on_integers: Function | None = None
    precise: Function | None = None


@dataclass(frozen=True)
class Computation:
    """A formula for one op. Its lanes need `width` bytes."""

    function: Function
    work: str
    result: str

    @property
    def width(self) -> int:
        return DTYPES[self.work].size

    def __call__(self, *operands: Vector) -> Vector:
        return convert(self.function(*(convert(each, self.work) for each in operands)), self.result)


def _inverse(divide: Function, of: Function = lambda x: x) -> Function:
    return lambda x: divide(x.like(1), of(x))


def _with_precise_form(function: Function, on_integers: Function) -> Formula:
    return Formula(function, in_words, on_integers, partial(function, is_precise=True))


_ROWS: list[tuple[Formula, *tuple[type[Operation], ...]]] = [
    (
        Formula(operator.add),
        pto.TAddOp,
        pto.TAddSOp,
        pto.TRowExpandAddOp,
        pto.TColExpandAddOp,
        pto.TPartAddOp,
    ),
    (Formula(operator.sub), pto.TSubOp, pto.TSubSOp, pto.TRowExpandSubOp, pto.TColExpandSubOp),
    (
        Formula(operator.mul, no_bytes),
        *(pto.TMulOp, pto.TMulSOp, pto.TRowExpandMulOp, pto.TColExpandMulOp, pto.TPartMulOp),
    ),
    (
        Formula(operator.truediv, _for_vdiv, integers.divide, floats.precise_divide),
        *(pto.TDivOp, pto.TDivSOp, pto.TRowExpandDivOp, pto.TColExpandDivOp),
    ),
    (
        Formula(Vector.maximum),
        pto.TMaxOp,
        pto.TMaxSOp,
        pto.TRowExpandMaxOp,
        pto.TColExpandMaxOp,
        pto.TPartMaxOp,
    ),
    (
        Formula(Vector.minimum),
        pto.TMinOp,
        pto.TMinSOp,
        pto.TRowExpandMinOp,
        pto.TColExpandMinOp,
        pto.TPartMinOp,
    ),
    (Formula(operator.and_), pto.TAndOp, pto.TAndSOp),
    (Formula(operator.or_), pto.TOrOp, pto.TOrSOp),
    (Formula(operator.xor), pto.TXorOp, pto.TXorSOp),
    (Formula(operator.lshift), pto.TShlOp, pto.TShlSOp),
    (Formula(operator.rshift), pto.TShrOp, pto.TShrSOp),
    (Formula(operator.invert), pto.TNotOp),
    (Formula(operator.neg), pto.TNegOp),
    (Formula(abs), pto.TAbsOp),
    (Formula(floats.exp, precise=floats.precise_exp), pto.TExpOp),
    (Formula(floats.log, precise=floats.precise_log), pto.TLogOp),
    (Formula(floats.sqrt, precise=floats.precise_sqrt), pto.TSqrtOp),
    (
        Formula(
            _inverse(operator.truediv), _for_vdiv, _inverse(integers.divide), _inverse(floats.precise_divide)
        ),
        pto.TRecipOp,
    ),
    (
        Formula(
            _inverse(operator.truediv, floats.sqrt),
            in_words,
            precise=_inverse(floats.precise_divide, floats.precise_sqrt),
        ),
        pto.TRsqrtOp,
    ),
    (_with_precise_form(floats.power, integers.power), pto.TPowOp, pto.TPowSOp),
    (_with_precise_form(floats.remainder, integers.remainder), pto.TRemOp, pto.TRemSOp),
    (_with_precise_form(floats.fmod, integers.fmod), pto.TFmodOp, pto.TFmodSOp),
    (Formula(lambda x: x.maximum(0)), pto.TReluOp),
    (Formula(lambda x, slope: x.binary(VPreluOp, slope)), pto.TLReluOp, pto.TPReluOp),
    (Formula(lambda a, b, c: a + b + c), pto.TAddCOp, pto.TAddSCOp),
    (Formula(lambda a, b, c: a - b + c), pto.TSubCOp, pto.TSubSCOp),
    (Formula(lambda x, factor, total: total + x * factor, in_words), pto.TAxpyOp),
    (Formula(lambda a, b: floats.exp(a - b), in_words), pto.TRowExpandExpDifOp, pto.TColExpandExpDifOp),
]
FORMULAS = {cls: formula for formula, *classes in _ROWS for cls in classes}


def computation(op: Operation, dtype: str) -> Computation:
    formula = FORMULAS[type(op)]
    if not DTYPES[dtype].is_float:
        return Computation(formula.on_integers or formula.function, formula.work(dtype), dtype)
    if formula.precise and unwrap(getattr(op, "precision_type", None)) == HIGH_PRECISION:
        return Computation(formula.precise if dtype == "f32" else formula.function, "f32", dtype)
    return Computation(formula.function, formula.work(dtype), dtype)
