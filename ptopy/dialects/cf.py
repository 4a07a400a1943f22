"""Branches between blocks."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from xdsl.ir import Block, SSAValue

from ptopy.backend.cpp import Writer
from ptopy.dialects.constraints import ANY, I1
from ptopy.dialects.func import check_types
from ptopy.ir import Op, Operand, Operands
from ptopy.ir.format import Parsed, write
from ptopy.target import Arch

if TYPE_CHECKING:
    from xdsl.printer import Printer


class BranchOp(Op):
    """Its last operand fields hold the arguments of each successor."""

    is_terminator = True

    def edges(self) -> list[tuple[Block, Sequence[SSAValue]]]:
        """Each successor, with the values for its arguments."""
        fields = self.operand_fields[-self.successor_count :]
        return [(block, field.values(self)) for block, field in zip(self.successors, fields, strict=True)]

    def handovers(self) -> Iterable[tuple[SSAValue, SSAValue]]:
        return (pair for block, values in self.edges() for pair in zip(values, block.args, strict=True))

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
        for block, values in self.edges():
            if block.parent is None or block is block.parent.first_block:
                raise self.error("cannot branch to the entry block")
            check_types(self, "block arguments", values, block.arg_types)

    @staticmethod
    def jump(cpp: Writer, block: Block, values: Sequence[SSAValue]) -> None:
        cpp.assign(block.args, values)
        cpp.line(f"goto {cpp.labels[block]};")


class Branch(BranchOp):
    """Go to a block."""

    name = "cf.br"
    values = Operands(ANY)

    syntax = ""
    successor_count = 1

    def emit(self, cpp: Writer) -> None:
        self.jump(cpp, *self.edges()[0])


class ConditionalBranch(BranchOp):
    """Go to the first block if the condition holds, and else to the second."""

    name = "cf.cond_br"
    condition = Operand(I1)
    then_values = Operands(ANY)
    else_values = Operands(ANY)

    syntax = " $condition,"
    successor_count = 2

    def emit(self, cpp: Writer) -> None:
        for head, edge in zip((f"if ({cpp[self.condition]})", "else"), self.edges(), strict=True):
            with cpp.braces(head):
                self.jump(cpp, *edge)
