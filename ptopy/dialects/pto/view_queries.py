"""Asking a view for an extent or a stride."""

from xdsl.irdl import irdl_op_definition, traits_def

from ptopy.dialects.pto.base import VIEW
from ptopy.dialects.pto.views import ViewOp
from ptopy.dialects.utils.constraints import INDEX
from ptopy.dialects.utils.fields import operand_def, result_def
from ptopy.dialects.utils.traits import Mergeable
from ptopy.dialects.utils.traversal import constant_of
from ptopy.target import Arch


class ViewQuery(ViewOp):
    tensor_view = operand_def(VIEW)
    dim_index = operand_def(INDEX)
    result = result_def(INDEX)
    traits = traits_def(Mergeable())

    SYNTAX = " $tensor_view, $dim_index attr-dict : type(tensor_view) -> type(result)"

    def verify_op(self, arch: Arch) -> None:
        if not self.tensor_view.type.shape:
            raise self.error("expects a view with at least one axis")

    def verify_context(self, arch: Arch) -> None:
        rank = len(self.tensor_view.type.shape)
        if not 0 <= (axis := constant_of(self.dim_index) or 0) < rank:
            raise self.error(f"expects dim_index to be from 0 to {rank - 1}, got {axis}")


@irdl_op_definition
class GetTensorViewDimOp(ViewQuery):
    """The extent of one axis of a view."""

    name = "pto.get_tensor_view_dim"


@irdl_op_definition
class GetTensorViewStrideOp(ViewQuery):
    """The stride of one axis of a view, in elements."""

    name = "pto.get_tensor_view_stride"
