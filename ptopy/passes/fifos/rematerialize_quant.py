"""The IR binds scales to a FIFO, but the core has one register for them, which every FIFO shares."""

from __future__ import annotations

from typing import Any

from ptopy.dialects.builtin import Module
from ptopy.ir import erase, insert_before
from ptopy.passes.base import Pass, PassContext
from ptopy.passes.fifos import ops_from


class RematerializeFixpipeQuant(Pass):
    """Set the fixpipe's scales, scalar or vector, just before each push that uses them."""

    name = "pto-rematerialize-fixpipe-vector-quant"
    keeps_functions = True

    def run(self, module: Module, ctx: PassContext) -> None:
        if not ops_from(module, "push_epilogue"):
            return
        from ptopy.dialects.pto.epilogue_contract import popped_element
        from ptopy.dialects.pto.fifo import PipeInit, Transfer
        from ptopy.dialects.pto.pipe_pairs import group_ends
        from ptopy.dialects.pto.push_epilogue import SetQuant, SetQuantScalar

        ops = ops_from(module, "push_epilogue", "pipes", "frontend_pipes")
        groups = group_ends([op for op in ops if isinstance(op, PipeInit)])
        elements = {init: popped_element(ends) for ends in groups for init in ends if init.acc_push_epilogue}
        current: dict[Any, SetQuant] = {}
        applied: set[SetQuant | None] = set()
        for op in ops:
            if isinstance(op, SetQuant):
                current[op.parent, op.id] = op
            elif isinstance(op, Transfer) and op.produces and op.hands_over:
                setter = current.get((op.parent, op.init.pipe_id))
                applied.add(setter)
                copy = None if setter is None else insert_before(op, setter.clone())
                if isinstance(copy, SetQuantScalar) and copy.out_type is None:
                    copy.out_type = elements[op.init]
                    if copy.out_type is None:
                        raise op.error("needs a pop at the other end, whose type gives the scale its sign")
        for last in (op for op in current.values() if op not in applied):
            ctx.warn(last, "has no effect: it sets the scales of the later pushes in its own block alone")
        for op in ops:
            if isinstance(op, SetQuant):
                erase(op)
