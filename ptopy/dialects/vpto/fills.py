"""Registers made from one number."""

from __future__ import annotations

from ptopy.dialects.constraints import SCALAR
from ptopy.dialects.vpto.base import FLOATS, MASK, VREG, RegisterOp, Token, mask_fits, scalar_fits
from ptopy.dialects.vpto.types import VRegType
from ptopy.ir import Operand, OptionalProp, Result
from ptopy.target import Arch


class Fill(RegisterOp):
    input = Operand(SCALAR)
    result = Result(VREG)

    rules = [scalar_fits("input", "result")]


class VBr(Fill):
    """A scalar in every lane."""

    name = "pto.vbr"


class VCi(Fill):
    """A scalar plus, or minus, the number of each lane."""

    name = "pto.vci"
    order = OptionalProp(Token(("ASC", "DESC")))

    types = f"i8 i16 i32 {FLOATS}"


class VDup(RegisterOp):
    """A scalar, or the first or last lane of a register, in every active lane."""

    name = "pto.vdup"
    input = Operand(SCALAR | VREG)
    mask = Operand(MASK)
    result = Result(VREG)
    position = OptionalProp(Token(("LOWEST", "HIGHEST")))

    rules = [mask_fits("result")]

    def check(self, arch: Arch) -> None:
        super().check(arch)
        if not isinstance(self.input.type, VRegType):
            scalar_fits("input", "result")(self, arch)
            if self.position:
                raise self.error("takes a position only with a vreg as its input")
        elif self.input.type is not self.result.type:
            raise self.error(f"expects the result to be {self.input.type}, got {self.result.type}")
