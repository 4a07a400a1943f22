"""Replaces the micro-ops for which there is no intrinsic by runs of other micro-ops."""

from collections.abc import Callable
from typing import Any

from xdsl.dialects import math
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from ptopy.dialects.utils.editing import replace
from ptopy.dialects.utils.traversal import walk
from ptopy.dialects.vpto.arithmetic import VDivOp
from ptopy.dialects.vpto.simt.maths import CosOp, SinOp
from ptopy.dialects.vpto.sorts import VTransposeOp
from ptopy.passes.base import FunctionPass, PassContext
from ptopy.passes.vpto.expand.builder import Builder
from ptopy.passes.vpto.routines.division import divide
from ptopy.passes.vpto.routines.transposition import transpose
from ptopy.passes.vpto.routines.trigonometry import cosine, sine
from ptopy.target import Arch

# Each gives the op's new results, or None to leave it.
_ROUTINES: dict[type[Operation], Callable[[Builder, Any], list[SSAValue] | None]] = {
    VDivOp: divide,
    VTransposeOp: transpose,
    **dict.fromkeys((SinOp, math.SinOp), sine),
    **dict.fromkeys((CosOp, math.CosOp), cosine),
}


class ExpandRoutines(FunctionPass):
    """Replace pto.vdiv of integers, pto.vtranspose, sines and cosines by routines of other micro-ops."""

    name = "vpto-expand-routines"

    def run_on(self, function: FuncOp, arch: Arch, ctx: PassContext) -> None:
        b = Builder(function)
        for op in walk(function) if arch.is_a5 else ():
            b.source = b.anchor = op
            if type(op) in _ROUTINES and (results := _ROUTINES[type(op)](b, op)) is not None:
                replace(op, results)
