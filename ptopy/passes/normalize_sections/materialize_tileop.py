"""Gives each `pto.tileop.helper` its kind, its section and a summary of its effects."""

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp

from ptopy.dialects.pto.marks import TILEOP_HELPER
from ptopy.dialects.utils.traversal import ops_in
from ptopy.passes.base import Pass, PassContext
from ptopy.passes.normalize_sections.tileop_contract import materialize


class MaterializeTileOpSections(Pass):
    """Check each pto.tileop.helper, put its body in a section, and note what it reads and writes."""

    name = "pto-materialize-tileop-sections"
    keeps_census = True

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        for op in ops_in(module.body.block):
            if isinstance(op, ModuleOp):
                self.run(op, ctx)
            elif isinstance(op, FuncOp) and TILEOP_HELPER in op.attributes:
                materialize(op)
                ctx.censuses.forget()
