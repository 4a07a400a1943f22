"""Sync ops that name classes of op become those that name pipes."""

from __future__ import annotations

from ptopy.dialects.func import Func
from ptopy.dialects.pto.events import OpClassSync
from ptopy.ir import erase, insert_before, walk
from ptopy.passes.base import FunctionPass, PassContext
from ptopy.target import Arch


class LoweringSyncToPipe(FunctionPass):
    """Turn `record_event`, `wait_event` and `barrier_sync` into flags and barriers."""

    name = "pto-lowering-sync-to-pipe"

    def run_on(self, function: Func, arch: Arch, ctx: PassContext) -> None:
        for op in walk(function):
            if isinstance(op, OpClassSync):
                insert_before(op, op.on_pipes()).attributes.update(op.attributes)
                erase(op)
