"""Subviews and multi-buffer picks become tiles with addresses of their own."""

from xdsl.dialects.func import FuncOp

from ptopy.dialects.pto.moves import TMovOp
from ptopy.dialects.pto.multi_tiles import AllocMultiTileOp, MultiTileGetOp
from ptopy.dialects.pto.tile_views import SubviewOp
from ptopy.passes.base import FunctionPass, PassContext
from ptopy.passes.memory.view_addresses import resolve_views
from ptopy.passes.memory.window_moves import replace_unlike_move
from ptopy.target import Arch


class ResolveBufferSelect(FunctionPass):
    """Turn subviews and multi-buffer picks into addressed tiles."""

    name = "pto-resolve-buffer-select"

    def run_on(self, function: FuncOp, arch: Arch, ctx: PassContext) -> None:
        ops = ctx.census(function).of((SubviewOp, MultiTileGetOp, AllocMultiTileOp, TMovOp))
        moves = [op for op in ops if isinstance(op, TMovOp)]
        if len(moves) < len(ops):
            resolve_views(function, arch, ctx)
        for op in moves:
            replace_unlike_move(op, arch)
