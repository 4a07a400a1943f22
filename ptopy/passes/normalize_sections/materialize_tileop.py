"""Gives each `pto.tileop.helper` its kind, its section and a summary of its effects."""

from __future__ import annotations

from ptopy.dialects.builtin import Module
from ptopy.dialects.func import Func
from ptopy.dialects.pto.marks import TILEOP_HELPER
from ptopy.passes.base import Pass, PassContext


class MaterializeTileOpSections(Pass):
    """Check each pto.tileop.helper, put its body in a section, and note what it reads and writes."""

    name = "pto-materialize-tileop-sections"

    def run(self, module: Module, ctx: PassContext) -> None:
        for op in module.members:
            if isinstance(op, Module):
                self.run(op, ctx)
            elif isinstance(op, Func) and TILEOP_HELPER in op.attributes:
                from ptopy.passes.normalize_sections.tileop_contract import materialize

                materialize(op)
