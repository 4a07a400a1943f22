"""The pass that lowers frontend FIFO ops. `lowering` does the work."""

from __future__ import annotations

from ptopy.dialects.builtin import Module
from ptopy.passes.base import Pass, PassContext
from ptopy.passes.fifos import ops_from


class LowerFrontendPipeOps(Pass):
    """Turn the frontend FIFO ops into the internal ones of the target."""

    name = "pto-lower-frontend-pipe-ops"
    keeps_functions = True

    def run(self, module: Module, ctx: PassContext) -> None:
        if ops := ops_from(module, "frontend_pipes"):
            from ptopy.passes.fifos.lowering import lower

            lower(ops)
