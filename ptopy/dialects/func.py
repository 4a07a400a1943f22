"""Functions, calls and returns."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, FunctionType
from xdsl.ir import Attribute, Block, Region, SSAValue

from ptopy.dialects.builtin import Module
from ptopy.dialects.constraints import ANY, check_types, types_text
from ptopy.ir import (
    STRING,
    SYMBOL,
    Kind,
    Op,
    Operands,
    OptionalProp,
    Prop,
    Results,
    new_block,
)
from ptopy.ir.format import Parsed, write
from ptopy.target import Arch

if TYPE_CHECKING:
    from xdsl.parser import Parser
    from xdsl.printer import Printer

_VISIBILITIES = ("public", "private", "nested")
_DICTIONARIES: Kind[Any] = Kind("an array of dictionaries", ArrayAttr)


class Func(Op):
    """A function, or a declaration if it has no body."""

    name = "func.func"
    symbol = Prop(STRING, key="sym_name")
    function_type = Prop(Kind[FunctionType]("a function type", FunctionType))
    visibility = OptionalProp(STRING, key="sym_visibility")
    arg_attrs = OptionalProp(_DICTIONARIES)
    res_attrs = OptionalProp(_DICTIONARIES)

    region_count = 1
    is_isolated = True

    @classmethod
    def of(
        cls, symbol: str, inputs: Sequence[Attribute], outputs: Sequence[Attribute] = (), *, body: bool = True
    ) -> Self:
        """A function with an empty entry block, or a private declaration."""
        return cls.make(
            symbol=symbol,
            function_type=FunctionType.from_lists(inputs, outputs),
            visibility=None if body else "private",
            regions=[Region(new_block(inputs) if body else ())],
        )

    @property
    def input_types(self) -> Sequence[Attribute]:
        return self.function_type.inputs.data

    @property
    def output_types(self) -> Sequence[Attribute]:
        return self.function_type.outputs.data

    @property
    def is_declaration(self) -> bool:
        return self.regions[0].first_block is None

    @property
    def entry_block(self) -> Block:
        block = self.regions[0].first_block
        assert block is not None, "a declaration has no body"
        return block

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parser = parsed.parser
        if visibility := parser.parse_optional_keyword_in(_VISIBILITIES):
            parsed.properties["sym_visibility"] = STRING.wrap(visibility)
        parsed.properties["sym_name"] = parser.parse_symbol_name()
        inputs = parser.parse_comma_separated_list(parser.Delimiter.PAREN, lambda: _parse_parameter(parser))
        outputs: list[Any] = []
        if parser.parse_optional_characters("->"):
            listed = parser.parse_optional_comma_separated_list(
                parser.Delimiter.PAREN, lambda: _parse_parameter(parser)
            )
            outputs = [(None, parser.parse_type(), {})] if listed is None else listed
        parsed.properties["function_type"] = FunctionType.from_lists(
            [p[1] for p in inputs], [p[1] for p in outputs]
        )
        for key, parameters in (("arg_attrs", inputs), ("res_attrs", outputs)):
            if any(attributes for *_, attributes in parameters):
                parsed.properties[key] = ArrayAttr(
                    [DictionaryAttr(attributes) for *_, attributes in parameters]
                )
        if parser.parse_optional_keyword("attributes"):
            parsed.read("attr-dict")
        arguments = [argument for argument, *_ in inputs if argument is not None]
        if parsed.peek() == "{" and 0 < len(arguments) < len(inputs):
            parser.raise_error("expected a name for every argument of a function with a body", parsed.start)
        body = parser.parse_optional_region(arguments or None)
        if body is not None and body.first_block is None:
            parser.raise_error("expected a function body that is not empty", parsed.start)
        parsed.regions.append(body or Region())

    def print(self, printer: Printer) -> None:
        printer.print_string(f" {self.visibility} " if self.visibility else " ")
        printer.print_symbol_name(self.symbol)
        _print_parameters(
            printer, self.input_types, self.arg_attrs, () if self.is_declaration else self.entry_block.args
        )
        if len(self.output_types) == 1 and self.res_attrs is None:
            printer.print_string(" -> ")
            printer.print_attribute(self.output_types[0])
        elif self.output_types:
            printer.print_string(" -> ")
            _print_parameters(printer, self.output_types, self.res_attrs, ())
        printer.print_op_attributes(self.attributes, print_keyword=True)
        if not self.is_declaration:
            printer.print_string(" ")
            printer.print_region(self.regions[0], print_entry_block_args=False)

    def check(self, arch: Arch) -> None:
        from ptopy.dialects.functions import is_entry

        if self.visibility not in (None, *_VISIBILITIES):
            raise self.error(f"expects the visibility public, private or nested, got '{self.visibility}'")
        for attributes, types in ((self.arg_attrs, self.input_types), (self.res_attrs, self.output_types)):
            if attributes is not None and [type(each) for each in attributes.data] != [DictionaryAttr] * len(
                types
            ):
                raise self.error("expects one dictionary of attributes for each argument and result")
        if not self.is_declaration:
            check_types(self, "entry block arguments", self.entry_block.args, self.input_types)
        elif is_entry(self):
            raise self.error("is marked as an entry, which is only valid on function definitions")
        elif self.visibility in (None, "public"):
            raise self.error("is a declaration, which cannot be public", "write func.func private")
        if is_entry(self) and self.output_types:
            raise self.error(f"is an entry and must return void, got {types_text(self.output_types)}")

    def check_context(self, arch: Arch) -> None:
        if not isinstance(self.enclosing, Module | None):
            raise self.error("must stand directly in a module")


def _parse_parameter(parser: Parser) -> tuple[Any, Attribute, dict[str, Attribute]]:
    argument = parser.parse_optional_argument()
    type_ = parser.parse_type() if argument is None else argument.type
    attributes = parser.parse_optional_attr_dict()
    if (location := parser.parse_optional_location()) is not None and argument is not None:
        argument.location = location
    return argument, type_, attributes


def _print_parameters(
    printer: Printer, types: Sequence[Attribute], attributes: Any, values: Sequence[SSAValue]
) -> None:
    printer.print_string("(")
    for index, type_ in enumerate(types):
        printer.print_string(", " if index else "")
        if values:
            printer.print_ssa_value(values[index])
            printer.print_string(": ")
        printer.print_attribute(type_)
        printer.print_op_attributes({} if attributes is None else attributes.data[index].data)
    printer.print_string(")")


class Return(Op):
    """Leave the function with its results."""

    name = "func.return"
    values = Operands(ANY)

    syntax = "attr-dict[? $values : type(values)?]"
    is_terminator = True

    def check_context(self, arch: Arch) -> None:
        function = self.enclosing
        if not isinstance(function, Func):
            raise self.error("must stand directly in a function")
        check_types(self, "operands", self.values, function.output_types)


class Call(Op):
    """Call a function of the same module."""

    name = "func.call"
    arguments = Operands(ANY)
    outputs = Results(ANY)
    callee = Prop(SYMBOL)

    syntax = " $callee($arguments) attr-dict : "

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parsed.read(cls.syntax)
        signature = parsed.parser.parse_function_type()
        parsed.types |= {"arguments": signature.inputs.data, "outputs": signature.outputs.data}

    def print(self, printer: Printer) -> None:
        write(printer, self, self.syntax)
        printer.print_function_type(self.operand_types, self.result_types)

    def check_context(self, arch: Arch) -> None:
        from ptopy.dialects.functions import callee_of

        check_types(self, "operands", self.arguments, callee_of(self).input_types)
        check_types(self, "results", self.outputs, callee_of(self).output_types)
