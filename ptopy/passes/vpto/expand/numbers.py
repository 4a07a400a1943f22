"""Integers that are known now or only at run time, with Python's operators. What is known is folded."""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from xdsl.dialects import arith
from xdsl.ir import Attribute, Block, Operation, SSAValue

from ptopy.dialects.scalars import make_constant
from ptopy.dialects.utils.attributes import INDEX_TYPE, same_type
from ptopy.dialects.utils.editing import insert_before
from ptopy.dialects.utils.traversal import constant_of

OpT = TypeVar("OpT", bound=Operation)
Condition = bool | SSAValue


class Scalars:
    """Inserts ops in front of `anchor`. Constants stand once each, at the start of the function."""

    def __init__(self, entry: Block) -> None:
        self._entry, self.anchor = entry, next(iter(entry.ops))
        self._constants: dict[tuple[str, Attribute], SSAValue] = {}

    def insert(self, op: OpT) -> OpT:
        return insert_before(self.anchor, op)

    def hoist(self, op: OpT) -> OpT:
        """Insert an op with no operands where all of the function can use it."""
        return insert_before(next(iter(self._entry.ops)), op)

    def constant(self, number: float, type_: Attribute) -> SSAValue:
        if (key := (repr(number), type_)) not in self._constants:  # as text, 0.0 and -0.0 differ
            self._constants[key] = self.hoist(make_constant(number, type_)).result
        return self._constants[key]

    def number(self, given: Number | int | SSAValue) -> Number:
        if isinstance(given, Number):
            return given
        known = given if isinstance(given, int) else constant_of(given)
        return Number(self, given if known is None else known)

    def both(self, first: Condition, second: Condition) -> Condition:
        if isinstance(first, bool) or isinstance(second, bool):
            return second if first is True else first if second is True else False
        return self.insert(arith.AndIOp(first, second)).result

    def negated(self, condition: Condition) -> Condition:
        if isinstance(condition, bool):
            return not condition
        return self.insert(arith.XOrIOp(condition, self.constant(1, condition.type))).result


@dataclass(frozen=True)
class Number:
    """`==` says whether two are surely equal. Division is for numbers that are not negative."""

    scalars: Scalars
    content: int | SSAValue

    @property
    def known(self) -> int | None:
        return self.content if isinstance(self.content, int) else None

    def value(self, type_: Attribute = INDEX_TYPE) -> SSAValue:
        if isinstance(self.content, int):
            return self.scalars.constant(self.content, type_)
        if same_type(self.content.type, type_):
            return self.content
        source = self.content if same_type(type_, INDEX_TYPE) else self.value()
        return self.scalars.insert(arith.IndexCastOp(source, type_)).result

    def _combined(
        self,
        given: Number | int,
        fold: Callable[[int, int], int],
        cls: Callable[[SSAValue, SSAValue], Operation],
        neutral: int | None = None,
    ) -> Number:
        other = self.scalars.number(given)
        if self.known is not None and other.known is not None:
            return Number(self.scalars, fold(self.known, other.known))
        if neutral is not None and other.known == neutral:
            return self
        return Number(self.scalars, self.scalars.insert(cls(self.value(), other.value())).results[0])

    def __add__(self, other: Number | int) -> Number:
        if self.known == 0:
            return self.scalars.number(other)
        return self._combined(other, operator.add, arith.AddiOp, 0)

    def __sub__(self, other: Number | int) -> Number:
        if self == other:
            return Number(self.scalars, 0)
        return self._combined(other, operator.sub, arith.SubiOp, 0)

    def __rsub__(self, other: int) -> Number:
        return self.scalars.number(other) - self

    def __mul__(self, given: Number | int) -> Number:
        other = self.scalars.number(given)
        if self.known == 1 or other.known == 0:
            return other
        return self if self.known == 0 else self._combined(other, operator.mul, arith.MuliOp, 1)

    __radd__, __rmul__ = __add__, __mul__

    def __floordiv__(self, other: Number | int) -> Number:
        return self._combined(other, operator.floordiv, arith.DivSIOp, 1)

    def __mod__(self, other: Number | int) -> Number:
        return Number(self.scalars, 0) if other == 1 else self._combined(other, operator.mod, arith.RemSIOp)

    def at_most(self, other: Number | int) -> Number:
        return self if self == other else self._combined(other, min, arith.MinSIOp)

    def at_least(self, other: Number | int) -> Number:
        return self if self == other else self._combined(other, max, arith.MaxSIOp)

    def units(self, unit: int) -> Number:
        """How many of `unit` hold it."""
        return (self + (unit - 1)) // unit

    def round_up(self, unit: int) -> Number:
        return self.units(unit) * unit

    def cuts(self, unit: int) -> bool:
        """Whether it is surely no multiple of `unit`."""
        return bool((self.known or 0) % unit)

    def is_multiple(self, unit: int) -> bool:
        """Whether it surely is."""
        return self.known is not None and not self.known % unit

    def _compared(self, given: Number | int, fold: Callable[[int, int], bool], predicate: str) -> Condition:
        other = self.scalars.number(given)
        if self.known is not None and other.known is not None:
            return fold(self.known, other.known)
        return self.scalars.insert(arith.CmpiOp(self.value(), other.value(), predicate)).result

    def equals(self, other: Number | int) -> Condition:
        return self == other or self._compared(other, operator.eq, "eq")

    def reaches(self, other: Number | int) -> Condition:
        return self._compared(other, operator.ge, "sge")
