"""Runs first, so that no later pass can tell that the input had markers."""

from __future__ import annotations

from ptopy.dialects.builtin import Module
from ptopy.ir import Op, defining_op, erase, is_unused, walk
from ptopy.passes.base import Pass, PassContext


class StripTraceMarkers(Pass):
    """Remove trace markers, and the arithmetic that only their payloads use."""

    name = "pto-strip-trace-markers"

    def run(self, module: Module, ctx: PassContext) -> None:
        dead = [op for op in walk(module) if op.name == "pto.trace_marker"]
        while dead:
            op = dead.pop()
            sources = dict.fromkeys(map(defining_op, op.inputs))
            erase(op)
            dead += [source for source in sources if source is not None and _is_unused(source)]


def _is_unused(op: Op) -> bool:
    return op.removable and not op.regions and is_unused(op)
