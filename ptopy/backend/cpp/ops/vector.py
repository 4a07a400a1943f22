"""The everyday Vector ops that take more than their operands."""

from xdsl.ir import SSAValue

from ptopy.backend.cpp.ops.stand_ins import cpu_or_npu, stand_in
from ptopy.backend.cpp.ops.tile_op import arguments, emit_call, instruction
from ptopy.backend.cpp.writer import FORMS, Writer
from ptopy.dialects.pto.enums import EnumAttr
from ptopy.dialects.pto.vector.base import HIGH_PRECISION, VectorOp, same_start, with_dynamic_shape
from ptopy.dialects.pto.vector.convert import TCvtOp
from ptopy.dialects.pto.vector.elementwise import TAddOp, TDivSOp, TNegOp
from ptopy.dialects.pto.vector.fills import TCiOp, TFillPadOp
from ptopy.dialects.pto.vector.lints import tile_named
from ptopy.dialects.pto.vector.reductions import TColSumOp, TRowSumOp
from ptopy.target import DTYPES


@FORMS.of(VectorOp)
def _with_precision(cpp: Writer, op: VectorOp) -> None:
    precision = op.properties.get("precisionType")
    has_one_algorithm = isinstance(op, TDivSOp) and not cpp.arch.is_a5
    template = []
    if isinstance(precision, EnumAttr) and precision.data == HIGH_PRECISION and not has_one_algorithm:
        function = precision.name.removeprefix("pto.").removesuffix("_precision")
        template = [f"{function.title()}Algorithm::HIGH_PRECISION"]
    dst = stand_in(cpp, tile_named(op, op.OUTS), op.passed_dst(cpp.arch))
    cpp.call(instruction(op), dst, *arguments(op)[1:], template=template)


@FORMS.of(TAddOp)
def _add(cpp: Writer, op: TAddOp) -> None:
    """The CPU mode's TADD has one type for all tiles. Its TPARTADD does the same on equal valid shapes."""
    if op.src0.type is op.src1.type is op.dst.type:
        _with_precision(cpp, op)
    else:
        cpu_or_npu(cpp, lambda: cpp.call("TPARTADD", *arguments(op)), lambda: _with_precision(cpp, op))


@FORMS.of(TNegOp)
def _negate(cpp: Writer, op: TNegOp) -> None:
    """The library negates by TMULS, which takes no bytes."""
    if op.dst.type.element_size > 1:
        _with_precision(cpp, op)
        return
    cpp.call("TNOT", op.dst, op.src)
    cpp.call("TADDS", op.dst, op.dst, "(int8_t)1")


@FORMS.of(TRowSumOp)
def _row_sum(cpp: Writer, op: TRowSumOp) -> None:
    """The CPU mode wants as many rows in both types, though a column of 16-bit sums has at least 16."""
    src, rows = op.src.type, op.dst.type.rows
    if src.rows == rows:
        emit_call(cpp, op)
        return
    alike = with_dynamic_shape(src).replace(rows=rows)
    cpu_or_npu(
        cpp,
        lambda: cpp.call("TROWSUM", op.dst, stand_in(cpp, op.src, alike), op.tmp),
        lambda: emit_call(cpp, op),
    )


@FORMS.of(TCvtOp)
def _tcvt(cpp: Writer, op: TCvtOp) -> None:
    """The CPU mode has no TCVT with scratch."""
    modes = f"RoundMode::CAST_{op.rmode.data.removeprefix('CAST_')}", f"SaturationMode::{op.sat_mode.data}"

    def convert(scratch: SSAValue | None = None) -> None:
        cpp.call("TCVT", op.dst, op.src, scratch, *modes)

    if op.tmp is None:
        convert()
    else:
        cpu_or_npu(cpp, convert, lambda: convert(op.tmp))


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
    """The CPU mode has no TCI with scratch."""

    def count(*scratch: SSAValue) -> None:
        tiles = map(cpp.type_of, (op.dst, *scratch))
        template = [*tiles, DTYPES[op.dst.type.dtype].cpp, int(bool(op.descending))]
        cpp.call("TCI", op.dst, op.s, *scratch, template=template)
        if scratch and not cpp.arch.is_a5:  # a2a3/TCI.hpp may leave count mode on, or lanes masked off
            cpp.call("set_mask_norm")
            cpp.call("set_vector_mask", "-1", "-1")

    if (scratch := op.tmp) is None:
        count()
    elif op.drops_scratch(cpp.arch):
        _hand_over(cpp, "PIPE_V", "PIPE_S")
        count()
        _hand_over(cpp, "PIPE_S", "PIPE_V")
    else:
        cpu_or_npu(cpp, count, lambda: count(scratch))


def _hand_over(cpp: Writer, source: str, target: str) -> None:
    for step in ("set_flag", "wait_flag"):
        cpp.call(step, source, target, "EVENT_ID0")
