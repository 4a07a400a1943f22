"""The IR binds scales to a FIFO, but the core has one register for them, which every FIFO shares."""

from xdsl.dialects.builtin import ModuleOp

from ptopy.dialects.pto.epilogue_contract import popped_element
from ptopy.dialects.pto.fifo import PipeInit, Transfer
from ptopy.dialects.pto.pipe_pairs import group_ends
from ptopy.dialects.pto.push_epilogue import SetQuant, SetQuantScalarOp
from ptopy.dialects.utils.editing import erase, insert_before
from ptopy.dialects.utils.traversal import ops_of, walk
from ptopy.passes.base import Pass, PassContext


class RematerializeFixpipeQuant(Pass):
    """Set the fixpipe's scales, scalar or vector, just before each push that uses them."""

    name = "pto-rematerialize-fixpipe-vector-quant"
    keeps_functions = True
    acts_on = (SetQuant,)

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        if not ops_of(module, SetQuant):
            return
        ops = walk(module)
        groups = group_ends([op for op in ops if isinstance(op, PipeInit)])
        elements = {init: popped_element(ends) for ends in groups for init in ends if init.acc_push_epilogue}
        current: dict[object, SetQuant] = {}
        applied: set[SetQuant | None] = set()
        for op in ops:
            if isinstance(op, SetQuant):
                current[op.parent, op.id.value.data] = op
            elif isinstance(op, Transfer) and op.PRODUCES and op.HANDS_OVER:
                setter = current.get((op.parent, op.init.pipe_id))
                applied.add(setter)
                copy = None if setter is None else insert_before(op, setter.clone())
                if isinstance(copy, SetQuantScalarOp) and copy.out_type is None:
                    copy.out_type = elements[op.init]
                    if copy.out_type is None:
                        raise op.error("needs a pop at the other end, whose type gives the scale its sign")
        for last in (op for op in current.values() if op not in applied):
            ctx.warn(last, "has no effect: it sets the scales of the later pushes in its own block alone")
        for op in ops:
            if isinstance(op, SetQuant):
                erase(op)
