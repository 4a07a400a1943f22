"""The control register, which holds a core's modes of rounding and saturation."""

from __future__ import annotations

from ptopy.dialects.constraints import I64
from ptopy.dialects.vpto.base import MicroOp
from ptopy.ir import Operand, Result


class GetCtrl(MicroOp):
    """Read the control register."""

    name = "pto.get_ctrl"
    result = Result(I64)

    syntax = "attr-dict : type(result)"
    removable = True


class SetCtrl(MicroOp):
    """Write the control register."""

    name = "pto.set_ctrl"
    value = Operand(I64)

    syntax = " $value attr-dict : type(value)"
