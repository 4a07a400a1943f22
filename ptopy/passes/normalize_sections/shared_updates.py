"""Code outside sections runs on every core, so a store to GM there happens several times, in no order."""

from collections.abc import Hashable, Sequence

from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Operation, SSAValue

from ptopy.analysis.aliasing import Aliasing
from ptopy.analysis.calls import Calls
from ptopy.analysis.footprint import Footprint, ever_overlap, extents_of
from ptopy.diagnostics import Diagnostic
from ptopy.dialects.pto.cross_core import CrossCoreOp
from ptopy.dialects.pto.fifo import Transfer
from ptopy.dialects.pto.functions import callee_of, callees_of, definition_of, reachable
from ptopy.dialects.pto.pointers import ScalarAccess, ScalarLoad, ScalarStore
from ptopy.dialects.pto.sections import running_core
from ptopy.dialects.pto.syncall import SyncAllOp
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.locations import place_of
from ptopy.dialects.utils.traversal import constant_of, defining_op, ops_of
from ptopy.passes.base import PassContext
from ptopy.target import Pipe, Space


def warn_of_shared_stores(mixed: Sequence[FuncOp], ctx: PassContext) -> None:
    """`mixed` are the functions that both cores run. So do the kindless ones that these call."""
    shared = dict.fromkeys(each for function in mixed for each in reachable(function, _shared_callees))
    if not any(running_core(op) is None for function in shared for op in ops_of(function, ScalarStore)):
        return
    reached = dict.fromkeys(each for function in mixed for each in reachable(function, callees_of))
    calls = Calls([function for function in reached if not function.is_declaration])
    for function in shared:
        if not _warn_of_updates(calls.ops[function], ctx):
            _warn_of_overtaking(function, calls, ctx)


def _shared_callees(function: FuncOp) -> list[FuncOp]:
    callees = (definition_of(callee_of(op)) for op in ops_of(function, CallOp) if running_core(op) is None)
    return [callee for callee in callees if not callee.is_declaration and running_core(callee) is None]


def _warn_of_overtaking(function: FuncOp, calls: Calls, ctx: PassContext) -> None:
    """One core's copy of a store may overtake, or undo, what the other core does with those bytes."""
    aliasing = Aliasing(function, calls.ops[function], arch_of(function))
    stores: list[tuple[Operation, Footprint]] = []
    owned: list[tuple[Operation, Footprint, bool]] = []
    for op in calls.ops[function]:
        if _meets_the_other_core(op, calls):  # whether that orders them is for the checker to say
            stores, owned = [], []
        for touched, pipe, writes, core in calls.effects_of(op, aliasing) or ():
            if extents_of(touched)[0].space is not Space.GM:
                continue
            if core is not None:
                owned.append((op, touched, writes))
                # Both cores store the same value, so a later read gets it from either.
                pairs = ((store, op) for store, bytes_ in stores if writes and ever_overlap(bytes_, touched))
            elif writes and pipe is Pipe.S:
                stores.append((op, touched))
                pairs = ((op, other) for other, bytes_, _ in owned if ever_overlap(bytes_, touched))
            else:
                continue
            for store, other in (pair for pair in pairs if pair[0] is not pair[1]):
                ctx.warn(
                    store, "stores to GM on both cores, in a race with one core's work: wrap it in a section"
                )
                ctx.diagnostics[-1].notes.append(Diagnostic("note", "that work is here", place_of(other)))
                return


def _meets_the_other_core(op: Operation, calls: Calls) -> bool:
    callee = definition_of(callee_of(op)) if isinstance(op, CallOp) else None
    inside = (
        (each for f in calls.reached_from(callee) for each in calls.ops[f]) if callee in calls.ops else [op]
    )
    return any(isinstance(each, CrossCoreOp | SyncAllOp | Transfer) for each in inside)


def _warn_of_updates(ops: Sequence[Operation], ctx: PassContext) -> bool:
    before = len(ctx.diagnostics)
    loaded: dict[Hashable, set[SSAValue]] = {}
    for op in (op for op in ops if isinstance(op, ScalarAccess) and running_core(op) is None):
        if isinstance(op, ScalarLoad):
            loaded.setdefault(_element(op), set()).add(op.value)
        elif isinstance(op, ScalarStore) and _is_computed_from(op.value, loaded.pop(_element(op), set())):
            ctx.warn(op, "updates an element on both cores at once, so they race: wrap it in a section")
    return len(ctx.diagnostics) > before


def _element(op: ScalarAccess) -> Hashable:
    known = constant_of(op.offset)
    return op.ptr, op.offset if known is None else known


def _is_computed_from(value: SSAValue, sources: set[SSAValue]) -> bool:
    waiting, seen = [value] if sources else [], {value}
    for each in waiting:
        if each in sources:
            return True
        if (op := defining_op(each)) is not None:
            waiting += set(op.operands) - seen
            seen.update(op.operands)
    return False
