"""Writes the scalar cache back before a function returns, as its C++ would."""

from xdsl.dialects.builtin import ModuleOp, i64
from xdsl.dialects.func import FuncOp, ReturnOp

from ptopy.dialects.pto.base import PtoOp, TileOp
from ptopy.dialects.pto.flags import BarrierOp
from ptopy.dialects.pto.functions import functions_in, is_entry
from ptopy.dialects.pto.marks import EMITC, backend_of
from ptopy.dialects.pto.pointer_casts import CastPtrOp
from ptopy.dialects.pto.threads import in_threads, thread_functions
from ptopy.dialects.pto.types import PtrType
from ptopy.dialects.scalars import make_constant
from ptopy.dialects.utils.editing import insert_before
from ptopy.dialects.utils.traversal import ops_of
from ptopy.dialects.vpto.scalar import DcciOp, DsbOp
from ptopy.passes.base import Pass, PassContext
from ptopy.target import Pipe, Space

_EXTENT = "ENTIRE_DATA_CACHE"


class FlushScalarStores(Pass):
    """End each vpto function that stores a scalar to GM with a barrier, a pto.dcci and a pto.dsb."""

    name = "pto-flush-scalar-stores"

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        functions = functions_in(module)
        in_threads_only = thread_functions(functions)
        for function in functions:
            if function not in in_threads_only and _needs_flush(function, ctx):
                for end in ops_of(function, ReturnOp):
                    _flush_before(end)


def _needs_flush(function: FuncOp, ctx: PassContext) -> bool:
    """A kernel that is written instruction by instruction, sync included, is left as it is."""
    ops = ops_of(function, PtoOp)
    is_verbatim = is_entry(function) and ctx.options.sync == "none" and not ops_of(function, TileOp)
    stores = any(op.dirties_cache() and not in_threads(op) for op in ops)
    return stores and not is_verbatim and backend_of(function, ctx.options.backend) != EMITC


def _flush_before(end: ReturnOp) -> None:
    earlier = end.prev_op.prev_op if isinstance(end.prev_op, DsbOp) else None
    if isinstance(earlier, DcciOp) and earlier.extent.data == _EXTENT and earlier.lines is None:
        return
    zero = insert_before(end, make_constant(0, i64)).result
    anywhere = insert_before(end, CastPtrOp(input=zero, result=PtrType("i8", Space.GM))).result
    for op in (BarrierOp(drained=Pipe.ALL), DcciOp(ptr=anywhere, extent=_EXTENT), DsbOp(memory="ALL")):
        insert_before(end, op)
