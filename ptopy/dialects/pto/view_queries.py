"""Asking a view for an extent or a stride."""

from __future__ import annotations

from collections.abc import Sequence

from ptopy.backend.cpp import Expr, View, Writer, binary, conditional
from ptopy.backend.cpp.expr import index_literal
from ptopy.dialects.constraints import INDEX
from ptopy.dialects.pto.base import VIEW
from ptopy.dialects.pto.views import ViewOp
from ptopy.ir import Operand, Result, constant_of
from ptopy.target import Arch


class ViewQuery(ViewOp):
    tensor_view = Operand(VIEW)
    dim_index = Operand(INDEX)
    result = Result(INDEX)

    syntax = " $tensor_view, $dim_index attr-dict : type(tensor_view) -> type(result)"

    def answers(self, view: View) -> Sequence[Expr]:
        raise NotImplementedError

    def check(self, arch: Arch) -> None:
        if not self.tensor_view.type.shape:
            raise self.error("expects a view with at least one axis")

    def check_context(self, arch: Arch) -> None:
        rank = len(self.tensor_view.type.shape)
        if not 0 <= (axis := constant_of(self.dim_index) or 0) < rank:
            raise self.error(f"expects dim_index to be from 0 to {rank - 1}, got {axis}")

    def emit(self, cpp: Writer) -> None:
        answers, axis = (
            self.answers(self.tensor_view.type.view_of(cpp, self.tensor_view)),
            cpp.atom(self.dim_index),
        )
        if axis.integer is not None:
            self.check_context(cpp.arch)  # folding may have made it constant
            chosen = answers[axis.integer]
        else:
            *earlier, chosen = answers
            for index, answer in reversed(list(enumerate(earlier))):
                chosen = conditional(binary(axis, "==", index_literal(index)), answer, chosen)
        if chosen.integer is None:
            cpp.declare(self.result, chosen)
        else:
            cpp.bind(self.result, chosen)


class GetTensorViewDim(ViewQuery):
    """The extent of one axis of a view."""

    name = "pto.get_tensor_view_dim"
    needs_extents = True

    def answers(self, view: View) -> Sequence[Expr]:
        return view.shape


class GetTensorViewStride(ViewQuery):
    """The stride of one axis of a view, in elements."""

    name = "pto.get_tensor_view_stride"

    def answers(self, view: View) -> Sequence[Expr]:
        return view.strides
