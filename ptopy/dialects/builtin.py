"""Modules, and the cast that changes only a type's signedness."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Region, SSAValue

from ptopy.dialects.constraints import ANY
from ptopy.ir import STRING, Op, Operand, OptionalProp, Result, append, new_block, ops_in
from ptopy.ir.format import Parsed
from ptopy.target import Arch

if TYPE_CHECKING:
    from xdsl.printer import Printer


class Module(Op, ModuleOp):
    """Holds functions or further modules. It is an xDSL `ModuleOp`, so a `ModulePass` takes it."""

    name = "builtin.module"
    symbol = OptionalProp(STRING, key="sym_name")

    region_count = 1
    needs_terminator = False
    is_isolated = True

    @classmethod
    def around(cls, ops: Sequence[Op] = ()) -> Self:
        """A new module that holds these detached ops."""
        block = new_block()
        for op in ops:
            append(block, op)
        return cls.make(regions=[Region(block)])

    @property
    def block(self) -> Block:
        return self.regions[0].block

    @property
    def members(self) -> list[Op]:
        return ops_in(self.block)

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        if (symbol := parsed.parser.parse_optional_symbol_name()) is not None:
            parsed.properties["sym_name"] = symbol
        if parsed.parser.parse_optional_keyword("attributes"):
            parsed.read("attr-dict")
        region = parsed.parser.parse_region()
        parsed.regions.append(region if region.blocks else Region(new_block()))

    def print(self, printer: Printer) -> None:
        if self.symbol is not None:
            printer.print_string(" ")
            printer.print_symbol_name(self.symbol)
        printer.print_op_attributes(self.attributes, print_keyword=True)
        printer.print_string(" ")
        printer.print_region(self.regions[0], print_empty_block=False)

    def check(self, arch: Arch) -> None:
        if len(self.regions[0].blocks) != 1 or self.block.args:
            raise self.error("expects one block with no arguments")

    def check_context(self, arch: Arch) -> None:
        seen: dict[str, Op] = {}
        for op in self.members:
            symbol = getattr(op, "symbol", None)
            if symbol is not None and seen.setdefault(symbol, op) is not op:
                raise op.error(f"is a redefinition of symbol '{symbol}'").note(
                    "the first is here", seen[symbol].where
                )


class ConversionCast(Op):
    """The same bits under another type, as from i32 to ui32."""

    name = "builtin.unrealized_conversion_cast"
    input = Operand(ANY)
    result = Result(ANY)

    syntax = " $input : type(input) to type(result) attr-dict"
    pure = True

    def aliased(self) -> SSAValue | None:
        return self.input if hasattr(self.result.type, "space") else None
