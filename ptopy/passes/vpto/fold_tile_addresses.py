"""Turns the pointers into placed tiles into plain addresses, so that the tiles can go."""

from __future__ import annotations

from xdsl.ir import SSAValue

from ptopy.dialects.func import Func
from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.pointer_casts import CastPtr
from ptopy.dialects.pto.tiles import AllocTile, SetValidShape, TileBufAddr, ValidExtent
from ptopy.ir import Op, defining_op, erase, insert_before, replace_uses, walk
from ptopy.passes.base import FunctionPass, PassContext
from ptopy.passes.canonicalize.folders import fold
from ptopy.target import Arch


class FoldTileBufIntrinsics(FunctionPass):
    """Replace the address and the valid shape of a tile by the operands of its allocation."""

    name = "pto-fold-tile-buf-intrinsics"

    def run_on(self, function: Func, arch: Arch, ctx: PassContext) -> None:
        ops = walk(function)
        changed = {op.rebound() for op in ops if isinstance(op, PtoOp)}
        changed |= {op.source for op in ops if isinstance(op, SetValidShape)}
        for op in ops:
            if isinstance(op, TileBufAddr | ValidExtent) and op.src not in changed:
                allocation = defining_op(op.src)
                if isinstance(allocation, AllocTile) and (answer := _answer(op, allocation)):
                    replace_uses(op.result, answer)
                    erase(op)


def _answer(query: Op, allocation: AllocTile) -> SSAValue | None:
    if isinstance(query, ValidExtent):
        given = (allocation.valid_row, allocation.valid_col)[query.axis]
        return given if fold(query) is None else None
    if allocation.addr is None:
        return None
    return insert_before(query, CastPtr.make(input=allocation.addr, result=query.results[0].type)).result
