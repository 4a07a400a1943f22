"""Moves IR between xDSL's stock op classes and ptopy's own, which have the same generic form."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from xdsl.context import Context
from xdsl.ir import Operation
from xdsl.rewriter import Rewriter

from ptopy.diagnostics import error
from ptopy.dialects import op_class
from ptopy.dialects.builtin import Module
from ptopy.ir import Op, dtype_of, scalar_type

_PROMISES = ("overflowFlags", "fastmath")


def adopt_nested(root: Operation) -> None:
    """Replace each stock op under `root`, such as one that a plugin has built, by ptopy's."""
    _convert(root, _own_class)
    for op in root.walk():
        for value in (
            *op.results,
            *(a for region in op.regions for block in region.blocks for a in block.args),
        ):
            if dtype := dtype_of(value.type):  # scalar types are compared by identity
                value._type = scalar_type(dtype.name)


def adopt(module: Operation) -> Module:
    """Move the contents of a stock module into a module of ptopy's."""
    made = _rebuilt(module, Module)
    adopt_nested(made)
    return made  # type: ignore[no-any-return]


def release(module: Module, into: Operation, ctx: Context) -> None:
    """Undo `adopt`: move the contents back, as the classes that `ctx` knows."""
    _convert(module, lambda op: ctx.get_optional_op(op.name) or type(op))
    into.attributes = module.attributes
    into.add_region(module.detach_region(0))


def _own_class(op: Operation) -> type[Operation]:
    found = type(op) if isinstance(op, Op) else op_class(op.name)
    if found is None:
        raise error(f"unregistered operation '{op.name}'")
    return found


def _convert(root: Operation, class_for: Callable[[Operation], type[Operation]]) -> None:
    for op in list(root.walk())[1:]:
        if (cls := class_for(op)) is not type(op):
            Rewriter.replace_op(op, _rebuilt(op, cls))


def _rebuilt(op: Operation, cls: Any) -> Any:
    return cls.create(
        operands=op.operands,
        result_types=op.result_types,
        properties={key: value for key, value in op.properties.items() if key not in _PROMISES},
        attributes=op.attributes,
        location=op.location,
        successors=op.successors,
        regions=[op.detach_region(0) for _ in range(len(op.regions))],
    )
