"""Scalar float arithmetic and conversions.

Each result gets a variable of its own, so that C++ cannot fuse a multiply with an add.
"""

from __future__ import annotations

import math
import operator
from typing import Any, ClassVar, Self

from xdsl.ir import Attribute, SSAValue

from ptopy.backend.cpp import Expr, Writer, binary, call, cast, conditional, unary
from ptopy.dialects.arith import RELATIONS, Comparison, dtype, float_of, narrowed, operand_as, read_as
from ptopy.dialects.constraints import FLOAT, I1, SCALAR, SIGNLESS
from ptopy.ir import Op, Operand, Result, constant_of
from ptopy.ir.format import Parsed, skip_promises
from ptopy.target import Arch, DType


def widened(cpp: Writer, value: SSAValue) -> Expr:
    """The scalar unit has no arithmetic below f32. Rounding an f32 result again is still exact."""
    return cast("float", cpp.atom(value)) if dtype(value).bits < 32 else cpp.atom(value)


def declare_rounded(cpp: Writer, result: SSAValue, expr: Expr) -> None:
    cpp.declare(result, cast(dtype(result).cpp, expr) if dtype(result).bits < 32 else expr)


def builtin(name: str, type_: DType, *arguments: Expr) -> Expr:
    return call(f"__builtin_{name}{'' if type_.bits == 64 else 'f'}", *arguments)


def rounded(number: float, type_: Any) -> float:
    try:
        return type_.round(number)  # type: ignore[no-any-return]
    except OverflowError:
        return math.copysign(math.inf, number)


class FloatOp(Op):
    """`evaluate` gives the exact result, before it is rounded to the result's type."""

    pure = True
    evaluate: ClassVar[Any]

    @classmethod
    def of(cls, *operands: SSAValue) -> Self:
        return cls.from_groups([operands], [operands[0].type], {}, {})

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        operands, _, rest = cls.syntax.partition("attr-dict")
        parsed.read(operands)
        skip_promises(parsed)
        parsed.read(f"attr-dict{rest}")

    def fold(self) -> float | None:
        numbers = [float_of(value) for value in self.inputs]
        result = self.results[0]
        if None in numbers or dtype(result).name not in ("f16", "bf16", "f32", "f64"):
            return None
        return rounded(type(self).evaluate(*numbers), result.type)

    def expression(self, *operands: Expr) -> Expr:
        raise NotImplementedError

    def emit(self, cpp: Writer) -> None:
        declare_rounded(
            cpp, self.results[0], self.expression(*(widened(cpp, value) for value in self.inputs))
        )


class FloatUnary(FloatOp):
    input = Operand(FLOAT, same_as="result")
    result = Result(FLOAT)

    syntax = " $input attr-dict : type(result)"


class NegF(FloatUnary):
    name = "arith.negf"
    evaluate = operator.neg

    def expression(self, *operands: Expr) -> Expr:
        return unary("-", operands[0])


class AbsF(FloatUnary):
    name = "math.absf"
    evaluate = math.fabs

    def expression(self, *operands: Expr) -> Expr:
        return builtin("fabs", dtype(self.result), *operands)


class FloatBinary(FloatOp):
    lhs = Operand(FLOAT, same_as="result")
    rhs = Operand(FLOAT, same_as="result")
    result = Result(FLOAT)

    syntax = " $lhs, $rhs attr-dict : type(result)"
    symbol_in_cpp: ClassVar[str]

    def expression(self, *operands: Expr) -> Expr:
        return binary(operands[0], self.symbol_in_cpp, operands[1])


class AddF(FloatBinary):
    name = "arith.addf"
    evaluate, symbol_in_cpp = operator.add, "+"


class SubF(FloatBinary):
    name = "arith.subf"
    evaluate, symbol_in_cpp = operator.sub, "-"


class MulF(FloatBinary):
    name = "arith.mulf"
    evaluate, symbol_in_cpp = operator.mul, "*"


class DivF(FloatBinary):
    name = "arith.divf"
    symbol_in_cpp = "/"

    @staticmethod
    def evaluate(a: float, b: float) -> float:
        return a / b if b else a * math.copysign(math.inf, b)


class RemF(FloatBinary):
    name = "arith.remf"

    @staticmethod
    def evaluate(a: float, b: float) -> float:
        return math.fmod(a, b) if b and not math.isinf(a) else math.nan

    def expression(self, *operands: Expr) -> Expr:
        return builtin("fmod", dtype(self.result), *operands)


class Extremum(FloatBinary):
    """Zeros are ordered, -0 below +0. A NaN operand is either the result or is passed over."""

    larger: ClassVar[bool]
    keeps_nan: ClassVar[bool]

    @classmethod
    def evaluate(cls, a: float, b: float) -> float:
        if math.isnan(a) or math.isnan(b):
            return math.nan if cls.keeps_nan else b if math.isnan(a) else a
        return (max if cls.larger else min)(a, b, key=lambda x: (x, math.copysign(1, x)))

    def expression(self, *operands: Expr) -> Expr:
        a, b = operands
        nan = binary(a, "!=", a) if self.keeps_nan else binary(b, "!=", b)
        positive = binary(
            builtin("copysign", dtype(self.result), Expr("1"), a), ">" if self.larger else "<", Expr("0")
        )
        tie = Expr(f"({binary(binary(a, '==', b), '&&', positive)})")
        return conditional(
            binary(binary(nan, "||", binary(a, ">" if self.larger else "<", b)), "||", tie), a, b
        )


class MaximumF(Extremum):
    name = "arith.maximumf"
    larger, keeps_nan = True, True


class MinimumF(Extremum):
    name = "arith.minimumf"
    larger, keeps_nan = False, True


class MaxNumF(Extremum):
    name = "arith.maxnumf"
    larger, keeps_nan = True, False


class MinNumF(Extremum):
    name = "arith.minnumf"
    larger, keeps_nan = False, False


class CmpF(Comparison):
    """An `o` predicate is false if an operand is NaN, and a `u` one is true."""

    name = "arith.cmpf"
    lhs = Operand(FLOAT)
    rhs = Operand(FLOAT, same_as="lhs")
    result = Result(I1)

    predicates = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true".split()

    def evaluate(self, a: float, b: float) -> int:
        predicate = self.predicate
        if predicate in ("true", "false"):
            return int(predicate == "true")
        if math.isnan(a) or math.isnan(b):
            return int(predicate[0] == "u")
        return int(RELATIONS[predicate[1:]][1](a, b) if predicate[1:] in RELATIONS else predicate == "ord")

    def fold(self) -> int | None:
        a, b = map(float_of, self.inputs)
        return None if a is None or b is None else self.evaluate(a, b)

    def emit(self, cpp: Writer) -> None:
        predicate, (a, b) = self.predicate, (widened(cpp, value) for value in self.inputs)
        if predicate in ("true", "false"):
            cpp.bind(self.result, Expr(predicate))
            return
        # Each unordered predicate is the negation of an ordered one.
        opposite = {
            "ueq": "one",
            "ugt": "ole",
            "uge": "olt",
            "ult": "oge",
            "ule": "ogt",
            "une": "oeq",
            "uno": "ord",
        }
        ordered = opposite.get(predicate, predicate)
        if ordered == "ord":
            test = binary(binary(a, "==", a), "&&", binary(b, "==", b))
        elif ordered == "one":
            test = binary(binary(a, "<", b), "||", binary(a, ">", b))
        else:
            test = binary(a, RELATIONS[ordered[1:]][0], b)
        cpp.define(self.result, test if ordered == predicate else unary("!", test))


class Conversion(FloatOp):
    syntax = " $input attr-dict : type(input) to type(result)"

    @classmethod
    def of(cls, value: SSAValue, type_: Attribute) -> Self:  # type: ignore[override]
        return cls.make(input=value, result=type_)

    def fold(self) -> float | None:
        return None


class ExtF(Conversion):
    name = "arith.extf"
    input = Operand(FLOAT)
    result = Result(FLOAT)

    widens: ClassVar[bool] = True
    evaluate = float
    fold = FloatOp.fold

    def check(self, arch: Arch) -> None:
        source, target = dtype(self.input), dtype(self.result)
        if source.bits == target.bits or (source.bits < target.bits) != self.widens:
            wanted = "wider" if self.widens else "narrower"
            raise self.error(f"expects a cast to a {wanted} float, got {source.name} to {target.name}")

    def emit(self, cpp: Writer) -> None:
        cpp.declare(self.result, cast(dtype(self.result).cpp, cpp[self.input]))


class TruncF(ExtF):
    name = "arith.truncf"
    widens = False


class SIToFP(Conversion):
    name = "arith.sitofp"
    input = Operand(SIGNLESS)
    result = Result(FLOAT)

    unsigned: ClassVar[bool] = False

    def fold(self) -> float | None:
        known = constant_of(self.input)
        number = None if known is None else read_as(known, dtype(self.input).bits, self.unsigned)
        # Beyond 24 bits, going through another float could round twice.
        return None if number is None or abs(number) > 2**24 else rounded(float(number), self.result.type)

    def emit(self, cpp: Writer) -> None:
        number = operand_as(cpp[self.input], dtype(self.input), self.unsigned)
        declare_rounded(
            cpp, self.result, cast("double" if dtype(self.result).bits == 64 else "float", number)
        )


class UIToFP(SIToFP):
    name = "arith.uitofp"
    unsigned = True


class FPToSI(Conversion):
    """Rounds towards zero. A number that does not fit is undefined."""

    name = "arith.fptosi"
    input = Operand(FLOAT)
    result = Result(SIGNLESS)

    unsigned: ClassVar[bool] = False

    def emit(self, cpp: Writer) -> None:
        target, number = dtype(self.result), widened(cpp, self.input)
        if self.unsigned or target.bits == 1:
            number = cast(f"{'u' * self.unsigned}int{max(target.bits, 32)}_t", number)
        cpp.define(self.result, narrowed(number, target))


class FPToUI(FPToSI):
    name = "arith.fptoui"
    unsigned = True


class Bitcast(Conversion):
    """The same bits as another scalar type."""

    name = "arith.bitcast"
    input = Operand(SCALAR)
    result = Result(SCALAR)

    def check(self, arch: Arch) -> None:
        source, target = dtype(self.input), dtype(self.result)
        if source.bits != target.bits:
            raise self.error(f"expects types of one width, got {source.name} to {target.name}")

    def emit(self, cpp: Writer) -> None:
        cpp.declare(self.result, call("__builtin_bit_cast", dtype(self.result).cpp, cpp.typed(self.input)))
