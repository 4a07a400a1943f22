"""Exact division of signed integers, from the division of f32. A division by 0 gives 0."""

from xdsl.ir import SSAValue

from ptopy.dialects import pto
from ptopy.dialects.utils.attributes import scalar_type
from ptopy.dialects.utils.fields import FIELDS
from ptopy.dialects.utils.op import DialectOp
from ptopy.dialects.vpto.arithmetic import VDivOp
from ptopy.dialects.vpto.types import MaskType, VRegType
from ptopy.passes.vpto.expand.builder import Builder
from ptopy.target import DTYPES

# Four steps of f32 below 2^32, so that a quotient of it stays too low even if it is not correctly rounded
_BELOW_2_TO_32 = float((1 << 32) - 1024)
_SIGN_BIT = -(1 << 31)


class _Lanes:
    """Writes ops on the lanes of one mask."""

    def __init__(self, b: Builder, mask: SSAValue) -> None:
        self.b, self.mask = b, mask

    def __call__(self, cls: type[DialectOp], *operands: SSAValue, **others: object) -> SSAValue:
        """The op's first result. Its last operand is the mask."""
        return self.results(cls, *operands, **others)[0]

    def results(self, cls: type[DialectOp], *operands: SSAValue, **others: object) -> tuple[SSAValue, ...]:
        names = (field.name for field in FIELDS[cls].operands)
        return self.b.emit(cls, **dict(zip(names, (*operands, self.mask), strict=True)), **others).results

    def scalar(self, number: float, dtype: str) -> SSAValue:
        return self.b.constant(number, scalar_type(dtype.lstrip("su")))

    def filled(self, number: float, dtype: str) -> SSAValue:
        return self.b.emit(pto.VBrOp, input=self.scalar(number, dtype), result=VRegType(dtype)).result

    def viewed(self, register: SSAValue, dtype: str) -> SSAValue:
        return self.b.emit(pto.VBitcastOp, input=register, result=VRegType(dtype)).result

    def converted(self, register: SSAValue, dtype: str, rounding: str, **others: object) -> SSAValue:
        return self(pto.VCvtOp, register, result=VRegType(dtype), rounding=rounding, **others)

    def chosen(self, mask: SSAValue, within: SSAValue, outside: SSAValue) -> SSAValue:
        return _Lanes(self.b, mask)(pto.VSelOp, within, outside)


def divide(b: Builder, op: VDivOp) -> list[SSAValue] | None:
    dtype = op.result.type.dtype
    if DTYPES[dtype].is_float:
        return None
    given = _Lanes(b, op.mask)
    lanes = _Lanes(b, given(pto.VCmpsOp, op.rhs, given.scalar(0, dtype), relation="ne"))
    quotient = (_of_halfwords if op.result.type.width == 2 else _of_words)(lanes, op.lhs, op.rhs)
    return [lanes(pto.VSelOp, lanes.viewed(quotient, dtype), lanes.filled(0, dtype))]


def _of_halfwords(lanes: _Lanes, lhs: SSAValue, rhs: SSAValue) -> SSAValue:
    """Each half of the lanes is divided in f32, which holds them exactly.

    The dividend first grows by a factor of 1 + 2^-18. That lifts a whole quotient clear of any error in the
    last places, and leaves any other one short of the next whole number.
    """
    b = lanes.b
    nothing = b.emit(pto.PSetB16Op, pattern="PAT_ALLF", result=MaskType(2)).result
    halves = []
    for part, spread in enumerate(b.emit(pto.PIntlvB16Op, lhs=lanes.mask, rhs=nothing).results):
        half = _Lanes(b, b.emit(pto.PBitcastOp, input=spread, result=MaskType(4)).result)
        words = (b.emit(pto.VSunpackOp, input=each, part=part, result=VRegType("i32")) for each in (lhs, rhs))
        dividend, divisor = (half.converted(each.result, "f32", "R") for each in words)
        lifted = half(pto.VMulsOp, dividend, half.scalar(1 + 2**-18, "f32"))
        whole = half.converted(half(pto.VDivOp, lifted, divisor), "i32", "Z", saturation="NOSAT")
        halves.append(half.viewed(whole, "i16"))
    return b.emit(pto.VDintlvOp, lhs=halves[0], rhs=halves[1]).low


def _of_words(lanes: _Lanes, lhs: SSAValue, rhs: SSAValue) -> SSAValue:
    """The magnitudes are divided as unsigned numbers, by a reciprocal in 32 bits of fraction.

    That starts just too low, and one step of Newton's method brings it within 2 of the
    truth from below. A dividend is at most 2^31, so the quotient is then at most 1 too low.
    """
    zero, one = lanes.filled(0, "ui32"), lanes.scalar(1, "i32")

    def negated(mask: SSAValue, register: SSAValue) -> SSAValue:
        return lanes.chosen(mask, lanes(pto.VSubOp, zero, register), register)

    def high_product(first: SSAValue, second: SSAValue) -> SSAValue:
        return lanes.results(pto.VMullOp, first, second)[1]

    bits = [lanes.viewed(each, "ui32") for each in (lhs, rhs)]
    signs = [lanes(pto.VCmpsOp, each, lanes.scalar(0, "i32"), relation="lt") for each in (lhs, rhs)]
    dividend, divisor = map(negated, signs, bits)

    reciprocal = _rough_reciprocal(lanes, rhs)
    shortfall = lanes(pto.VSubOp, zero, lanes(pto.VMulOp, reciprocal, divisor))  # of the product, from 2^32
    reciprocal = lanes(pto.VAddOp, reciprocal, high_product(reciprocal, shortfall))
    quotient = high_product(dividend, reciprocal)
    remainder = lanes(pto.VSubOp, dividend, lanes(pto.VMulOp, quotient, divisor))
    is_low = lanes(pto.VCmpOp, remainder, divisor, relation="ge")
    quotient = lanes.chosen(is_low, lanes(pto.VAddsOp, quotient, one), quotient)
    signs_differ = lanes(pto.VCmpOp, lanes(pto.VXorOp, *bits), lanes.filled(_SIGN_BIT, "ui32"), relation="ge")
    return negated(signs_differ, quotient)


def _rough_reciprocal(lanes: _Lanes, divisor: SSAValue) -> SSAValue:
    """A little less than 2^32 / |divisor|. Only i64 holds that, and it takes every second lane."""
    b = lanes.b
    magnitude = lanes(pto.VAbsOp, lanes.converted(divisor, "f32", "R"))
    estimate = lanes(pto.VDivOp, lanes.filled(_BELOW_2_TO_32, "f32"), magnitude)
    every = _Lanes(b, b.emit(pto.PSetB32Op, pattern="PAT_ALL", result=MaskType(4)).result)
    lower, upper = (
        every.viewed(every.converted(doubled, "i64", "Z", saturation="NOSAT", part="EVEN"), "ui32")
        for doubled in b.emit(pto.VIntlvOp, lhs=estimate, rhs=estimate).results
    )
    return b.emit(pto.VDintlvOp, lhs=lower, rhs=upper).low
