"""Who gives the addresses: the input at level3, and the planner below it."""

from typing import get_args

from xdsl.dialects.builtin import ModuleOp

from ptopy.dialects.pto.multi_tiles import PLANNED_ADDRESSES
from ptopy.dialects.pto.reservations import ReserveBufferOp
from ptopy.dialects.pto.tiles import IMPLICIT_SCRATCH, Allocation, TAssignOp
from ptopy.dialects.utils.locations import op_error
from ptopy.passes.base import Pass, PassContext

_Gated = Allocation | ReserveBufferOp | TAssignOp


class CheckLevel(Pass):
    """Check that the input gives every address at level3, and none below it."""

    name = "pto-check-level"
    keeps_census = True

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        found: list[_Gated] = ctx.census(module).of(get_args(_Gated))
        gated = [op for op in found if IMPLICIT_SCRATCH not in op.attributes]
        if ctx.options.level is None:
            ctx.options = ctx.options.replace(level=3 if any(map(_gives_address, gated)) else 2)
        for op in gated:
            if PLANNED_ADDRESSES in op.attributes:
                raise op_error(op, f"has '{PLANNED_ADDRESSES}', which is reserved for pto-plan-memory")
            if ctx.options.level == 3:
                _check_addressed(op, ctx)
            elif _gives_address(op):
                what = {TAssignOp: "an address", ReserveBufferOp: "'base' or auto = false"}.get(
                    type(op), "'addr'"
                )
                raise op_error(
                    op,
                    f"gives {what}, which is only supported when --pto-level=level3",
                    f"at level{ctx.options.level} the compiler chooses all addresses",
                )


def _gives_address(op: _Gated) -> bool:
    if isinstance(op, ReserveBufferOp):
        return op.base is not None or not op.auto_alloc
    return op.addr is not None


def _check_addressed(op: _Gated, ctx: PassContext) -> None:
    note = "at level3 the input gives every address; at level2 the compiler chooses them"
    if isinstance(op, Allocation) and op.addr is None:
        raise op_error(op, "requires 'addr' operand when --pto-level=level3", note)
    if isinstance(op, ReserveBufferOp) and (op.auto_alloc or op.base is None):
        raise op_error(op, "requires auto = false and a 'base' when --pto-level=level3", note)
    if isinstance(op, TAssignOp) and ctx.options.sync != "none":
        raise op_error(
            op,
            "moves a tile at run time, so it requires automatic synchronization to be disabled",
            "write the flags by hand, or use pto.alloc_multi_tile",
        )
