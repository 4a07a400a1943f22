"""Which of a FIFO's local slots a popped tile may occupy."""

from typing import Any

from xdsl.dialects.scf import ForOp
from xdsl.ir import Operation, SSAValue

from ptopy.analysis.footprint import ADDRESSED, Extent, Footprint, any_of
from ptopy.analysis.integers import Integers
from ptopy.analysis.integers.expressions import LONGEST_CYCLE, Cycle, Linear
from ptopy.dialects.pto.pipes import InternalTransfer, TPopOp
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.utils.traversal import ops_in, parent_of, walk
from ptopy.target import Arch

_MOST_SLOTS = 64  # of more, a tile may be anywhere in their span


class FifoSlots:
    """Pop i of a direction takes slot `i % count`, so pops are counted where control flow allows."""

    def __init__(self, integers: Integers, arch: Arch) -> None:
        self._integers, self._arch = integers, arch
        self._orders: dict[object, dict[Operation, int] | None] = {}

    def ring_of(self, step: Operation) -> SSAValue | None:
        """The GM that the entries of this step's FIFO lie in."""
        return step.init.gm_ring if isinstance(step, InternalTransfer) else None

    def footprint(self, pop: Operation, tile: TileBufType) -> Footprint:
        slots = pop.slots() if isinstance(pop, TPopOp) else None
        if slots is None or not isinstance(pop, TPopOp):
            return (Extent.whole(tile.space),)
        base, length = self._integers.linear(slots.base), max(slots.size, tile.size)
        if slots.count > _MOST_SLOTS:
            return any_of([Extent(tile.space, ADDRESSED, base, (slots.count - 1) * slots.size + length)])
        table = [
            Extent(tile.space, ADDRESSED, base.plus(Linear(slot), slots.size), length)
            for slot in range(slots.count)
        ]
        loop = pop.parent_op()
        order = self._order(pop) if pop.copies() and slots.count <= LONGEST_CYCLE else None
        if order is not None and isinstance(loop, ForOp):
            turned = [table[(order[pop] + position) % slots.count] for position in range(slots.count)]
            phase = (pop.handle, pop.direction)
            return Cycle(self._integers.scope_in(loop), turned, phase, len(order) % slots.count)
        if order is not None and pop.parent is pop.init.parent:
            return table[order[pop] % slots.count]
        return any_of(table)

    def _order(self, pop: TPopOp) -> dict[Operation, int] | None:
        """Numbers the pops of this direction in the block of `pop`; None if an op in it holds more."""
        key = (pop.parent, pop.handle, pop.direction)
        if key not in self._orders:
            assert pop.parent is not None
            ops = ops_in(pop.parent)

            def is_alike(op: Operation) -> bool:
                return isinstance(op, TPopOp) and op.handle is pop.handle and op.direction == pop.direction

            nested = any(is_alike(inner) for op in ops if op.regions for inner in walk(op))
            restarts = parent_of(pop.init, ForOp) is not None
            order: dict[Any, int] = {op: number for number, op in enumerate(filter(is_alike, ops))}
            # A5's library spaces the slots by the size of the popped tile.
            uneven = self._arch.is_a5 and any(
                op.tile.type.size != pop.init.slot_size.value.data for op in order
            )
            self._orders[key] = None if nested or restarts or uneven else order
        return self._orders[key]
