"""Gives an address to everything that has none."""

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ptopy.dialects.pto.reservations import ReserveBufferOp
from ptopy.dialects.pto.tiles import Allocation
from ptopy.passes.base import Pass, PassContext
from ptopy.passes.memory.planner import plan_module


class PlanMemory(Pass):
    """Place tiles, multi-buffers and reservations in the local memories."""

    name = "pto-plan-memory"
    keeps_functions = True
    keeps_census = True

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        if any(map(_lacks_address, ctx.census(module).of((Allocation, ReserveBufferOp)))):
            plan_module(module, ctx)
            ctx.censuses.forget()


def _lacks_address(op: Operation) -> bool:
    if isinstance(op, Allocation):
        return not op.is_placed
    return isinstance(op, ReserveBufferOp) and op.base is None
