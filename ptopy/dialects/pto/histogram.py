"""The counting step of a radix select."""

from __future__ import annotations

from xdsl.ir import Attribute
from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import TILE, TileOp
from ptopy.dialects.pto.extents import as_passed, most_valid_at
from ptopy.dialects.pto.rules import a5_only, dtypes, in_space, may_equal
from ptopy.dialects.pto.tile_type import COL_MAJOR, ROW_MAJOR
from ptopy.dialects.pto.types import shape_text
from ptopy.dialects.pto.vector.rules import plain_rows
from ptopy.dialects.utils.fields import READ, WRITE, operand_def, opt_prop_def, prop_def
from ptopy.dialects.utils.properties import BOOL, INT32
from ptopy.target import Arch, Space

BINS = 256


def _rows_are_adjacent(op: THistogramOp, arch: Arch) -> None:
    """a5/THistogram.hpp"""
    if (cols := as_passed(op.dst).cols) != BINS and most_valid_at(op, op.src)[0] > 1:
        raise op.error(f"writes its rows {BINS} elements apart, but those of dst have {cols}")


@irdl_op_definition
class THistogramOp(TileOp):
    """For each row, cumulative counts of one byte of the values whose higher bytes equal those in `idx`."""

    name = "pto.thistogram"
    src = operand_def(TILE, READ)
    idx = operand_def(TILE, READ)
    dst = operand_def(TILE, WRITE)
    byte = prop_def(INT32, 1)
    is_msb = opt_prop_def(BOOL, prop_name="isMSB")  # the older way to choose byte 1 or 0

    IN_PLACE = False
    RULES = [
        a5_only,
        in_space("src idx dst", Space.VEC),
        dtypes("src", "ui16 ui32"),
        dtypes("idx", "ui8"),
        dtypes("dst", "ui32"),
        *plain_rows("src dst"),
    ]
    LINTS = [_rows_are_adjacent]

    def default_properties(self) -> dict[str, Attribute]:
        return super().default_properties() if self.is_msb is None else {}

    @property
    def counted_byte(self) -> int:
        return self.byte.value.data if self.is_msb is None else int(bool(self.is_msb))

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        src, dst = self.src.type, self.dst.type
        if "byte" in self.properties and self.byte.value.data != self.counted_byte:
            raise self.error(f"has byte = {self.byte.value.data}, but isMSB chooses byte {self.counted_byte}")
        if not 0 <= self.counted_byte < src.element_size:
            raise self.error(
                f"expects byte from 0 to {src.element_size - 1} for {src.dtype}, got {self.byte.value.data}"
            )
        if dst.cols < BINS or (dst.valid_cols is not None and dst.valid_cols < BINS):
            raise self.error(f"expects dst to have {BINS} valid columns, got {shape_text(dst.valid_shape)}")
        if not may_equal(src.valid_rows, dst.valid_rows):
            raise self.error(
                f"expects dst to have the {src.valid_rows} valid rows of src, got {dst.valid_rows}"
            )
        self._check_filter()

    def _check_filter(self) -> None:
        src, idx = self.src.type, self.idx.type
        if src.dtype == "ui16":
            layout, wanted = COL_MAJOR, (src.valid_rows, 1)
            fits = idx.cols == 1 and may_equal(idx.valid_rows, src.valid_rows)
        elif higher := src.element_size - 1 - self.counted_byte:
            layout, wanted = ROW_MAJOR, (higher, src.cols)
            fits = idx.shape == wanted and all(map(may_equal, idx.valid_shape, (higher, src.valid_cols)))
        else:
            return
        if not fits or idx.blayout != layout or idx.is_boxed:
            raise self.error(
                f"expects idx to be a plain {shape_text(wanted)} {layout} tile for byte {self.counted_byte} "
                f"of {src.dtype}, got {idx}"
            )
