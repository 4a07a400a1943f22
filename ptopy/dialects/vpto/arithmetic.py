"""Lane-by-lane arithmetic. A lane that the mask leaves out becomes zero."""

from __future__ import annotations

from ptopy.dialects.constraints import INTEGER, SCALAR
from ptopy.dialects.vpto.base import (
    FLOATS,
    INTEGERS,
    MASK,
    VREG,
    WIDE_INTEGERS,
    RegisterOp,
    mask_fits,
    scalar_fits,
)
from ptopy.ir import Operand, Result
from ptopy.target import DTYPES, Arch

_SIGNED = f"i8 i16 i32 {FLOATS}"
_NUMBERS = f"{INTEGERS} bf16 {FLOATS}"
_ALL_INTEGERS = f"{INTEGERS} i64 ui64"


class Lanewise(RegisterOp):
    is_lanewise = True
    rules = [mask_fits("result")]


class Unary(Lanewise):
    input = Operand(VREG)
    mask = Operand(MASK)
    result = Result(VREG, same_as="input")


class Binary(Lanewise):
    lhs = Operand(VREG)
    rhs = Operand(VREG, same_as="lhs")
    mask = Operand(MASK)
    result = Result(VREG, same_as="lhs")

    types = _NUMBERS


class Bitwise(Binary):
    types = ""  # floats too: that is how the halves of a conversion are joined


class Shift(Lanewise):
    lhs = Operand(VREG)
    rhs = Operand(VREG)
    mask = Operand(MASK)
    result = Result(VREG, same_as="lhs")

    types = _ALL_INTEGERS

    def check(self, arch: Arch) -> None:
        super().check(arch)
        counts = self.rhs.type
        if DTYPES[counts.dtype].is_float or counts.width != self.lhs.type.width:
            raise self.error(f"expects rhs to hold integers as wide as those of lhs, got {counts}")


class WithScalar(Lanewise):
    input = Operand(VREG)
    scalar = Operand(SCALAR)
    mask = Operand(MASK)
    result = Result(VREG, same_as="input")

    types = _NUMBERS
    rules = [*Lanewise.rules, scalar_fits("scalar", "input")]


class ScalarShift(Lanewise):
    input = Operand(VREG)
    scalar = Operand(INTEGER)
    mask = Operand(MASK)
    result = Result(VREG, same_as="input")

    types = _ALL_INTEGERS


class Fused(Lanewise):
    acc = Operand(VREG)
    lhs = Operand(VREG, same_as="acc")
    rhs = Operand(VREG, same_as="acc")
    mask = Operand(MASK)
    result = Result(VREG, same_as="acc")


class VAbs(Unary):
    """abs(input)"""

    name = "pto.vabs"
    types = _SIGNED


class VNeg(Unary):
    """-input"""

    name = "pto.vneg"
    types = _SIGNED


class VExp(Unary):
    """exp(input)"""

    name = "pto.vexp"
    types = FLOATS


class VLn(Unary):
    """ln(input)"""

    name = "pto.vln"
    types = FLOATS


class VSqrt(Unary):
    """sqrt(input)"""

    name = "pto.vsqrt"
    types = FLOATS


class VRelu(Unary):
    """max(input, 0)"""

    name = "pto.vrelu"
    types = f"i32 {FLOATS}"


class VNot(Unary):
    """~input"""

    name = "pto.vnot"
    types = _ALL_INTEGERS


class VAdd(Binary):
    """lhs + rhs"""

    name = "pto.vadd"
    types = f"{_NUMBERS} i64 ui64"


class VSub(Binary):
    """lhs - rhs"""

    name = "pto.vsub"
    types = VAdd.types


class VMul(Binary):
    """lhs * rhs"""

    name = "pto.vmul"
    types = f"{WIDE_INTEGERS} bf16 {FLOATS}"


class VDiv(Binary):
    """lhs / rhs; integers round toward zero."""

    name = "pto.vdiv"
    types = f"i16 i32 {FLOATS}"


class VMax(Binary):
    """max(lhs, rhs)"""

    name = "pto.vmax"


class VMin(Binary):
    """min(lhs, rhs)"""

    name = "pto.vmin"


class VPrelu(Binary):
    """lhs, or lhs * rhs where lhs is negative."""

    name = "pto.vprelu"
    types = FLOATS


class VAnd(Bitwise):
    """lhs & rhs"""

    name = "pto.vand"


class VOr(Bitwise):
    """lhs | rhs"""

    name = "pto.vor"


class VXor(Bitwise):
    """lhs ^ rhs"""

    name = "pto.vxor"


class VShl(Shift):
    """lhs << rhs"""

    name = "pto.vshl"


class VShr(Shift):
    """lhs >> rhs"""

    name = "pto.vshr"


class VAdds(WithScalar):
    """input + scalar"""

    name = "pto.vadds"


class VMuls(WithScalar):
    """input * scalar"""

    name = "pto.vmuls"
    types = VMul.types


class VMaxs(WithScalar):
    """max(input, scalar)"""

    name = "pto.vmaxs"


class VMins(WithScalar):
    """min(input, scalar)"""

    name = "pto.vmins"


class VLrelu(WithScalar):
    """input, or input * scalar where input is negative."""

    name = "pto.vlrelu"
    types = FLOATS


class VShls(ScalarShift):
    """input << scalar"""

    name = "pto.vshls"


class VShrs(ScalarShift):
    """input >> scalar"""

    name = "pto.vshrs"


class VMula(Fused):
    """acc + lhs * rhs, rounded once."""

    name = "pto.vmula"
    types = VMul.types


class VMadd(Fused):
    """acc * lhs + rhs, rounded once."""

    name = "pto.vmadd"
    types = f"bf16 {FLOATS}"


class VAxpy(Lanewise):
    """scalar * lhs + rhs, rounded once."""

    name = "pto.vaxpy"
    lhs = Operand(VREG)
    rhs = Operand(VREG, same_as="lhs")
    scalar = Operand(SCALAR)
    mask = Operand(MASK)
    result = Result(VREG, same_as="lhs")

    types = FLOATS
    rules = [*Lanewise.rules, scalar_fits("scalar", "lhs")]
