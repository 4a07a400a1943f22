"""Runs first, so that no later pass can tell that the input had markers."""

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ptopy.dialects.pto.trace import TraceMarkerOp
from ptopy.dialects.utils.editing import erase
from ptopy.dialects.utils.traits import is_removable
from ptopy.dialects.utils.traversal import defining_op, is_unused, walk
from ptopy.passes.base import Pass, PassContext


class StripTraceMarkers(Pass):
    """Remove trace markers, and the arithmetic that only their payloads use."""

    name = "pto-strip-trace-markers"
    acts_on = (TraceMarkerOp,)

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        dead: list[Operation] = [op for op in walk(module) if isinstance(op, TraceMarkerOp)]
        while dead:
            op = dead.pop()
            sources = dict.fromkeys(map(defining_op, op.operands))
            erase(op)
            dead += [source for source in sources if source is not None and _is_unused(source)]


def _is_unused(op: Operation) -> bool:
    return is_removable(op) and not op.regions and is_unused(op)
