"""Scalar float arithmetic and conversions."""

from __future__ import annotations

from typing import ClassVar, Self

from xdsl.ir import Attribute, SSAValue

from ptopy.dialects.arith import Comparison
from ptopy.dialects.constraints import FLOAT, I1, SCALAR, SIGNLESS
from ptopy.dialects.scalars import FLOAT_PREDICATES, dtype
from ptopy.ir import Op, Operand, Result
from ptopy.ir.format import Parsed, skip_promises
from ptopy.target import Arch


class FloatOp(Op):
    pure = True

    @classmethod
    def of(cls, *operands: SSAValue) -> Self:
        return cls.from_groups([operands], [operands[0].type], {}, {})

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        operands, _, rest = cls.syntax.partition("attr-dict")
        parsed.read(operands)
        skip_promises(parsed)
        parsed.read(f"attr-dict{rest}")


class FloatUnary(FloatOp):
    input = Operand(FLOAT, same_as="result")
    result = Result(FLOAT)

    syntax = " $input attr-dict : type(result)"


class NegF(FloatUnary):
    name = "arith.negf"


class AbsF(FloatUnary):
    name = "math.absf"


class FloatBinary(FloatOp):
    lhs = Operand(FLOAT, same_as="result")
    rhs = Operand(FLOAT, same_as="result")
    result = Result(FLOAT)

    syntax = " $lhs, $rhs attr-dict : type(result)"


class AddF(FloatBinary):
    name = "arith.addf"


class SubF(FloatBinary):
    name = "arith.subf"


class MulF(FloatBinary):
    name = "arith.mulf"


class DivF(FloatBinary):
    name = "arith.divf"


class RemF(FloatBinary):
    name = "arith.remf"


class MaximumF(FloatBinary):
    name = "arith.maximumf"


class MinimumF(FloatBinary):
    name = "arith.minimumf"


class MaxNumF(FloatBinary):
    name = "arith.maxnumf"


class MinNumF(FloatBinary):
    name = "arith.minnumf"


class CmpF(Comparison):
    """An `o` predicate is false if an operand is NaN, and a `u` one is true."""

    name = "arith.cmpf"
    lhs = Operand(FLOAT)
    rhs = Operand(FLOAT, same_as="lhs")
    result = Result(I1)

    predicates = FLOAT_PREDICATES


class Conversion(FloatOp):
    syntax = " $input attr-dict : type(input) to type(result)"

    @classmethod
    def of(cls, value: SSAValue, type_: Attribute) -> Self:  # type: ignore[override]
        return cls.make(input=value, result=type_)


class _Resize(Conversion):
    input = Operand(FLOAT)
    result = Result(FLOAT)

    widens: ClassVar[bool] = True

    def check(self, arch: Arch) -> None:
        source, target = dtype(self.input), dtype(self.result)
        if source.bits == target.bits or (source.bits < target.bits) != self.widens:
            wanted = "wider" if self.widens else "narrower"
            raise self.error(f"expects a cast to a {wanted} float, got {source.name} to {target.name}")


class ExtF(_Resize):
    name = "arith.extf"


class TruncF(_Resize):
    name = "arith.truncf"
    widens = False


class _ToFloat(Conversion):
    input = Operand(SIGNLESS)
    result = Result(FLOAT)


class SIToFP(_ToFloat):
    name = "arith.sitofp"


class UIToFP(_ToFloat):
    name = "arith.uitofp"


class _ToInteger(Conversion):
    input = Operand(FLOAT)
    result = Result(SIGNLESS)


class FPToSI(_ToInteger):
    """Rounds towards zero. A number that does not fit is undefined."""

    name = "arith.fptosi"


class FPToUI(_ToInteger):
    name = "arith.fptoui"


class Bitcast(Conversion):
    """The same bits as another scalar type."""

    name = "arith.bitcast"
    input = Operand(SCALAR)
    result = Result(SCALAR)

    def check(self, arch: Arch) -> None:
        source, target = dtype(self.input), dtype(self.result)
        if source.bits != target.bits:
            raise self.error(f"expects types of one width, got {source.name} to {target.name}")
