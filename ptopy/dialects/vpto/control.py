"""The control register, which holds a core's modes of rounding and saturation."""

from xdsl.irdl import irdl_op_definition, traits_def

from ptopy.dialects.utils.constraints import I64
from ptopy.dialects.utils.fields import operand_def, result_def
from ptopy.dialects.utils.traits import Removable
from ptopy.dialects.vpto.base import MicroOp


@irdl_op_definition
class GetCtrlOp(MicroOp):
    """Read the control register."""

    name = "pto.get_ctrl"
    result = result_def(I64)

    SYNTAX = "attr-dict : type(result)"
    traits = traits_def(Removable())


@irdl_op_definition
class SetCtrlOp(MicroOp):
    """Write the control register."""

    name = "pto.set_ctrl"
    value = operand_def(I64)

    SYNTAX = " $value attr-dict : type(value)"
