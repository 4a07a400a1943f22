"""Small arrays of scalars on the stack. A value refers to the array, so a callee's writes are seen."""

from collections.abc import Iterable, Sequence
from typing import Self

from xdsl.ir import Attribute, SSAValue, TypeAttribute
from xdsl.irdl import irdl_op_definition, traits_def
from xdsl.parser import AttrParser

from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.rules import same_dtype
from ptopy.dialects.pto.types import parse_shaped, shape_text
from ptopy.dialects.utils.attributes import Interned, dtype_name
from ptopy.dialects.utils.constraints import INDEX, SCALAR, Constraint
from ptopy.dialects.utils.fields import operand_def, result_def, var_operand_def
from ptopy.dialects.utils.traits import Removable, is_terminator
from ptopy.dialects.utils.traversal import users
from ptopy.target import Arch


class ArrayType(Interned, TypeAttribute):
    shape: tuple[int, ...]
    dtype: str


class LocalArrayType(ArrayType):
    name = "pto.local_array"

    def __new__(cls, element: Attribute | str, shape: Iterable[int]) -> Self:
        return cls.new((tuple(shape), dtype_name(element)))

    def derive(self) -> dict[str, object]:
        return {"shape": self.data[0], "dtype": self.data[1]}

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> object:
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

    def derive(self) -> dict[str, object]:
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

    traits = traits_def(Removable())

    def verify_context(self, arch: Arch) -> None:
        for user in users(self.results[0]):
            if is_terminator(user) and not user.successors and user.parent_region() is self.parent_region():
                raise self.error(
                    f"must not escape the scope that declares it, but is passed to '{user.name}'",
                    "declare it in the outer scope, and change it in place",
                )


class ArrayAccess(PtoOp):
    """The operands are the array, then one index for each axis, then the value if one is stored."""

    @property
    def subscripts(self) -> Sequence[SSAValue]:
        return self.operands[1:] if self.results else self.operands[1:-1]

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        if len(self.subscripts) != (rank := len(self.operands[0].type.shape)):
            raise self.error(f"expects {rank} indices, one for each axis, got {len(self.subscripts)}")


@irdl_op_definition
class DeclareLocalArrayOp(DeclareOnStack):
    """An array whose elements start undefined."""

    name = "pto.declare_local_array"
    array = result_def(LOCAL_ARRAY)

    SYNTAX = "attr-dict -> type(array)"


@irdl_op_definition
class LocalArrayGetOp(ArrayAccess):
    """array[indices]"""

    name = "pto.local_array_get"
    array = operand_def(LOCAL_ARRAY)
    indices = var_operand_def(INDEX)
    result = result_def(SCALAR)

    SYNTAX = " $array[$indices] attr-dict : type(array) -> type(result)"
    RULES = [same_dtype("array result")]
    traits = traits_def(Removable())


@irdl_op_definition
class LocalArraySetOp(ArrayAccess):
    """array[indices] = value"""

    name = "pto.local_array_set"
    array = operand_def(LOCAL_ARRAY)
    indices = var_operand_def(INDEX)
    value = operand_def(SCALAR)

    SYNTAX = " $array[$indices], $value attr-dict : type(array), type(value)"
    RULES = [same_dtype("array value")]


@irdl_op_definition
class DeclareEventIdArrayOp(DeclareOnStack):
    """An array of event ids for the `_dyn` flags, which all start as 0."""

    name = "pto.declare_eventid_array"
    array = result_def(EVENT_ID_ARRAY)

    SYNTAX = "attr-dict -> type(array)"


@irdl_op_definition
class EventIdArrayGetOp(ArrayAccess):
    """array[index]"""

    name = "pto.eventid_array_get"
    array = operand_def(EVENT_ID_ARRAY)
    index = operand_def(INDEX)
    result = result_def(INDEX)

    SYNTAX = " $array[$index] attr-dict : type(array)"
    traits = traits_def(Removable())


@irdl_op_definition
class EventIdArraySetOp(ArrayAccess):
    """array[index] = value"""

    name = "pto.eventid_array_set"
    array = operand_def(EVENT_ID_ARRAY)
    index = operand_def(INDEX)
    value = operand_def(INDEX)

    SYNTAX = " $array[$index], $value attr-dict : type(array)"
