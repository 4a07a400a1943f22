"""Structs of scalars on the stack. A value is the struct's address, so a callee's writes are seen."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import DenseArrayBase
from xdsl.ir import Attribute, TypeAttribute

from ptopy.diagnostics import either
from ptopy.dialects.constraints import ANY
from ptopy.dialects.pto.arrays import DeclareOnStack
from ptopy.dialects.pto.base import PtoOp
from ptopy.ir import I64, Constraint, Interned, Kind, Operand, Prop, Result, same_type, text_of
from ptopy.target import Arch

if TYPE_CHECKING:
    from xdsl.parser import AttrParser, Parser
    from xdsl.printer import Printer

_FLOATS = ("f16", "bf16", "f32", "f64")
_SCALARS = {*_FLOATS, *(f"{sign}i{bits}" for sign in ("", "s", "u") for bits in (8, 16, 32, 64))}


class StructType(Interned, TypeAttribute):
    """`StructType(fields)`, where a field is a key of `DTYPES` or a `StructType`."""

    name = "pto.struct"

    @property
    def fields(self) -> tuple[str | StructType, ...]:
        return self.data  # type: ignore[no-any-return]

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> Any:
        def field() -> str | StructType:
            start, type_ = parser.pos, parser.parse_type()
            if isinstance(type_, StructType):
                return type_
            if text_of(type_) not in _SCALARS:
                allowed = either(["an integer of 8 to 64 bits", *_FLOATS, "a struct"])
                parser.raise_error(f"expected a field of '!pto.struct' to be {allowed}, got {type_}", start)
            return text_of(type_)

        start, fields = parser.pos, parser.parse_comma_separated_list(parser.Delimiter.ANGLE, field)
        if not fields:
            parser.raise_error("'!pto.struct' needs at least one field", start)
        return tuple(fields)

    def parameter_text(self) -> str:
        return f"<{', '.join(map(str, self.fields))}>"


class _Path(Kind[tuple[int, ...]]):
    def accepts(self, attribute: Attribute) -> bool:
        return isinstance(attribute, DenseArrayBase) and same_type(attribute.elt_type, I64)

    def wrap(self, value: tuple[int, ...]) -> Attribute:
        return DenseArrayBase.from_list(I64, value)

    def unwrap(self, attribute: Any) -> tuple[int, ...]:
        return tuple(attribute.get_values())

    def parse(self, parser: Parser) -> Attribute:
        start = parser.pos
        path = parser.parse_comma_separated_list(parser.Delimiter.SQUARE, parser.parse_integer)
        if any(abs(index) >= 2**63 for index in path):
            parser.raise_error("a field index does not fit in i64", start)
        return self.wrap(tuple(path))

    def print(self, printer: Printer, attribute: Any) -> None:
        printer.print_string(str(list(self.unwrap(attribute))))


STRUCT = Constraint.of(StructType, "a struct")


class DeclareStruct(DeclareOnStack):
    """A struct whose fields start undefined."""

    name = "pto.declare_struct"
    s = Result(STRUCT)

    syntax = "attr-dict -> type(s)"


class StructAccess(PtoOp):
    """`path` is one field index for each level, and ends at a scalar."""

    s = Operand(STRUCT)
    path = Prop(_Path("an array of i64"))

    def check(self, arch: Arch) -> None:
        reached: str | StructType = self.s.type
        for index in self.path:
            if isinstance(reached, str):
                raise self.error(f"has the path {list(self.path)}, which goes on past the scalar {reached}")
            if not 0 <= index < len(reached.fields):
                raise self.error(f"expects a field index from 0 to {len(reached.fields) - 1}, got {index}")
            reached = reached.fields[index]
        if not isinstance(reached, str):
            raise self.error(
                f"expects the path to end at a scalar, got {reached}", "add an index to the path"
            )
        if (found := text_of((*self.inputs, *self.results)[1].type)) != reached:
            raise self.error(f"expects value to have the type of the field, {reached}, got {found}")


class StructGet(StructAccess):
    """The field at a path."""

    name = "pto.struct_get"
    value = Result(ANY)

    syntax = " $s $path attr-dict : type(s) -> type(value)"
    removable = True


class StructSet(StructAccess):
    """Change the field at a path."""

    name = "pto.struct_set"
    s = Operand(STRUCT)
    value = Operand(ANY)

    syntax = " $s $path, $value attr-dict : type(s), type(value)"
