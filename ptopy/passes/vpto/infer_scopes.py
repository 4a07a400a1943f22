"""Puts loose ops on registers into vector scopes, so that auto-sync places nothing among them."""

from xdsl.dialects.builtin import ModuleOp

from ptopy.dialects.pto.functions import functions_in
from ptopy.dialects.utils.traversal import ops_of
from ptopy.dialects.vpto.memory import RegisterAccess
from ptopy.passes.base import Pass, PassContext
from ptopy.passes.vpto.scopes import wrap_registers


class InferVecScope(Pass):
    """Wrap each shortest run of ops that no register leaves in a pto.vecscope."""

    name = "pto-infer-vpto-vecscope"

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        if ops_of(module, RegisterAccess):  # without loads and stores, there is nothing to order
            for function in functions_in(module):
                wrap_registers(function)
