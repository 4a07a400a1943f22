"""Zipping two tiles together along their rows, and apart again (a5/TInterleave.hpp, a5/TDeInterleave.hpp)."""

from __future__ import annotations

from xdsl.ir import SSAValue
from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import TILE
from ptopy.dialects.pto.rules import a5_only, may_equal, same_dtype, same_valid_shape
from ptopy.dialects.pto.vector.base import MOVABLE, VectorOp
from ptopy.dialects.pto.vector.lints import one_pitch
from ptopy.dialects.pto.vector.rules import ROWS, plain_rows, same_valid
from ptopy.dialects.utils.fields import READ, WRITE, operand_def, opt_operand_def
from ptopy.target import Arch


def _rows_pair_up(op: TInterleaveOp | TDeinterleaveOp, arch: Arch) -> None:
    cols, found = op.src0.type.valid_cols, op.dst0.type.valid_cols
    wanted = cols if op.src1 is not None else cols and cols // 2
    if count := next((each for each in (cols, op.src1 and found) if each and each % 2), None):
        raise op.error(f"expects an even number of valid columns, got {count}")
    if not may_equal(wanted, found):
        raise op.error(f"expects dst0 and dst1 to have {wanted} valid columns, got {found}")


class TwoResults(VectorOp):
    OUTS = "dst0 dst1"
    TYPED, TYPES, A5_TYPES = "dst0", MOVABLE, ""
    IN_PLACE = False
    RULES = [
        a5_only,
        same_dtype("src0 src1 dst0 dst1"),
        *plain_rows("src0 src1 dst0 dst1"),
        same_valid_shape("src0 src1"),
        same_valid_shape("dst0 dst1"),
        same_valid(ROWS, "src0 dst0"),
        _rows_pair_up,
    ]
    LINTS = [one_pitch("src0 src1"), one_pitch("dst0 dst1")]

    def kept_apart(self, arch: Arch) -> list[tuple[SSAValue, SSAValue]]:
        """Each result is written before the sources are read to their ends."""
        *sources, dst0, dst1 = self.operands
        return [(dst0, dst1), *((result, source) for result in (dst0, dst1) for source in sources)]

    def refuses_overlap(self) -> bool:
        return True


@irdl_op_definition
class TInterleaveOp(TwoResults):
    """A row of dst0 and then of dst1 = src0[i, 0], src1[i, 0], src0[i, 1], src1[i, 1], ..."""

    name = "pto.tinterleave"
    src0 = operand_def(TILE, READ)
    src1 = operand_def(TILE, READ)
    dst0 = operand_def(TILE, WRITE)
    dst1 = operand_def(TILE, WRITE)


@irdl_op_definition
class TDeinterleaveOp(TwoResults):
    """dst0 = the even and dst1 = the odd places of a row of src0 and then, if it is given, of src1"""

    name = "pto.tdeinterleave"
    src0 = operand_def(TILE, READ)
    src1 = opt_operand_def(TILE, READ)
    dst0 = operand_def(TILE, WRITE)
    dst1 = operand_def(TILE, WRITE)
