"""The checks on a `tmov` that packs MX exponents into the ZZ boxes that the Cube core reads."""

from typing import Any

from ptopy.dialects.pto.fixpipe import NO_RELU
from ptopy.dialects.pto.layout_rules import layouts
from ptopy.dialects.pto.mx import dense_rows, holds_bytes, static_shapes
from ptopy.dialects.pto.rules import a5_only, dtypes, in_space, same_dtype
from ptopy.dialects.pto.types import shape_text
from ptopy.dialects.utils.properties import unwrap
from ptopy.target import Arch, Space
from ptopy.target.units import BOX_LINES, round_up

_TABLE_MARGIN = 64  # the library writes a 32-byte block on each side of its index table

_RULES = [
    a5_only,
    in_space("src dst fp", Space.VEC),
    same_dtype("src dst fp"),
    dtypes("src", "ui8 !pto.hif8 !pto.f8E8M0"),
    layouts("src", "ND"),
    layouts("dst", "ZZ"),
    static_shapes("src dst"),
]


def check_packing(op: Any, arch: Arch) -> None:
    if op.pre_quant_scalar is not None or op.acc_to_vec_mode is not None or op.relu_pre_mode.data != NO_RELU:
        raise op.error("expects no preQuantScalar, accToVecMode or reluPreMode when it packs exponents")
    for rule in _RULES:
        rule(op, arch)
    source, target = op.src.type, op.dst.type
    if source.valid_rows * source.valid_cols != target.valid_rows * target.valid_cols:
        shapes = f"{shape_text(source.valid_shape)} and {shape_text(target.valid_shape)}"
        raise op.error(f"expects src and dst to hold as many exponents, got {shapes}")
    dense_rows(op, "src")
    if unwrap(op.grp_axis) == "axis0":
        rows, cols = source.valid_shape
        if not rows or rows % 2 or cols % BOX_LINES:
            raise op.error(
                f"expects src to have pairs of valid rows and a multiple of {BOX_LINES} valid columns "
                f"for axis0, got {rows}x{cols}"
            )
        return
    rows, cols = target.valid_shape
    if cols % 2:
        raise op.error(f"expects dst to have an even number of valid columns, got {cols}")
    padded_rows = round_up(rows, BOX_LINES)
    holds_bytes(op, "src", padded_rows * cols)
    holds_bytes(op, "dst", padded_rows * cols)
    holds_bytes(op, "fp", _TABLE_MARGIN + padded_rows // BOX_LINES * cols)
