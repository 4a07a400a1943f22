"""What xDSL has no public way to do, or no fast one. Setting its fields makes an op three times as fast."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from operator import attrgetter
from typing import TYPE_CHECKING, Any, cast

from xdsl.dialects.builtin import UNKNOWN_LOC
from xdsl.ir import Attribute, Block, BlockArgument, Operation, OpResult, Region, SSAValue, SSAValues, Use

from ptopy.dialects.utils.attributes import PlainChecks
from ptopy.dialects.utils.fields import FIELDS, SEGMENT_SIZES, Field, segments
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
        if type(result) is not FastResult:
            result.__class__ = FastResult


@cache
def quicken_fields(cls: type[Operation]) -> None:
    """Read the fields of a class faster than IRDL, which unpacks the segment sizes on every read.

    xDSL's own classes keep their accessors: only ptopy's table of their fields changes.
    """
    for field in FIELDS[cls].by_name.values():
        vars(field)["values"] = values = _group_reader(field)
        if issubclass(cls, DialectOp):
            setattr(cls, field.name, property(_reader(field, values)))


def _group_reader(field: Field) -> Callable[[Any], tuple[SSAValue, ...]]:
    place = field.place
    if isinstance(place, int):
        return lambda op: _item(op._operands, segments(op.properties[SEGMENT_SIZES].data.data)[place])
    return (lambda op: _item(op.results, place)) if field.is_result else lambda op: _item(op._operands, place)


def _reader(field: Field, values: Callable[[Any], tuple[SSAValue, ...]]) -> Callable[[Any], object]:
    place = field.place
    if isinstance(place, slice) and field.least:
        index = place.start
        return (
            (lambda op: _item(op.results, index))
            if field.is_result
            else lambda op: _item(op._operands, index)
        )
    if field.most is None and isinstance(place, int):
        return lambda op: SSAValues(
            _item(op._operands, segments(op.properties[SEGMENT_SIZES].data.data)[place])
        )
    if field.most is None:
        return lambda op: SSAValues(values(op))
    if isinstance(place, slice):
        return lambda op: found[0] if (found := values(op)) else None

    indexes = _Indexes(place)
    return lambda op: (
        None if (at := indexes[op.properties[SEGMENT_SIZES].data.data]) is None else _item(op._operands, at)
    )


class _Indexes(dict[bytes, int | None]):
    """Where an optional operand stands, for each value of the segment sizes."""

    def __init__(self, segment: int) -> None:
        self._segment = segment

    def __missing__(self, sizes: bytes) -> int | None:
        place = segments(sizes)[self._segment]
        self[sizes] = place.start if place.stop > place.start else None
        return self[sizes]


operands_of: Callable[[Operation], Sequence[SSAValue]] = attrgetter("_operands")  # `operands` makes a view
DialectOp.operand_values = property(operands_of)  # type: ignore[method-assign, assignment]


def stamped(model: OpT) -> OpT:
    """A copy of an op that has properties alone, at no place. It takes a tenth of a constructor's time."""
    return new_op(type(model), (), (), {**model.properties}, {})


def created(
    cls: type[OpT],
    operands: Sequence[SSAValue],
    result_types: Sequence[Attribute],
    properties: dict[str, Attribute],
    attributes: dict[str, Attribute],
    regions: Sequence[Region],
) -> OpT:
    """As `cls.create`."""
    op = new_op(cls, operands, result_types, properties, attributes)
    for region in regions:
        op.add_region(region)
    op.__post_init__()  # type: ignore[no-untyped-call]
    return op


def new_block(argument_types: Iterable[Attribute] = ()) -> Block:
    block = _new(Block)
    block._first_op = block._last_op = None
    block._args = tuple(
        [FastArgument(type_, block, index, UNKNOWN_LOC) for index, type_ in enumerate(argument_types)]
    )
    return block


def region_of(block: Block) -> Region:
    region = _new(Region)
    region._first_block = region._last_block = block
    block.parent = region
    return region


def block_ops(block: Block) -> list[Operation]:
    """As `ops_in`, in half the time."""
    found, op = [], block._first_op
    while op is not None:
        found.append(op)
        op = op._next_op
    return found


def nested_ops(parent: Operation, found: list[Operation]) -> list[Operation]:
    """Add what `walk` gives to `found`, in half the time."""
    for region in parent.regions:
        block = region._first_block
        while block is not None:
            op = block._first_op
            while op is not None:
                found.append(op)
                if op.regions:
                    nested_ops(op, found)
                op = op._next_op
            block = block._next_block
    return found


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
