"""A view that is yielded, selected, passed or returned keeps its layout in its type."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import Any

from xdsl.dialects.arith import SelectOp
from xdsl.dialects.builtin import FunctionType, ModuleOp
from xdsl.dialects.func import CallOp, FuncOp, ReturnOp
from xdsl.ir import Operation

from ptopy.analysis.flow_graph import FlowGraph
from ptopy.dialects.pto.functions import callee_of, functions_in
from ptopy.dialects.pto.types import ViewType
from ptopy.dialects.pto.views import MakeTensorViewOp, PartitionViewOp
from ptopy.dialects.utils.locations import op_error
from ptopy.dialects.utils.properties import unwrap
from ptopy.dialects.utils.traversal import defining_op, walk
from ptopy.syntax.internals import set_type

# A node is a value, or (function, n) for result n, or (declaration, ~n) for parameter n.
Link = tuple[Any, Any, Operation]


def carry_layouts(module: ModuleOp) -> None:
    """Give all views that can stand for one another the same layout, or refuse."""
    neighbours: defaultdict[Hashable, list[tuple[Any, Operation]]] = defaultdict(list)
    functions = list(functions_in(module))
    for function in functions:
        for source, target, op in _links(function):
            if isinstance(source.type, ViewType):
                neighbours[source].append((target, op))
                neighbours[target].append((source, op))
    layouts: dict[Any, str] = {}
    for start in list(neighbours):
        if start not in layouts and (layout := _own_layout(start)) is not None:
            _spread(start, layout, neighbours, layouts)
    for node, layout in layouts.items():
        if not isinstance(node, tuple):
            set_type(node, node.type.with_layout(layout))
    for function in functions:
        outputs = [
            type_.with_layout(layouts[function, position])  # type: ignore[attr-defined]
            if (function, position) in layouts
            else type_
            for position, type_ in enumerate(function.function_type.outputs.data)
        ]
        function.function_type = FunctionType.from_lists(
            [a.type for a in function.body.blocks[0].args], outputs
        )


def _links(function: FuncOp) -> Iterator[Link]:
    for source, target in FlowGraph(function).forwarded:
        yield source, target, defining_op(target) or target.owner.parent_op()  # type: ignore[misc]
    for op in walk(function):
        if isinstance(op, PartitionViewOp):
            yield op.source, op.result, op
        elif isinstance(op, SelectOp):
            yield from ((choice, op.result, op) for choice in (op.lhs, op.rhs))
        elif isinstance(op, ReturnOp):
            yield from ((value, (function, position), op) for position, value in enumerate(op.arguments))
        elif isinstance(op, CallOp):
            callee = callee_of(op)
            for position, value in enumerate(op.arguments):
                fixed = callee.is_declaration
                yield value, (callee, ~position) if fixed else callee.body.blocks[0].args[position], op
            yield from ((value, (callee, position), op) for position, value in enumerate(op.res))


def _own_layout(node: Any) -> str | None:
    """The layout that a node has whatever flows into it. A declaration's types cannot change."""
    if isinstance(node, tuple):
        function, position = node
        type_ = (
            function.function_type.outputs.data[position]
            if position >= 0
            else function.function_type.inputs.data[~position]
        )
        return type_.layout or ("nd" if function.is_declaration else None)
    maker = defining_op(node)
    return unwrap(maker.layout) if isinstance(maker, MakeTensorViewOp) else node.type.layout


def _spread(
    start: Any, layout: str, neighbours: dict[Any, list[tuple[Any, Operation]]], layouts: dict[Any, str]
) -> None:
    layouts[start], waiting = layout, [start]
    while waiting:
        for node, op in neighbours[waiting.pop()]:
            if node in layouts:
                continue
            if (own := _own_layout(node)) not in (None, layout):
                raise op_error(
                    op,
                    f"has a layout conflict: one view stands for both {layout} and {own} views",
                    "load or store each view before they meet",
                )
            layouts[node] = layout
            waiting.append(node)
