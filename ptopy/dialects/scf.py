"""Structured loops and branches."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from xdsl.ir import Attribute, Block, Region, SSAValue

from ptopy.dialects.constraints import ANY, I1, SIGNLESS, check_types, types_text
from ptopy.ir import (
    INDEX,
    Op,
    Operand,
    Operands,
    Results,
    append,
    constant_of,
    new_block,
    ops_in,
    same_type,
    text_of,
)
from ptopy.ir.format import Parsed, write
from ptopy.target import Arch

if TYPE_CHECKING:
    from xdsl.parser import Parser
    from xdsl.printer import Printer


class StructuredOp(Op):
    """An op whose regions end in `scf.yield`."""

    def _yield_targets(self) -> Sequence[SSAValue]:
        """The values that a yield sets."""
        return self.results

    def check_single_blocks(self, *regions: Region) -> None:
        for region in regions:
            if len(region.blocks) != 1:
                raise self.error(f"expects a region of one block, got {len(region.blocks)}")
            last = ops_in(region.block)[-1:]
            if last and last[0].is_terminator and not isinstance(last[0], Yield):
                raise self.error(f"expects its block to end with scf.yield, got {last[0].name}")


class Yield(Op):
    """Hand values to the next trip, or to the results of the op around it."""

    name = "scf.yield"
    values = Operands(ANY)

    syntax = "attr-dict[? $values : type(values)?]"
    is_terminator = True

    def _targets(self) -> Sequence[SSAValue]:
        parent = self.enclosing
        if not isinstance(parent, StructuredOp):
            raise self.error("must end a region of an scf op")
        return parent._yield_targets()

    def check_context(self, arch: Arch) -> None:
        check_types(self, "operands", self.values, [target.type for target in self._targets()])


def with_yield(region: Region) -> Region:
    """A yield of nothing may be left out."""
    last = None if region.last_block is None else region.last_block.last_op
    if region.last_block is not None and not getattr(last, "is_terminator", False):
        append(region.last_block, Yield.make())
    return region


def parse_result_types(parser: Parser) -> Sequence[Attribute]:
    if not parser.parse_optional_characters("->"):
        return ()
    listed = parser.parse_optional_comma_separated_list(parser.Delimiter.PAREN, parser.parse_type)
    return [parser.parse_type()] if listed is None else listed


def _print_body(printer: Printer, op: Op, region: Region) -> None:
    printer.print_region(region, print_entry_block_args=False, print_block_terminators=bool(op.results))


class For(StructuredOp):
    """A counted loop that may carry values from trip to trip."""

    name = "scf.for"
    lower = Operand(SIGNLESS)
    upper = Operand(SIGNLESS, same_as="lower")
    step = Operand(SIGNLESS, same_as="lower")
    initial = Operands(ANY)
    outputs = Results(ANY)

    region_count = 1

    @classmethod
    def of(cls, lower: SSAValue, upper: SSAValue, step: SSAValue, initial: Sequence[SSAValue] = ()) -> Self:
        """A loop with an empty body, which the caller ends with a `Yield`."""
        types = [value.type for value in initial]
        body = Region(new_block([lower.type, *types]))
        return cls.make(
            lower=lower, upper=upper, step=step, initial=list(initial), outputs=types, regions=[body]
        )

    @property
    def body(self) -> Block:
        return self.regions[0].block

    @property
    def induction(self) -> SSAValue:
        return self.body.args[0]

    @property
    def carried(self) -> Sequence[SSAValue]:
        return self.body.args[1:]

    def _yield_targets(self) -> Sequence[SSAValue]:
        return self.carried

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parser = parsed.parser
        induction = parser.parse_argument(expect_type=False)
        parsed.read("= $lower to $upper step $step")
        carried = parse_assignments(parsed, "initial") if parser.parse_optional_keyword("iter_args") else []
        parsed.types["initial"] = parsed.types["outputs"] = types = parse_result_types(parser)
        if len(types) != len(carried):
            parser.raise_error(f"expected {len(carried)} types, one for each of iter_args, got {len(types)}")
        parsed.types["lower"] = [parser.parse_type() if parser.parse_optional_characters(":") else INDEX]
        arguments = [
            name.resolve(t)
            for name, t in zip([induction, *carried], [*parsed.types["lower"], *types], strict=True)
        ]
        parsed.regions.append(with_yield(parser.parse_region(arguments)))
        parsed.read("attr-dict")

    def print(self, printer: Printer) -> None:
        printer.print_string(" ")
        printer.print_ssa_value(self.induction)
        write(printer, self, " = $lower to $upper step $step")
        if self.initial:
            printer.print_string(" iter_args")
            print_assignments(printer, self.carried, self.initial)
            printer.print_string(f" -> {types_text(self.result_types)}")
        printer.print_string(" " if same_type(self.lower.type, INDEX) else f"  : {text_of(self.lower.type)} ")
        _print_body(printer, self, self.regions[0])
        write(printer, self, "attr-dict")

    def check(self, arch: Arch) -> None:
        self.check_single_blocks(self.regions[0])
        check_types(self, "iter_args", self.initial, self.result_types)
        check_types(self, "block arguments", self.body.args, [self.lower.type, *self.result_types])

    def check_context(self, arch: Arch) -> None:
        if (step := constant_of(self.step)) is not None and step <= 0:
            raise self.error(
                f"expects a step that is positive, got {step}", "count up, and subtract in the body"
            )


def parse_assignments(parsed: Parsed, field: str) -> list[Parser.UnresolvedArgument]:
    """`(%a = %x, ...)`: the names are returned, and the values go to an operand field."""
    parser, values = parsed.parser, []

    def assignment() -> Parser.UnresolvedArgument:
        name = parser.parse_argument(expect_type=False)
        parser.parse_characters("=")
        values.append(parser.parse_unresolved_operand())
        return name

    names = parser.parse_comma_separated_list(parser.Delimiter.PAREN, assignment)
    parsed.operands[field] = values
    return names


def print_assignments(printer: Printer, names: Sequence[SSAValue], values: Sequence[SSAValue]) -> None:
    printer.print_string("(")
    pairs = zip(names, values, strict=True)
    printer.print_list(pairs, lambda pair: printer.print_list(pair, printer.print_ssa_value, " = "))
    printer.print_string(")")


class If(StructuredOp):
    """A branch. The `else` region may be empty when there are no results."""

    name = "scf.if"
    condition = Operand(I1)
    outputs = Results(ANY)

    region_count = 2

    @classmethod
    def of(cls, condition: SSAValue, outputs: Sequence[Attribute] = (), *, with_else: bool = False) -> Self:
        """A branch with empty blocks, which the caller ends with a `Yield`."""
        regions = [Region(new_block()), Region(new_block() if with_else or outputs else ())]
        return cls.make(condition=condition, outputs=list(outputs), regions=regions)

    @property
    def then_block(self) -> Block:
        return self.regions[0].block

    @property
    def else_block(self) -> Block | None:
        return self.regions[1].first_block

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parser = parsed.parser
        parsed.read("$condition")
        parsed.types["outputs"] = parse_result_types(parser)
        parsed.regions.append(with_yield(parser.parse_region(())))
        parsed.regions.append(
            with_yield(parser.parse_region(())) if parser.parse_optional_keyword("else") else Region()
        )
        parsed.read("attr-dict")

    def print(self, printer: Printer) -> None:
        write(printer, self, " $condition ")
        if self.results:
            printer.print_string(f"-> {types_text(self.result_types)} ")
        _print_body(printer, self, self.regions[0])
        if self.else_block is not None:
            printer.print_string(" else ")
            _print_body(printer, self, self.regions[1])
        write(printer, self, "attr-dict")

    def check(self, arch: Arch) -> None:
        if self.results and self.else_block is None:
            raise self.error("has results, so it must have an else block")
        self.check_single_blocks(*self.regions[: 1 if self.else_block is None else 2])
        if any(block.args for region in self.regions for block in region.blocks):
            raise self.error("expects blocks with no arguments")
