"""Sync ops that name classes of op become those that name pipes."""

from xdsl.dialects.func import FuncOp

from ptopy.dialects.pto.events import OpClassSync
from ptopy.dialects.utils.editing import erase, insert_before
from ptopy.dialects.utils.traversal import walk
from ptopy.passes.base import FunctionPass, PassContext
from ptopy.target import Arch


class LoweringSyncToPipe(FunctionPass):
    """Turn `record_event`, `wait_event` and `barrier_sync` into flags and barriers."""

    name = "pto-lowering-sync-to-pipe"
    acts_on = (OpClassSync,)

    def run_on(self, function: FuncOp, arch: Arch, ctx: PassContext) -> None:
        for op in walk(function):
            if isinstance(op, OpClassSync):
                insert_before(op, op.on_pipes()).attributes.update(op.attributes)
                erase(op)
