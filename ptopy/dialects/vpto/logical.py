"""Logical vectors (VMI), whose length is not tied to that of a register."""

from xdsl.irdl import irdl_op_definition
from xdsl.parser import AttrParser

from ptopy.dialects.utils.constraints import INDEX, Constraint
from ptopy.dialects.utils.fields import operand_def, result_def
from ptopy.dialects.vpto.base import RegisterOp
from ptopy.dialects.vpto.types import RegisterType


class VmiMaskType(RegisterType):
    """`VmiMaskType(lanes)`"""

    name = "pto.vmi.mask"

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> int:
        parser.parse_characters("<")
        start, lanes = parser.pos, parser.parse_shape_dimension(allow_dynamic=False)
        if lanes < 1:
            parser.raise_error("a mask has at least one lane", start)
        parser.parse_shape_delimiter()
        parser.parse_characters("pred")
        parser.parse_characters(">")
        return lanes

    def parameter_text(self) -> str:
        return f"<{self.data}xpred>"


@irdl_op_definition
class VmiCreateMaskOp(RegisterOp):
    """The first `count` lanes."""

    name = "pto.vmi.create_mask"
    count = operand_def(INDEX)
    result = result_def(Constraint.of(VmiMaskType, "a vmi.mask"))
