"""The simplest sound sync: drain the core between any two instructions."""

from __future__ import annotations

from ptopy.dialects.func import Call, Func, Return
from ptopy.dialects.pto.flags import Barrier
from ptopy.ir import insert_before, walk
from ptopy.passes.base import FunctionPass, PassContext
from ptopy.target import Arch, Pipe


class InjectBarrierAllSync(FunctionPass):
    """Put a full barrier before every op that touches memory."""

    name = "pto-inject-barrier-all-sync"

    def run_on(self, function: Func, arch: Arch, ctx: PassContext) -> None:
        for op in walk(function):
            if isinstance(op, Call | Return) or op.phases(arch):
                insert_before(op, Barrier.make(drained=Pipe.ALL))
