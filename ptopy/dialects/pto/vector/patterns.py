"""Triangular masks and random bits."""

from __future__ import annotations

from xdsl.irdl import irdl_op_definition

from ptopy.diagnostics import either
from ptopy.dialects.pto.base import TILE, Rule
from ptopy.dialects.pto.extents import most_valid_at
from ptopy.dialects.pto.rules import a5_only, on_a5, row_major
from ptopy.dialects.pto.vector.base import WIDE, VectorOp, lanes_of
from ptopy.dialects.pto.vector.lints import check_row_reach
from ptopy.dialects.utils.constraints import INTEGER, Constraint
from ptopy.dialects.utils.fields import WRITE, operand_def, prop_def
from ptopy.dialects.utils.properties import INT32
from ptopy.dialects.utils.traversal import constant_of
from ptopy.target import Arch
from ptopy.target.units import round_up

_WORD = Constraint.scalar("a 32-bit integer", lambda dtype: dtype.bits == 32 and not dtype.is_float)


def _one_of(name: str, *choices: int) -> Rule:
    def rule(op: VectorOp, arch: Arch) -> None:
        if (found := getattr(op, name).value.data) not in choices:
            raise op.error(f"expects {op.fields.properties[name].key} to be {either(choices)}, got {found}")

    return rule


def _triangle_stays_in_its_rows(op: TTriOp, arch: Arch) -> None:
    """a5/TTri.hpp ends the run before the diagonal at the row's last register, not at its last column."""
    (rows, cols), diagonal = most_valid_at(op, op.dst), constant_of(op.diagonal)
    if diagonal is not None and op.dst.type.element_size <= 4:
        run = rows + diagonal - op.upper_or_lower.value.data
        check_row_reach(op, arch, min(run, round_up(cols, lanes_of(op.dst.type))))


@irdl_op_definition
class TTriOp(VectorOp):
    """dst[i, j] = 1 where j <= i + diagonal, or j >= i + diagonal if `upperOrLower` is 1, and else 0"""

    name = "pto.ttri"
    diagonal = operand_def(INTEGER)
    dst = operand_def(TILE, WRITE)
    upper_or_lower = prop_def(INT32, 0, prop_name="upperOrLower")

    ATTRIBUTES_INSIDE = True
    TYPES, A5_TYPES = "i16 ui16 i32 ui32 f16 f32", f"i8 ui8 {WIDE} bf16"
    RULES = [row_major("dst"), _one_of("upper_or_lower", 0, 1)]
    LINTS = [on_a5(_triangle_stays_in_its_rows)]


@irdl_op_definition
class TRandomOp(VectorOp):
    """dst = the bits of the Philox 4x32 generator for this key, from this counter on"""

    name = "pto.trandom"
    key0 = operand_def(_WORD)
    key1 = operand_def(_WORD)
    counter0 = operand_def(_WORD)
    counter1 = operand_def(_WORD)
    counter2 = operand_def(_WORD)
    counter3 = operand_def(_WORD)
    dst = operand_def(TILE, WRITE)
    rounds = prop_def(INT32, 10)

    ATTRIBUTES_INSIDE = True
    TYPES, A5_TYPES = "i32 ui32", ""
    RULES = [a5_only, row_major("dst"), _one_of("rounds", 7, 10)]
