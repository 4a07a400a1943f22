"""xDSL's `Rewriter`, in the forms that the passes use most. New ops take the place of their neighbour."""

from collections.abc import Sequence

from xdsl.ir import Block, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from ptopy.dialects.utils.locations import OpT, has_location
from ptopy.dialects.utils.traversal import walk


def _insert(op: OpT, point: InsertPoint, anchor: Operation) -> OpT:
    unplaced: list[Operation] = [] if has_location(op) else [op, *walk(op)]
    for each in unplaced:
        if not has_location(each):
            each.location = anchor.location
    Rewriter.insert_op(op, point)
    return op


def insert_before(anchor: Operation, op: OpT) -> OpT:
    return _insert(op, InsertPoint.before(anchor), anchor)


def insert_after(anchor: Operation, op: OpT) -> OpT:
    return _insert(op, InsertPoint.after(anchor), anchor)


def append(block: Block, op: OpT) -> OpT:
    block.add_op(op)
    return op


def detach(op: OpT) -> OpT:
    """Take the op out of its block, if it is in one. It keeps its operands and its uses."""
    if op.parent is not None:
        op.parent.detach_op(op)
    return op


def move_before(anchor: Operation, op: Operation) -> None:
    insert_before(anchor, detach(op))


def replace_uses(old: SSAValue, new: SSAValue) -> None:
    """Unlike `replace_all_uses_with`, this gives `new` no name, which would make it a variable in C++."""
    while old is not new and (use := old.first_use) is not None:
        use.operation.operands[use.index] = new


def replace(op: Operation, values: Sequence[SSAValue]) -> None:
    """Erase the op, and let these values stand for its results."""
    for result, value in zip(op.results, values, strict=True):
        replace_uses(result, value)
    erase(op)


def erase(op: Operation) -> None:
    """Remove an op whose results have no uses. Afterwards its `parent` is None."""
    detach(op).erase()
