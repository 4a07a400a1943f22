"""Which tile and view handles an op changes after they are made.

A yield, a branch, a select or a call hands on a copy of a handle. So two values that start alike
may stand for one another only if neither is changed. A `tassign`'s result is its operand, and no copy.
"""

from collections.abc import Iterable

from xdsl.ir import Operation, SSAValue

from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.regions import YieldOp as FusionYieldOp
from ptopy.dialects.pto.tiles import SetValidShapeOp
from ptopy.dialects.utils.traversal import defining_op, users


def moved_handles(ops: Iterable[Operation]) -> set[SSAValue]:
    """Those that these ops point at other bytes."""
    return {
        handle
        for op in ops
        if isinstance(op, PtoOp) and (moved := op.rebound()) is not None
        for handle in (moved, *op.results)
    }


def changed_handles(ops: list[Operation]) -> set[SSAValue]:
    """Those that these ops move or give another valid shape."""
    return moved_handles(ops).union(op.operands[0] for op in ops if type(op) is SetValidShapeOp)


def may_be_resized(handle: SSAValue) -> bool:
    """By an op of its own, or under another name, once a region has handed it on without a copy."""
    return any(type(user) is SetValidShapeOp or isinstance(user, FusionYieldOp) for user in users(handle))


def is_moved(handle: SSAValue) -> bool:
    return handle in moved_handles(filter(None, (defining_op(handle), *users(handle))))
