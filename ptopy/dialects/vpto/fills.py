"""Registers made from one number."""

from xdsl.irdl import irdl_op_definition

from ptopy.dialects.utils.constraints import SCALAR
from ptopy.dialects.utils.fields import operand_def, opt_prop_def, result_def
from ptopy.dialects.utils.properties import Token, unwrap
from ptopy.dialects.vpto.base import FLOATS, MASK, VREG, RegisterOp, mask_fits, scalar_fits
from ptopy.dialects.vpto.types import VRegType
from ptopy.target import Arch


class Fill(RegisterOp):
    input = operand_def(SCALAR)
    result = result_def(VREG)

    RULES = [scalar_fits("input", "result")]


@irdl_op_definition
class VBrOp(Fill):
    """A scalar in every lane."""

    name = "pto.vbr"


@irdl_op_definition
class VCiOp(Fill):
    """A scalar plus, or minus, the number of each lane."""

    name = "pto.vci"
    order = opt_prop_def(Token(("ASC", "DESC")))

    TYPES = f"i8 i16 i32 {FLOATS}"


@irdl_op_definition
class VDupOp(RegisterOp):
    """A scalar, or the first or last lane of a register, in every active lane."""

    name = "pto.vdup"
    input = operand_def(SCALAR | VREG)
    mask = operand_def(MASK)
    result = result_def(VREG)
    position = opt_prop_def(Token(("LOWEST", "HIGHEST")))

    RULES = [mask_fits("result")]

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        if not isinstance(self.input.type, VRegType):
            scalar_fits("input", "result")(self, arch)
            if unwrap(self.position):
                raise self.error("takes a position only with a vreg as its input")
        elif self.input.type is not self.result.type:
            raise self.error(f"expects the result to be {self.input.type}, got {self.result.type}")
