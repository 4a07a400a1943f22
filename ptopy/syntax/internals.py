"""What xDSL has no public way to do, or no fast one. Setting its fields makes an op three times as fast."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from operator import attrgetter
from typing import TYPE_CHECKING, Any, cast

from xdsl.dialects.builtin import UNKNOWN_LOC
from xdsl.ir import Attribute, Block, BlockArgument, Operation, OpResult, SSAValue, SSAValues, Use

from ptopy.dialects.utils.attributes import PlainChecks
from ptopy.dialects.utils.fields import FIELDS, Field, segment
from ptopy.dialects.utils.locations import OpT
from ptopy.dialects.utils.op import DialectOp


class FastResult(OpResult[Any], metaclass=PlainChecks):
    """What xDSL's values do in Python, done in C."""

    __hash__, __eq__ = object.__hash__, object.__eq__
    if not TYPE_CHECKING:
        type = property(attrgetter("_type"))


class FastArgument(BlockArgument[Any], metaclass=PlainChecks):
    __hash__, __eq__ = object.__hash__, object.__eq__
    if not TYPE_CHECKING:
        type = property(attrgetter("_type"))


_NONE: SSAValues[Any] = SSAValues()
_new, _item = object.__new__, cast(Any, tuple.__getitem__)


def new_op(
    cls: type[OpT],
    operands: Sequence[SSAValue],
    result_types: Sequence[Attribute],
    properties: dict[str, Attribute],
    attributes: dict[str, Attribute],
) -> OpT:
    """An op with no regions or successors. It takes the two dictionaries over."""
    op = _new(cls)
    uses: list[Use] = []
    for value in operands:
        use = _new(Use)
        use._operation = op
        use._index = len(uses)
        use._prev_use = None
        use._next_use = following = value.first_use
        if following is not None:
            following._prev_use = use
        value.first_use = use
        uses.append(use)
    op._operands = SSAValues(operands) if operands else _NONE
    op._operand_uses = tuple(uses)
    results: list[FastResult] = []
    for type_ in result_types:
        result = _new(FastResult)
        result._type = type_
        result.op = op
        result.index = len(results)
        result.first_use = None
        result._name = None
        results.append(result)
    op.results = SSAValues(results) if results else _NONE
    op.properties = properties
    op.attributes = attributes
    op.location = UNKNOWN_LOC
    op.parent = op._next_op = op._prev_op = None
    op.regions = ()  # an instance's own attribute reads faster than its class's
    return op


def quicken(op: Operation) -> None:
    """Give an op that xDSL has made the fast values of `new_op`."""
    for result in op.results:
        result.__class__ = FastResult


@cache
def quicken_fields(cls: type[DialectOp]) -> None:
    """Give the class faster accessors than IRDL's, which unpack the segment sizes on every read."""
    for field in FIELDS[cls].by_name.values():
        setattr(cls, field.name, property(_reader(field)))


def _reader(field: Field) -> Callable[[Any], object]:
    place, is_one = field.place, field.most == 1
    stored = attrgetter("results" if field.is_result else "_operands")
    if isinstance(place, slice) and field.least:
        index = place.start
        return lambda op: _item(stored(op), index)

    def read(op: Operation) -> object:
        values = _item(stored(op), segment(op, place) if type(place) is int else place)
        return (values[0] if values else None) if is_one else SSAValues(values)

    return read


def new_block(argument_types: Iterable[Attribute] = ()) -> Block:
    block = Block()
    block._args = tuple(
        [FastArgument(type_, block, index, UNKNOWN_LOC) for index, type_ in enumerate(argument_types)]
    )
    return block


def link(block: Block, op: Operation) -> None:
    """Append an op that is in no block."""
    op.parent, op._prev_op = block, block._last_op
    if block._last_op is None:
        block._first_op = op
    else:
        block._last_op._next_op = op
    block._last_op = op


def set_name(value: SSAValue, name: str | None) -> None:
    """Unlike `name_hint`, this keeps a numeric suffix, by which a caller may name a parameter."""
    value._name = name


def set_type(value: SSAValue, type_: Attribute) -> None:
    """In place, so the value stays the key of its analyses. The caller keeps its ops consistent."""
    value._type = type_


def cloned(op: OpT) -> OpT:
    """`clone` alone would drop the numeric suffixes of names, and two parameters could then share one."""
    values: dict[SSAValue, SSAValue] = {}
    copy = op.clone(values)
    for old, new in values.items():
        set_name(new, old.name_hint)
    return copy
