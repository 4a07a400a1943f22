"""Between f32 and small integers, with a scale and an offset for each row."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from xdsl.ir import SSAValue
from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import TILE, PipeEffects, Rule, TileOp
from ptopy.dialects.pto.enums import Enum
from ptopy.dialects.pto.extents import as_passed, most_valid_at, valid_at
from ptopy.dialects.pto.layout_rules import layouts
from ptopy.dialects.pto.rules import (
    dtypes,
    in_space,
    may_equal,
    on_a3,
    on_a5,
    row_major,
    same_dtype,
    same_valid_shape,
    types_of,
)
from ptopy.dialects.pto.tile_type import ROW_MAJOR, TileBufType
from ptopy.dialects.pto.types import shape_text
from ptopy.dialects.pto.vector.base import lanes_of, outruns
from ptopy.dialects.pto.vector.lints import check_row_reach, library_lacks, one_pitch, read_after_dst
from ptopy.dialects.utils.fields import READ, SEGMENTED, WRITE, operand_def, opt_operand_def, prop_def
from ptopy.target import Arch, Pipe, Space
from ptopy.target.units import REPEAT_BYTES, ceil_div, round_up

QUANT_TYPE = Enum[str]("quant_type")


def _value_per_row(names: str, *, alone: bool) -> Rule:
    """`alone`: the value is the row's only valid element."""

    def rule(op: Any, arch: Arch) -> None:
        rows = op.dst.type.valid_rows
        for name, tile in types_of(op, names):
            if not may_equal(tile.valid_rows, rows) or (alone and not may_equal(tile.valid_cols, 1)):
                raise op.error(
                    f"expects {name} to hold one value for each of the {rows or '?'} valid rows of dst, "
                    f"got {shape_text(tile.valid_shape)}"
                )

    return rule


def _offset_if_asymmetric(op: TQuantOp, arch: Arch) -> None:
    if op.quant_type.data not in ("INT8_SYM", "INT8_ASYM"):
        raise op.error(
            f"expects quant_type to be INT8_SYM or INT8_ASYM, got {op.quant_type.data}", "use pto.tquant.mx"
        )
    if (op.quant_type.data == "INT8_ASYM") != (op.offset is not None):
        raise op.error(
            f"expects {'an' if op.offset is None else 'no'} offset operand for {op.quant_type.data}"
        )


def _scratch_like_source(op: TQuantOp, arch: Arch) -> None:
    rows, cols = op.src.type.shape
    if op.tmp is not None and op.tmp.type.shape not in ((rows, cols), (round_up(rows, 8), cols)):
        shapes = f"{shape_text(op.src.type.shape)}, got {shape_text(op.tmp.type.shape)}"
        raise op.error(f"expects tmp to have the shape of src on {arch}, {shapes}")


def _sign_of_result(op: TQuantOp, arch: Arch) -> None:
    other = "ui8" if op.offset is None else "i8"
    library_lacks("dst", a3=other, a5=other)(op, arch)


def _source_is_dense(op: TQuantOp, arch: Arch) -> None:
    """a2a3/TQuant.hpp keeps an f16 copy in the front of `src`, and an i32 one in `tmp` at its stride."""
    if as_passed(op.src) is not op.src.type and most_valid_at(op, op.src)[0] > 1:
        raise op.error(
            f"works in whole rows of src and tmp on {arch}, so it overruns a subview that is narrower than"
            " its source",
            "copy the subview into a tile of its own with pto.tmov",
        )


def _values_are_adjacent(op: TQuantOp, arch: Arch) -> None:
    """a5/TQuant.hpp takes element i of the scales for row i, whatever their shape."""
    scales = op.fp.type
    if scales.blayout == ROW_MAJOR and most_valid_at(op, op.fp)[0] > 1:
        raise op.error(
            f"reads the values of fp side by side on {arch}, but its rows are {scales.cols} apart",
            "make fp one col_major column",
        )


@irdl_op_definition
class TQuantOp(TileOp):
    """dst = saturate(round(src * fp + offset)) in 8 bits; on A2/A3 it overwrites src"""

    name = "pto.tquant"
    src = operand_def(TILE, READ)
    fp = operand_def(TILE, READ)
    offset = opt_operand_def(TILE, READ)
    tmp = opt_operand_def(TILE)
    dst = operand_def(TILE, WRITE)
    irdl_options = SEGMENTED
    quant_type = prop_def(QUANT_TYPE)

    OUTS = "dst tmp"
    IN_PLACE = False
    RULES = [
        _offset_if_asymmetric,
        in_space("src fp offset tmp dst", Space.VEC),
        dtypes("src fp offset", "f32"),
        dtypes("dst", "i8 ui8"),
        same_valid_shape("src dst"),
        on_a3(row_major("src dst tmp")),
        on_a3(layouts("fp offset", "DN")),
        on_a3(_value_per_row("fp offset", alone=True)),
        on_a3(same_dtype("src tmp")),
        on_a3(_scratch_like_source),
        on_a3(same_valid_shape("src tmp")),
    ]
    LINTS = [_sign_of_result, one_pitch("fp offset"), on_a5(_values_are_adjacent), on_a3(_source_is_dense)]

    def scratch_reach(self, arch: Arch) -> int:
        """a2a3/TQuant.hpp first spreads the scales in `tmp`, a repeat for each 8 rows."""
        return 0 if arch.is_a5 else REPEAT_BYTES * ceil_div(most_valid_at(self, self.src)[0], 8)

    def scratch_need(self, arch: Arch) -> TileBufType | None:
        src = self.src.type
        if arch.is_a5:
            return None
        return src if src.size >= self.scratch_reach(arch) else src.replace(rows=round_up(src.rows, 8))

    def pipe_effects(self, arch: Arch) -> Sequence[PipeEffects]:
        effects = super().pipe_effects(arch)
        if not arch.is_a5:
            effects[0].writes = [*effects[0].writes, self.src]
        return effects


def _whole_registers(op: TDequantOp, arch: Arch) -> None:
    """a5/TDeQuant.hpp gives every register of a row the mask of the first."""
    cols, lanes = valid_at(op, op.dst)[1] or 0, lanes_of(op.dst.type)
    if cols > lanes:
        check_row_reach(op, arch, round_up(cols, lanes))


def _values_outlive_dst(op: TDequantOp, arch: Arch) -> None:
    """A2/A3 converts all of `src` into `dst` first. A5 reads each row's values as it gets there."""
    if not arch.is_a5 or most_valid_at(op, op.dst)[0] > 1:
        read_after_dst("scale offset")(op, arch)


@irdl_op_definition
class TDequantOp(TileOp):
    """dst = (src - offset) * scale, with a scale and an offset for each row"""

    name = "pto.tdequant"
    src = operand_def(TILE, READ)
    scale = operand_def(TILE, READ)
    offset = operand_def(TILE, READ)
    dst = operand_def(TILE, WRITE)

    IN_PLACE = False
    RULES = [
        in_space("src scale offset dst", Space.VEC),
        dtypes("src", "i8 i16"),
        dtypes("scale offset dst", "f32"),
        row_major("src dst"),
        same_valid_shape("src dst"),
        _value_per_row("scale offset", alone=False),
    ]
    LINTS = [one_pitch("scale offset"), on_a5(_whole_registers), _values_outlive_dst]

    def outruns(self, source: SSAValue) -> bool:
        return source is self.src and outruns(self, self.dst, self.src)

    def reserved_events(self, arch: Arch) -> Sequence[tuple[Pipe, Pipe, int]]:
        """On A2/A3 the scalar unit reads each row's scale and offset."""
        return () if arch.is_a5 else ((Pipe.V, Pipe.S, 0), (Pipe.S, Pipe.V, 0))
