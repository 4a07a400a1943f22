"""Matrix products on raw pointers."""

from __future__ import annotations

from ptopy.dialects.constraints import I64
from ptopy.dialects.pto.rules import dtypes
from ptopy.dialects.vpto.base import MicroOp, pointer_into
from ptopy.ir import READ, READ_WRITE, WRITE, Operand
from ptopy.target import DTYPES, Arch, Core, Pipe, Space

_LEFT, _RIGHT, _ACC = map(pointer_into, (Space.LEFT, Space.RIGHT, Space.ACC))


class PointerProduct(MicroOp):
    lhs = Operand(_LEFT, READ)
    rhs = Operand(_RIGHT, READ)
    dst = Operand(_ACC, WRITE)
    m, n, k = (Operand(I64) for _ in range(3))

    owner = Core.CUBE
    runs_on = Pipe.M
    syntax = " $(lhs, rhs, dst, m, n, k) attr-dict : type(lhs, rhs, dst, m, n, k)"

    def check(self, arch: Arch) -> None:
        left, right = (DTYPES[value.type.dtype] for value in (self.lhs, self.rhs))
        if left is not right and (left.bits, right.bits, left.is_float) != (8, 8, right.is_float):
            raise self.error(f"cannot multiply {left.name} by {right.name}")
        dtypes("dst", "f32" if left.is_float else "i32")(self, arch)


class Mad(PointerProduct):
    """dst[m, n] = lhs[m, k] @ rhs[k, n]"""

    name = "pto.mad"


class MadAcc(PointerProduct):
    """dst[m, n] += lhs[m, k] @ rhs[k, n]"""

    name = "pto.mad_acc"
    lhs = Operand(_LEFT, READ)
    rhs = Operand(_RIGHT, READ)
    dst = Operand(_ACC, READ_WRITE)
    m, n, k = (Operand(I64) for _ in range(3))
