"""The rarer integer ops: magnitude, and sums and products that keep their overflow."""

from __future__ import annotations

from ptopy.dialects.constraints import I1, SIGNLESS
from ptopy.ir import Op, Operand, Result
from ptopy.ir.format import Parsed, skip_promises


class AbsI(Op):
    """The magnitude. The lowest number stays as it is."""

    name = "math.absi"
    input = Operand(SIGNLESS, same_as="result")
    result = Result(SIGNLESS)

    syntax = " $input attr-dict : type(result)"
    pure = True

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parsed.read("$input")
        skip_promises(parsed)
        parsed.read("attr-dict : type(result)")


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


class _MulExtended(Op):
    lhs = Operand(SIGNLESS, same_as="low")
    rhs = Operand(SIGNLESS, same_as="low")
    low = Result(SIGNLESS)
    high = Result(SIGNLESS, same_as="low")

    syntax = " $lhs, $rhs attr-dict : type(low)"
    pure = True

    def result_names(self) -> tuple[str, str]:
        return "low", "high"


class MulSIExtended(_MulExtended):
    """The low and the high half of the whole product."""

    name = "arith.mulsi_extended"


class MulUIExtended(_MulExtended):
    name = "arith.mului_extended"
