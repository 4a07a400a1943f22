"""Between f32 and small integers, with a scale and an offset for each row."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import TILE, PipeEffects, Rule, TileOp
from ptopy.dialects.pto.enums import Enum
from ptopy.dialects.pto.layout_rules import layouts
from ptopy.dialects.pto.rules import (
    dtypes,
    in_space,
    may_equal,
    on_a3,
    row_major,
    same_dtype,
    same_valid_shape,
    types_of,
)
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.types import shape_text
from ptopy.dialects.utils.fields import READ, SEGMENTED, WRITE, operand_def, opt_operand_def, prop_def
from ptopy.target import Arch, Pipe, Space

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
    if op.tmp is not None and op.tmp.type.shape != op.src.type.shape:
        shapes = f"{shape_text(op.src.type.shape)}, got {shape_text(op.tmp.type.shape)}"
        raise op.error(f"expects tmp to have the shape of src on {arch}, {shapes}")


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

    def scratch_need(self, arch: Arch) -> TileBufType | None:
        return None if arch.is_a5 else self.src.type

    def pipe_effects(self, arch: Arch) -> Sequence[PipeEffects]:
        effects = super().pipe_effects(arch)
        if not arch.is_a5:
            effects[0].writes = [*effects[0].writes, self.src]
        return effects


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

    def reserved_events(self, arch: Arch) -> Sequence[tuple[Pipe, Pipe, int]]:
        """On A2/A3 the scalar unit reads each row's scale and offset."""
        return () if arch.is_a5 else ((Pipe.V, Pipe.S, 0), (Pipe.S, Pipe.V, 0))
