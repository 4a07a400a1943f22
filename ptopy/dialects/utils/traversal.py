"""Finding ops and values. Each list is a snapshot, so the IR may be edited meanwhile."""

from typing import cast

from xdsl.dialects.arith import ConstantOp
from xdsl.dialects.builtin import IntegerAttr, i1
from xdsl.ir import Block, Operation, SSAValue

from ptopy.dialects.utils.by_class import among, subclasses
from ptopy.dialects.utils.locations import OpT


def ops_in(block: Block) -> list[Operation]:
    found = []
    op = block.first_op
    while op is not None:
        found.append(op)
        op = op.next_op
    return found


def ops_under(parent: Operation) -> list[Operation]:
    """The ops that stand directly in its regions."""
    found = []
    for region in parent.regions:
        block = region.first_block
        while block is not None:
            found += ops_in(block)
            block = block.next_block
    return found


def walk(root: Operation) -> list[Operation]:
    """The ops nested in `root`, in text order, without `root` itself. It is much faster than xDSL's."""
    found: list[Operation] = []
    _collect(root, found)
    return found


def _collect(parent: Operation, found: list[Operation]) -> None:
    for region in parent.regions:
        block = region.first_block
        while block is not None:
            op = block.first_op
            while op is not None:
                found.append(op)
                if op.regions:
                    _collect(op, found)
                op = op.next_op
            block = block.next_block


def ops_of(root: Operation, kind: type[OpT] | tuple[type[OpT], ...]) -> list[OpT]:
    """The nested ops of one kind, in text order."""
    return among(walk(root), kind)


def parent_of(op: Operation, kind: type[OpT] | tuple[type[OpT], ...]) -> OpT | None:
    """The nearest op of this kind around `op`."""
    around, is_wanted = op.parent_op(), subclasses(kind)
    while around is not None and not is_wanted[type(around)]:
        around = around.parent_op()
    return cast("OpT | None", around)


def defining_op(value: SSAValue) -> Operation | None:
    """None for a block argument."""
    return getattr(value, "op", None)


def integer_of(op: Operation | None) -> int | None:
    """The number that an integer constant holds. An i1 is 0 or 1."""
    return next(map(constant_of, op.results), None) if type(op) is ConstantOp else None


def constant_of(value: SSAValue | None) -> int | None:
    """The integer that a constant op gives `value`, if one does."""
    op = getattr(value, "op", None)
    if type(op) is not ConstantOp or type(stored := op.properties.get("value")) is not IntegerAttr:
        return None
    number: int = stored.value.data
    return 1 if number == -1 and stored.type == i1 else number


def users(value: SSAValue) -> list[Operation]:
    """An op appears once for each of its uses."""
    return [use.operation for use in value.uses]


def is_unused(op: Operation) -> bool:
    for result in op.results:  # noqa: SIM110 (a generator costs more than the test)
        if result.first_use is not None:
            return False
    return True
