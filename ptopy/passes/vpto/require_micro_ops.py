"""Refuses to pass tile ops off as VPTO code."""

from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation

from ptopy.dialects.pto.base import TileOp
from ptopy.dialects.pto.types import BufferType, PipeType, PtrType
from ptopy.dialects.utils.locations import op_error
from ptopy.dialects.utils.traversal import walk
from ptopy.passes.base import FunctionPass, PassContext
from ptopy.target import Arch


class RequireMicroOps(FunctionPass):
    """Check that no op on tiles, views or FIFOs is left."""

    name = "vpto-require-micro-ops"

    def run_on(self, function: FuncOp, arch: Arch, ctx: PassContext) -> None:
        left = [op for op in walk(function) if _is_tile_level(op)]
        if left:
            shown = next((op for op in left if isinstance(op, TileOp)), left[0])
            raise op_error(
                shown,
                "needs the expansion of tile ops into micro-ops",
                "run pto-expand-tile-ops first",
            )


def _is_tile_level(op: Operation) -> bool:
    types = (*op.operand_types, *op.result_types)
    return any(isinstance(type_, BufferType | PipeType) and not isinstance(type_, PtrType) for type_ in types)
