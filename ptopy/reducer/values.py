"""Reductions that give the users of an op's result a simpler value."""

from collections.abc import Callable, Iterator
from functools import partial

from xdsl.dialects.arith import ConstantOp
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, FunctionType
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, OpResult, SSAValue

from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.tiles import AllocTileOp
from ptopy.dialects.scalars import make_constant
from ptopy.dialects.utils.attributes import dtype_of, same_type
from ptopy.dialects.utils.editing import erase, insert_before, replace_uses
from ptopy.dialects.utils.traits import is_isolated, is_removable
from ptopy.dialects.utils.traversal import is_unused, parent_of
from ptopy.reducer.edits import Edit
from ptopy.syntax.internals import set_name


def handle_to_parameter(op: Operation) -> Iterator[Edit]:
    return _replacements(op, lambda result: not _is_scalar(result), _parameter)


def scalar_to_constant(number: int, op: Operation) -> Iterator[Edit]:
    return _replacements(op, _is_computed, partial(_constant, number))


def scalar_to_parameter(op: Operation) -> Iterator[Edit]:
    return _replacements(op, _is_computed, _parameter)


def tile_to_allocation(op: Operation) -> Iterator[Edit]:
    return _replacements(
        op,
        lambda result: isinstance(result.type, TileBufType) and not isinstance(op, AllocTileOp),
        _allocation,
    )


def reuse_value(op: Operation) -> Iterator[Edit]:
    return _replacements(op, lambda _: True, _earlier_value)


def stand_in(result: OpResult) -> SSAValue | None:
    """A value for the users of an op that is erased."""
    return _constant(0, result) if _is_scalar(result) else _parameter(result)


def _replacements(
    op: Operation, applies: Callable[[OpResult], bool], make: Callable[[OpResult], SSAValue | None]
) -> Iterator[Edit]:
    def replace(result: OpResult) -> None:
        if result.first_use is not None and (other := make(result)):
            replace_uses(result, other)
            if is_removable(op) and is_unused(op):  # at once, so that its operands need no stand-ins
                erase(op)

    for result in op.results:
        if result.first_use is not None and applies(result):
            yield Edit(result.index, partial(replace, result))


def _is_scalar(value: SSAValue) -> bool:
    return dtype_of(value.type) is not None


def _is_computed(result: OpResult) -> bool:
    return _is_scalar(result) and not isinstance(result.op, ConstantOp)


def _constant(number: int, result: OpResult) -> SSAValue:
    return insert_before(result.op, make_constant(number, result.type)).result


def _parameter(result: OpResult) -> SSAValue | None:
    function = parent_of(result.op, FuncOp)
    if function is None:
        return None
    parameter = function.body.blocks[0].insert_arg(result.type, len(function.args))
    set_name(parameter, result.name_hint)
    signature = function.function_type
    function.function_type = FunctionType.from_lists([*signature.inputs, result.type], [*signature.outputs])
    if function.arg_attrs:
        function.arg_attrs = ArrayAttr([*function.arg_attrs, DictionaryAttr({})])
    return parameter


def _allocation(result: OpResult) -> SSAValue:
    tile = result.type
    assert isinstance(tile, TileBufType)
    rows, cols = (
        insert_before(result.op, make_constant(whole)) if valid is None else None
        for valid, whole in zip(tile.valid_shape, tile.shape, strict=True)
    )
    made = insert_before(result.op, AllocTileOp(valid_row=rows, valid_col=cols, result=tile)).result
    set_name(made, result.name_hint)
    return made


def _earlier_value(result: OpResult) -> SSAValue | None:
    """The nearest of the same type. A constant gives way only to another, since a parameter says less."""
    for value in _visible_at(result.op):
        is_fit = isinstance(value.owner, ConstantOp) or not isinstance(result.op, ConstantOp)
        if is_fit and value.first_use is not None and same_type(value.type, result.type):
            return value
    return None


def _visible_at(op: Operation) -> Iterator[SSAValue]:
    earlier = op.prev_op
    while earlier is not None:
        yield from earlier.results
        earlier = earlier.prev_op
    yield from op.parent.args if op.parent else ()
    if (around := op.parent_op()) and not is_isolated(around):
        yield from _visible_at(around)
