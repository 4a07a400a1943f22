"""Lane-by-lane arithmetic. A lane that the mask leaves out becomes zero, unless the op accumulates."""

from xdsl.irdl import irdl_op_definition

from ptopy.dialects.utils.constraints import INTEGER, SCALAR
from ptopy.dialects.utils.fields import operand_def, result_def
from ptopy.dialects.vpto.base import (
    FLOATS,
    INTEGERS,
    MASK,
    VREG,
    WIDE_INTEGERS,
    RegisterOp,
    integers_fit,
    mask_fits,
    scalar_fits,
)

_SIGNED = f"i8 i16 i32 {FLOATS}"
_NUMBERS = f"{INTEGERS} bf16 {FLOATS}"
_ALL_INTEGERS = f"{INTEGERS} i64 ui64"


class Lanewise(RegisterOp):
    IS_LANEWISE = True
    RULES = [mask_fits("result")]


class Unary(Lanewise):
    input = operand_def(VREG)
    mask = operand_def(MASK)
    result = result_def(VREG, same_as="input")


class Binary(Lanewise):
    lhs = operand_def(VREG)
    rhs = operand_def(VREG, same_as="lhs")
    mask = operand_def(MASK)
    result = result_def(VREG, same_as="lhs")

    TYPES = _NUMBERS


class Bitwise(Binary):
    TYPES = ""  # floats too: that is how the halves of a conversion are joined


class Shift(Lanewise):
    lhs = operand_def(VREG)
    rhs = operand_def(VREG)
    mask = operand_def(MASK)
    result = result_def(VREG, same_as="lhs")

    TYPES = _ALL_INTEGERS
    RULES = [*Lanewise.RULES, integers_fit("rhs", "lhs")]


class WithScalar(Lanewise):
    input = operand_def(VREG)
    scalar = operand_def(SCALAR)
    mask = operand_def(MASK)
    result = result_def(VREG, same_as="input")

    TYPES = _NUMBERS
    RULES = [*Lanewise.RULES, scalar_fits("scalar", "input")]


class ScalarShift(Lanewise):
    input = operand_def(VREG)
    scalar = operand_def(INTEGER)
    mask = operand_def(MASK)
    result = result_def(VREG, same_as="input")

    TYPES = _ALL_INTEGERS


class Accumulating(Lanewise):
    """It works in place, so a lane that the mask leaves out keeps what that operand holds."""

    @property
    def ignores_inactive_lanes(self) -> bool:
        return False


class Fused(Accumulating):
    acc = operand_def(VREG)
    lhs = operand_def(VREG, same_as="acc")
    rhs = operand_def(VREG, same_as="acc")
    mask = operand_def(MASK)
    result = result_def(VREG, same_as="acc")


@irdl_op_definition
class VAbsOp(Unary):
    """abs(input)"""

    name = "pto.vabs"
    TYPES = _SIGNED


@irdl_op_definition
class VNegOp(Unary):
    """-input"""

    name = "pto.vneg"
    TYPES = _SIGNED


@irdl_op_definition
class VExpOp(Unary):
    """exp(input)"""

    name = "pto.vexp"
    TYPES = FLOATS


@irdl_op_definition
class VLnOp(Unary):
    """ln(input)"""

    name = "pto.vln"
    TYPES = FLOATS


@irdl_op_definition
class VSqrtOp(Unary):
    """sqrt(input)"""

    name = "pto.vsqrt"
    TYPES = FLOATS


@irdl_op_definition
class VReluOp(Unary):
    """max(input, 0)"""

    name = "pto.vrelu"
    TYPES = f"i32 {FLOATS}"


@irdl_op_definition
class VNotOp(Unary):
    """~input"""

    name = "pto.vnot"
    TYPES = _ALL_INTEGERS


@irdl_op_definition
class VAddOp(Binary):
    """lhs + rhs"""

    name = "pto.vadd"
    TYPES = f"{_NUMBERS} i64 ui64"


@irdl_op_definition
class VSubOp(Binary):
    """lhs - rhs"""

    name = "pto.vsub"
    TYPES = VAddOp.TYPES


@irdl_op_definition
class VMulOp(Binary):
    """lhs * rhs"""

    name = "pto.vmul"
    TYPES = f"{WIDE_INTEGERS} bf16 {FLOATS}"


@irdl_op_definition
class VDivOp(Binary):
    """lhs / rhs; integers round toward zero."""

    name = "pto.vdiv"
    TYPES = f"i16 i32 {FLOATS}"


@irdl_op_definition
class VMaxOp(Binary):
    """max(lhs, rhs)"""

    name = "pto.vmax"


@irdl_op_definition
class VMinOp(Binary):
    """min(lhs, rhs)"""

    name = "pto.vmin"


@irdl_op_definition
class VPreluOp(Binary):
    """lhs, or lhs * rhs where lhs is negative."""

    name = "pto.vprelu"
    TYPES = FLOATS


@irdl_op_definition
class VAndOp(Bitwise):
    """lhs & rhs"""

    name = "pto.vand"


@irdl_op_definition
class VOrOp(Bitwise):
    """lhs | rhs"""

    name = "pto.vor"


@irdl_op_definition
class VXorOp(Bitwise):
    """lhs ^ rhs"""

    name = "pto.vxor"


@irdl_op_definition
class VShlOp(Shift):
    """lhs << rhs"""

    name = "pto.vshl"


@irdl_op_definition
class VShrOp(Shift):
    """lhs >> rhs"""

    name = "pto.vshr"


@irdl_op_definition
class VAddsOp(WithScalar):
    """input + scalar"""

    name = "pto.vadds"


@irdl_op_definition
class VMulsOp(WithScalar):
    """input * scalar"""

    name = "pto.vmuls"
    TYPES = VMulOp.TYPES


@irdl_op_definition
class VMaxsOp(WithScalar):
    """max(input, scalar)"""

    name = "pto.vmaxs"


@irdl_op_definition
class VMinsOp(WithScalar):
    """min(input, scalar)"""

    name = "pto.vmins"


@irdl_op_definition
class VLreluOp(WithScalar):
    """input, or input * scalar where input is negative."""

    name = "pto.vlrelu"
    TYPES = FLOATS


@irdl_op_definition
class VShlsOp(ScalarShift):
    """input << scalar"""

    name = "pto.vshls"


@irdl_op_definition
class VShrsOp(ScalarShift):
    """input >> scalar"""

    name = "pto.vshrs"


@irdl_op_definition
class VMulaOp(Fused):
    """acc + lhs * rhs, rounded once. Inactive lanes keep acc."""

    name = "pto.vmula"
    TYPES = VMulOp.TYPES


@irdl_op_definition
class VMaddOp(Fused):
    """acc * lhs + rhs, rounded once. Inactive lanes keep acc."""

    name = "pto.vmadd"
    TYPES = f"bf16 {FLOATS}"


@irdl_op_definition
class VAxpyOp(Accumulating):
    """scalar * lhs + rhs, rounded once. Inactive lanes keep rhs."""

    name = "pto.vaxpy"
    lhs = operand_def(VREG)
    rhs = operand_def(VREG, same_as="lhs")
    scalar = operand_def(SCALAR)
    mask = operand_def(MASK)
    result = result_def(VREG, same_as="lhs")

    TYPES = FLOATS
    RULES = [*Lanewise.RULES, scalar_fits("scalar", "lhs")]
