"""Moving elements between lanes."""

from __future__ import annotations

from ptopy.dialects.constraints import INDEX
from ptopy.dialects.vpto.base import VREG, WIDE_INTEGERS, RegisterOp, Token
from ptopy.dialects.vpto.types import VRegType
from ptopy.ir import Operand, Prop, Result
from ptopy.target import DTYPES, Arch


class VPack(RegisterOp):
    """The low half of each lane, gathered in one half of a register. The other half becomes zero."""

    name = "pto.vpack"
    input = Operand(VREG)
    result = Result(VREG)
    part = Prop(Token(("LOWER", "HIGHER")))

    tokens = "part"
    types = WIDE_INTEGERS

    def check(self, arch: Arch) -> None:
        super().check(arch)
        if self.result.type is not (wanted := VRegType(f"ui{self.input.type.width * 4}")):
            raise self.error(f"expects the result to be {wanted}, got {self.result.type}")


class Unpack(RegisterOp):
    input = Operand(VREG)
    part = Operand(INDEX)
    result = Result(VREG)

    types = "i8 ui8 i16 ui16"

    def check(self, arch: Arch) -> None:
        super().check(arch)
        made = self.result.type
        if DTYPES[made.dtype].is_float or made.width != 2 * self.input.type.width:
            raise self.error(f"expects a result of integers twice as wide as the input's, got {made}")


class VSunpack(Unpack):
    """Half 0 or 1 of the lanes, extended by their signs."""

    name = "pto.vsunpack"


class VZunpack(Unpack):
    """Half 0 or 1 of the lanes, extended by zeros."""

    name = "pto.vzunpack"


class Shuffle(RegisterOp):
    lhs = Operand(VREG)
    rhs = Operand(VREG, same_as="lhs")
    low = Result(VREG, same_as="lhs")
    high = Result(VREG, same_as="lhs")


class VIntlv(Shuffle):
    """The lanes of two registers in turn."""

    name = "pto.vintlv"


class VDintlv(Shuffle):
    """The even lanes of two registers, and the odd ones."""

    name = "pto.vdintlv"
