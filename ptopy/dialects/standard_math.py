"""The `math` ops that the NPU can run. Few kernels have one, and xDSL takes long to define them."""

from math import fabs

from xdsl.dialects import math

from ptopy.dialects.arith_meaning import FLOAT_OPS
from ptopy.dialects.standard import like, support
from ptopy.dialects.utils.constraints import FLOAT, SIGNLESS, Constraint
from ptopy.dialects.utils.packed import lanewise

# Only the VPTO backend has these.
VptoMathOp = (
    math.ExpOp | math.LogOp | math.SqrtOp | math.RsqrtOp | math.PowFOp | math.FmaOp | math.SinOp | math.CosOp
    | math.CeilOp | math.FloorOp | math.RoundOp | math.RoundEvenOp
)  # fmt: skip

_INTEGERS, _FLOATS = lanewise(SIGNLESS), lanewise(FLOAT)
_NARROW = lanewise(Constraint.scalar("f16, bf16 or f32", lambda type_: type_.name in ("f16", "bf16", "f32")))
support(math.AbsIOp, operand=like(_INTEGERS), result=_INTEGERS)
support(math.AbsFOp, operand=like(_FLOATS), result=_FLOATS)
support(VptoMathOp, **dict.fromkeys(("operand", "lhs", "rhs", "a", "b", "c"), like(_NARROW)), result=_NARROW)  # type: ignore[arg-type]
FLOAT_OPS[math.AbsFOp] = fabs
