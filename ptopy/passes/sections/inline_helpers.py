"""Expands helpers before memory is planned and pipes are ordered, so that both see every op."""

from __future__ import annotations

from ptopy.dialects.builtin import Module
from ptopy.dialects.func import Func
from ptopy.dialects.pto.marks import is_helper
from ptopy.passes.base import Pass, PassContext


class InlineBackendHelpers(Pass):
    """Replace calls to subkernel and tileop helpers by their bodies, and delete unused private ones."""

    name = "pto-inline-backend-helpers"

    def run(self, module: Module, ctx: PassContext) -> None:
        members = module.members
        for child in members:
            if isinstance(child, Module):
                self.run(child, ctx)
        if any(isinstance(op, Func) and is_helper(op) for op in members):
            from ptopy.passes.sections.inliner import inline_helpers

            inline_helpers(module)
