"""Creating ops by setting xDSL's fields directly, which is three times as fast as its constructors."""

from __future__ import annotations

from collections.abc import Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeVar

from xdsl.dialects.builtin import UNKNOWN_LOC
from xdsl.ir import Attribute, BlockArgument, Operation, OpResult, SSAValue, SSAValues, Use

from ptopy.ir.attrs import PlainChecks

OpT = TypeVar("OpT", bound=Operation)


class Values(SSAValues[Any]):
    __slots__ = ()
    __getitem__ = tuple.__getitem__  # type: ignore[assignment]


class _FastValue:
    """What xDSL's values do in Python, done in C."""

    __hash__ = object.__hash__
    __eq__ = object.__eq__
    if not TYPE_CHECKING:
        type = property(attrgetter("_type"))


class FastResult(_FastValue, OpResult[Any], metaclass=PlainChecks):
    pass


class FastArgument(_FastValue, BlockArgument[Any], metaclass=PlainChecks):
    pass


_NONE = Values()
_new = object.__new__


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
    op._operands = Values(operands) if operands else _NONE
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
    op.results = Values(results) if results else _NONE
    op.properties = properties
    op.attributes = attributes
    op.location = UNKNOWN_LOC
    op.parent = op._next_op = op._prev_op = None
    op.regions = ()  # an instance's own attribute reads faster than its class's
    return op
