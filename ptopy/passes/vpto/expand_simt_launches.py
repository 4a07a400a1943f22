"""Turns a launch into the two steps that the hardware takes.

    pto.simt_launch @body<<<%x, %y, %z>>>(%p)

becomes

    pto.store_vfsimt_info %z, %y, %x
    func.call @body(%p)
"""

from xdsl.dialects.func import CallOp, FuncOp

from ptopy.dialects.utils.editing import erase, insert_before
from ptopy.dialects.utils.traversal import ops_of
from ptopy.dialects.vpto.simt.launch import SimtLaunchOp, StoreVfSimtInfoOp
from ptopy.passes.base import FunctionPass, PassContext
from ptopy.target import Arch


class ExpandSimtLaunches(FunctionPass):
    """Replace each pto.simt_launch by pto.store_vfsimt_info and a call."""

    name = "vpto-expand-simt-launches"

    def run_on(self, function: FuncOp, arch: Arch, ctx: PassContext) -> None:
        for launch in ops_of(function, SimtLaunchOp):
            insert_before(launch, StoreVfSimtInfoOp(x=launch.x, y=launch.y, z=launch.z))
            insert_before(launch, CallOp(launch.callee, launch.arguments, []))
            erase(launch)
