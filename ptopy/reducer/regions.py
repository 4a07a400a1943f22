"""Reductions of control flow: a body in place of its op, and fewer trips, yielded values and blocks."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from xdsl.dialects.cf import BranchOp
from xdsl.dialects.scf import ForOp, IfOp
from xdsl.ir import Block, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from ptopy.dialects.scalars import make_constant
from ptopy.dialects.switches import branch_edges
from ptopy.dialects.utils.editing import erase, insert_before, replace, replace_uses
from ptopy.dialects.utils.traits import is_isolated, is_terminator
from ptopy.dialects.utils.traversal import constant_of
from ptopy.reducer.edits import Edit
from ptopy.reducer.fields import without
from ptopy.syntax.internals import set_name

_UNKNOWN_TRIPS = 1 << 64


def inline_region(index: int, op: Operation) -> Iterator[Edit]:
    """A loop's body runs once, as its first trip. Other regions take the op's operands as arguments."""
    if not op.regions or is_isolated(op) or len(op.regions[index].blocks) != 1:
        return
    block = op.regions[index].block

    def arguments() -> Sequence[SSAValue]:
        return (op.lb, *op.iter_args) if isinstance(op, ForOp) else op.operands[: len(block.args)]

    def inline() -> None:
        end = block.last_op
        _splice(block, arguments(), op)
        replace(op, _yielded(end, len(op.results)))
        if end and is_terminator(end):
            erase(end)

    yielded = _yielded(block.last_op, len(op.results))
    if _types(arguments()) == _types(block.args) and _types(yielded) == _types(op.results):
        yield Edit(0, inline)


def _yielded(end: Operation | None, count: int) -> Sequence[SSAValue]:
    """The last operands, since `scf.condition` has another before them."""
    return end.operands[-count:] if count and end and is_terminator(end) else ()


def _types(values: Sequence[SSAValue]) -> list[object]:
    return [value.type for value in values]


def _splice(block: Block, arguments: Sequence[SSAValue], before: Operation) -> None:
    for argument, value in zip(block.args, arguments, strict=True):
        replace_uses(argument, value)
    Rewriter.inline_block(block, InsertPoint.before(before))


def trip_count(loop: ForOp) -> int:
    lower, upper, step = map(constant_of, (loop.lb, loop.ub, loop.step))
    if lower is None or upper is None or not step:
        return _UNKNOWN_TRIPS
    return max(0, -((lower - upper) // step))


def shorten_loop(trips: Callable[[int], int], op: Operation) -> Iterator[Edit]:
    """`trips` gives the new count from the old. An unknown lower bound becomes 0, and an unknown step 1."""
    if isinstance(op, ForOp) and 0 < (count := trips(trip_count(op))) < min(trip_count(op), 1 << 31):
        yield Edit(0, partial(_set_trips, op, count))


def _set_trips(loop: ForOp, count: int) -> None:
    lower, step = constant_of(loop.lb) or 0, constant_of(loop.step) or 1
    for index, number in enumerate((lower, lower + count * step, step)):
        if constant_of(loop.operands[index]) != number:
            loop.operands[index] = insert_before(loop, make_constant(number, loop.lb.type)).result


def drop_yielded(op: Operation) -> Iterator[Edit]:
    """A value that a loop carries stays as it began. A branch loses a result that nothing uses."""
    current = op  # an op cannot lose a result, so each edit makes a new one

    def drop(index: int) -> None:
        nonlocal current
        old, operands = current, list(current.operands)
        for region in old.regions:
            assert region.block.last_op is not None
            region.block.last_op.operands = without(region.block.last_op.operands, index)
        if isinstance(old, ForOp):
            first, carried = operands.pop(3 + index), old.body.block.args[1 + index]
            replace_uses(carried, first)
            replace_uses(old.results[index], first)
            old.body.block.erase_arg(carried)
        current = type(old).create(
            operands=operands,
            result_types=without(old.result_types, index),
            attributes=old.attributes,
            regions=[old.detach_region(region) for region in old.regions],
        )
        insert_before(old, current)
        for result, kept in zip(without(old.results, index), current.results, strict=True):
            set_name(kept, result.name_hint)
            replace_uses(result, kept)
        erase(old)

    for result in reversed(op.results):
        if isinstance(op, ForOp) or (isinstance(op, IfOp) and result.first_use is None):
            yield Edit(result.name_hint or result.index, partial(drop, result.index))


def take_branch(index: int, op: Operation) -> Iterator[Edit]:
    """The branch always goes one way, unless that leads back to it. Blocks that are cut off go."""

    def take() -> None:
        if (region := op.parent_region()) is None:  # an earlier edit has cut its block off
            return
        target, arguments = branch_edges(op)[index]
        insert_before(op, BranchOp(target, *arguments))
        erase(op)
        reached = _reached_from(region.blocks[0])
        for block in [block for block in region.blocks if block not in reached]:
            region.detach_block(block).drop_all_references()

    if len(op.successors) > 1 and op.parent not in _reached_from(op.successors[index]):
        yield Edit(0, take)


def _reached_from(start: Block) -> set[Block]:
    reached, pending = {start}, [start]
    while pending:
        end = pending.pop().last_op
        onward = set(end.successors if end else ()) - reached
        reached |= onward
        pending += onward
    return reached


def merge_blocks(op: Operation) -> Iterator[Edit]:
    def merge(branch: BranchOp) -> None:
        _splice(branch.successor, branch.arguments, branch)
        erase(branch)

    if isinstance(op, BranchOp) and len(op.successor.predecessors()) == 1 and op.successor is not op.parent:
        yield Edit(0, partial(merge, op))
