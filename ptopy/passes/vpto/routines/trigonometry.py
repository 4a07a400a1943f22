"""The sine and the cosine of a scalar, in f32.

The angle becomes a count of quarter turns and a rest of at most pi / 4, and Taylor's series take the rest.
"""

import math
from fractions import Fraction

from xdsl.dialects import arith, scf
from xdsl.dialects import math as math_ops
from xdsl.dialects.builtin import f32, i32, i64
from xdsl.ir import Block, Operation, Region, SSAValue

from ptopy.dialects.arith_meaning import rounded
from ptopy.dialects.scalars import wrapped
from ptopy.dialects.utils.attributes import dtype_of
from ptopy.dialects.vpto.simt.maths import FmaOp, RoundOp
from ptopy.passes.vpto.expand.builder import Builder

_TWO_OVER_PI = 0xA2F9836E4E441529FC2757D1F534DDC0DB6295993C439041  # in 192 bits of fraction
_LARGE = 2.0**15  # from here on, three parts of pi / 2 are too few
_SINE = [(-1) ** n / math.factorial(2 * n + 1) for n in range(1, 5)]
_COSINE = [(-1) ** n / math.factorial(2 * n) for n in range(6)]

_Reduced = tuple[SSAValue, SSAValue]  # the quarter turns as an i32, and the rest


class _Writer:
    """A Python number stands for a constant of the type of the first operand."""

    def __init__(self, b: Builder) -> None:
        self.b = b

    def __call__(self, cls: type, first: SSAValue, *others: object) -> SSAValue:
        given = [self.b.constant(it, first.type) if isinstance(it, int | float) else it for it in others]
        return self.insert(cls(first, *given))

    def insert(self, op: Operation) -> SSAValue:
        return self.b.insert(op).results[0]

    def fma(self, *operands: SSAValue | float) -> SSAValue:
        lhs, rhs, addend = (it if isinstance(it, SSAValue) else self.b.constant(it, f32) for it in operands)
        return self.b.emit(FmaOp, lhs=lhs, rhs=rhs, addend=addend).result

    def polynomial(self, x: SSAValue, coefficients: list[float]) -> SSAValue:
        """The constant term is first."""
        *lower, second, highest = coefficients
        total = self.fma(x, highest, second)
        for coefficient in reversed(lower):
            total = self.fma(x, total, coefficient)
        return total

    def has_bit(self, word: SSAValue, bit: int) -> SSAValue:
        return self(arith.CmpiOp, self(arith.AndIOp, word, 1 << bit), 0, "ne")


def sine(b: Builder, op: Operation, ahead: int = 0) -> list[SSAValue] | None:
    """`ahead` is quarter turns to add to the angle."""
    w, given = _Writer(b), op.operands[0]
    if (dtype := dtype_of(given.type)) is None:
        return None
    angle = given if dtype.name == "f32" else w(arith.ExtFOp, given, f32)
    turns, rest = _reduced(w, angle)
    turns = w(arith.AddiOp, turns, ahead) if ahead else turns
    square = w(arith.MulfOp, rest, rest)
    odd = w.fma(w(arith.MulfOp, rest, square), w.polynomial(square, _SINE), rest)
    value = w(arith.SelectOp, w.has_bit(turns, 0), w.polynomial(square, _COSINE), odd)
    value = w(arith.SelectOp, w.has_bit(turns, 1), w(arith.NegfOp, value), value)
    if not ahead:  # a zero keeps its sign
        value = w(arith.SelectOp, w(arith.CmpfOp, angle, 0.0, "oeq"), angle, value)
    return [value if dtype.name == "f32" else w(arith.TruncFOp, value, given.type)]


def cosine(b: Builder, op: Operation) -> list[SSAValue] | None:
    return sine(b, op, ahead=1)


def _reduced(w: _Writer, angle: SSAValue) -> _Reduced:
    b, anchor = w.b, w.b.anchor
    is_small = w(arith.CmpfOp, w(math_ops.AbsFOp, angle), _LARGE, "olt")
    ends = scf.YieldOp(), scf.YieldOp()
    then, otherwise = (Region(Block([end])) for end in ends)
    turns, rest = b.insert(scf.IfOp(is_small, [i32, f32], then, otherwise)).results
    for end, reduce in zip(ends, (_reduced_small, _reduced_large), strict=True):
        b.anchor = end
        end.operands = reduce(w, angle)
    b.anchor = anchor
    return turns, rest


def _reduced_small(w: _Writer, angle: SSAValue) -> _Reduced:
    """Cody and Waite's way: the whole turns are taken off with pi / 2 in three parts."""
    turns = w.b.emit(RoundOp, input=w(arith.MulfOp, angle, 2 / math.pi)).result
    rest, left = angle, Fraction(1 << 192, _TWO_OVER_PI)
    for _ in range(3):
        part = rounded(float(left), f32)
        rest, left = w.fma(turns, -part, rest), left - Fraction(part)
    return w(arith.FPToSIOp, turns, i32), rest


def _reduced_large(w: _Writer, angle: SSAValue) -> _Reduced:
    """Payne and Hanek's way: the product with 2 / pi, modulo 4, needs only 64 of its bits.

    The angle is mantissa * 2^(exponent - 150), and the product has 62 bits of fraction. So the window ends
    at bit exponent - 88 of the fraction, and an exponent of at least 142 starts it in the word before.
    """
    bits = w(arith.ExtUIOp, w(arith.BitcastOp, angle, i32), i64)
    mantissa = w(arith.OrIOp, w(arith.AndIOp, bits, (1 << 23) - 1), 1 << 23)
    end = w(arith.SubiOp, w(arith.AndIOp, w(arith.ShRUIOp, bits, 23), 0xFF), 88)
    words = [w.b.constant(wrapped(_TWO_OVER_PI >> shift, 64), i64) for shift in (192, 128, 64, 0)]
    upper, lower = (
        w(arith.SelectOp, w.has_bit(end, 7), third, w(arith.SelectOp, w.has_bit(end, 6), second, first))
        for first, second, third in (words[:3], words[1:])
    )
    shift = w(arith.AndIOp, end, 63)
    below = w(
        arith.ShRUIOp, w(arith.ShRUIOp, lower, 1), w(arith.XOrIOp, shift, 63)
    )  # a shift by 64 is poison
    product = w(arith.MuliOp, mantissa, w(arith.OrIOp, w(arith.ShLIOp, upper, shift), below))
    product = w(arith.SelectOp, w.has_bit(bits, 31), w(arith.MuliOp, product, -1), product)

    turns = w(arith.TruncIOp, w(arith.ShRUIOp, w(arith.AddiOp, product, 1 << 61), 62), i32)
    fraction = w(arith.SIToFPOp, w(arith.ShLIOp, product, 2), f32)
    nan_unless_finite = w(arith.SubfOp, angle, angle)
    return turns, w.fma(fraction, math.pi / 2 * 2.0**-64, nan_unless_finite)
