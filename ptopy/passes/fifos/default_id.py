"""Spells out the id that frontend FIFO ops have by default."""

from xdsl.dialects.builtin import ModuleOp

from ptopy.dialects.pto.frontend_pipes import FrontendInit, FrontendTransfer
from ptopy.dialects.pto.push_epilogue import SetQuant
from ptopy.dialects.utils.properties import INT32
from ptopy.passes.base import Pass, PassContext


class AssignDefaultPipeId(Pass):
    """Give `id = 0` to each frontend FIFO op that has no id."""

    name = "pto-assign-default-frontend-pipe-id"
    acts_on = (FrontendInit, FrontendTransfer, SetQuant)

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        for op in ctx.census(module).of((FrontendInit, FrontendTransfer, SetQuant)):
            op.properties.setdefault("id", INT32.wrap(0))
