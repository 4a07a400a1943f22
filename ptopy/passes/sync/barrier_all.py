"""The simplest sound sync: drain the core between any two instructions."""

from xdsl.dialects.builtin import UnitAttr
from xdsl.dialects.func import CallOp, FuncOp, ReturnOp
from xdsl.ir import Operation

from ptopy.dialects.pto.effects import is_opaque, pipe_effects, runs_on
from ptopy.dialects.pto.flags import EXIT_BARRIER, BarrierOp
from ptopy.dialects.utils.editing import insert_before
from ptopy.dialects.utils.traversal import walk
from ptopy.passes.base import FunctionPass, PassContext
from ptopy.passes.sync.explain import explain, named
from ptopy.target import Arch, Pipe


def marked_as_exit(op: Operation) -> Operation:
    op.attributes[EXIT_BARRIER] = UnitAttr()
    return op


class InjectBarrierAllSync(FunctionPass):
    """Put a full barrier before every op that touches memory."""

    name = "pto-inject-barrier-all-sync"

    def run_on(self, function: FuncOp, arch: Arch, ctx: PassContext) -> None:
        ops = walk(function)
        within = {inner for op in ops if op.regions and runs_on(op) for inner in walk(op)}  # one instruction
        for op in ops:
            if op not in within and (
                isinstance(op, CallOp | ReturnOp) or pipe_effects(op, arch) or is_opaque(op)
            ):
                barrier = BarrierOp(drained=Pipe.ALL)
                insert_before(op, marked_as_exit(barrier) if isinstance(op, ReturnOp) else barrier)
                if ctx.options.explain_sync:
                    explain(barrier, f"all work ends before {named(op)}")
