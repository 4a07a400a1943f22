"""The one scalar op that `arith` lacks."""

from __future__ import annotations

from ptopy.dialects.constraints import SIGNLESS
from ptopy.ir import Op, Operand, Result
from ptopy.ir.format import Parsed, skip_promises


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
