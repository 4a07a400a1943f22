"""Gives FIFOs their flags, and turns reservations into addresses."""

from __future__ import annotations

from ptopy.dialects.arith import Constant
from ptopy.dialects.builtin import Module
from ptopy.ir import I32, erase, insert_before, name_of, replace_uses, set_name
from ptopy.passes.base import Pass, PassContext
from ptopy.passes.fifos import ops_from


class ResolveReservedBuffers(Pass):
    """Pair the ends of each FIFO, give them a `flag_base`, and fold reserved buffers to constants."""

    name = "pto-resolve-reserved-buffers"
    keeps_functions = True

    def run(self, module: Module, ctx: PassContext) -> None:
        if not (ops := ops_from(module, "pipes", "reservations")):
            return
        from ptopy.dialects.pto.reservations import reservation_behind
        from ptopy.passes.fifos.pairing import settle_fifos

        signals = [op for op in ops_from(module, "cross_core", "syncall") if op.name != "pto.set_ffts"]
        settle_fifos(ops, signals, ctx)
        bases = {}
        for op in ops:
            if op.results and (reservation := reservation_behind(op.results[0])) is not None:
                if reservation.base is None:
                    raise reservation.error("has no 'base' yet", "run pto-plan-memory first")
                bases[op] = reservation.base
        for op, base in bases.items():
            address = insert_before(op, Constant.of(base, I32)).result
            set_name(address, name_of(op.results[0]))
            replace_uses(op.results[0], address)
            erase(op)
