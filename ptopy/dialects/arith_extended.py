"""The rarer integer ops: negation, magnitude, and sums and products that keep their overflow."""

from __future__ import annotations

from typing import ClassVar

from ptopy.backend.cpp import Expr, Writer, binary, call, cast, conditional
from ptopy.dialects.arith import dtype, narrowed, operand_as, read_as, wrapped
from ptopy.dialects.constraints import I1, SIGNLESS
from ptopy.ir import Op, Operand, Result, constant_of
from ptopy.ir.format import Parsed, skip_promises

_HIGH_PRODUCT = """static AICORE inline uint64_t ptopy_high_product(uint64_t a, uint64_t b, bool is_signed) {
  uint64_t a0 = (uint32_t)a, a1 = a >> 32, b0 = (uint32_t)b, b1 = b >> 32;
  uint64_t middle = a1 * b0 + (a0 * b0 >> 32);
  uint64_t high = a1 * b1 + (middle >> 32) + (((uint32_t)middle + a0 * b1) >> 32);
  return is_signed ? high - (a >> 63) * b - (b >> 63) * a : high;
}"""


class NegI(Op):
    """0 - input, which wraps."""

    name = "pto.negi"
    input = Operand(SIGNLESS, same_as="result")
    result = Result(SIGNLESS)

    syntax = " $input attr-dict : type(result)"
    pure = True

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parsed.read("$input")
        skip_promises(parsed)
        parsed.read("attr-dict : type(result)")

    def evaluate(self, number: int) -> int:
        return wrapped(-number, dtype(self.result).bits)

    def fold(self) -> int | None:
        known = constant_of(self.input)
        return None if known is None else self.evaluate(known)

    def negated(self, cpp: Writer) -> Expr:
        type_ = dtype(self.result)
        return narrowed(binary(Expr("0"), "-", operand_as(cpp.atom(self.input), type_, True)), type_)

    def emit(self, cpp: Writer) -> None:
        cpp.define(self.result, self.negated(cpp))


class AbsI(NegI):
    """The magnitude. The lowest number stays as it is."""

    name = "math.absi"

    def evaluate(self, number: int) -> int:
        return wrapped(abs(number), dtype(self.result).bits)

    def emit(self, cpp: Writer) -> None:
        value = cpp.atom(self.input)
        cpp.define(self.result, conditional(binary(value, "<", Expr("0")), self.negated(cpp), value))


class AddUIExtended(Op):
    """The wrapped sum, and whether it wrapped."""

    name = "arith.addui_extended"
    lhs = Operand(SIGNLESS, same_as="sum")
    rhs = Operand(SIGNLESS, same_as="sum")
    sum = Result(SIGNLESS)
    overflow = Result(I1)

    syntax = " $lhs, $rhs attr-dict : type(sum), type(overflow)"
    pure = True

    def result_names(self) -> tuple[str, str]:
        return "sum", "overflow"

    def evaluate(self, lhs: int, rhs: int) -> tuple[int, int]:
        bits = dtype(self.sum).bits
        whole = read_as(lhs, bits, True) + read_as(rhs, bits, True)
        return wrapped(whole, bits), whole >> bits

    def emit(self, cpp: Writer) -> None:
        type_ = dtype(self.sum)
        lhs, rhs = (operand_as(cpp.atom(value), type_, True) for value in self.inputs)
        cpp.declare(self.sum, narrowed(binary(lhs, "+", rhs), type_))
        if cpp.is_needed(self.overflow):
            cpp.declare(self.overflow, binary(operand_as(cpp[self.sum], type_, True), "<", lhs))


class MulSIExtended(Op):
    """The low and the high half of the whole product."""

    name = "arith.mulsi_extended"
    lhs = Operand(SIGNLESS, same_as="low")
    rhs = Operand(SIGNLESS, same_as="low")
    low = Result(SIGNLESS)
    high = Result(SIGNLESS, same_as="low")

    syntax = " $lhs, $rhs attr-dict : type(low)"
    pure = True
    unsigned: ClassVar[bool] = False

    def result_names(self) -> tuple[str, str]:
        return "low", "high"

    def evaluate(self, lhs: int, rhs: int) -> tuple[int, int]:
        bits = dtype(self.low).bits
        whole = read_as(lhs, bits, self.unsigned) * read_as(rhs, bits, self.unsigned)
        return wrapped(whole, bits), wrapped(whole >> bits, bits)

    def emit(self, cpp: Writer) -> None:
        type_ = dtype(self.low)
        lhs, rhs = (cast("uint64_t", operand_as(cpp.atom(v), type_, self.unsigned)) for v in self.inputs)
        whole = binary(lhs, "*", rhs)
        if cpp.is_needed(self.low):
            cpp.declare(self.low, narrowed(whole, type_))
        if cpp.is_needed(self.high) and type_.bits < 64:
            cpp.declare(self.high, narrowed(binary(whole, ">>", Expr(str(type_.bits))), type_))
        elif cpp.is_needed(self.high):
            cpp.preamble["ptopy_high_product"] = _HIGH_PRODUCT
            high = call("ptopy_high_product", lhs, rhs, "false" if self.unsigned else "true")
            cpp.declare(self.high, narrowed(high, type_))


class MulUIExtended(MulSIExtended):
    name = "arith.mului_extended"
    unsigned = True
