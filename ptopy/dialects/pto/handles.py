"""Which tile and view handles an op changes after they are made, and what is known of the others.

A yield, a branch, a select or a call hands on a copy of a handle. So two values that start alike
may stand for one another only if neither is changed. A `tassign`'s result is its operand, and no copy.
"""

from collections.abc import Iterable

from xdsl.ir import Operation, SSAValue

from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.regions import YieldOp as FusionYieldOp
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.tiles import Allocation, SetValidShapeOp
from ptopy.dialects.pto.types import BufferType
from ptopy.dialects.utils.traversal import constant_of, defining_op, users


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


def valid_extent(tile: SSAValue[BufferType], axis: int) -> int | SSAValue | None:
    """A number, or else the value that gives it for good, or else None."""
    assert isinstance(tile.type, TileBufType)
    stated, maker = tile.type.valid_shape[axis], defining_op(tile)
    if stated is not None or not isinstance(maker, Allocation) or may_be_resized(tile):
        return stated
    given = (maker.valid_row, maker.valid_col)[axis]
    return given if (known := constant_of(given)) is None else known
