"""The custom syntax of an op, written as the text that it prints.

White space is printed as it stands and ignored when parsing. Anything else is a literal, or:

    $x               operand, operands or property x; a property in its short form, as in <PIPE_V>
    $(a, b, c)       those of these operands that are present; the count decides which
    type(a, b)       the types of those present, for operands or results
    bare_type(x)     a type without its name, as in <f32, gm>; the full spelling is read too
    full(x)          a property in its full form; the short one is read too
    props(a, b)      {a = 1, b = 2}, in short forms and in any order
    attr-dict        the other properties and the attributes, with one space before them if there are any
    [? ... ?]        printed if its first field is present; read if the text starts like it
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, cast

from xdsl.dialects.arith import FastMathFlagsAttr, IntegerOverflowAttr
from xdsl.ir import Attribute, Block, Data, Operation, Region, SSAValue
from xdsl.parser import Parser, UnresolvedOperand
from xdsl.printer import Printer

from ptopy.diagnostics import either
from ptopy.dialects.utils.attributes import Interned
from ptopy.dialects.utils.fields import FIELDS, SEGMENT_SIZES, Field, Fields, Property
from ptopy.dialects.utils.properties import Flag, Keyword

_PIECE = re.compile(
    r"(\$|type|bare_type|full|props)\(([\w, ]+)\)|\$(\w+)|( ?attr-dict|\[\?|\?\]|->|\w+|\S|\s)"
)


_GAP = r"\s*+(?://[^\n]*+\s*+)*+"
_NEXT_TOKEN = re.compile(r"[%#!@^]?[\w$.]+|.?").match
_ANOTHER_OPERAND = re.compile(f",{_GAP}%").match
FROM_CONTEXT = "from_context"  # set on an op whose text was completed from other ops


class Parsed:
    """The parts of one op that have been read so far, by field name."""

    def __init__(self, cls: type[Operation], parser: Parser) -> None:
        self.cls = cls
        self.parser = parser
        self.start = parser.pos
        self.operands: dict[str, Sequence[UnresolvedOperand]] = {}
        self.types: dict[str, Sequence[Attribute]] = {}
        self.properties: dict[str, Attribute] = {}
        self.attributes: dict[str, Attribute] = {}
        self.regions: list[Region] = []
        self.successors: list[Block] = []
        self.uses_context = False

    def read(self, syntax: str) -> None:
        for element in _to_parse(self.cls, syntax):
            element.parse(self)

    def peek(self) -> str:
        """The text of the next token."""
        return self.ahead(_NEXT_TOKEN)

    def ahead(self, match: Callable[[str, int], re.Match[str] | None]) -> str:
        """The text that a pattern matches here, which stays unread."""
        found = match(self.parser.lexer.input.content, self.parser.pos)
        return found[0] if found else ""

    def value(self, operand: UnresolvedOperand) -> SSAValue[Any]:
        """The value behind an operand whose type the syntax does not give."""
        values = self.parser.ssa_values.get(operand.operand_name, ())
        if operand.index >= len(values):
            self.parser.raise_error(
                f"use of undeclared SSA value name '%{operand.operand_name}'", operand.span
            )
        return values[operand.index]

    def add_attributes(self, entries: dict[str, Attribute]) -> None:
        """Sort the entries of a dictionary into properties and attributes."""
        keys = FIELDS[self.cls].keys
        for key, attribute in entries.items():
            into = self.properties if key in keys else self.attributes
            if key in into:
                self.parser.raise_error(f"'{key}' is given twice", self.start)
            if key != SEGMENT_SIZES:
                into[key] = attribute

    def _type_of(self, field: Field) -> Attribute | None:
        shared = self.types.get(field.constraint.same_as)
        return shared[0] if shared else field.constraint.only

    def build(self, create: Callable[..., Operation] | None = None) -> Operation:
        """`create` stands in for that of the class, for an op with no successors."""
        # Operands are resolved in their own order: the parser's statement cache relies on it.
        fields, groups = FIELDS[self.cls], []
        for field in fields.operands:
            names = self.operands.get(field.name, ())
            types = self.types.get(field.name) or [self._type_of(field) or self.value(n).type for n in names]
            groups.append(self.parser.resolve_operands(names, types, self.start) if names or types else ())
        result_types: list[Any] = []
        for field in fields.results:
            result_types += self.types.get(field.name, [self._type_of(field)] * field.least)
        operands = fields.flatten(groups, self.properties)
        if create is not None and not self.successors:
            op = create(self.cls, operands, result_types, self.properties, self.attributes, self.regions)
        else:
            op = self.cls.create(
                operands=operands,
                result_types=result_types,
                properties=self.properties,
                attributes=self.attributes,
                successors=self.successors,
                regions=self.regions,
            )
        if self.uses_context:
            vars(op)[FROM_CONTEXT] = True
        return op


_PROMISES: dict[str, type[Data[Any]]] = {"overflow": IntegerOverflowAttr, "fastmath": FastMathFlagsAttr}


def skip_promises(parsed: Parsed) -> None:
    """Read `overflow<...>` and `fastmath<...>`. They only allow more, so the strict meaning stays right."""
    parser = parsed.parser
    while keyword := parser.parse_optional_keyword_in(_PROMISES):
        _PROMISES[keyword].parse_parameter(parser)


def write(printer: Printer, op: Operation, syntax: str, elided: Sequence[str] = ()) -> None:
    """Print `op` by a format. `attr-dict` leaves out the `elided` keys, which are printed elsewhere."""
    elements = _compile(type(op), syntax)
    hidden = {SEGMENT_SIZES, *elided, *(key for element in elements for key in element.keys)}
    for element in elements:
        element.print(printer, op, hidden)


class _Element:
    keys: Sequence[str] = ()  # the properties that it prints
    is_field = True

    def parse(self, parsed: Parsed) -> None:
        raise NotImplementedError

    def print(self, printer: Printer, op: Operation, hidden: set[str]) -> None:
        raise NotImplementedError

    def present(self, op: Operation) -> bool:
        return any(key in op.properties for key in self.keys)


class _Literal(_Element):
    is_field = False

    def __init__(self, text: str) -> None:
        self.text = text
        self.token = text.strip()

    def parse(self, parsed: Parsed) -> None:
        if self.token and parsed.parser.parse_optional_characters(self.token) is None:
            parsed.parser.raise_error(f"expected '{self.token}' in '{parsed.cls.name}'")

    def print(self, printer: Printer, op: Operation, hidden: set[str]) -> None:
        printer.print_string(self.text)


class _Fields(_Element):
    def __init__(self, fields: list[Field]) -> None:
        self.fields = fields

    def values(self, op: Operation) -> list[SSAValue]:
        return [value for field in self.fields for value in field.values(op)]

    def present(self, op: Operation) -> bool:
        return bool(self.values(op))


class _OperandList(_Fields):
    def parse(self, parsed: Parsed) -> None:
        parser, fields = parsed.parser, self.fields
        start = parser.pos
        names = _parse_operand_list(parsed, 1 if len(fields) == 1 and fields[0].most == 1 else None)
        spare = len(names) - sum(field.least for field in fields)
        if spare < 0 or (all(field.most for field in fields) and len(names) > len(fields)):
            wanted = ", ".join(field.name + ("" if field.least else "?") for field in fields)
            parser.raise_error(
                f"'{parsed.cls.name}' op expects ({wanted}) here, got {len(names)} values", start
            )
        for field in fields:
            extra = spare if field.most is None else min(spare, field.most - field.least)
            parsed.operands[field.name], names = names[: field.least + extra], names[field.least + extra :]
            spare -= extra

    def print(self, printer: Printer, op: Operation, hidden: set[str]) -> None:
        printer.print_list(self.values(op), printer.print_ssa_value)


def _parse_operand_list(parsed: Parsed, most: int | None) -> list[UnresolvedOperand]:
    """Stops before a comma that no operand follows."""
    parser = parsed.parser
    first = parser.parse_optional_unresolved_operand()
    names = [] if first is None else [first]
    while names and len(names) != most and parsed.ahead(_ANOTHER_OPERAND):
        parser.parse_characters(",")
        names.append(parser.parse_unresolved_operand())
    return names


class _TypeList(_Fields):
    def parse(self, parsed: Parsed) -> None:
        parser, first = parsed.parser, True
        for field in self.fields:
            count = 1 if field.is_result else len(parsed.operands.get(field.name, ()))
            types = []
            for _ in range(count):
                if not first:
                    parser.parse_characters(",", f" and then the type of {field.name}")
                first = False
                types.append(parser.parse_type())
            while field.is_result and field.most is None and parser.parse_optional_characters(","):
                types.append(parser.parse_type())
            parsed.types[field.name] = types

    def print(self, printer: Printer, op: Operation, hidden: set[str]) -> None:
        printer.print_list([value.type for value in self.values(op)], printer.print_attribute)


class _BareType(_Fields):
    """For a field that takes one class of type."""

    def parse(self, parsed: Parsed) -> None:
        kind, parser = cast(type[Interned], self.fields[0].constraint.kind), parsed.parser
        type_ = kind.new(kind.parse_parameter(parser)) if parsed.peek() == "<" else parser.parse_type()
        parsed.types[self.fields[0].name] = [type_]

    def print(self, printer: Printer, op: Operation, hidden: set[str]) -> None:
        cast(Interned, self.values(op)[0].type).print_parameter(printer)


class _Property(_Element):
    def __init__(self, prop: Property, full: bool = False) -> None:
        self.prop = prop
        self.full = full
        self.keys = (prop.key,)

    def parse(self, parsed: Parsed) -> None:
        parsed.add_attributes({self.prop.key: self.prop.kind.parse(parsed.parser)})

    def print(self, printer: Printer, op: Operation, hidden: set[str]) -> None:
        attribute = op.properties.get(self.prop.key, self.prop.default)
        assert attribute is not None
        if self.full:
            printer.print_attribute(attribute)
        else:
            self.prop.kind.print(printer, attribute)


class _PropertyList(_Element):
    def __init__(self, props: list[Property]) -> None:
        self.entries = {prop.key: _Property(prop) for prop in props}
        self.keys = list(self.entries)

    def parse(self, parsed: Parsed) -> None:
        parser = parsed.parser

        def entry() -> None:
            start, key = parser.pos, parser.parse_identifier()
            if key not in self.entries:
                parser.raise_error(
                    f"'{parsed.cls.name}' op takes {either(self.keys)} here, not '{key}'", start
                )
            parser.parse_characters("=")
            self.entries[key].parse(parsed)

        parser.parse_comma_separated_list(parser.Delimiter.BRACES, entry)

    def print(self, printer: Printer, op: Operation, hidden: set[str]) -> None:
        shown = [e for e in self.entries.values() if e.present(op) or e.prop.default is not None]
        printer.print_string("{")
        for index, entry in enumerate(shown):
            printer.print_string(f"{', ' if index else ''}{entry.prop.key} = ")
            entry.print(printer, op, hidden)
        printer.print_string("}")


class _Dictionary(_Element):
    is_field = False

    def parse(self, parsed: Parsed) -> None:
        if entries := parsed.parser.parse_optional_attr_dict():
            parsed.add_attributes(entries)

    def print(self, printer: Printer, op: Operation, hidden: set[str]) -> None:
        shown = op.properties | op.attributes
        for key, _, default, _ in FIELDS[type(op)].properties.values():
            if default is not None and getattr(op, "PRINTS_DEFAULTS", False):
                shown.setdefault(key, default)
            elif default is not None and shown.get(key) == default:
                del shown[key]
        printer.print_op_attributes({key: shown[key] for key in sorted(shown) if key not in hidden})


class _Group(_Element):
    def __init__(self, elements: list[_Element]) -> None:
        self.elements = elements
        self.keys = [key for element in elements for key in element.keys]
        self.anchor = next(element for element in elements if element.is_field)
        self.tokens = [each for each in elements if not isinstance(each, _Literal) or each.token]
        opening = [
            each.token for each in self.tokens[: self.tokens.index(self.anchor)] if isinstance(each, _Literal)
        ]
        patterns = [rf"{token}(?![\w$.])" if token.isidentifier() else re.escape(token) for token in opening]
        kind = self.anchor.prop.kind if isinstance(self.anchor, _Property) else None
        if isinstance(kind, Keyword | Flag) and not any(map(str.isidentifier, opening)):
            patterns.append(rf"(?:{'|'.join(kind.choices)})(?![\w$.])")
        self.starts = re.compile(_GAP.join(patterns + ["%"] * isinstance(self.anchor, _OperandList))).match

    def parse(self, parsed: Parsed) -> None:
        for element in self.tokens if parsed.ahead(self.starts) else ():
            element.parse(parsed)

    def print(self, printer: Printer, op: Operation, hidden: set[str]) -> None:
        if self.anchor.present(op):
            for element in self.elements:
                element.print(printer, op, hidden)


@cache
def _compile(cls: type[Operation], syntax: str) -> list[_Element]:
    return _elements(cls, _PIECE.finditer(syntax))


@cache
def _to_parse(cls: type[Operation], syntax: str) -> list[_Element]:
    return [each for each in _compile(cls, syntax) if not isinstance(each, _Literal) or each.token]


def _elements(cls: type[Operation], pieces: Iterator[re.Match[str]]) -> list[_Element]:
    elements: list[_Element] = []
    for piece in pieces:
        directive, arguments, single, text = piece.groups()
        if text == "?]":
            break
        if text == "[?":
            elements.append(_Group(_elements(cls, pieces)))
        elif text:
            elements.append(_Dictionary() if text.endswith("attr-dict") else _Literal(text))
        else:
            names = (single or arguments).replace(",", " ").split()
            elements.append(_directive(directive or "$", FIELDS[cls], names))
    return elements


def _directive(name: str, fields: Fields, names: list[str]) -> _Element:
    if name == "props":
        return _PropertyList([fields.properties[each] for each in names])
    if names[0] in fields.properties:
        return _Property(fields.properties[names[0]], full=name == "full")
    return {"$": _OperandList, "type": _TypeList, "bare_type": _BareType}[name](
        [fields.by_name[each] for each in names]
    )
