"""xDSL's edits, in the forms that the passes use most. New ops take the place of their neighbour."""

from collections.abc import Sequence

from xdsl.ir import Block, Operation, SSAValue

from ptopy.dialects.utils.locations import OpT, has_location
from ptopy.dialects.utils.traversal import is_unused, walk


def _block_beside(anchor: Operation, op: Operation) -> Block:
    if not has_location(op):
        op.location = anchor.location
        for each in walk(op) if op.regions else ():
            if not has_location(each):
                each.location = anchor.location
    assert anchor.parent is not None
    return anchor.parent


def insert_before(anchor: Operation, op: OpT) -> OpT:
    _block_beside(anchor, op).insert_op_before(op, anchor)
    return op


def insert_after(anchor: Operation, op: OpT) -> OpT:
    _block_beside(anchor, op).insert_op_after(op, anchor)
    return op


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
    if is_unused(detach(op)):
        op.drop_all_references()  # all that `erase` has to do then
    else:
        op.erase()
