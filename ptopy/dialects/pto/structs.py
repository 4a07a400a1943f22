"""Structs of scalars on the stack. A value is the struct's address, so a callee's writes are seen."""

from __future__ import annotations

from xdsl.ir import TypeAttribute
from xdsl.irdl import irdl_op_definition, traits_def
from xdsl.parser import AttrParser

from ptopy.diagnostics import either
from ptopy.dialects.pto.arrays import DeclareOnStack
from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.utils.attributes import Interned, text_of
from ptopy.dialects.utils.constraints import ANY, Constraint
from ptopy.dialects.utils.fields import operand_def, prop_def, result_def
from ptopy.dialects.utils.properties import INT64_ARRAY
from ptopy.dialects.utils.traits import Removable
from ptopy.target import Arch

_FLOATS = ("f16", "bf16", "f32", "f64")
_SCALARS = {*_FLOATS, *(f"{sign}i{bits}" for sign in ("", "s", "u") for bits in (8, 16, 32, 64))}


class StructType(Interned, TypeAttribute):
    """`StructType(fields)`, where a field is a key of `DTYPES` or a `StructType`."""

    name = "pto.struct"

    @property
    def fields(self) -> tuple[str | StructType, ...]:
        return self.data  # type: ignore[no-any-return]

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> object:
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


STRUCT = Constraint.of(StructType, "a struct")


@irdl_op_definition
class DeclareStructOp(DeclareOnStack):
    """A struct whose fields start undefined."""

    name = "pto.declare_struct"
    s = result_def(STRUCT)

    SYNTAX = "attr-dict -> type(s)"


class StructAccess(PtoOp):
    """`path` is one field index for each level, and ends at a scalar."""

    s = operand_def(STRUCT)
    path = prop_def(INT64_ARRAY)

    def verify_op(self, arch: Arch) -> None:
        reached: str | StructType = self.s.type
        for index in self.path.get_values():
            if isinstance(reached, str):
                raise self.error(
                    f"has the path {list(self.path.get_values())}, which goes on past the scalar {reached}"
                )
            if not 0 <= index < len(reached.fields):
                raise self.error(f"expects a field index from 0 to {len(reached.fields) - 1}, got {index}")
            reached = reached.fields[index]
        if not isinstance(reached, str):
            raise self.error(
                f"expects the path to end at a scalar, got {reached}", "add an index to the path"
            )
        if (found := text_of((*self.operands, *self.results)[1].type)) != reached:
            raise self.error(f"expects value to have the type of the field, {reached}, got {found}")


@irdl_op_definition
class StructGetOp(StructAccess):
    """The field at a path."""

    name = "pto.struct_get"
    value = result_def(ANY)

    SYNTAX = " $s $path attr-dict : type(s) -> type(value)"
    traits = traits_def(Removable())


@irdl_op_definition
class StructSetOp(StructAccess):
    """Change the field at a path."""

    name = "pto.struct_set"
    s = operand_def(STRUCT)
    value = operand_def(ANY)

    SYNTAX = " $s $path, $value attr-dict : type(s), type(value)"
