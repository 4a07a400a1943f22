"""Which ops of a block must keep their order, and moving those that need not."""

from collections.abc import Container, Iterable, Iterator, Sequence
from typing import cast

from xdsl.ir import Operation, SSAValue

from ptopy.dialects.scalars import make_constant
from ptopy.dialects.utils.editing import erase, insert_before, move_before
from ptopy.dialects.utils.traversal import defining_op, walk
from ptopy.passes.optimize.storage.webs import Webs


class Order:
    """`nodes` are the steps and the ops with regions of one block. Each `needs` some earlier ones."""

    def __init__(self, nodes: Sequence[Operation], webs: Webs, *, by_web: bool) -> None:
        self.touched = [webs.touched(op, by_web=by_web) for op in nodes]
        self.feeds = _feeds(nodes)
        self.needs = [
            {earlier for earlier in range(number) if self.conflict(earlier, number)} | fed
            for number, fed in enumerate(self.feeds)
        ]

    def conflict(self, one: int, other: int) -> int:
        """The state that they share, and that one of them writes."""
        (reads, writes), (other_reads, other_writes) = self.touched[one], self.touched[other]
        return writes & (other_reads | other_writes) | reads & other_writes


def _feeds(nodes: Sequence[Operation]) -> list[set[int]]:
    """For each node, those whose results reach its operands with no other node in between."""
    numbers, feeds = {op: number for number, op in enumerate(nodes)}, []
    sources: dict[Operation, set[int]] = {}
    for op in _from(nodes[0], nodes):
        sources[op] = {number for maker in makers_beside(op) for number in sources.get(maker, ())}
        if op in numbers:
            feeds.append(sources[op])
            sources[op] = {numbers[op]}
    return feeds


def _from(point: Operation, ops: Iterable[Operation]) -> Iterator[Operation]:
    """The ops of a block from `point` to the last of these."""
    left, op = set(ops), cast(Operation | None, point)
    while left and op is not None:
        yield op
        left.discard(op)
        op = op.next_op


def operands_under(op: Operation) -> Iterator[SSAValue]:
    return (value for each in (op, *walk(op)) for value in each.operands)


def makers_beside(op: Operation) -> Iterator[Operation]:
    """The ops of its block whose results it uses."""
    return (
        maker for value in operands_under(op) if (maker := defining_op(value)) and maker.parent is op.parent
    )


def with_makers(ops: Iterable[Operation], among: Container[Operation]) -> set[Operation]:
    """These, and those `among` the ops of their block that make their operands, however indirectly."""
    found = set(ops)
    pending = list(found)
    while pending:
        makers = {maker for maker in makers_beside(pending.pop()) if maker in among} - found
        found |= makers
        pending += makers
    return found


def move_up(point: Operation, ops: Sequence[Operation]) -> None:
    """Put these ops where `point` is, in this order. What makes their operands goes along where it must."""
    below = {op: position for position, op in enumerate(_from(point, ops))}
    anchor = insert_before(point, make_constant(0))
    for op in filter(below.__contains__, ops):
        for each in sorted(with_makers([op], below), key=below.__getitem__):
            move_before(anchor, each)
            del below[each]
    erase(anchor)
