"""Reductions of the active lanes. The results go to the first lanes, and the others become zero."""

from __future__ import annotations

from ptopy.dialects.vpto.base import FLOATS, MASK, VREG, WIDE_INTEGERS, RegisterOp, mask_fits
from ptopy.dialects.vpto.types import VRegType
from ptopy.ir import Operand, Result
from ptopy.target import Arch


class Reduction(RegisterOp):
    input = Operand(VREG)
    mask = Operand(MASK)
    result = Result(VREG)

    types = f"{WIDE_INTEGERS} {FLOATS}"
    rules = [mask_fits("input")]

    @classmethod
    def result_for(cls, source: VRegType) -> VRegType:
        return source

    def check(self, arch: Arch) -> None:
        super().check(arch)
        if self.result.type is not (wanted := self.result_for(self.input.type)):
            raise self.error(f"expects the result to be {wanted}, got {self.result.type}")


def sum_type(dtype: str) -> str:
    """16-bit integers are summed in 32 bits."""
    return dtype.replace("i16", "i32")


class VCadd(Reduction):
    """The sum."""

    name = "pto.vcadd"

    @classmethod
    def result_for(cls, source: VRegType) -> VRegType:
        return VRegType(sum_type(source.dtype))


class VCmax(Reduction):
    """The maximum, and in the second lane the bits of its first position."""

    name = "pto.vcmax"


class VCmin(Reduction):
    """The minimum, and in the second lane the bits of its first position."""

    name = "pto.vcmin"


class VCgadd(Reduction):
    """The sum of each 32 bytes."""

    name = "pto.vcgadd"


class VCgmax(Reduction):
    """The maximum of each 32 bytes."""

    name = "pto.vcgmax"


class VCgmin(Reduction):
    """The minimum of each 32 bytes."""

    name = "pto.vcgmin"
