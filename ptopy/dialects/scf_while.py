"""The rarer structured ops: loops with a condition, and regions that run once."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from xdsl.ir import Block, SSAValue

from ptopy.dialects.constraints import ANY, I1, check_types, types_text
from ptopy.dialects.scf import StructuredOp, parse_assignments, parse_result_types, print_assignments
from ptopy.ir import Op, Operand, Operands, Results, text_of
from ptopy.ir.format import Parsed, write
from ptopy.target import Arch

if TYPE_CHECKING:
    from xdsl.printer import Printer


class Condition(Op):
    """End the first region of a `while`: go on to the body with these values, or leave with them."""

    name = "scf.condition"
    condition = Operand(I1)
    values = Operands(ANY)

    syntax = "($condition) attr-dict[? $values : type(values)?]"
    is_terminator = True

    def _loop(self) -> While:
        parent = self.enclosing
        if not isinstance(parent, While) or self.parent is not parent.before:
            raise self.error("must end the first region of an scf.while")
        return parent

    def check_context(self, arch: Arch) -> None:
        check_types(self, "operands", self.values, self._loop().result_types)


class While(StructuredOp):
    """Run `before`, and for as long as its condition holds, `after` and then `before` again."""

    name = "scf.while"
    initial = Operands(ANY)
    outputs = Results(ANY)

    region_count = 2

    @property
    def before(self) -> Block:
        return self.regions[0].block

    @property
    def after(self) -> Block:
        return self.regions[1].block

    def _yield_targets(self) -> Sequence[SSAValue]:
        return self.before.args

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parser = parsed.parser
        names = parse_assignments(parsed, "initial") if parsed.peek() == "(" else []
        parser.parse_characters(":")
        start, signature = parser.pos, parser.parse_function_type()
        inputs = signature.inputs.data
        if len(inputs) != len(names):
            parser.raise_error(
                f"expected {len(names)} input types, one for each value, got {len(inputs)}", start
            )
        parsed.types |= {"initial": inputs, "outputs": signature.outputs.data}
        parsed.regions.append(parser.parse_region([n.resolve(t) for n, t in zip(names, inputs, strict=True)]))
        parser.parse_characters("do")
        parsed.regions.append(parser.parse_region())
        if parser.parse_optional_keyword("attributes"):
            parsed.read("attr-dict")

    def print(self, printer: Printer) -> None:
        if self.initial:
            printer.print_string(" ")
            print_assignments(printer, self.before.args, self.initial)
        printer.print_string(" : ")
        printer.print_function_type(self.operand_types, self.result_types)
        printer.print_string(" ")
        printer.print_region(self.regions[0], print_entry_block_args=False)
        printer.print_string(" do ")
        printer.print_region(self.regions[1])
        printer.print_op_attributes(self.attributes, print_keyword=True)

    def check(self, arch: Arch) -> None:
        self.check_single_blocks(self.regions[1])
        if len(self.regions[0].blocks) != 1 or not isinstance(self.before.last_op, Condition):
            raise self.error("expects its first region to be one block that ends with scf.condition")
        check_types(self, "arguments of the first region", self.before.args, self.operand_types)
        check_types(self, "arguments of the second region", self.after.args, self.result_types)


class ExecuteRegion(StructuredOp):
    """Run a region once. It may have several blocks."""

    name = "scf.execute_region"
    outputs = Results(ANY)

    region_count = 1

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parsed.types["outputs"] = parse_result_types(parsed.parser)
        parsed.regions.append(parsed.parser.parse_region())
        parsed.read("attr-dict")

    def print(self, printer: Printer) -> None:
        types = self.result_types
        if types:
            printer.print_string(f" -> {text_of(types[0]) if len(types) == 1 else types_text(types)}")
        printer.print_string(" ")
        printer.print_region(self.regions[0])
        write(printer, self, "attr-dict")

    def check(self, arch: Arch) -> None:
        entry = self.regions[0].first_block
        if entry is None or entry.args:
            raise self.error("expects an entry block with no arguments")
