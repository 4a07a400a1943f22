"""IRDL constraints that can say what they expect, and those on scalar types."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from xdsl.dialects.builtin import VectorType
from xdsl.ir import Attribute, AttributeCovT, Operation, SSAValue
from xdsl.irdl import AttrConstraint, VerificationContext
from xdsl.utils.exceptions import VerifyException

from ptopy.dialects.utils.attributes import dtype_of, same_type, scalar_type, text_of
from ptopy.dialects.utils.locations import op_error
from ptopy.target import DType

T = TypeVar("T", bound=Attribute)


@dataclass(frozen=True, eq=False)
class Constraint(AttrConstraint[AttributeCovT]):
    """`description` completes "expects x to be ...". The last two fields are set by `operand_def`."""

    description: str
    accepts: Callable[[Attribute], bool]
    only: Attribute | None = None  # the one type that it accepts, which the syntax may leave out
    kind: type[Attribute] | None = None  # the one class that it accepts
    effect: int = 0
    same_as: str = ""

    __hash__ = object.__hash__
    __eq__ = object.__eq__

    @staticmethod
    def of(kind: type[T], description: str) -> Constraint[T]:
        return Constraint(description, lambda type_: isinstance(type_, kind), kind=kind)

    @staticmethod
    def exactly(only: T) -> Constraint[T]:
        return Constraint(text_of(only), lambda type_: same_type(type_, only), only)

    @staticmethod
    def scalar(description: str, accepts: Callable[[DType], bool]) -> Constraint[Attribute]:
        return Constraint(description, lambda type_: bool((dtype := dtype_of(type_)) and accepts(dtype)))

    def __or__(self, other: AttrConstraint) -> Constraint[Any]:
        assert isinstance(other, Constraint)
        description = f"{self.description} or {other.description}"
        return Constraint(description, lambda type_: self.accepts(type_) or other.accepts(type_))

    def verify(self, attr: Attribute, constraint_context: VerificationContext) -> None:
        if not self.accepts(attr):
            raise VerifyException(f"expected {self.description}, got {attr}")

    def mapping_type_vars(self, type_var_mapping: object) -> Self:
        return self


ANY: Constraint[Attribute] = Constraint("of any type", lambda _: True)
INDEX, I1, I32, I64, F32 = (Constraint.exactly(scalar_type(name)) for name in "index i1 i32 i64 f32".split())
SCALAR = Constraint.scalar("a scalar", lambda _: True)
INTEGER = Constraint.scalar("an integer or index", lambda dtype: not dtype.is_float)
SIGNLESS = Constraint.scalar("a signless integer or index", lambda dtype: dtype.name[0] == "i")
FLOAT = Constraint.scalar("a float", lambda dtype: dtype.is_float)
# The one vector type: how many records `tmrgsort` took from each list.
MERGE_COUNTS: Constraint[Attribute] = Constraint(
    "vector<4xi16>", lambda type_: type(type_) is VectorType and str(type_) == "vector<4xi16>"
)


def types_text(types: Sequence[Attribute]) -> str:
    return f"({', '.join(map(text_of, types))})"


def check_types(op: Operation, what: str, values: Sequence[SSAValue], wanted: Sequence[Attribute]) -> None:
    found = [value.type for value in values]
    if found != list(wanted):
        raise op_error(op, f"expects {what} of types {types_text(wanted)}, got {types_text(found)}")
