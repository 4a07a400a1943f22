"""Gives FIFOs their flags, and turns reservations into addresses."""

from xdsl.dialects.builtin import ModuleOp, i32

from ptopy.dialects.pto.cross_core import CrossCoreOp
from ptopy.dialects.pto.pipes import InternalInit
from ptopy.dialects.pto.reservations import ImportReservedBufferOp, ReserveBufferOp, reservation_behind
from ptopy.dialects.pto.syncall import SyncAllOp
from ptopy.dialects.scalars import make_constant
from ptopy.dialects.utils.editing import erase, insert_before, replace_uses
from ptopy.dialects.utils.traversal import ops_of
from ptopy.passes.base import Pass, PassContext
from ptopy.passes.fifos.pairing import settle_fifos


class ResolveReservedBuffers(Pass):
    """Pair the ends of each FIFO, give them a `flag_base`, and fold reserved buffers to constants."""

    name = "pto-resolve-reserved-buffers"
    keeps_functions = True
    acts_on = (InternalInit, ReserveBufferOp, ImportReservedBufferOp)

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        if not (ops := ops_of(module, (InternalInit, ReserveBufferOp, ImportReservedBufferOp))):
            return
        signals = ops_of(module, (CrossCoreOp, SyncAllOp))
        settle_fifos(ops, signals, ctx)
        bases = {}
        for op in ops:
            if op.results and (reservation := reservation_behind(op.results[0])) is not None:
                if reservation.base is None:
                    raise reservation.error("has no 'base' yet", "run pto-plan-memory first")
                bases[op] = reservation.base.value.data
        for op, base in bases.items():
            address = insert_before(op, make_constant(base, i32)).result
            address.name_hint = op.results[0].name_hint
            replace_uses(op.results[0], address)
            erase(op)
