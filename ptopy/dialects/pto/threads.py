"""Which code runs on SIMT threads. Every compile may ask; the ops themselves are in `vpto.simt`."""

from collections.abc import Sequence

from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Operation

from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.functions import callee_of, callees_of, reachable
from ptopy.dialects.pto.marks import is_simt_entry
from ptopy.dialects.utils.traversal import ops_of


def in_threads(op: Operation) -> bool:
    """Whether it stands in a `pto.section.simt` or in a `pto.simt_entry` function."""
    around = op.parent_op()
    while around is not None:
        if is_simt_entry(around) or (isinstance(around, PtoOp) and around.IS_SIMT):
            return True
        around = around.parent_op()
    return False


def thread_functions(functions: Sequence[FuncOp]) -> set[FuncOp]:
    """The SIMT entries among them, and all that threads call."""
    callers = functions if len(functions) > 1 else ()
    called = [callee_of(call) for each in callers for call in ops_of(each, CallOp) if in_threads(call)]
    return {*filter(is_simt_entry, functions), *(f for each in called for f in reachable(each, callees_of))}
