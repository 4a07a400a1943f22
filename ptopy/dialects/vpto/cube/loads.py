"""Filling mat, from GM or with a pattern."""

from typing import ClassVar, cast

from xdsl.dialects.builtin import StringAttr
from xdsl.irdl import irdl_op_definition
from xdsl.printer import Printer

from ptopy.dialects.pto.base import MEMREF, pointer_type
from ptopy.dialects.pto.fixpipe import same_element_size
from ptopy.dialects.pto.rules import a5_only
from ptopy.dialects.utils.constraints import I1, I32, I64
from ptopy.dialects.utils.fields import WRITE, operand_def, opt_operand_def, prop_def, var_operand_def
from ptopy.dialects.utils.format import Parsed, write
from ptopy.dialects.utils.properties import INT64, Keyword, unwrap
from ptopy.dialects.utils.traversal import constant_of
from ptopy.dialects.vpto.copies import GlobalCopy
from ptopy.dialects.vpto.cube.base import GM, L1, CubeOp, ends, numbers
from ptopy.target import Arch, Core, Pipe, Space

SMALL_LINE = 4  # the elements of a row, in the mode for images of few channels


@irdl_op_definition
class MteGmL1Op(GlobalCopy):
    """Rows from GM to mat, as they are."""

    name = "pto.mte_gm_l1"
    src, dst = ends(GM, L1)
    length, count, src_stride, dst_stride = numbers(4)
    loop = var_operand_def(I64)

    OWNER = Core.CUBE
    RUNS_ON = Pipe.MTE2
    RULES = [a5_only, same_element_size]
    VALUES_SYNTAX = " $src, $dst, $length nburst($count, $src_stride, $dst_stride)"
    TYPES_SYNTAX = "type(src, dst, length, count, src_stride, dst_stride)"


@irdl_op_definition
class CopyGmToCbufOp(CubeOp):
    """`mte_gm_l1`, repeated as the registers of `set_loop_size_outtol1` say."""

    name = "pto.copy_gm_to_cbuf"
    src, dst = ends(GM, L1)
    count, length, src_stride, dst_stride = numbers(4)

    RUNS_ON = Pipe.MTE2
    RULES = MteGmL1Op.RULES


class BoxingLoad(CubeOp):
    """Strides are in bytes on the side of GM, and in blocks of 32 bytes on the side of mat."""

    RUNS_ON = Pipe.MTE2
    RULES = [same_element_size]

    def verify_context(self, arch: Arch) -> None:
        cols, is_small = (self.fields.by_name[name].values(self)[0] for name in ("cols", "small_boxes"))
        if constant_of(is_small):
            self.check_range("cols, with small boxes,", cols, range(SMALL_LINE + 1))


@irdl_op_definition
class MteGmL1FracOp(BoxingLoad):
    """Matrices from GM to mat, rearranged into NZ boxes. The rest of each row's last block is zero."""

    name = "pto.mte_gm_l1_frac"
    src, dst = ends(GM, L1)
    rows, cols, src_stride = numbers(3)
    src_outer_stride = opt_operand_def(I64)
    count, row_step, box_step, matrix_step, cache = numbers(5)
    small_boxes = operand_def(I1)
    mode = prop_def(Keyword(("nd2nz", "dn2nz")))

    SYNTAX = (
        " $src, $dst, $mode, shape($rows, $cols), src_layout($(src_stride, src_outer_stride)),"
        " dst_group($(count, row_step, box_step, matrix_step)), ctrl($cache, $small_boxes) attr-dict"
    )
    _TYPES = (  # the mode is spelt again among them
        " : type(src, dst), {}, shape type(rows, cols), src_layout(type(src_stride, src_outer_stride)),"
        " dst_group type(count, row_step, box_step, matrix_step), ctrl type(cache, small_boxes)"
    )

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parsed.read(cls.SYNTAX)
        parsed.read(cls._TYPES.format(cast(StringAttr, parsed.properties["mode"]).data))

    def print(self, printer: Printer) -> None:
        write(printer, self, self.SYNTAX + self._TYPES.format(self.mode.data))


class RawBoxingLoad(BoxingLoad):
    src, dst = ends(GM, L1)
    sid, src_stride, cache, rows, cols, src_outer_stride = numbers(6)
    small_boxes = operand_def(I1)

    MODE: ClassVar[str]
    RULES = MteGmL1Op.RULES


@irdl_op_definition
class CopyGmToCbufMultiNd2NzOp(RawBoxingLoad):
    """`mte_gm_l1_frac` of rows, whose `dst_group` is that of `set_mte2_nz_para`."""

    name = "pto.copy_gm_to_cbuf_multi_nd2nz"
    MODE = "nd2nz"


@irdl_op_definition
class CopyGmToCbufMultiDn2NzOp(RawBoxingLoad):
    """`mte_gm_l1_frac` of columns, whose `dst_group` is that of `set_mte2_nz_para`."""

    name = "pto.copy_gm_to_cbuf_multi_dn2nz"
    MODE = "dn2nz"


class Fill(CubeOp):
    """`count` runs of `length` blocks, with `gap` blocks between, take the low bits of `pattern`."""

    bits = prop_def(INT64, prop_name="fill_word_bits")

    RUNS_ON = Pipe.MTE2
    RANGES = dict.fromkeys(("count", "length", "gap"), range(1 << 15))

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        if (bits := unwrap(self.bits)) not in (16, 32):
            raise self.error(f"expects fill_word_bits to be 16 or 32, got {bits}")
        if (pointer := pointer_type(self.operands[0].type)) and pointer.space is not Space.MAT:
            raise self.error(f"expects dst to be in mat, got {pointer.space}")


@irdl_op_definition
class RawFillL1Op(Fill):
    """Fill runs of blocks with a pattern, from `offset` bytes after dst."""

    name = "pto.raw_fill_l1"
    dst = operand_def(L1 | MEMREF, WRITE)
    offset = operand_def(I64)
    pattern = operand_def(I32)
    count, length, gap = numbers(3)


@irdl_op_definition
class CreateCbufMatrixOp(Fill):
    """Fill runs of blocks with a pattern."""

    name = "pto.create_cbuf_matrix"
    dst = operand_def(L1, WRITE)
    count, length, gap = numbers(3)
    pattern = operand_def(I32)
