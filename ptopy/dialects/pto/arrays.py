"""Small arrays of scalars on the stack. A value refers to the array, so a callee's writes are seen."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from xdsl.ir import SSAValue, TypeAttribute

from ptopy.dialects.constraints import INDEX, SCALAR
from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.rules import same_dtype
from ptopy.dialects.pto.types import parse_shaped, shape_text
from ptopy.ir import Constraint, Interned, Operand, Operands, Result, users
from ptopy.target import Arch

if TYPE_CHECKING:
    from xdsl.parser import AttrParser


class ArrayType(Interned, TypeAttribute):
    shape: tuple[int, ...]
    dtype: str


class LocalArrayType(ArrayType):
    """`LocalArrayType((shape, dtype))`"""

    name = "pto.local_array"

    def derive(self) -> dict[str, Any]:
        return {"shape": self.data[0], "dtype": self.data[1]}

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> Any:
        parser.parse_characters("<")
        start, (shape, dtype) = parser.pos, parse_shaped(parser)
        if not shape or not all(shape):
            parser.raise_error("a local_array needs at least one axis, and constant extents above 0", start)
        if dtype == "index":
            parser.raise_error("a local_array holds integers or floats, not index", start)
        parser.parse_characters(">")
        return shape, dtype

    def parameter_text(self) -> str:
        return f"<{shape_text(self.shape)}x{self.dtype}>"


class EventIdArrayType(ArrayType):
    """`EventIdArrayType(size)`"""

    name = "pto.eventid_array"
    dtype = "index"

    def derive(self) -> dict[str, Any]:
        return {"shape": (self.data,)}

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> int:
        parser.parse_characters("<")
        start, size = parser.pos, parser.parse_integer(allow_boolean=False)
        if size <= 0:
            parser.raise_error(f"an eventid_array needs a size above 0, got {size}", start)
        parser.parse_characters(">")
        return size

    def parameter_text(self) -> str:
        return f"<{self.data}>"


LOCAL_ARRAY = Constraint.of(LocalArrayType, "a local_array")
EVENT_ID_ARRAY = Constraint.of(EventIdArrayType, "an eventid_array")


class DeclareOnStack(PtoOp):
    """Storage that ends with the region that declares it."""

    removable = True

    def check_context(self, arch: Arch) -> None:
        for user in users(self.results[0]):
            if (
                user.is_terminator
                and not user.successor_count
                and user.parent_region() is self.parent_region()
            ):
                raise self.error(
                    f"must not escape the scope that declares it, but is passed to '{user.name}'",
                    "declare it in the outer scope, and change it in place",
                )


class ArrayAccess(PtoOp):
    """The operands are the array, then one index for each axis, then the value if one is stored."""

    @property
    def subscripts(self) -> tuple[SSAValue, ...]:
        return self.inputs[1:] if self.results else self.inputs[1:-1]

    def check(self, arch: Arch) -> None:
        super().check(arch)
        if len(self.subscripts) != (rank := len(self.inputs[0].type.shape)):
            raise self.error(f"expects {rank} indices, one for each axis, got {len(self.subscripts)}")


class DeclareLocalArray(DeclareOnStack):
    """An array whose elements start undefined."""

    name = "pto.declare_local_array"
    array = Result(LOCAL_ARRAY)

    syntax = "attr-dict -> type(array)"


class LocalArrayGet(ArrayAccess):
    """array[indices]"""

    name = "pto.local_array_get"
    array = Operand(LOCAL_ARRAY)
    indices = Operands(INDEX)
    result = Result(SCALAR)

    syntax = " $array[$indices] attr-dict : type(array) -> type(result)"
    rules = [same_dtype("array result")]
    removable = True


class LocalArraySet(ArrayAccess):
    """array[indices] = value"""

    name = "pto.local_array_set"
    array = Operand(LOCAL_ARRAY)
    indices = Operands(INDEX)
    value = Operand(SCALAR)

    syntax = " $array[$indices], $value attr-dict : type(array), type(value)"
    rules = [same_dtype("array value")]


class DeclareEventIdArray(DeclareOnStack):
    """An array of event ids for the `_dyn` flags, which all start as 0."""

    name = "pto.declare_eventid_array"
    array = Result(EVENT_ID_ARRAY)

    syntax = "attr-dict -> type(array)"


class EventIdArrayGet(ArrayAccess):
    """array[index]"""

    name = "pto.eventid_array_get"
    array = Operand(EVENT_ID_ARRAY)
    index = Operand(INDEX)
    result = Result(INDEX)

    syntax = " $array[$index] attr-dict : type(array)"
    removable = True


class EventIdArraySet(ArrayAccess):
    """array[index] = value"""

    name = "pto.eventid_array_set"
    array = Operand(EVENT_ID_ARRAY)
    index = Operand(INDEX)
    value = Operand(INDEX)

    syntax = " $array[$index], $value attr-dict : type(array)"
