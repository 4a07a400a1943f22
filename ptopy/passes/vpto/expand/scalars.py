"""Scalars in the type of a tile's elements."""

from xdsl.dialects import arith
from xdsl.dialects.builtin import UnrealizedConversionCastOp
from xdsl.ir import SSAValue

from ptopy.dialects.scalars import dtype as dtype_of
from ptopy.dialects.scalars import wrapped
from ptopy.dialects.utils.attributes import scalar_type
from ptopy.dialects.utils.traversal import constant_of
from ptopy.passes.vpto.expand.numbers import Number, Scalars
from ptopy.target import DTYPES

Scalar = SSAValue | Number | float


def cast(x: Scalars, scalar: Scalar, dtype: str) -> SSAValue:
    """As C++ converts it. An integer comes out signless, as `arith` needs it."""
    target = DTYPES[dtype]
    type_ = scalar_type(dtype if target.is_float else f"i{target.bits}")
    given = scalar.content if isinstance(scalar, Number) else scalar
    if isinstance(given, SSAValue) and not target.is_float and (known := constant_of(given)) is not None:
        given = known
    if not isinstance(given, SSAValue):
        return x.constant(float(given) if target.is_float else wrapped(int(given), target.bits), type_)
    source = dtype_of(given)
    if source.name == "index":
        whole = x.insert(arith.IndexCastOp(given, scalar_type("i64") if target.is_float else type_))
        return cast(x, whole.result, dtype)
    if not source.is_float and source.name != f"i{source.bits}":
        signless = scalar_type(f"i{source.bits}")
        given = x.insert(UnrealizedConversionCastOp(operands=[[given]], result_types=[[signless]])).results[0]
    is_unsigned = source.unsigned or source.bits == 1
    if source.is_float and not target.is_float:
        return cast(x, x.insert(arith.FPToSIOp(given, scalar_type("i64"))).result, dtype)
    if target.is_float and not source.is_float:
        return x.insert((arith.UIToFPOp if is_unsigned else arith.SIToFPOp)(given, type_)).result
    if source.bits == target.bits:
        return cast(x, cast(x, given, "f32"), dtype) if target.is_float and source is not target else given
    if target.is_float:
        return x.insert((arith.ExtFOp if source.bits < target.bits else arith.TruncFOp)(given, type_)).result
    extend = arith.ExtUIOp if is_unsigned else arith.ExtSIOp
    return x.insert((extend if source.bits < target.bits else arith.TruncIOp)(given, type_)).result
