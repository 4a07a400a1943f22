"""How scalars are held: integers signed, i1 as 0 or 1, and a predicate as its position in a list."""

from xdsl.dialects.arith import ConstantOp
from xdsl.ir import Attribute, SSAValue

from ptopy.dialects.nans import float_attr
from ptopy.dialects.utils.attributes import INDEX_TYPE, dtype_of, int_attr, scalar_type
from ptopy.target import DType

INTEGER_PREDICATES = "eq ne slt sle sgt sge ult ule ugt uge".split()
FLOAT_PREDICATES = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true".split()


def dtype(value: SSAValue) -> DType:
    found = dtype_of(value.type)
    assert found is not None
    return found


def wrapped(number: int, bits: int) -> int:
    """`number` as a register of this width holds it."""
    return number & 1 if bits == 1 else (number + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def read_as(number: int, bits: int, unsigned: bool) -> int:
    """A held integer as an op of this signedness sees it: a signed i1 is 0 or -1."""
    return number % (1 << bits) if unsigned else -number if bits == 1 else number


def make_constant(number: float, type_: Attribute = INDEX_TYPE) -> ConstantOp:
    found = dtype_of(type_)
    assert found is not None
    scalar = scalar_type(found.name)
    stored = float_attr(number, scalar) if found.is_float else int_attr(int(number), found.name)
    return ConstantOp.create(result_types=[scalar], properties={"value": stored})
