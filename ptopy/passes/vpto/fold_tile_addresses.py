"""Turns the pointers into placed tiles into plain addresses, so that the tiles can go."""

from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.pointer_casts import CastPtrOp
from ptopy.dialects.pto.tiles import AllocTileOp, SetValidShapeOp, TileBufAddrOp, ValidExtent
from ptopy.dialects.utils.editing import erase, insert_before, replace_uses
from ptopy.dialects.utils.traversal import defining_op, walk
from ptopy.passes.base import FunctionPass, PassContext
from ptopy.passes.canonicalize.folders import fold
from ptopy.target import Arch


class FoldTileBufIntrinsics(FunctionPass):
    """Replace the address and the valid shape of a tile by the operands of its allocation."""

    name = "pto-fold-tile-buf-intrinsics"

    def run_on(self, function: FuncOp, arch: Arch, ctx: PassContext) -> None:
        ops = walk(function)
        changed = {op.rebound() for op in ops if isinstance(op, PtoOp)}
        changed |= {op.source for op in ops if isinstance(op, SetValidShapeOp)}
        for op in ops:
            if isinstance(op, TileBufAddrOp | ValidExtent) and op.src not in changed:
                allocation = defining_op(op.src)
                if isinstance(allocation, AllocTileOp) and (answer := _answer(op, allocation)):
                    replace_uses(op.result, answer)
                    erase(op)


def _answer(query: Operation, allocation: AllocTileOp) -> SSAValue | None:
    if isinstance(query, ValidExtent):
        given = (allocation.valid_row, allocation.valid_col)[query.AXIS]
        return given if fold(query) is None else None
    if allocation.addr is None:
        return None
    return insert_before(query, CastPtrOp(input=allocation.addr, result=query.results[0].type)).result
