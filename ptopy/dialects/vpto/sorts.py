"""Vector instructions from vec to vec, which stand outside a vector scope.

A sort makes records of 8 bytes, the largest first: a value in the first four, and its index in the others.
"""

from collections.abc import Sequence

from xdsl.dialects.func import FuncOp
from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import PipeEffects
from ptopy.dialects.pto.rules import a5_only, dtypes, same_dtype
from ptopy.dialects.utils.constraints import I64, INDEX
from ptopy.dialects.utils.fields import READ, WRITE, operand_def, result_def
from ptopy.dialects.utils.traversal import ops_of, parent_of
from ptopy.dialects.vpto.base import FLOATS, I16, UB, MicroOp
from ptopy.target import Arch, Core, Pipe


class BufferOp(MicroOp):
    OWNER = Core.VECTOR
    RUNS_ON = Pipe.V

    @classmethod
    def syntax(cls) -> str:
        return cls.listed_syntax()


@irdl_op_definition
class VBitSortOp(BufferOp):
    """Sort each of `repeats` runs of 32 values, with their indices, into records. Ties keep their order."""

    name = "pto.vbitsort"
    dst = operand_def(UB, WRITE)
    src = operand_def(UB, READ)
    indices = operand_def(UB, READ)
    repeats = operand_def(INDEX)

    RULES = [a5_only, dtypes("src", FLOATS), dtypes("indices", "i32 ui32")]


@irdl_op_definition
class VMrgSort4Op(BufferOp):
    """Merge up to four sorted lists of records.

    `counts` has 16 bits for the length of each list. `config` has the repeats in bits 0 to 7, the lists that
    take part in bits 8 to 11, and in bit 12 whether to stop when one list ends.
    """

    name = "pto.vmrgsort4"
    dst = operand_def(UB, WRITE)
    src0, src1, src2, src3 = (operand_def(UB, READ) for _ in range(4))
    counts = operand_def(I64)
    config = operand_def(I64)

    RULES = [a5_only, dtypes("dst", FLOATS), same_dtype("dst src0 src1 src2 src3")]


@irdl_op_definition
class GetVms4SrOp(MicroOp):
    """How many records the latest `vmrgsort4` took from each list."""

    name = "pto.get_vms4_sr"
    taken0, taken1, taken2, taken3 = (result_def(I16) for _ in range(4))

    OWNER = Core.VECTOR
    RUNS_ON = Pipe.S
    SYNTAX = "attr-dict : type(taken0, taken1, taken2, taken3)"
    RULES = [a5_only]

    def pipe_effects(self, arch: Arch) -> Sequence[PipeEffects]:
        """The counts are there when the records are, so it waits as if it read those."""
        function = parent_of(self, FuncOp)
        return [PipeEffects(Pipe.S, [op.dst for op in ops_of(function, VMrgSort4Op)] if function else [])]


@irdl_op_definition
class VTransposeOp(BufferOp):
    """Transpose 16 by 16 elements of 16 bits."""

    name = "pto.vtranspose"
    dst = operand_def(UB, WRITE)
    src = operand_def(UB, READ)

    RULES = [a5_only, dtypes("src", "i16 ui16"), same_dtype("dst src")]
