"""The simplest sound sync: drain the core between any two instructions."""

from xdsl.dialects.builtin import ModuleOp, UnitAttr
from xdsl.dialects.func import CallOp, FuncOp, ReturnOp
from xdsl.ir import Operation

from ptopy.dialects.pto.effects import is_opaque, pipe_effects, runs_on
from ptopy.dialects.pto.flags import EXIT_BARRIER, BarrierOp
from ptopy.dialects.pto.functions import functions_in
from ptopy.dialects.pto.threads import thread_functions
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.editing import insert_before
from ptopy.dialects.utils.traversal import walk
from ptopy.passes.base import FunctionPass, PassContext
from ptopy.passes.sync.explain import explain, named
from ptopy.target import Arch, Pipe

_UNIT = UnitAttr()


def marked_as_exit(op: Operation) -> Operation:
    op.attributes[EXIT_BARRIER] = _UNIT
    return op


class InjectBarrierAllSync(FunctionPass):
    """Put a full barrier before every op that touches memory."""

    name = "pto-inject-barrier-all-sync"

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        functions = functions_in(module)
        on_threads = thread_functions(functions)  # there a full barrier would wait for the other threads
        for function in functions:
            if function not in on_threads:
                self.run_on(function, arch_of(function), ctx)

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
