"""Copies of plain blocks between mat and the other local memories."""

from typing import Any, ClassVar

from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.fixpipe import same_element_size
from ptopy.dialects.pto.rules import a5_only, dtypes
from ptopy.dialects.pto.sections import running_core
from ptopy.dialects.utils.constraints import I1, I64
from ptopy.dialects.utils.fields import operand_def, var_operand_def
from ptopy.dialects.vpto.base import UB
from ptopy.dialects.vpto.copies import GlobalCopy
from ptopy.dialects.vpto.cube.base import BT, FB, L1, CubeOp, ends, numbers
from ptopy.target import Arch, Core, Pipe

_VALUES = " $src, $dst, $length nburst($count, $src_gap, $dst_gap)"
_TYPES = "type(src, dst, length, count, src_gap, dst_gap)"
_WRAPPER = f"{_VALUES} attr-dict : {_TYPES}"
_KEEPS_BITS = [a5_only, same_element_size]


class Bursts(CubeOp):
    """`count` bursts of `length` blocks, with gaps of blocks between them. A block has 32 bytes."""

    RANGES = {"count": range(1 << 12)} | dict.fromkeys(("length", "src_gap", "dst_gap"), range(1 << 16))


class VecToMat(Bursts):
    RUNS_ON = Pipe.MTE3
    RULES = _KEEPS_BITS

    def core(self, arch: Arch) -> Core:
        """The library issues it on the Vector core. PTOAS also takes it in Cube code."""
        return running_core(self) or Core.VECTOR


@irdl_op_definition
class MteUbL1Op(VecToMat):
    """Bursts from vec to mat."""

    name = "pto.mte_ub_l1"
    src, dst = ends(UB, L1)
    length, count, src_gap, dst_gap = numbers(4)

    SYNTAX = _WRAPPER


@irdl_op_definition
class CopyUbufToCbufOp(VecToMat):
    """`mte_ub_l1` with its operands as the instruction takes them."""

    name = "pto.copy_ubuf_to_cbuf"
    src, dst = ends(UB, L1)
    sid, count, length, src_gap, dst_gap = numbers(5)


@irdl_op_definition
class MteL1UbOp(GlobalCopy):
    """Bursts of blocks from mat to the first Vector core. Only its loops count in bytes."""

    name = "pto.mte_l1_ub"
    src, dst = ends(L1, UB)
    length, count, src_gap, dst_gap = numbers(4)
    loop = var_operand_def(I64)

    OWNER = Core.CUBE
    RUNS_ON = Pipe.MTE1
    RULES = _KEEPS_BITS
    VALUES_SYNTAX: ClassVar[str] = _VALUES
    TYPES_SYNTAX: ClassVar[str] = _TYPES


@irdl_op_definition
class CopyCbufToUbufOp(Bursts):
    """Bursts from mat to the Vector core `sub_block`."""

    name = "pto.copy_cbuf_to_ubuf"
    src, dst = ends(L1, UB)
    sub_block, count, length, src_gap, dst_gap = numbers(5)

    RUNS_ON = Pipe.MTE1
    RULES = _KEEPS_BITS
    RANGES = Bursts.RANGES | {"sub_block": range(2)}


def _bias_types(op: Any, arch: Arch) -> None:
    dtypes("src", "f16 bf16 f32 i32")(op, arch)
    dtypes("dst", "i32" if op.src.type.dtype.endswith("i32") else "f32")(op, arch)


@irdl_op_definition
class MteL1BtOp(Bursts):
    """Bursts from mat to the bias table. Floats of 16 bits become f32; `length` counts the blocks read."""

    name = "pto.mte_l1_bt"
    src, dst = ends(L1, BT)
    length, count, src_gap, dst_gap = numbers(4)

    RUNS_ON = Pipe.MTE1
    RULES = [a5_only, _bias_types]
    SYNTAX = _WRAPPER


@irdl_op_definition
class CopyCbufToBtOp(Bursts):
    """`mte_l1_bt`, where f16 keeps its bits, in the low half of each entry, unless `converts`."""

    name = "pto.copy_cbuf_to_bt"
    src, dst = ends(L1, BT)
    converts = operand_def(I1)
    count, length, src_gap, dst_gap = numbers(4)

    RUNS_ON = Pipe.MTE1
    RULES = MteL1BtOp.RULES


@irdl_op_definition
class MteL1FbOp(Bursts):
    """Bursts from mat to the fixpipe's buffer, in blocks of 64 bytes."""

    name = "pto.mte_l1_fb"
    src, dst = ends(L1, FB)
    length, count, src_gap, dst_gap = numbers(4)

    RUNS_ON = Pipe.FIX
    SYNTAX = _WRAPPER


@irdl_op_definition
class CopyCbufToFbufOp(Bursts):
    """`mte_l1_fb` with its operands as the instruction takes them."""

    name = "pto.copy_cbuf_to_fbuf"
    src, dst = ends(L1, FB)
    count, length, src_gap, dst_gap = numbers(4)

    RUNS_ON = Pipe.FIX
