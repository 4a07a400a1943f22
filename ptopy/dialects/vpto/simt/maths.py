"""Functions of scalars and of packed pairs that `arith` lacks."""

from functools import cache

from xdsl.irdl import irdl_op_definition, traits_def
from xdsl.traits import Pure

from ptopy.dialects.pto.rules import dtypes
from ptopy.dialects.utils.constraints import I32, I64, SCALAR
from ptopy.dialects.utils.fields import FIELDS, operand_def, result_def
from ptopy.dialects.utils.packed import SCALAR_OR_PACKED
from ptopy.dialects.vpto.simt.base import SIGNEDNESS_CLAUSE, SignedOp, SimtOp
from ptopy.target import Arch

_ANY_FLOAT = dtypes("result", "f16 bf16 f32 vector<2xf16> vector<2xbf16>")
_NO_BF16 = dtypes("result", "f16 f32 vector<2xf16>")


class MathOp(SimtOp):
    """`operands : types -> type`. A packed value is computed lane by lane."""

    traits = traits_def(Pure())

    @classmethod
    @cache
    def syntax(cls) -> str:
        names = ", ".join(field.name for field in FIELDS[cls].operands)
        clause = SIGNEDNESS_CLAUSE * issubclass(cls, SignedOp)
        return f" $({names}){clause} attr-dict : type({names}) -> type(result)"


class UnaryMathOp(MathOp):
    input = operand_def(SCALAR_OR_PACKED)
    result = result_def(SCALAR_OR_PACKED, same_as="input")

    RULES = [_NO_BF16]


class BinaryMathOp(MathOp):
    lhs = operand_def(SCALAR_OR_PACKED)
    rhs = operand_def(SCALAR_OR_PACKED, same_as="lhs")
    result = result_def(SCALAR_OR_PACKED, same_as="lhs")

    RULES = [_ANY_FLOAT]


class RoundingOp(UnaryMathOp):
    RULES = [dtypes("result", "f16 bf16 f32")]


class TrigonometricOp(UnaryMathOp):
    """The hardware has no instruction for it."""

    RULES = [dtypes("result", "f32")]


class WideProduct(MathOp, SignedOp):
    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        self.check_signedness(self.operands[0].type, is_required=True)


@irdl_op_definition
class SqrtOp(UnaryMathOp):
    """The square root."""

    name = "pto.sqrt"


@irdl_op_definition
class ExpOp(UnaryMathOp):
    """e to this power."""

    name = "pto.exp"


@irdl_op_definition
class LogOp(UnaryMathOp):
    """The natural logarithm."""

    name = "pto.log"


@irdl_op_definition
class SinOp(TrigonometricOp):
    """The sine of an angle in radians."""

    name = "pto.sin"


@irdl_op_definition
class CosOp(TrigonometricOp):
    """The cosine of an angle in radians."""

    name = "pto.cos"


@irdl_op_definition
class CeilOp(RoundingOp):
    """The nearest whole number that is not less."""

    name = "pto.ceil"


@irdl_op_definition
class FloorOp(RoundingOp):
    """The nearest whole number that is not greater."""

    name = "pto.floor"


@irdl_op_definition
class RintOp(RoundingOp):
    """The nearest whole number, with ties to even."""

    name = "pto.rint"


@irdl_op_definition
class RoundOp(RoundingOp):
    """The nearest whole number, with ties away from zero."""

    name = "pto.round"


@irdl_op_definition
class FMinOp(BinaryMathOp):
    """The lesser. A NaN is passed over."""

    name = "pto.fmin"


@irdl_op_definition
class FMaxOp(BinaryMathOp):
    """The greater. A NaN is passed over."""

    name = "pto.fmax"


@irdl_op_definition
class PowOp(BinaryMathOp):
    """lhs to the power rhs."""

    name = "pto.pow"
    RULES = [_NO_BF16]


@irdl_op_definition
class FmaOp(MathOp):
    """lhs * rhs + addend, rounded once."""

    name = "pto.fma"
    lhs = operand_def(SCALAR_OR_PACKED)
    rhs = operand_def(SCALAR_OR_PACKED, same_as="lhs")
    addend = operand_def(SCALAR_OR_PACKED, same_as="lhs")
    result = result_def(SCALAR_OR_PACKED, same_as="lhs")

    RULES = [_ANY_FLOAT]


@irdl_op_definition
class PrmtOp(MathOp):
    """Four bytes, each picked by a nibble of selector: 0 to 3 are those of rhs, and 4 to 7 of lhs."""

    name = "pto.prmt"
    lhs, rhs, selector = (operand_def(I32) for _ in range(3))
    result = result_def(I32)


@irdl_op_definition
class MulHiOp(WideProduct):
    """The high half of the product."""

    name = "pto.mulhi"
    lhs = operand_def(SCALAR)
    rhs = operand_def(SCALAR, same_as="lhs")
    result = result_def(SCALAR, same_as="lhs")

    RULES = [dtypes("result", "i32 i64")]


@irdl_op_definition
class MulI32ToI64Op(WideProduct):
    """The whole product of two words."""

    name = "pto.mul_i32toi64"
    lhs, rhs = (operand_def(I32) for _ in range(2))
    result = result_def(I64)
