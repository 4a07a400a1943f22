"""Views of GM. One gets a C++ object only if an instruction takes it."""

from collections.abc import Sequence

from xdsl.ir import SSAValue

from ptopy.backend.cpp.expr import ATOM, Expr, binary, conditional, index_literal
from ptopy.backend.cpp.types import View, padded, view_spelling
from ptopy.backend.cpp.writer import FORMS, PRINTED_OPERANDS, Writer
from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.handles import is_moved
from ptopy.dialects.pto.types import VIEW_RANK, ViewType
from ptopy.dialects.pto.view_layouts import counts_pairs
from ptopy.dialects.pto.view_queries import GetTensorViewDimOp, ViewQuery
from ptopy.dialects.pto.views import MakeTensorViewOp, PartitionViewOp, ViewOp
from ptopy.dialects.utils.properties import unwrap
from ptopy.dialects.utils.traversal import defining_op, users

_DENSE_AXES = {"nd": -1, "dn": -2}


def _needs_object(value: SSAValue) -> bool:
    return not all(isinstance(use.operation, ViewOp) for use in value.uses)


def _define(cpp: Writer, value: SSAValue[ViewType], view: View, leading: Expr | None = None) -> None:
    cpp.views[value] = view
    if not _needs_object(value):
        return
    shape, strides = padded(view, leading)
    window, dense = defining_op(value), _DENSE_AXES.get(view.layout)
    if type(window) is PartitionViewOp and dense and counts_pairs(window, dense):
        two = index_literal(2)
        strides = [each if axis == VIEW_RANK + dense else each * two for axis, each in enumerate(strides)]
        shape[dense] *= two
    extents, steps = [extent.integer for extent in shape], [step.integer for step in strides]
    cpp.types[value] = spelled = view_spelling(value.type.dtype, extents, steps, view.layout)
    arguments = [(view.base + view.offset).text]
    if None in extents or None in steps:
        for part, known in ((shape, extents), (strides, steps)):
            arguments.append(f"{{{', '.join(map(str, part)) if None in known else ''}}}")
    cpp.line(f"{spelled} {cpp.variable(value, 'view')}({', '.join(arguments)});")
    if is_moved(value):  # in a loop, the move may come before a use that stands above it
        view.base, view.offset = cpp.member(value, "data()"), index_literal(0)


def _prints_extents(op: MakeTensorViewOp) -> bool:
    return not all(
        isinstance(user, ViewOp) and not isinstance(user, GetTensorViewDimOp) for user in users(op.result)
    )


@PRINTED_OPERANDS.of(MakeTensorViewOp)
def _printed_operands(op: MakeTensorViewOp) -> Sequence[SSAValue]:
    return op.operands if _prints_extents(op) else (op.ptr, *op.strides)


@FORMS.of(MakeTensorViewOp)
def _make_tensor_view(cpp: Writer, op: MakeTensorViewOp) -> None:
    shape = [cpp.atom(extent) for extent in op.shape] if _prints_extents(op) else []
    strides = [cpp.atom(stride) for stride in op.strides]
    layout = unwrap(op.layout) or op.result.type.layout or "nd"
    _define(cpp, op.result, View(cpp.atom(op.ptr), index_literal(0), shape, strides, layout))


@FORMS.of(PartitionViewOp)
def _partition_view(cpp: Writer, op: PartitionViewOp) -> None:
    source = cpp.view(op.source)
    if source.layout != "nd" and op.regroups_axes:
        raise op.error(f"expects a result with the axes of its source, a {source.layout} view")
    offset = source.offset
    for start, stride in zip(op.offsets, source.strides, strict=True):
        offset += cpp[start] * stride
    sizes = op.sizes
    shape = [
        cpp.atom(size) if declared is None else index_literal(declared)
        for size, declared in zip(sizes, op.stated_shape, strict=True)
    ]
    view = View(_base(cpp, op, source), offset, shape, source.strides, source.layout)
    _define(cpp, op.result, view, cpp.atom(sizes[0]) if shape else None)


def _base(cpp: Writer, op: PartitionViewOp, source: View) -> Expr:
    """Views and copies of this view are worked out later, when the source's handle may have moved."""
    if source.base.precedence == ATOM or not is_moved(op.source):
        return source.base
    if all(isinstance(user, PtoOp) and not isinstance(user, ViewOp) for user in users(op.result)):
        return source.base
    held = cpp.names.fresh("base")
    cpp.line(f"auto {held} = {source.base};")
    return Expr(held)


@FORMS.of(ViewQuery)
def _view_query(cpp: Writer, op: ViewQuery) -> None:
    view, axis = cpp.view(op.tensor_view), cpp.atom(op.dim_index)
    answers = view.shape if isinstance(op, GetTensorViewDimOp) else view.strides
    if axis.integer is not None:
        op.verify_context(cpp.arch)  # folding may have made it constant
        chosen = answers[axis.integer]
    else:
        *earlier, chosen = answers
        for index, answer in reversed(list(enumerate(earlier))):
            chosen = conditional(binary(axis, "==", index_literal(index)), answer, chosen)
    if chosen.integer is None:
        cpp.declare(op.result, chosen)
    else:
        cpp.bind(op.result, chosen)
