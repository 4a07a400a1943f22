"""Quantization to the MX formats. The library takes several strides from `src`, hence most of the checks."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from typing import Any

from xdsl.ir import SSAValue
from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import TILE, PipeEffects, TileOp
from ptopy.dialects.pto.enums import Enum
from ptopy.dialects.pto.mx import GROUP, dense_rows, holds_bytes, static_shapes
from ptopy.dialects.pto.quantization import QUANT_TYPE
from ptopy.dialects.pto.rules import a5_only, dtypes, in_space, same_dtype
from ptopy.dialects.pto.types import shape_text
from ptopy.dialects.utils.fields import READ, WRITE, operand_def, opt_operand_def, opt_prop_def, prop_def
from ptopy.dialects.utils.properties import BOOL
from ptopy.target import Arch, Space
from ptopy.target.units import REPEAT_BYTES, round_up

_TILES = "src dst exp max scaling exp_zz"
# By quant_type: the element types.
_FORMATS = {
    "MXFP8": [dtypes("src", "f32 f16 bf16"), dtypes("dst", "i8 ui8")],
    "MXFP4_E2M1": [dtypes("src", "f16 bf16"), dtypes("dst", "!pto.f4E2M1x2")],
}


def _options(op: TQuantMxOp, arch: Arch) -> None:
    if op.quant_type.data not in _FORMATS:
        raise op.error(
            f"expects quant_type to be MXFP8 or MXFP4_E2M1, got {op.quant_type.data}", "use pto.tquant"
        )
    for rule in _FORMATS[op.quant_type.data]:
        rule(op, arch)
    if op.interleave and op.axis != 0:
        raise op.error("expects interleave only with grpAxis axis0")
    if (op.exp_zz is None) != (op.store_mode is None):
        raise op.error("expects exp_zz and storeMode together or not at all")
    if op.exp_zz is not None and (op.axis, op.quant_type.data, op.quant_scale_alg.data) != (
        1,
        "MXFP8",
        "ocp",
    ):
        raise op.error(
            "expects exp_zz only with grpAxis axis1, MXFP8 and the ocp scale",
            "pack exp with pto.tmov instead",
        )


def _valid_shape(op: TQuantMxOp, name: str, *allowed: tuple[int, int]) -> None:
    if (found := getattr(op, name).type.valid_shape) not in allowed:
        choices = " or ".join(dict.fromkeys(map(shape_text, allowed)))
        raise op.error(f"expects {name} to have the valid shape {choices}, got {shape_text(found)}")


def _pitch(op: TQuantMxOp, name: str, cols: int) -> None:
    if (found := getattr(op, name).type.cols) != cols:
        raise op.error(
            f"expects {name} to have {cols} columns, as its rows are spaced like src's, got {found}"
        )


def _unsupported(op: TQuantMxOp, what: str) -> Exception:
    return op.error(f"does not support {what}: the library would write outside its results")


def _shapes(op: Any, arch: Arch) -> None:
    source, unit = op.src.type, 2 * GROUP if op.interleave else GROUP
    rows, cols = source.valid_shape
    if source.valid_shape[op.axis] % unit or not rows or not cols:
        what = ("rows", "columns")[op.axis]
        raise op.error(
            f"expects the valid {what} of src to be a positive multiple of {unit}, got {rows}x{cols}"
        )
    pack = 1 if op.quant_type.data == "MXFP8" else 2
    _valid_shape(op, "dst", (rows, -(-cols // pack)))
    if source.cols % pack:
        raise op.error(f"expects src to have an even number of columns for MXFP4, got {source.cols}")
    if op.axis == 1 or pack == 2:
        _pitch(op, "dst", source.cols // pack)
    lanes = REPEAT_BYTES // source.element_size
    if op.zeroes_padding and lanes % source.cols == 0 and rows * source.cols % lanes:
        raise _unsupported(op, f"a padded 16-bit src that is not whole registers of {lanes} elements")
    (_down_columns, _along_rows)[op.axis](op, rows, cols)


def _down_columns(op: TQuantMxOp, rows: int, cols: int) -> None:
    source = op.src.type
    for name in ("max", "scaling") if op.interleave else ("max", "scaling", "exp"):
        _valid_shape(op, name, (rows // GROUP, cols))
        _pitch(op, name, source.cols)
    if op.quant_type.data != "MXFP8" and source.dtype == "f16" and source.cols % 64:
        raise _unsupported(op, "MXFP4 from f16 along axis0 unless src has a multiple of 64 columns")
    if not op.interleave:
        return
    if source.dtype == "f32":
        raise _unsupported(op, "interleave from f32")
    _valid_shape(op, "exp", (rows // (2 * GROUP), 2 * cols))
    if source.rows % (2 * GROUP):
        raise op.error(f"expects src to have a multiple of {2 * GROUP} rows to interleave, got {source.rows}")
    wanted = (source.rows // (2 * GROUP), round_up(2 * source.cols, 32))
    if op.exp.type.shape != wanted:
        raise op.error(
            f"expects an interleaved exp to be {shape_text(wanted)}, got {shape_text(op.exp.type.shape)}"
        )


def _along_rows(op: TQuantMxOp, rows: int, cols: int) -> None:
    """An `exp` of one row makes the library treat all groups as one flat run."""
    source, groups = op.src.type, rows * cols // GROUP
    grouped, flat = (rows, cols // GROUP), (1, groups)
    for name in ("max", "scaling"):
        _valid_shape(op, name, grouped, flat)
        dense_rows(op, name)
    if op.exp_zz is not None:
        holds_bytes(op, "exp_zz", groups)
    if op.exp.type.rows > 1:
        _valid_shape(op, "exp", grouped)
        if source.dtype != "f32":
            raise _unsupported(op, f"an exp of several rows from {source.dtype}")
        return
    _valid_shape(op, "exp", flat)
    if source.cols != cols:
        raise op.error(f"expects every column of src to be valid for a flat exp, got {cols} of {source.cols}")
    if source.dtype != "f32" and op.quant_scale_alg.data == "nv":
        raise _unsupported(op, f"a flat exp with the nv scale from {source.dtype}")
    whole = source.rows * cols
    unrolled = source.dtype == "f32" and whole > 1024 and whole % 256 == 0 and rows * cols % 256 == 0
    holds_bytes(op, "scaling", round_up(groups * (1 + unrolled) * source.element_size, REPEAT_BYTES))


@irdl_op_definition
class TQuantMxOp(TileOp):
    """Quantize groups of 32 to MXFP8 or MXFP4, with each group's exponent, largest magnitude and scale."""

    name = "pto.tquant.mx"
    src = operand_def(TILE, READ)
    dst = operand_def(TILE, WRITE)
    exp = operand_def(TILE, WRITE)
    max = operand_def(TILE, WRITE)
    scaling = operand_def(TILE, WRITE)
    exp_zz = opt_operand_def(TILE, WRITE)
    quant_type = prop_def(QUANT_TYPE)
    quant_scale_alg = prop_def(Enum[str]("quant_scale_alg"), "ocp", prop_name="quantScaleAlg")
    store_mode = opt_prop_def(Enum[str]("vec_store_mode"), prop_name="storeMode")
    grp_axis = prop_def(Enum[str]("mx_group_axis"), "axis1", prop_name="grpAxis")
    interleave = prop_def(BOOL, False)

    OUTS = "dst exp max scaling exp_zz"
    PRINTS_DEFAULTS = True
    IN_PLACE = False
    RULES = [
        a5_only,
        in_space(_TILES, Space.VEC),
        _options,
        dtypes("exp exp_zz", "i8 ui8"),
        same_dtype("src max scaling"),
        static_shapes(_TILES),
        _shapes,
    ]

    @property
    def axis(self) -> int:
        return int(self.grp_axis.data == "axis1")

    @property
    def zeroes_padding(self) -> bool:
        source = self.src.type
        return source.element_size == 2 and source.valid_cols != source.cols

    def pipe_effects(self, arch: Arch) -> Sequence[PipeEffects]:
        effects = super().pipe_effects(arch)
        if self.zeroes_padding:
            effects[0].writes = self.operands
        return effects

    def refuses_overlap(self) -> bool:
        return True

    def kept_apart(self, arch: Arch) -> list[tuple[SSAValue, SSAValue]]:
        return list(combinations(self.operands, 2))
