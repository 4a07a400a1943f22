"""Gives an address to everything that has none."""

from __future__ import annotations

from typing import Any

from ptopy.dialects.builtin import Module
from ptopy.dialects.pto.tiles import Allocation
from ptopy.ir import walk
from ptopy.passes.base import Pass, PassContext


class PlanMemory(Pass):
    """Place tiles, multi-buffers and reservations in the local memories."""

    name = "pto-plan-memory"
    keeps_functions = True

    def run(self, module: Module, ctx: PassContext) -> None:
        if any(map(_lacks_address, walk(module))):
            from ptopy.passes.memory.planner import plan_module

            plan_module(module, ctx)


def _lacks_address(op: Any) -> bool:
    if isinstance(op, Allocation):
        return not op.is_placed
    return op.name == "pto.reserve_buffer" and op.base is None
