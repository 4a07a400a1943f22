"""Which ops of a block must keep their order, and moving those that need not."""

from collections.abc import Iterator, Sequence

from xdsl.ir import Operation, SSAValue

from ptopy.dialects.scalars import make_constant
from ptopy.dialects.utils.editing import erase, insert_before, move_before
from ptopy.dialects.utils.traversal import defining_op, walk
from ptopy.passes.optimize.storage.webs import Webs


class Order:
    """`nodes` are the steps and the ops with regions of one block. Each `needs` some earlier ones."""

    def __init__(self, nodes: Sequence[Operation], webs: Webs, *, by_web: bool) -> None:
        self.touched = [webs.touched(op, by_web=by_web) for op in nodes]
        self._block = nodes[0].parent
        self._sources: dict[Operation, set[int]] = {op: {number} for number, op in enumerate(nodes)}
        self.feeds = [self._fed_by(op) for op in nodes]  # through values
        self.needs = [
            {earlier for earlier in range(number) if self.conflict(earlier, number)} | fed
            for number, fed in enumerate(self.feeds)
        ]

    def conflict(self, one: int, other: int) -> int:
        """The state that they share, and that one of them writes."""
        (reads, writes), (other_reads, other_writes) = self.touched[one], self.touched[other]
        return writes & (other_reads | other_writes) | reads & other_writes

    def _fed_by(self, op: Operation) -> set[int]:
        found: set[int] = set()
        for maker in makers_beside(op):
            if maker not in self._sources:
                self._sources[maker] = self._fed_by(maker)
            found |= self._sources[maker]
        return found


def operands_under(op: Operation) -> Iterator[SSAValue]:
    return (value for each in (op, *walk(op)) for value in each.operands)


def makers_beside(op: Operation) -> Iterator[Operation]:
    """The ops of its block whose results it uses."""
    return (
        maker for value in operands_under(op) if (maker := defining_op(value)) and maker.parent is op.parent
    )


def move_up(point: Operation, ops: Sequence[Operation]) -> None:
    """Put these ops where `point` is, in this order. What makes their operands goes along where it must."""
    below = {point}
    following = point
    while following.next_op is not None and not below.issuperset(ops):
        below.add(following := following.next_op)
    anchor = insert_before(point, make_constant(0))

    def move(op: Operation) -> None:
        below.remove(op)
        for maker in list(makers_beside(op)):
            if maker in below:
                move(maker)
        move_before(anchor, op)

    for op in ops:
        if op in below:
            move(op)
    erase(anchor)
