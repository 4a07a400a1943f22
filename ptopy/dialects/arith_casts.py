"""Casts between integers of different widths, and to or from index."""

from __future__ import annotations

from typing import ClassVar, Self

from xdsl.ir import Attribute, SSAValue

from ptopy.dialects.constraints import SIGNLESS
from ptopy.dialects.scalars import dtype
from ptopy.ir import Op, Operand, Result
from ptopy.target import Arch, DType


class IntegerCast(Op):
    input = Operand(SIGNLESS)
    result = Result(SIGNLESS)

    syntax = " $input attr-dict : type(input) to type(result)"
    pure = True

    demand: ClassVar[str]

    @classmethod
    def of(cls, value: SSAValue, type_: Attribute) -> Self:
        return cls.make(input=value, result=type_)

    def allows(self, source: DType, target: DType) -> bool:
        raise NotImplementedError

    def check(self, arch: Arch) -> None:
        source, target = dtype(self.input), dtype(self.result)
        if not self.allows(source, target):
            raise self.error(f"expects {self.demand}, got {source.name} to {target.name}")


class _IndexCast(IntegerCast):
    demand = "a cast to or from index"

    def allows(self, source: DType, target: DType) -> bool:
        return (source.name == "index") != (target.name == "index")


class IndexCast(_IndexCast):
    name = "arith.index_cast"


class IndexCastUI(_IndexCast):
    name = "arith.index_castui"


class _Extension(IntegerCast):
    demand = "a cast to a wider integer"

    def allows(self, source: DType, target: DType) -> bool:
        return source.bits < target.bits and target.name != "index"


class ExtSI(_Extension):
    name = "arith.extsi"


class ExtUI(_Extension):
    name = "arith.extui"


class TruncI(IntegerCast):
    name = "arith.trunci"
    demand = "a cast to a narrower integer"

    def allows(self, source: DType, target: DType) -> bool:
        return source.bits > target.bits and source.name != "index"
