"""The operands and results that an op class declares, as typed accessors."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from xdsl.dialects.builtin import DenseArrayBase, i32
from xdsl.ir import Attribute, SSAValue

from ptopy.ir.attrs import dtype_of, same_type, text_of

if TYPE_CHECKING:
    from ptopy.ir.op import Op

T = TypeVar("T", bound=Attribute)

READ, WRITE, READ_WRITE = 1, 2, 3
SEGMENT_SIZES = "operandSegmentSizes"


class Constraint(Generic[T]):
    """The types that a field accepts. `description` completes "expects x to be ..."."""

    def __init__(self, description: str, accepts: Callable[[Any], bool], only: T | None = None) -> None:
        self.description = description
        self.accepts = accepts
        self.only = only  # lets the syntax leave the type out

    @staticmethod
    def of(kind: type[T], description: str) -> Constraint[T]:
        return Constraint(description, lambda type_: isinstance(type_, kind))

    @staticmethod
    def exactly(only: T) -> Constraint[T]:
        return Constraint(text_of(only), lambda type_: same_type(type_, only), only)

    @staticmethod
    def scalar(description: str, accepts: Callable[[Any], bool]) -> Constraint[Any]:
        """`accepts` gets the `DType`."""
        return Constraint(description, lambda type_: bool((dtype := dtype_of(type_)) and accepts(dtype)))

    def __or__(self, other: Constraint[Any]) -> Constraint[Any]:
        description = f"{self.description} or {other.description}"
        return Constraint(description, lambda type_: self.accepts(type_) or other.accepts(type_))


@cache
def segment_sizes(sizes: tuple[int, ...]) -> Attribute:
    return DenseArrayBase.from_list(i32, sizes)


@cache
def _segment_bounds(packed: bytes) -> tuple[int, ...]:
    return (0, *accumulate(i32.unpack(packed, len(packed) // 4)))


class Field(Generic[T]):
    """One named group of operands or results.

    `effect` says whether the op reads or writes the memory behind it. `same_as` names the field
    whose type it shares.
    """

    is_result: ClassVar[bool] = False
    least: ClassVar[int] = 1
    most: ClassVar[int | None] = 1

    def __init__(self, constraint: Constraint[T], effect: int = 0, *, same_as: str = "") -> None:
        self.constraint = constraint
        self.effect = effect
        self.same_as = same_as
        self.name = ""
        self.position = 0
        self.segmented = False
        self.start = 0
        self.stop: int | None = None

    def place(self, name: str, group: list[Field[Any]]) -> None:
        """Work out the slice that holds this field's values, where no segment sizes are needed."""
        self.name, self.position = name, group.index(self)
        variable = [i for i, field in enumerate(group) if field.least != field.most]
        after = len(group) - self.position - 1
        leads = not variable or self.position < variable[0]
        self.segmented = len(variable) > 1 and not leads
        self.start = self.position if leads or self.position == variable[0] else -after - 1
        self.stop = self.position + 1 if leads else -after or None

    def values(self, op: Op) -> tuple[SSAValue[T], ...]:
        all_values: Any = op.results if self.is_result else op._operands
        if self.segmented:
            bounds = _segment_bounds(op.properties[SEGMENT_SIZES].data.data)  # type: ignore[attr-defined]
            return all_values[bounds[self.position] : bounds[self.position + 1]]  # type: ignore[no-any-return]
        return all_values[self.start : self.stop]  # type: ignore[no-any-return]


class Operand(Field[T]):
    def __get__(self, op: Op, owner: object = None) -> SSAValue[T]:
        if op is None:
            return self
        return self.values(op)[0] if self.segmented else op._operands[self.start]  # type: ignore[return-value]


class OptionalOperand(Field[T]):
    least = 0

    def __get__(self, op: Op, owner: object = None) -> SSAValue[T] | None:
        if op is None:
            return self
        if self.segmented and not self.is_result:  # `values`, without the call: every tile has three
            bounds = _segment_bounds(op.properties[SEGMENT_SIZES].data.data)  # type: ignore[attr-defined]
            first = bounds[self.position]
            return op._operands[first] if first < bounds[self.position + 1] else None  # type: ignore[return-value]
        values = self.values(op)
        return values[0] if values else None


class Operands(Field[T]):
    least, most = 0, None

    def __get__(self, op: Op, owner: object = None) -> tuple[SSAValue[T], ...]:
        return self if op is None else self.values(op)


class Result(Field[T]):
    is_result = True

    def __get__(self, op: Op, owner: object = None) -> SSAValue[T]:
        return self if op is None else op.results[self.start]  # type: ignore[return-value]


class OptionalResult(OptionalOperand[T]):
    is_result = True


class Results(Operands[T]):
    is_result = True
