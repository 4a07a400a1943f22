"""The pass that lowers frontend FIFO ops. `lowering` does the work."""

from xdsl.dialects.builtin import ModuleOp

from ptopy.dialects.pto.frontend_pipes import FrontendInit, FrontendTransfer
from ptopy.dialects.utils.traversal import ops_of
from ptopy.passes.base import Pass, PassContext
from ptopy.passes.fifos.lowering import lower


class LowerFrontendPipeOps(Pass):
    """Turn the frontend FIFO ops into the internal ones of the target."""

    name = "pto-lower-frontend-pipe-ops"
    keeps_functions = True
    acts_on = (FrontendInit, FrontendTransfer)

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        if ops := ops_of(module, (FrontendInit, FrontendTransfer)):
            lower(ops)
