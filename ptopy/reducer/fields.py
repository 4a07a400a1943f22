"""Reductions that drop an operand, a parameter, a function's results or an attribute."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TypeVar

from xdsl.dialects.builtin import ArrayAttr, FunctionType
from xdsl.dialects.func import CallOp, FuncOp, ReturnOp
from xdsl.ir import Operation

from ptopy.dialects.pto.functions import callee_of
from ptopy.dialects.utils.arch import ARCH_ATTRIBUTE
from ptopy.dialects.utils.op import DialectOp
from ptopy.dialects.utils.traversal import ops_of
from ptopy.reducer.edits import Edit

_T = TypeVar("_T")


def without(items: Sequence[_T], index: int) -> list[_T]:
    return [*items[:index], *items[index + 1 :]]


def calls_of(function: FuncOp) -> list[CallOp]:
    module = function.parent_op()
    calls = ops_of(module, CallOp) if module else []
    return [
        call
        for call in calls
        if call.callee.root_reference == function.sym_name and callee_of(call) is function
    ]


def drop_operand(op: Operation) -> Iterator[Edit]:
    if isinstance(op, DialectOp):
        for field in op.fields.operands:
            if not field.least and field.values(op):
                yield Edit(field.name, partial(op.set_operands, **{field.name: None}))


def drop_parameter(op: Operation) -> Iterator[Edit]:
    if isinstance(op, FuncOp) and not op.is_declaration:
        for parameter in reversed(op.args):
            if parameter.first_use is None:
                yield Edit(
                    parameter.name_hint or parameter.index, partial(_drop_parameter, op, parameter.index)
                )


def _drop_parameter(function: FuncOp, index: int) -> None:
    for call in calls_of(function):
        call.operands = without(call.operands, index)
    function.body.blocks[0].erase_arg(function.args[index])
    signature = function.function_type
    function.function_type = FunctionType.from_lists(
        without(signature.inputs.data, index), signature.outputs.data
    )
    if function.arg_attrs:
        function.arg_attrs = ArrayAttr(without(function.arg_attrs.data, index))


def drop_results(op: Operation) -> Iterator[Edit]:
    if isinstance(op, FuncOp) and op.function_type.outputs.data and not calls_of(op):
        yield Edit(0, partial(_drop_results, op))


def _drop_results(function: FuncOp) -> None:
    for end in ops_of(function, ReturnOp):
        end.operands = []
    function.function_type = FunctionType.from_lists(function.function_type.inputs.data, [])
    function.res_attrs = None


def drop_attribute(op: Operation) -> Iterator[Edit]:
    """The target stays, so that the result is for the same NPU."""
    for key in op.attributes:
        if key != ARCH_ATTRIBUTE:
            yield Edit(key, partial(op.attributes.pop, key))
    for each in op.fields.properties.values() if isinstance(op, DialectOp) else ():
        if not each.is_required and each.key in op.properties:
            yield Edit(each.key, partial(op.properties.pop, each.key))
