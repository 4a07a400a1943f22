"""Branches between blocks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from xdsl.ir import Block, SSAValue

from ptopy.dialects.constraints import ANY, I1, check_types
from ptopy.ir import Op, Operand, Operands
from ptopy.ir.format import Parsed, write
from ptopy.target import Arch

if TYPE_CHECKING:
    from xdsl.printer import Printer


class BranchOp(Op):
    """Its last operand fields hold the arguments of each successor."""

    is_terminator = True

    def _edges(self) -> list[tuple[Block, Sequence[SSAValue]]]:
        """Each successor, with the values for its arguments."""
        fields = self.operand_fields[-self.successor_count :]
        return [(block, field.values(self)) for block, field in zip(self.successors, fields, strict=True)]

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parsed.read(cls.syntax)
        for index, field in enumerate(cls.operand_fields[-cls.successor_count :]):
            parsed.read("," if index else "")
            parsed.successors.append(parsed.parser.parse_successor())
            parsed.read(f"[?(${field.name} : type({field.name}))?]")
        parsed.read("attr-dict")

    def print(self, printer: Printer) -> None:
        write(printer, self, self.syntax)
        for index, field in enumerate(self.operand_fields[-self.successor_count :]):
            printer.print_string(", " if index else " ")
            printer.print_block_name(self.successors[index])
            write(printer, self, f"[?(${field.name} : type({field.name}))?]")
        write(printer, self, "attr-dict")

    def check_context(self, arch: Arch) -> None:
        for block, values in self._edges():
            if block.parent is None or block is block.parent.first_block:
                raise self.error("cannot branch to the entry block")
            check_types(self, "block arguments", values, block.arg_types)


class Branch(BranchOp):
    """Go to a block."""

    name = "cf.br"
    values = Operands(ANY)

    syntax = ""
    successor_count = 1


class ConditionalBranch(BranchOp):
    """Go to the first block if the condition holds, and else to the second."""

    name = "cf.cond_br"
    condition = Operand(I1)
    then_values = Operands(ANY)
    else_values = Operands(ANY)

    syntax = " $condition,"
    successor_count = 2
