"""Registers with Python's operators. A number stands for a register that is full of it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from xdsl.ir import SSAValue

from ptopy.dialects.vpto import arithmetic
from ptopy.dialects.vpto.base import RegisterOp, VectorOp
from ptopy.dialects.vpto.conversions import VBitcastOp
from ptopy.dialects.vpto.fills import VBrOp, VCiOp, VDupOp
from ptopy.dialects.vpto.rearrange import Shuffle, VDintlvOp, VIntlvOp
from ptopy.dialects.vpto.selection import VCmpOp, VCmpsOp, VSelOp
from ptopy.dialects.vpto.types import VRegType
from ptopy.passes.vpto.expand.numbers import Number
from ptopy.passes.vpto.expand.registers.lanes import Lanes, Mask
from ptopy.passes.vpto.expand.scalars import Scalar, cast
from ptopy.target import DTYPES, DType

_WITH_SCALAR: dict[type[RegisterOp], type[RegisterOp]] = {
    arithmetic.VAddOp: arithmetic.VAddsOp,
    arithmetic.VMulOp: arithmetic.VMulsOp,
    arithmetic.VMaxOp: arithmetic.VMaxsOp,
    arithmetic.VMinOp: arithmetic.VMinsOp,
    arithmetic.VPreluOp: arithmetic.VLreluOp,
    arithmetic.VShlOp: arithmetic.VShlsOp,
    arithmetic.VShrOp: arithmetic.VShrsOp,
}


@dataclass(frozen=True, eq=False)
class Vector:
    """An element in each lane of `v`. `scalar` is that element, if it is the same in all."""

    v: Lanes
    dtype: str
    registers: Sequence[SSAValue]
    scalar: SSAValue | None = None

    @staticmethod
    def of(v: Lanes, register: SSAValue) -> Vector:
        assert isinstance(register.type, VRegType)
        return Vector(v, register.type.dtype, [register])

    @classmethod
    def full(cls, v: Lanes, scalar: Scalar, dtype: str) -> Vector:
        element = cast(v.x, scalar, dtype)
        return Vector(v, dtype, v.x.emit(VBrOp, input=element, result=VRegType(dtype)).results, element)

    @property
    def value(self) -> SSAValue:
        (register,) = self.registers
        return register

    @property
    def element(self) -> DType:
        return DTYPES[self.dtype]

    def like(self, given: Vector | Scalar) -> Vector:
        return given if isinstance(given, Vector) else self.full(self.v, given, self.dtype)

    def holding(self, registers: Sequence[SSAValue]) -> Vector:
        return type(self)(self.v, self.dtype, registers)

    def bitcast(self, dtype: str) -> Vector:
        if dtype == self.dtype:
            return self
        return Vector.of(self.v, self.v.x.emit(VBitcastOp, input=self.value, result=VRegType(dtype)).result)

    @property
    def signed(self) -> Vector:
        return self.bitcast(f"i{self.element.bits}")

    @property
    def unsigned(self) -> Vector:
        return self.bitcast(f"ui{self.element.bits}")

    # Ops under the active mask

    def masked(self, cls: type[VectorOp], **fields: object) -> Sequence[SSAValue]:
        return self.v.x.emit(cls, mask=self.v.mask.at(self.element.size), **fields).results

    def unary(self, cls: type[RegisterOp], **fields: object) -> Vector:
        return Vector.of(self.v, self.masked(cls, input=self.value, **fields)[0])

    def binary(self, cls: type[RegisterOp], given: Vector | Scalar) -> Vector:
        other, is_shift = self.like(given), issubclass(cls, arithmetic.Shift)
        if other.scalar is not None and cls in _WITH_SCALAR:
            scalar = cast(self.v.x, other.scalar, "i16") if is_shift else other.scalar
            return self.unary(_WITH_SCALAR[cls], scalar=scalar)
        return self.holding(self.masked(cls, lhs=self.value, rhs=(other.signed if is_shift else other).value))

    def __add__(self, other: Vector | Scalar) -> Vector:
        return self.binary(arithmetic.VAddOp, other)

    def __sub__(self, other: Vector | Scalar) -> Vector:
        return self.binary(arithmetic.VSubOp, other)

    def __mul__(self, other: Vector | Scalar) -> Vector:
        return self.binary(arithmetic.VMulOp, other)

    def __truediv__(self, other: Vector | Scalar) -> Vector:
        """Of floats."""
        return self.binary(arithmetic.VDivOp, other)

    def __and__(self, other: Vector | Scalar) -> Vector:
        return self.binary(arithmetic.VAndOp, other)

    def __or__(self, other: Vector | Scalar) -> Vector:
        return self.binary(arithmetic.VOrOp, other)

    def __xor__(self, other: Vector | Scalar) -> Vector:
        return self.binary(arithmetic.VXorOp, other)

    def __lshift__(self, other: Vector | Scalar) -> Vector:
        return self.binary(arithmetic.VShlOp, other)

    def __rshift__(self, other: Vector | Scalar) -> Vector:
        return self.binary(arithmetic.VShrOp, other)

    def maximum(self, other: Vector | Scalar) -> Vector:
        return self.binary(arithmetic.VMaxOp, other)

    def minimum(self, other: Vector | Scalar) -> Vector:
        return self.binary(arithmetic.VMinOp, other)

    def __invert__(self) -> Vector:
        return self.unary(arithmetic.VNotOp)

    def __neg__(self) -> Vector:
        if self.dtype == "bf16":
            return (self.unsigned ^ 0x8000).bitcast(self.dtype)
        return (self.signed if self.element.unsigned else self).unary(arithmetic.VNegOp).bitcast(self.dtype)

    def __abs__(self) -> Vector:
        return self if self.element.unsigned else self.unary(arithmetic.VAbsOp)

    def plus_product(self, lhs: Vector, rhs: Vector | Scalar) -> Vector:
        """It is rounded once."""
        fields = {"acc": self.value, "lhs": lhs.value, "rhs": self.like(rhs).value}
        return self.holding(self.masked(arithmetic.VMulaOp, **fields))

    def trimmed(self) -> Vector:
        """With zero in the other lanes. It shows the checker that their bytes in memory do not count."""
        return self if self.v.is_full else self | self

    # Comparisons

    def compare(self, relation: str, given: Vector | Scalar) -> Mask:
        other = self.like(given)
        cls, rhs = (VCmpOp, other.value) if other.scalar is None else (VCmpsOp, other.scalar)
        return Mask(self.v, self.masked(cls, lhs=self.value, rhs=rhs, relation=relation)[0])

    def equals(self, other: Vector | Scalar) -> Mask:
        return self.compare("eq", other)

    def differs(self, other: Vector | Scalar) -> Mask:
        return self.compare("ne", other)

    def __lt__(self, other: Vector | Scalar) -> Mask:
        return self.compare("lt", other)

    def __le__(self, other: Vector | Scalar) -> Mask:
        return self.compare("le", other)

    def __gt__(self, other: Vector | Scalar) -> Mask:
        return self.compare("gt", other)

    def __ge__(self, other: Vector | Scalar) -> Mask:
        return self.compare("ge", other)

    # Across lanes

    def first_everywhere(self) -> Vector:
        return self.unary(VDupOp, result=self.value.type)

    def _shuffled(self, cls: type[Shuffle], other: Vector) -> tuple[Vector, Vector]:
        pairs = zip(self.registers, other.registers, strict=True)
        made = [self.v.x.emit(cls, lhs=lhs, rhs=rhs) for lhs, rhs in pairs]
        return self.holding([op.low for op in made]), self.holding([op.high for op in made])

    def interleaved(self, other: Vector) -> tuple[Vector, Vector]:
        return self._shuffled(VIntlvOp, other)

    def deinterleaved(self, other: Vector) -> tuple[Vector, Vector]:
        return self._shuffled(VDintlvOp, other)


def where(mask: Mask, then: Vector, otherwise: Vector | Scalar) -> Vector:
    v = mask.v
    if mask is v.mask and v.is_full:
        return then
    chosen = mask.at(min(then.element.size, v.width))
    pairs = zip(then.registers, then.like(otherwise).registers, strict=True)
    return then.holding([v.x.emit(VSelOp, lhs=lhs, rhs=rhs, mask=chosen).result for lhs, rhs in pairs])


def counting(v: Lanes, first: Number | int = 0, order: str = "ASC") -> Vector:
    """Signed integers as wide as the lanes."""
    dtype = f"i{8 * v.width}"
    return Vector.of(
        v, v.x.emit(VCiOp, input=cast(v.x, first, dtype), order=order, result=VRegType(dtype)).result
    )


class Carried(list[Vector]):
    """What a loop hands from trip to trip. In the body it has this trip's, and after the loop the last."""

    @property
    def values(self) -> Sequence[SSAValue]:
        return [register for each in self for register in each.registers]

    def receive(self, values: Sequence[SSAValue]) -> None:
        rest = iter(values)
        self[:] = [each.holding([next(rest) for _ in each.registers]) for each in self]
