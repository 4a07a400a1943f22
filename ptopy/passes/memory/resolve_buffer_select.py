"""Subviews and multi-buffer picks become tiles with addresses of their own."""

from __future__ import annotations

from ptopy.dialects.func import Func
from ptopy.ir import walk
from ptopy.passes.base import FunctionPass, PassContext
from ptopy.target import Arch

_RESOLVED = frozenset(("pto.subview", "pto.multi_tile_get", "pto.alloc_multi_tile"))


class ResolveBufferSelect(FunctionPass):
    """Turn subviews and multi-buffer picks into addressed tiles."""

    name = "pto-resolve-buffer-select"

    def run_on(self, function: Func, arch: Arch, ctx: PassContext) -> None:
        if any(op.name in _RESOLVED for op in walk(function)):
            from ptopy.passes.memory.view_addresses import resolve_views

            resolve_views(function, arch, ctx)
