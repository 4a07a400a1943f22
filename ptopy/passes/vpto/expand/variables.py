"""State that ops change in place: the address and the extents of a handle, and the count of a FIFO.

Each variable has a struct on the stack. Where its value is known from the code before, that value is
used, and a struct that is never read is removed.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence

from xdsl.ir import Operation, OpResult, SSAValue

from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.pipes import InternalTransfer, TFreeOp
from ptopy.dialects.pto.regions import FusionRegionOp
from ptopy.dialects.pto.structs import DeclareStructOp, StructGetOp, StructSetOp, StructType
from ptopy.dialects.pto.tiles import SetValidShapeOp, TAssignOp
from ptopy.dialects.utils.attributes import scalar_type
from ptopy.dialects.utils.editing import erase
from ptopy.dialects.utils.traversal import users
from ptopy.passes.vpto.expand.builder import Builder
from ptopy.passes.vpto.expand.numbers import Number

Key = tuple[SSAValue, Hashable]  # a handle and its part, or a FIFO and a direction
START, EXTENTS = "start", "extents"


def original(handle: SSAValue) -> SSAValue:
    """`tassign` and a fusion region give the very handle that they take, and no copy."""
    maker = handle.owner
    if isinstance(maker, TAssignOp):
        return original(maker.tile)
    if isinstance(maker, FusionRegionOp) and isinstance(handle, OpResult):
        given = list(maker.regions[0].block.ops)[-1].operands[handle.index]
        return handle if maker.is_ancestor((root := original(given)).owner) else root
    return handle


def changed_by(op: Operation) -> Iterator[Key]:
    if isinstance(op, PtoOp) and (moved := op.rebound()) is not None:
        yield moved, START
        if isinstance(op, InternalTransfer) and not op.is_on_tile:
            yield moved, EXTENTS
    if isinstance(op, SetValidShapeOp):
        yield op.source, EXTENTS
    if isinstance(op, InternalTransfer) and not isinstance(op, TFreeOp):
        yield op.handle, op.direction


class Variables:
    """`known` has the values at the builder's place."""

    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._cells: dict[Key, SSAValue] = {}
        self.known: dict[Key, Sequence[Number]] = {}

    def _cell(self, key: Key, count: int) -> SSAValue:
        if key not in self._cells:
            self._cells[key] = self._builder.hoist(DeclareStructOp(s=StructType(("i64",) * count))).s
        return self._cells[key]

    def write(self, key: Key, numbers: Sequence[Number]) -> None:
        self.known[key] = numbers
        for index, number in enumerate(numbers):
            self._builder.emit(StructSetOp, s=self._cell(key, len(numbers)), value=number, path=[index])

    def read(self, key: Key, count: int) -> Sequence[Number]:
        if key not in self.known:
            cell, builder = self._cell(key, count), self._builder
            self.known[key] = [
                builder.number(
                    builder.emit(StructGetOp, s=cell, path=[index], value=scalar_type("i64")).value
                )
                for index in range(count)
            ]
        return self.known[key]

    def without(self, keys: Iterable[Key]) -> dict[Key, Sequence[Number]]:
        """What stays known if these may change."""
        lost = set(keys)
        return {key: numbers for key, numbers in self.known.items() if key not in lost}

    def remove_unread(self) -> None:
        for cell in self._cells.values():
            if not any(isinstance(user, StructGetOp) for user in users(cell)):
                for user in users(cell):
                    erase(user)
