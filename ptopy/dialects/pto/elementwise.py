"""Ops that combine tiles element by element."""

from __future__ import annotations

from ptopy.dialects.pto.base import TILE, TileOp
from ptopy.dialects.pto.rules import dtypes, in_space, row_major, same_dtype, same_valid_shape
from ptopy.ir import READ, WRITE, Operand
from ptopy.target import Space

_ALL = "src0 src1 dst"


class Binary(TileOp):
    src0 = Operand(TILE, READ)
    src1 = Operand(TILE, READ)
    dst = Operand(TILE, WRITE)

    rules = [in_space(_ALL, Space.VEC), same_dtype(_ALL), same_valid_shape(_ALL), row_major(_ALL)]


class TAdd(Binary):
    """dst = src0 + src1"""

    name = "pto.tadd"
    rules = [*Binary.rules, dtypes("dst", "i16 i32 f16 f32", a5="i8 ui8 ui16 ui32 bf16")]


class TSub(Binary):
    """dst = src0 - src1"""

    name = "pto.tsub"
    rules = TAdd.rules


class TMul(Binary):
    """dst = src0 * src1"""

    name = "pto.tmul"
    rules = [*Binary.rules, dtypes("dst", "i16 i32 f16 f32", a5="ui16 ui32 bf16")]
