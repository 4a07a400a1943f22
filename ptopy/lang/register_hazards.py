"""Within a vector scope one access can overtake another, so those that may share bytes get a barrier."""

from typing import Any, NamedTuple

from xdsl.dialects.scf import ForOp
from xdsl.ir import Operation, SSAValue

from ptopy.dialects.utils.editing import insert_before
from ptopy.dialects.utils.traversal import defining_op, walk
from ptopy.dialects.vpto.scope import MemBarOp

_BARRIERS = {(True, False): "VST_VLD", (False, True): "VLD_VST", (True, True): "VV_ALL"}  # by which write


class TileAccess(NamedTuple):
    """`columns` are the first that it may touch and the end of the last."""

    op: Operation
    pointer: Any
    row: SSAValue
    columns: tuple[float, float]
    writes: bool


class Accesses(list[TileAccess]):
    """Those of one scope, in text order."""

    def __init__(self, scope: Operation) -> None:
        self.scope = scope

    def add_barriers(self) -> None:
        kept = set(walk(self.scope))  # a branch that cannot run has been dropped
        accesses = [each for each in self if each.op in kept]
        for place, second in enumerate(accesses):
            sources = _sources(second.op) if second.writes else set()
            kinds = {
                _BARRIERS[first.writes, second.writes]
                for at, first in enumerate(accesses)
                if (first.writes or second.writes)
                and _may_overlap(first, second)
                and ((at < place and first.op not in sources) or self._meet_across_trips(first, second))
            }
            if kinds:
                insert_before(second.op, MemBarOp(kind=kinds.pop() if len(kinds) == 1 else "VV_ALL"))

    def _meet_across_trips(self, first: TileAccess, second: TileAccess) -> bool:
        """They do not if each trip has a row of its own."""
        row = first.row if first.pointer is second.pointer and first.row is second.row else None
        return any(
            row is not loop.body.block.args[0] for loop in self._loops(first.op) & self._loops(second.op)
        )

    def _loops(self, op: Operation | None) -> set[ForOp]:
        found = set()
        while op is not None and op is not self.scope:
            if isinstance(op, ForOp):
                found.add(op)
            op = op.parent_op()
        return found


def _may_overlap(first: TileAccess, second: TileAccess) -> bool:
    if first.pointer is not second.pointer:
        return first.pointer.storage is second.pointer.storage
    return first.columns[0] < second.columns[1] and second.columns[0] < first.columns[1]


def _sources(store: Operation) -> set[Operation]:
    """The ops that its operands come from. A store cannot overtake a load that it waits for."""
    found, pending = set(), [store]
    while pending:
        for value in pending.pop().operands:
            if (maker := defining_op(value)) is not None and maker not in found:
                found.add(maker)
                pending.append(maker)
    return found
