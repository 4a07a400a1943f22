"""Puts loose ops on registers into vector scopes, so that auto-sync places nothing among them."""

from __future__ import annotations

from ptopy.dialects import families_in
from ptopy.dialects.builtin import Module
from ptopy.dialects.functions import functions_in
from ptopy.passes.base import Pass, PassContext


class InferVecScope(Pass):
    """Wrap each shortest run of ops that no register leaves in a pto.vecscope."""

    name = "pto-infer-vpto-vecscope"

    def run(self, module: Module, ctx: PassContext) -> None:
        if "vpto.memory" in families_in(module):  # without loads and stores, there is nothing to order
            from ptopy.passes.vpto.scopes import wrap_registers

            for function in functions_in(module):
                wrap_registers(function)
