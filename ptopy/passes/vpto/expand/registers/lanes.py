"""A vector scope, and the lanes that are active at the builder's place in it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import NamedTuple

from xdsl.ir import Operation, SSAValue

from ptopy.dialects.utils.editing import move_before
from ptopy.dialects.utils.traits import is_pure
from ptopy.dialects.utils.traversal import walk
from ptopy.dialects.vpto import masks
from ptopy.dialects.vpto.base import RegisterOp
from ptopy.dialects.vpto.types import REGISTER_BYTES, MaskType
from ptopy.passes.vpto.expand.builder import Builder, Carrier
from ptopy.passes.vpto.expand.numbers import Number

WIDEST = 4  # bytes of a lane
_PATTERNS = {1: masks.PSetB8Op, 2: masks.PSetB16Op, 4: masks.PSetB32Op}
_TAILS = {1: masks.PLtB8Op, 2: masks.PLtB16Op, 4: masks.PLtB32Op}


class Mask(NamedTuple):
    """A truth value in each lane. It is false in those that were not active when it was made."""

    v: Lanes
    value: SSAValue

    def at(self, width: int) -> SSAValue:
        """For elements of this many bytes, each of which stands at the start of a lane."""
        if self.value.type is MaskType(width):
            return self.value
        return self.v.x.emit(masks.PBitcastOp, input=self.value, result=MaskType(width)).result

    def _logic(self, cls: type[masks.MaskLogic], other: Mask) -> Mask:
        lhs, rhs, mask = (each.at(self.v.width) for each in (self, other, self.v.mask))
        return Mask(self.v, self.v.x.emit(cls, lhs=lhs, rhs=rhs, mask=mask).result)

    def __and__(self, other: Mask) -> Mask:
        return self._logic(masks.PAndOp, other)

    def __or__(self, other: Mask) -> Mask:
        return self._logic(masks.POrOp, other)

    def __xor__(self, other: Mask) -> Mask:
        return self._logic(masks.PXorOp, other)

    def __invert__(self) -> Mask:
        given, mask = self.at(self.v.width), self.v.mask.value
        return Mask(self.v, self.v.x.emit(masks.PNotOp, input=given, mask=mask).result)


class Lanes:
    """Each op on registers takes `mask`. A lane has `width` bytes, and may hold a narrower element.

    If the active lanes are the first ones, `left` counts them, and may exceed those of a register.
    """

    def __init__(self, x: Builder, width: int) -> None:
        self.x, self.width = x, width
        self.left: Number | None = x.number(self.count)
        self.mask = self._tail(self.left, width)

    @property
    def count(self) -> int:
        return REGISTER_BYTES // self.width

    @property
    def is_full(self) -> bool:
        return self.left is not None and (self.left.known or 0) >= self.count

    def _tail(self, left: Number, width: int) -> Mask:
        if (left.known or 0) * width >= REGISTER_BYTES:
            return Mask(self, self.x.emit(_PATTERNS[width], pattern="PAT_ALL", result=MaskType(width)).result)
        return Mask(self, self.x.emit(_TAILS[width], count=left, result=MaskType(width)).result)

    @contextmanager
    def _set(self, mask: Mask, left: Number | None, width: int) -> Iterator[None]:
        outer = self.mask, self.left, self.width
        self.mask, self.left, self.width = mask, left, width
        yield
        self.mask, self.left, self.width = outer

    def first(self, count: Number | int, width: int = 0) -> AbstractContextManager[None]:
        """`with v.first(n):` makes that many lanes active, which may have another width. n >= 0."""
        left, width = self.x.number(count), width or self.width
        return self._set(self._tail(left, width), left, width)

    def every(self) -> AbstractContextManager[None]:
        return self.first(self.count)

    def only(self, mask: Mask) -> AbstractContextManager[None]:
        return self._set(Mask(self, mask.at(self.width)), None, self.width)

    def steps(self, length: Number, *, start: int = 0, carried: Carrier | None = None) -> Iterator[Number]:
        """`for col in v.steps(n):` takes n elements a register at a time, from register `start` on.

        The loop counts registers, since the counters of a scope have 16 bits.
        """
        for trip in self.x.range(length.units(self.count), start=start, carried=carried):
            col = trip * self.count
            with self.every() if length.is_multiple(self.count) else self.first(length - col):
                yield col


@contextmanager
def scope(x: Builder, width: int) -> Iterator[Lanes]:
    """A vector scope with lanes for elements of up to `width` bytes."""
    with x.vector_scope() as made:
        yield Lanes(x, min(width, WIDEST))
    for op in walk(made):
        _hoist(op, made)


def _hoist(op: Operation, scope: Operation) -> None:
    """Move a pure op out of each loop that it does not vary with, and scalar work out of the scope too."""
    while is_pure(op) and (parent := op.parent_op()) is not None:
        sources = (each.owner for each in op.operands)
        if any(op.parent in (source, source.parent) for source in sources):
            return
        if parent is scope and isinstance(op, RegisterOp):
            return
        move_before(parent, op)
        if parent is scope:
            return
