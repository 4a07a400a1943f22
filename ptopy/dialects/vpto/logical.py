"""Logical vectors (VMI), whose length is not tied to that of a register."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ptopy.dialects.constraints import INDEX
from ptopy.dialects.vpto.base import RegisterOp
from ptopy.dialects.vpto.types import RegisterType
from ptopy.ir import Constraint, Operand, Result

if TYPE_CHECKING:
    from xdsl.parser import AttrParser


class LogicalMaskType(RegisterType):
    """`LogicalMaskType(lanes)`"""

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


class CreateMask(RegisterOp):
    """The first `count` lanes."""

    name = "pto.vmi.create_mask"
    count = Operand(INDEX)
    result = Result(Constraint.of(LogicalMaskType, "a vmi.mask"))
