"""Reductions of the active lanes. The results go to the first lanes, and the others become zero."""

from xdsl.irdl import irdl_op_definition

from ptopy.dialects.utils.constraints import I32, Constraint
from ptopy.dialects.utils.fields import operand_def, result_def
from ptopy.dialects.vpto.base import FLOATS, INTEGERS, MASK, VREG, WIDE_INTEGERS, RegisterOp, mask_fits
from ptopy.dialects.vpto.types import VRegType
from ptopy.target import Arch


class Reduction(RegisterOp):
    input = operand_def(VREG)
    mask = operand_def(MASK)
    result = result_def(VREG)

    TYPES = f"{WIDE_INTEGERS} {FLOATS}"
    RULES = [mask_fits("input")]

    @property
    def ignores_inactive_lanes(self) -> bool:
        return True

    @classmethod
    def result_for(cls, source: VRegType) -> VRegType:
        return source

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        if self.result.type is not (wanted := self.result_for(self.input.type)):
            raise self.error(f"expects the result to be {wanted}, got {self.result.type}")


def sum_type(dtype: str) -> str:
    """16-bit integers are summed in 32 bits."""
    return dtype.replace("i16", "i32")


@irdl_op_definition
class VCaddOp(Reduction):
    """The sum."""

    name = "pto.vcadd"

    @classmethod
    def result_for(cls, source: VRegType) -> VRegType:
        return VRegType(sum_type(source.dtype))


@irdl_op_definition
class VCmaxOp(Reduction):
    """The maximum, and in the second lane the bits of its first position."""

    name = "pto.vcmax"


@irdl_op_definition
class VCminOp(Reduction):
    """The minimum, and in the second lane the bits of its first position."""

    name = "pto.vcmin"


@irdl_op_definition
class VCgaddOp(Reduction):
    """The sum of each 32 bytes."""

    name = "pto.vcgadd"


@irdl_op_definition
class VCgmaxOp(Reduction):
    """The maximum of each 32 bytes."""

    name = "pto.vcgmax"


@irdl_op_definition
class VCgminOp(Reduction):
    """The minimum of each 32 bytes."""

    name = "pto.vcgmin"


@irdl_op_definition
class VCpaddOp(Reduction):
    """The sum of each two lanes. PTOAS's manual calls it a prefix sum, but a5/TPairReduceSum.hpp does not."""

    name = "pto.vcpadd"
    TYPES = FLOATS


class MarkedExtreme(Reduction):
    input = operand_def(VREG)
    mask = operand_def(MASK)
    result = result_def(VREG, same_as="input")
    places = result_def(MASK, same_as="mask")

    TYPES = f"{INTEGERS} {FLOATS}"


@irdl_op_definition
class VCbmaxOp(MarkedExtreme):
    """The maximum, and the lanes that hold it."""

    name = "pto.vcbmax"


@irdl_op_definition
class VCbminOp(MarkedExtreme):
    """The minimum, and the lanes that hold it."""

    name = "pto.vcbmin"


class Histogram(RegisterOp):
    """A register has counts for half the values of a byte. `half` is 0 or 1."""

    acc = operand_def(Constraint.exactly(VRegType("ui16")))
    input = operand_def(Constraint.exactly(VRegType("ui8")))
    mask = operand_def(MASK)
    half = operand_def(I32)
    result = result_def(VREG, same_as="acc")

    RULES = [mask_fits("input")]


@irdl_op_definition
class DHistV2Op(Histogram):
    """Add to each count the active bytes that equal its value."""

    name = "pto.dhistv2"


@irdl_op_definition
class CHistV2Op(Histogram):
    """Add to each count the active bytes that are at most its value."""

    name = "pto.chistv2"
