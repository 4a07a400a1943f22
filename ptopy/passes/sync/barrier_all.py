"""The simplest sound sync: drain the core between any two instructions."""

from __future__ import annotations

from xdsl.dialects.builtin import UnitAttr

from ptopy.dialects.func import Call, Func, Return
from ptopy.dialects.pto.flags import EXIT_BARRIER, Barrier
from ptopy.ir import Op, insert_before, walk
from ptopy.passes.base import FunctionPass, PassContext
from ptopy.target import Arch, Pipe


def marked_as_exit(op: Op) -> Op:
    op.attributes[EXIT_BARRIER] = UnitAttr()
    return op


class InjectBarrierAllSync(FunctionPass):
    """Put a full barrier before every op that touches memory."""

    name = "pto-inject-barrier-all-sync"

    def run_on(self, function: Func, arch: Arch, ctx: PassContext) -> None:
        ops = walk(function)
        within = {inner for op in ops if op.regions and op.runs_on for inner in walk(op)}  # one instruction
        for op in ops:
            if op not in within and (isinstance(op, Call | Return) or op.phases(arch)):
                barrier = Barrier.make(drained=Pipe.ALL)
                insert_before(op, marked_as_exit(barrier) if isinstance(op, Return) else barrier)
