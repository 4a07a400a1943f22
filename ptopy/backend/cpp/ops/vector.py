"""The everyday Vector ops that take more than their operands."""

from ptopy.backend.cpp.ops.tile_op import arguments, emit_call, instruction
from ptopy.backend.cpp.writer import FORMS, Writer
from ptopy.dialects.pto.enums import EnumAttr
from ptopy.dialects.pto.vector.base import HIGH_PRECISION, VectorOp, same_start
from ptopy.dialects.pto.vector.convert import TCvtOp
from ptopy.dialects.pto.vector.elementwise import TDivSOp
from ptopy.dialects.pto.vector.fills import TCiOp, TFillPadOp
from ptopy.dialects.pto.vector.reductions import TColSumOp
from ptopy.target import DTYPES


@FORMS.of(VectorOp)
def _with_precision(cpp: Writer, op: VectorOp) -> None:
    precision = op.properties.get("precisionType")
    has_one_algorithm = isinstance(op, TDivSOp) and not cpp.arch.is_a5
    if isinstance(precision, EnumAttr) and precision.data == HIGH_PRECISION and not has_one_algorithm:
        function = precision.name.removeprefix("pto.").removesuffix("_precision")
        emit_call(cpp, op, f"{function.title()}Algorithm::HIGH_PRECISION")
    else:
        emit_call(cpp, op)


@FORMS.of(TCvtOp)
def _tcvt(cpp: Writer, op: TCvtOp) -> None:
    rounding = f"RoundMode::CAST_{op.rmode.data.removeprefix('CAST_')}"
    cpp.call(instruction(op), *arguments(op), rounding, f"SaturationMode::{op.sat_mode.data}")


@FORMS.of(TColSumOp)
def _tcol_sum(cpp: Writer, op: TColSumOp) -> None:
    cpp.call(instruction(op), *arguments(op), None if op.tmp is None else str(bool(op.is_binary)).lower())


@FORMS.of(TFillPadOp)
def _fill_pad(cpp: Writer, op: TFillPadOp) -> None:
    if op.pad_value is not None:
        emit_call(cpp, op, cpp.type_of(op.dst), f"PadValue::{op.pad_value.data.title()}")
    elif op.expands():
        emit_call(cpp, op, "TFillPadMode::Expand")
    else:
        emit_call(cpp, op, *["TFillPadMode::InPlace"] * (same_start(op.src, op.dst) and not op.in_mat()))


@FORMS.of(TCiOp)
def _sequence(cpp: Writer, op: TCiOp) -> None:
    tiles = [cpp.type_of(tile) for tile in (op.dst, op.tmp) if tile is not None]
    emit_call(cpp, op, *tiles, DTYPES[op.dst.type.dtype].cpp, int(bool(op.descending)))
