"""Matrix products on raw pointers."""

from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.rules import dtypes
from ptopy.dialects.utils.constraints import I64
from ptopy.dialects.utils.fields import READ, READ_WRITE, WRITE, operand_def
from ptopy.dialects.vpto.base import MicroOp, pointer_into
from ptopy.target import DTYPES, Arch, Core, Pipe, Space

_LEFT, _RIGHT, _ACC = map(pointer_into, (Space.LEFT, Space.RIGHT, Space.ACC))


class PointerProduct(MicroOp):
    lhs = operand_def(_LEFT, READ)
    rhs = operand_def(_RIGHT, READ)
    dst = operand_def(_ACC, WRITE)
    m, n, k = (operand_def(I64) for _ in range(3))

    OWNER = Core.CUBE
    RUNS_ON = Pipe.M
    SYNTAX = " $(lhs, rhs, dst, m, n, k) attr-dict : type(lhs, rhs, dst, m, n, k)"

    def verify_op(self, arch: Arch) -> None:
        left, right = (DTYPES[value.type.dtype] for value in (self.lhs, self.rhs))
        if left is not right and (left.bits, right.bits, left.is_float) != (8, 8, right.is_float):
            raise self.error(f"cannot multiply {left.name} by {right.name}")
        dtypes("dst", "f32" if left.is_float else "i32")(self, arch)


@irdl_op_definition
class MadOp(PointerProduct):
    """dst[m, n] = lhs[m, k] @ rhs[k, n]"""

    name = "pto.mad"


@irdl_op_definition
class MadAccOp(PointerProduct):
    """dst[m, n] += lhs[m, k] @ rhs[k, n]"""

    name = "pto.mad_acc"
    lhs = operand_def(_LEFT, READ)
    rhs = operand_def(_RIGHT, READ)
    dst = operand_def(_ACC, READ_WRITE)
    m, n, k = (operand_def(I64) for _ in range(3))
