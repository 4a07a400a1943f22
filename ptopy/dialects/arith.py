"""Constants and integer arithmetic."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self

from xdsl.dialects.builtin import DenseIntOrFPElementsAttr, FloatAttr, IntegerAttr
from xdsl.ir import Attribute, SSAValue

from ptopy.dialects.constraints import ANY, I1, MERGE_COUNTS, SCALAR, SIGNLESS
from ptopy.dialects.scalars import INTEGER_PREDICATES, dtype
from ptopy.ir import (
    INT64,
    Kind,
    Op,
    Operand,
    Prop,
    Result,
    dtype_of,
    int_attr,
    same_type,
    scalar_type,
)
from ptopy.ir.format import Parsed, skip_promises, write
from ptopy.target import Arch

if TYPE_CHECKING:
    from xdsl.printer import Printer


class Constant(Op):
    """An integer, a float, or the four counts that `tmrgsort` takes."""

    name = "arith.constant"
    result = Result(SCALAR | MERGE_COUNTS)
    value = Prop(Kind[Any]("an integer or a float", IntegerAttr | FloatAttr | DenseIntOrFPElementsAttr))

    syntax = "attr-dict $value"
    pure = True

    @classmethod
    def of(cls, number: float, type_: Attribute) -> Self:
        found = dtype_of(type_)
        assert found is not None
        stored = (
            FloatAttr(number, scalar_type(found.name))
            if found.is_float
            else int_attr(int(number), found.name)
        )
        return cls.from_groups((), [scalar_type(found.name)], {"value": stored}, {})

    @property
    def integer(self) -> int | None:  # type: ignore[override]
        stored: Any = self.properties.get("value")
        if type(stored) is not IntegerAttr:
            return None
        number: int = stored.value.data
        return 1 if number == -1 and dtype(self.result).bits == 1 else number

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parsed.read(cls.syntax)
        type_ = getattr(parsed.properties["value"], "type", parsed.properties["value"])
        if MERGE_COUNTS.accepts(type_):
            parsed.types["result"] = [type_]
            return
        found = dtype_of(type_)
        if found is None or not cls.prop_fields["value"].kind.accepts(parsed.properties["value"]):
            parsed.parser.raise_error(
                "expected an integer or a float of a type that the NPU has", parsed.start
            )
        parsed.types["result"] = [scalar_type(found.name)]

    def result_names(self) -> Sequence[str]:
        if (known := self.integer) is None:
            return ("cst",)
        type_ = dtype(self.result).name
        return (
            ("true" if known else "false",)
            if type_ == "i1"
            else (f"c{known}" + f"_{type_}" * (type_ != "index"),)
        )

    def check(self, arch: Arch) -> None:
        if not same_type(self.value.type, self.result.type):
            raise self.error(f"expects a value of its result's type, {self.result.type}, got {self.value}")
        if self.integer and not -(2**63) <= self.integer < 2 ** (63 + dtype(self.result).unsigned):
            raise self.error(f"expects a value that fits in 64 bits, got {self.integer}")


class IntegerBinary(Op):
    lhs = Operand(SIGNLESS, same_as="result")
    rhs = Operand(SIGNLESS, same_as="result")
    result = Result(SIGNLESS)

    syntax = " $lhs, $rhs attr-dict : type(result)"
    pure = True

    @classmethod
    def of(cls, lhs: SSAValue, rhs: SSAValue) -> Self:
        return cls.from_groups([(lhs, rhs)], [lhs.type], {}, {})


class _Wrapping(IntegerBinary):
    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parsed.read("$lhs, $rhs")
        skip_promises(parsed)
        parsed.read("attr-dict : type(result)")


class AddI(_Wrapping):
    name = "arith.addi"


class SubI(_Wrapping):
    name = "arith.subi"


class MulI(_Wrapping):
    name = "arith.muli"


class DivSI(IntegerBinary):
    name = "arith.divsi"


class DivUI(IntegerBinary):
    name = "arith.divui"


class RemSI(IntegerBinary):
    name = "arith.remsi"


class RemUI(IntegerBinary):
    name = "arith.remui"


class CeilDivSI(IntegerBinary):
    name = "arith.ceildivsi"


class CeilDivUI(IntegerBinary):
    name = "arith.ceildivui"


class FloorDivSI(IntegerBinary):
    name = "arith.floordivsi"


class AndI(IntegerBinary):
    name = "arith.andi"


class OrI(IntegerBinary):
    name = "arith.ori"


class XOrI(IntegerBinary):
    name = "arith.xori"


class ShLI(_Wrapping):
    name = "arith.shli"


class ShRSI(IntegerBinary):
    name = "arith.shrsi"


class ShRUI(IntegerBinary):
    name = "arith.shrui"


class MaxSI(IntegerBinary):
    name = "arith.maxsi"


class MinSI(IntegerBinary):
    name = "arith.minsi"


class MaxUI(IntegerBinary):
    name = "arith.maxui"


class MinUI(IntegerBinary):
    name = "arith.minui"


class Comparison(Op):
    """The predicate is stored as its position in `predicates`."""

    code = Prop(INT64, key="predicate")

    predicates: ClassVar[Sequence[str]]
    pure = True

    @classmethod
    def of(cls, predicate: str, lhs: SSAValue, rhs: SSAValue) -> Self:
        return cls.make(code=cls.predicates.index(predicate), lhs=lhs, rhs=rhs)

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        start, predicate = parsed.parser.pos, parsed.parser.parse_identifier_or_str_literal()
        if predicate not in cls.predicates:
            parsed.parser.raise_error(f"expected one of the predicates {', '.join(cls.predicates)}", start)
        parsed.properties["predicate"] = INT64.wrap(cls.predicates.index(predicate))
        parsed.read(", $lhs, $rhs")
        skip_promises(parsed)
        parsed.read("attr-dict : type(lhs)")

    def print(self, printer: Printer) -> None:
        printer.print_string(f" {self.predicates[self.code]}")
        write(printer, self, ", $lhs, $rhs attr-dict : type(lhs)", elided=("predicate",))

    def check(self, arch: Arch) -> None:
        if not 0 <= self.code < len(self.predicates):
            raise self.error(f"expects a predicate from 0 to {len(self.predicates) - 1}, got {self.code}")


class CmpI(Comparison):
    name = "arith.cmpi"
    lhs = Operand(SIGNLESS)
    rhs = Operand(SIGNLESS, same_as="lhs")
    result = Result(I1)

    predicates = INTEGER_PREDICATES


class Select(Op):
    """condition ? then : otherwise"""

    name = "arith.select"
    condition = Operand(I1)
    then = Operand(ANY, same_as="result")
    otherwise = Operand(ANY, same_as="result")
    result = Result(ANY)

    syntax = " $condition, $then, $otherwise attr-dict : type(result)"
    pure = True
