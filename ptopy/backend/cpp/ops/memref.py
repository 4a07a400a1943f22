"""A memref is the address of its first element."""

from xdsl.dialects.memref import CastOp, ReinterpretCastOp, SubviewOp
from xdsl.ir import SSAValue

from ptopy.backend.cpp.expr import Expr, index_literal
from ptopy.backend.cpp.writer import FORMS, PRINTED_OPERANDS, Writer
from ptopy.dialects.memref_layout import Extent, layout_of, mixed, whole_buffer


def _expr(cpp: Writer, extent: Extent) -> Expr:
    return index_literal(extent) if isinstance(extent, int) else cpp[extent]


@FORMS.of(CastOp)
def _cast(cpp: Writer, op: CastOp) -> None:
    cpp.bind(op.dest, cpp[op.source])


@FORMS.of(ReinterpretCastOp)
def _reinterpret_cast(cpp: Writer, op: ReinterpretCastOp) -> None:
    cpp.define(op.result, cpp[whole_buffer(op.source)] + _expr(cpp, mixed(op, "offsets")[0]))


@PRINTED_OPERANDS.of(SubviewOp)
def _subview_operands(op: SubviewOp) -> list[SSAValue]:
    return [op.source, *op.offsets, *(s for s in layout_of(op.result, op)[1] if not isinstance(s, int))]


@FORMS.of(SubviewOp)
def _subview(cpp: Writer, op: SubviewOp) -> None:
    address = cpp[op.source]
    for offset, stride in zip(mixed(op, "offsets"), layout_of(op.result, op)[1], strict=True):
        address += _expr(cpp, offset) * _expr(cpp, stride)
    cpp.define(op.result, address)
