"""Who gives the addresses: the input at level3, and the planner below it."""

from __future__ import annotations

from typing import Any

from ptopy.dialects.builtin import Module
from ptopy.dialects.pto.tiles import IMPLICIT_SCRATCH
from ptopy.ir import Op, walk
from ptopy.passes.base import Pass, PassContext

# By name, so that a kernel without reservations or multi-buffers does not import them.
_TILES = ("pto.alloc_tile", "pto.alloc_multi_tile")
_RESERVATION, _ASSIGNMENT = "pto.reserve_buffer", "pto.tassign"
_GATED = frozenset((*_TILES, _RESERVATION, _ASSIGNMENT))
_PLANNED_ADDRESSES = "pto.multi_buffer_addrs"


class CheckLevel(Pass):
    """Check that the input gives every address at level3, and none below it."""

    name = "pto-check-level"

    def run(self, module: Module, ctx: PassContext) -> None:
        gated = [op for op in walk(module) if op.name in _GATED and IMPLICIT_SCRATCH not in op.attributes]
        if ctx.options.level is None:
            ctx.options = ctx.options.replace(level=3 if any(map(_gives_address, gated)) else 2)
        for op in gated:
            if _PLANNED_ADDRESSES in op.attributes:
                raise op.error(f"has '{_PLANNED_ADDRESSES}', which is reserved for pto-plan-memory")
            if ctx.options.level == 3:
                _check_addressed(op, ctx)
            elif _gives_address(op):
                what = {_ASSIGNMENT: "an address", _RESERVATION: "'base' or auto = false"}.get(
                    op.name, "'addr'"
                )
                raise op.error(
                    f"gives {what}, which is only supported when --pto-level=level3",
                    f"at level{ctx.options.level} the compiler chooses all addresses",
                )


def _gives_address(op: Any) -> bool:
    if op.name == _RESERVATION:
        return op.base is not None or not op.auto_alloc
    return op.addr is not None


def _check_addressed(op: Op, ctx: PassContext) -> None:
    given: Any = op
    note = "at level3 the input gives every address; at level2 the compiler chooses them"
    if op.name in _TILES and given.addr is None:
        raise op.error("requires 'addr' operand when --pto-level=level3", note)
    if op.name == _RESERVATION and (given.auto_alloc or given.base is None):
        raise op.error("requires auto = false and a 'base' when --pto-level=level3", note)
    if op.name == _ASSIGNMENT and ctx.options.sync != "none":
        raise op.error(
            "moves a tile at run time, so it requires automatic synchronization to be disabled",
            "write the flags by hand, or use pto.alloc_multi_tile",
        )
