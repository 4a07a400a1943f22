"""IRDL's field definitions, typed by their constraints, and an op class's fields as one table."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeVar, cast

from xdsl import irdl
from xdsl.dialects.builtin import DenseArrayBase, i32
from xdsl.ir import Attribute, Operation, OpResult, SSAValue

from ptopy.dialects.utils.constraints import Constraint
from ptopy.dialects.utils.properties import Kind

T = TypeVar("T", bound=Attribute)

READ, WRITE, READ_WRITE = 1, 2, 3
SEGMENT_SIZES = "operandSegmentSizes"
SEGMENTED = (irdl.AttrSizedOperandSegments(as_property=True),)  # the `irdl_options` of an op that needs them


def operand_def(constraint: Constraint[T], effect: int = 0, *, same_as: str = "") -> SSAValue[T]:
    """`effect` is what the op does to the memory behind it. `same_as` names a field whose type it has."""
    return cast(SSAValue[T], irdl.operand_def(replace(constraint, effect=effect, same_as=same_as)))


def opt_operand_def(constraint: Constraint[T], effect: int = 0, *, same_as: str = "") -> SSAValue[T] | None:
    return cast(SSAValue[T], irdl.opt_operand_def(replace(constraint, effect=effect, same_as=same_as)))


def var_operand_def(constraint: Constraint[T], effect: int = 0) -> tuple[SSAValue[T], ...]:
    return cast(tuple[SSAValue[T], ...], irdl.var_operand_def(replace(constraint, effect=effect)))


def result_def(constraint: Constraint[T], *, same_as: str = "") -> OpResult[T]:
    return irdl.result_def(replace(constraint, same_as=same_as))


def opt_result_def(constraint: Constraint[T], *, same_as: str = "") -> OpResult[T] | None:
    return irdl.opt_result_def(replace(constraint, same_as=same_as))


def var_result_def(constraint: Constraint[T]) -> tuple[OpResult[T], ...]:
    return irdl.var_result_def(constraint)


def prop_def(kind: Kind[T], default: object = None, *, prop_name: str | None = None) -> T:
    """It is required unless it has a default, which is a Python value and is not stored."""
    if default is None:
        return irdl.prop_def(kind, prop_name=prop_name)
    return irdl.opt_prop_def(kind, kind.wrap(default), prop_name=prop_name)


def opt_prop_def(kind: Kind[T], *, prop_name: str | None = None) -> T | None:
    return irdl.opt_prop_def(kind, prop_name=prop_name)


@cache
def segment_sizes(sizes: tuple[int, ...]) -> Attribute:
    return DenseArrayBase.from_list(i32, sizes)


@cache
def segments(packed: bytes) -> list[slice]:
    """Where the values of each field lie among the operands, from the bytes of the segment sizes."""
    return [slice(*bounds) for bounds in pairwise((0, *accumulate(i32.unpack(packed, len(packed) // 4))))]


def segment(op: Operation, index: int) -> slice:
    return segments(op.properties[SEGMENT_SIZES].data.data)[index]  # type: ignore[attr-defined]


@dataclass
class Field:
    """One named group of operands or results, which has from `least` to `most` values."""

    name: str
    constraint: Constraint[Attribute]
    is_result: bool
    least: int
    most: int | None
    place: slice | int = 0  # among all the values, or else among the segments

    def values(self, op: Operation) -> tuple[SSAValue, ...]:
        place = segment(op, self.place) if isinstance(self.place, int) else self.place
        return (op.results if self.is_result else op.operands)[place]  # type: ignore[return-value]


class Property(NamedTuple):
    key: str  # its name in the IR
    kind: Kind[Attribute]
    default: Attribute | None
    is_required: bool


class Fields:
    """What the IRDL definition of a class says. `constraints` stand in for those of some fields."""

    def __init__(self, cls: type[Operation], **constraints: Constraint[Attribute]) -> None:
        definition = (
            cls.get_irdl_definition() if issubclass(cls, irdl.IRDLOperation) else irdl.OpDef(cls.name)
        )
        self.has_segments = SEGMENT_SIZES in definition.properties
        self.operands = _group(definition.operands, constraints, False, self.has_segments)
        self.results = _group(definition.results, constraints, True, False)
        self.operand_counts, self.result_counts = _counts(self.operands), _counts(self.results)
        self.read = [field for field in self.operands if field.constraint.effect & READ]
        self.written = [field for field in self.operands if field.constraint.effect & WRITE]
        self.regions = [name for name, _ in definition.regions]
        is_fixed = not any(
            isinstance(d, irdl.VariadicDef) for _, d in definition.regions + definition.successors
        )
        self.counts = (len(definition.regions), len(definition.successors)) if is_fixed else None
        self.properties: dict[str, Property] = {}  # by Python name
        for name, (key, _) in definition.accessor_names.items():
            if found := definition.properties.get(key):
                kind = constraints.get(name, found.constr)
                kind = kind if isinstance(kind, Kind) else Kind("valid for the op", kind.verifies)
                is_required = not isinstance(found, irdl.OptionalDef)
                self.properties[name] = Property(key, kind, found.default_value, is_required)
        self.keys = {prop.key for prop in self.properties.values()}
        self.by_name = {field.name: field for field in (*self.operands, *self.results)}

    def flatten(
        self, groups: Sequence[Sequence[SSAValue]], properties: dict[str, Attribute]
    ) -> list[SSAValue]:
        """The operands, from the values of each field. Their counts go into `properties` if need be."""
        if self.has_segments:
            properties[SEGMENT_SIZES] = segment_sizes(tuple(map(len, groups)))
        return [value for group in groups for value in group]


def _group(
    definitions: Sequence[tuple[str, irdl.OperandDef | irdl.ResultDef]],
    constraints: dict[str, Constraint[Attribute]],
    is_result: bool,
    has_segments: bool,
) -> list[Field]:
    fields = []
    first = next((i for i, (_, each) in enumerate(definitions) if isinstance(each, irdl.VariadicDef)), None)
    for index, (name, each) in enumerate(definitions):
        after = len(definitions) - index - 1
        place: slice | int = slice(index if index == first else -after - 1, -after or None)
        if first is None or index < first:
            place = slice(index, index + 1)
        elif has_segments:
            place = index
        least = int(not isinstance(each, irdl.VariadicDef))
        most = 1 if least or isinstance(each, irdl.OptionalDef) else None
        fields.append(
            Field(name, constraints.get(name) or _of_one(each.constr), is_result, least, most, place)
        )
    return fields


def _counts(fields: list[Field]) -> range:
    """How many values these fields may have between them."""
    most = len(fields) if all(field.most for field in fields) else sys.maxsize - 1
    return range(sum(field.least for field in fields), most + 1)


def _of_one(constraint: irdl.RangeConstraint) -> Constraint[Attribute]:
    """The constraint on each value of a range."""
    if isinstance(constraint, irdl.RangeLengthConstraint | irdl.RangeVarConstraint):
        return _of_one(constraint.constraint)
    inner = constraint.constr if isinstance(constraint, irdl.RangeOf) else irdl.AnyAttr()
    return (
        inner if isinstance(inner, Constraint) else Constraint("of a type that the op takes", inner.verifies)
    )


class _FieldsByClass(dict[type[Operation], Fields]):
    def __missing__(self, cls: type[Operation]) -> Fields:
        self[cls] = Fields(cls)
        return self[cls]


FIELDS = _FieldsByClass()
