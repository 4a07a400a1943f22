"""NaNs keep their bits. A narrower one is held as the double with its sign and its fraction's bits on top."""

import math
import struct

from xdsl.dialects.builtin import AnyFloat, FloatAttr, FloatData

from ptopy.target import DTYPES

_FRACTION_BITS = {"f64": 52, "f32": 23, "f16": 10, "bf16": 7}


def nan_of(bits: int, dtype: str) -> float | None:
    """None if these bits are no NaN."""
    if dtype not in _FRACTION_BITS:
        return None
    width, kept = DTYPES[dtype].bits, _FRACTION_BITS[dtype]
    sign, magnitude = divmod(bits, 1 << width - 1)
    if sign > 1 or magnitude <= (1 << width - 1) - (1 << kept):
        return None
    double = sign << 63 | 0x7FF << 52 | magnitude % (1 << kept) << 52 - kept
    return float(struct.unpack(">d", double.to_bytes(8))[0])


def nan_bits(nan: float, dtype: str) -> int | None:
    """None for the 8-bit types, which have no choice of NaNs to speak of."""
    if dtype not in _FRACTION_BITS:
        return None
    width, kept, double = DTYPES[dtype].bits, _FRACTION_BITS[dtype], int.from_bytes(struct.pack(">d", nan))
    fraction = double % (1 << 52) >> 52 - kept or 1 << kept - 1
    return double >> 63 << width - 1 | (1 << width - 1) - (1 << kept) | fraction


def float_attr(number: float, type_: AnyFloat) -> FloatAttr:
    """xDSL's constructor rounds through the type, which changes a NaN."""
    return FloatAttr.new([FloatData(number), type_]) if math.isnan(number) else FloatAttr(number, type_)
