"""Triangular masks and random bits."""

from __future__ import annotations

from typing import Any

from ptopy.diagnostics import either
from ptopy.dialects.constraints import INTEGER
from ptopy.dialects.pto.base import TILE, Rule
from ptopy.dialects.pto.rules import a5_only, row_major
from ptopy.dialects.pto.vector.base import WIDE, VectorOp
from ptopy.ir import INT32, WRITE, Constraint, Operand, Prop
from ptopy.target import Arch

_WORD = Constraint.scalar("a 32-bit integer", lambda dtype: dtype.bits == 32 and not dtype.is_float)


def _one_of(name: str, *choices: int) -> Rule:
    def rule(op: Any, arch: Arch) -> None:
        if (found := getattr(op, name)) not in choices:
            raise op.error(f"expects {op.prop_fields[name].key} to be {either(choices)}, got {found}")

    return rule


class TTri(VectorOp):
    """dst[i, j] = 1 where j <= i + diagonal, or j >= i + diagonal if `upperOrLower` is 1, and else 0"""

    name = "pto.ttri"
    diagonal = Operand(INTEGER)
    dst = Operand(TILE, WRITE)
    upper_or_lower = Prop(INT32, 0, key="upperOrLower")

    attributes_inside = True
    types, a5_types = "i16 ui16 i32 ui32 f16 f32", f"i8 ui8 {WIDE} bf16"
    rules = [row_major("dst"), _one_of("upper_or_lower", 0, 1)]


class TRandom(VectorOp):
    """dst = the bits of the Philox 4x32 generator for this key, from this counter on"""

    name = "pto.trandom"
    key0 = Operand(_WORD)
    key1 = Operand(_WORD)
    counter0 = Operand(_WORD)
    counter1 = Operand(_WORD)
    counter2 = Operand(_WORD)
    counter3 = Operand(_WORD)
    dst = Operand(TILE, WRITE)
    rounds = Prop(INT32, 10)

    attributes_inside = True
    types, a5_types = "i32 ui32", ""
    rules = [a5_only, row_major("dst"), _one_of("rounds", 7, 10)]
