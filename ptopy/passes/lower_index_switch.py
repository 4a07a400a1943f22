"""The later passes know one kind of branch."""

from xdsl.dialects.builtin import ModuleOp

from ptopy.dialects.switches import SWITCHES, lower_switches
from ptopy.passes.base import Pass, PassContext


class LowerIndexSwitch(Pass):
    """Turn each `scf.index_switch` into a tree of `scf.if`, and each `cf.switch` into one of `cf.cond_br`."""

    name = "pto-lower-index-switch"
    acts_on = SWITCHES

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        lower_switches(module)
