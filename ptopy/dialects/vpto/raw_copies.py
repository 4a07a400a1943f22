"""The instructions behind `mte_gm_ub`, `mte_ub_gm` and `mte_ub_ub`, and the registers that they read.

Each direction between GM and vec has two loops, which repeat every copy until they are set back to 1.
"""

from typing import ClassVar

from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.rules import a5_only
from ptopy.dialects.utils.constraints import I1, I64, Constraint
from ptopy.dialects.utils.fields import READ, WRITE, operand_def
from ptopy.dialects.vpto.base import UB, MicroOp
from ptopy.dialects.vpto.copies import GM, Copy
from ptopy.target import Core, Pipe


class RawOp(MicroOp):
    OWNER = Core.VECTOR

    @classmethod
    def syntax(cls) -> str:
        return cls.listed_syntax()


@irdl_op_definition
class CopyGmToUbufOp(RawOp, Copy):
    """`mte_gm_ub`, with its loops and its pad value in registers."""

    name = "pto.copy_gm_to_ubuf"
    src = operand_def(GM, READ)
    dst = operand_def(UB, WRITE)
    sid, count, length, left_pad, right_pad = (operand_def(I64) for _ in range(5))
    has_pad = operand_def(I1)
    cache, src_stride, dst_stride = (operand_def(I64) for _ in range(3))

    RUNS_ON = Pipe.MTE2


@irdl_op_definition
class CopyUbufToGmOp(RawOp, Copy):
    """`mte_ub_gm`, with its loops in registers. The stride in GM comes first."""

    name = "pto.copy_ubuf_to_gm"
    src = operand_def(UB, READ)
    dst = operand_def(GM, WRITE)
    sid, count, length, cache, dst_stride, src_stride = (operand_def(I64) for _ in range(6))

    RUNS_ON = Pipe.MTE3


@irdl_op_definition
class CopyUbufToUbufOp(RawOp, Copy):
    """`mte_ub_ub`, with its operands as the instruction takes them."""

    name = "pto.copy_ubuf_to_ubuf"
    src = operand_def(UB, READ)
    dst = operand_def(UB, WRITE)
    sid, count, length, src_gap, dst_gap = (operand_def(I64) for _ in range(5))

    RUNS_ON = Pipe.V


@irdl_op_definition
class SetMovPadValOp(RawOp):
    """Set the value that `copy_gm_to_ubuf` pads with."""

    name = "pto.set_mov_pad_val"
    value = operand_def(Constraint.scalar("a scalar of 8 to 32 bits", lambda dtype: 8 <= dtype.bits <= 32))


class LoopRegister(RawOp):
    """`COPIES_ON` is the pipe of the copies that read it."""

    COPIES_ON: ClassVar[Pipe]
    RULES = [a5_only]


class LoopSize(LoopRegister):
    """PTOAS encodes the count of loop 2, the outer one, first. Its manual says the opposite."""

    outer = operand_def(I64)
    inner = operand_def(I64)


class LoopStride(LoopRegister):
    """In bytes. The register has the stride in GM first, in both directions (a5/TStore.hpp)."""

    gm_stride = operand_def(I64)
    ub_stride = operand_def(I64)

    LOOP: ClassVar[int]


@irdl_op_definition
class SetLoopSizeOutToUbOp(LoopSize):
    """Set the trips of both loops from GM to vec."""

    name = "pto.set_loop_size_outtoub"
    COPIES_ON = Pipe.MTE2


@irdl_op_definition
class SetLoop1StrideOutToUbOp(LoopStride):
    """Set the strides of the inner loop from GM to vec."""

    name = "pto.set_loop1_stride_outtoub"
    COPIES_ON = Pipe.MTE2
    LOOP = 1


@irdl_op_definition
class SetLoop2StrideOutToUbOp(LoopStride):
    """Set the strides of the outer loop from GM to vec."""

    name = "pto.set_loop2_stride_outtoub"
    COPIES_ON = Pipe.MTE2
    LOOP = 2


@irdl_op_definition
class SetLoopSizeUbToOutOp(LoopSize):
    """Set the trips of both loops from vec to GM."""

    name = "pto.set_loop_size_ubtoout"
    COPIES_ON = Pipe.MTE3


@irdl_op_definition
class SetLoop1StrideUbToOutOp(LoopStride):
    """Set the strides of the inner loop from vec to GM."""

    name = "pto.set_loop1_stride_ubtoout"
    COPIES_ON = Pipe.MTE3
    LOOP = 1


@irdl_op_definition
class SetLoop2StrideUbToOutOp(LoopStride):
    """Set the strides of the outer loop from vec to GM."""

    name = "pto.set_loop2_stride_ubtoout"
    COPIES_ON = Pipe.MTE3
    LOOP = 2
