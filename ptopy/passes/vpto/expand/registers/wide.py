"""Integers of 64 bits, as two registers of words."""

from __future__ import annotations

from xdsl.dialects import arith

from ptopy.dialects.vpto import arithmetic
from ptopy.dialects.vpto.base import RegisterOp
from ptopy.dialects.vpto.carries import VAddcOp, VAddcsOp, VMullOp, VSubcOp, VSubcsOp
from ptopy.passes.vpto.expand.registers.lanes import WIDEST, Lanes, Mask
from ptopy.passes.vpto.expand.registers.vectors import Vector, where
from ptopy.passes.vpto.expand.scalars import Scalar, cast
from ptopy.target import DTYPES

_WORD = 32
_WITH_CARRIES: dict[type[RegisterOp], tuple[type[RegisterOp], type[RegisterOp]]] = {
    arithmetic.VAddOp: (VAddcOp, VAddcsOp),
    arithmetic.VSubOp: (VSubcOp, VSubcsOp),
}


class Wide(Vector):
    """Both registers hold ui32."""

    @staticmethod
    def joined(low: Vector, high: Vector, dtype: str) -> Wide:
        return Wide(low.v, dtype, [low.unsigned.value, high.unsigned.value])

    @classmethod
    def full(cls, v: Lanes, scalar: Scalar, dtype: str) -> Vector:
        whole = cast(v.x, scalar, dtype)
        high = v.x.insert(arith.ShRUIOp(whole, cast(v.x, _WORD, dtype))).result
        return cls.joined(Vector.full(v, whole, "ui32"), Vector.full(v, high, "ui32"), dtype)

    @property
    def low(self) -> Vector:
        return Vector.of(self.v, self.registers[0])

    @property
    def high(self) -> Vector:
        """It has the sign."""
        word = Vector.of(self.v, self.registers[1])
        return word if self.element.unsigned else word.signed

    def bitcast(self, dtype: str) -> Vector:
        return Wide(self.v, dtype, self.registers)

    def _peer(self, given: Vector | Scalar) -> Wide:
        return Wide(self.v, self.dtype, self.like(given).registers)

    def binary(self, cls: type[RegisterOp], given: Vector | Scalar) -> Vector:
        other, low = self._peer(given), self.low
        lows, highs = ({"lhs": a, "rhs": b} for a, b in zip(self.registers, other.registers, strict=True))
        if cls in _WITH_CARRIES:
            first, then = _WITH_CARRIES[cls]
            word, carry = low.masked(first, **lows)
            return self.holding([word, low.masked(then, carry_in=carry, **highs)[0]])
        if cls is arithmetic.VMulOp:
            under, over = (Vector.of(self.v, each) for each in low.masked(VMullOp, **lows))
            crossed = low * other.high.unsigned + self.high.unsigned * other.low
            return self.joined(under, over + crossed, self.dtype)
        if cls in (arithmetic.VMaxOp, arithmetic.VMinOp):
            return where(self.compare("gt" if cls is arithmetic.VMaxOp else "lt", other), self, other)
        if issubclass(cls, arithmetic.Shift):
            return self._shifted(other.low, is_left=cls is arithmetic.VShlOp)
        return self.holding([low.masked(cls, **words)[0] for words in (lows, highs)])

    def _shifted(self, count: Vector, *, is_left: bool) -> Vector:
        """No word is shifted by more than 31."""
        low, high, part = self.low, self.high, count & _WORD - 1
        rest = part ^ _WORD - 1
        if is_left:
            near = low << part, high.unsigned << part | low >> 1 >> rest
            far = low.like(0), near[0]
        else:
            near = low >> part | high.unsigned << 1 << rest, high >> part
            far = near[1], high.like(0) if self.element.unsigned else high >> _WORD - 1
        return where(count < _WORD, self.joined(*near, self.dtype), self.joined(*far, self.dtype))

    def __neg__(self) -> Vector:
        return self.like(0) - self

    def __abs__(self) -> Vector:
        return self if self.element.unsigned else where(self.high < 0, -self, self)

    def compare(self, relation: str, given: Vector | Scalar) -> Mask:
        other = self._peer(given)
        by_low = self.high.equals(other.high) & self.low.compare(relation, other.low)
        if relation == "eq":
            return by_low
        return by_low | self.high.compare(relation.replace("le", "lt").replace("ge", "gt"), other.high)


def full(v: Lanes, scalar: Scalar, dtype: str) -> Vector:
    """A scalar, converted to any type, in every lane."""
    return (Wide if DTYPES[dtype].size > WIDEST else Vector).full(v, scalar, dtype)
