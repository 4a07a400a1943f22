"""Asking a view for an extent or a stride."""

from __future__ import annotations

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

    def check(self, arch: Arch) -> None:
        if not self.tensor_view.type.shape:
            raise self.error("expects a view with at least one axis")

    def check_context(self, arch: Arch) -> None:
        rank = len(self.tensor_view.type.shape)
        if not 0 <= (axis := constant_of(self.dim_index) or 0) < rank:
            raise self.error(f"expects dim_index to be from 0 to {rank - 1}, got {axis}")


class GetTensorViewDim(ViewQuery):
    """The extent of one axis of a view."""

    name = "pto.get_tensor_view_dim"


class GetTensorViewStride(ViewQuery):
    """The stride of one axis of a view, in elements."""

    name = "pto.get_tensor_view_stride"
