"""The rarer Vector ops that take more than their operands."""

from re import Match

from xdsl.ir import SSAValue

from ptopy.backend.cpp.expr import POSTFIX, Expr, cast, string_literal
from ptopy.backend.cpp.ops.stand_ins import stand_in, typed_like
from ptopy.backend.cpp.ops.tile_op import arguments, emit_call, instruction
from ptopy.backend.cpp.writer import FORMS, Writer
from ptopy.dialects.pto.vector.base import FLOATS
from ptopy.dialects.pto.vector.compound import TAddReluOp, ThenAdd
from ptopy.dialects.pto.vector.debug import PrintOp, TPrintOp, TrapOp
from ptopy.dialects.pto.vector.elements import TGetValOp, TSetValOp
from ptopy.dialects.pto.vector.interleave import TDeinterleaveOp, TInterleaveOp
from ptopy.dialects.pto.vector.masks import Comparison, TSelOp, TSelSOp
from ptopy.dialects.pto.vector.partial import PartialWithIndex
from ptopy.dialects.pto.vector.patterns import TRandomOp, TTriOp
from ptopy.dialects.pto.vector.rearrange import TConcatIdxOp
from ptopy.dialects.utils.attributes import dtype_of, text_of


def _two_calls(
    cpp: Writer,
    first: tuple[str, *tuple[SSAValue | str, ...]],
    second: tuple[str, *tuple[SSAValue | str, ...]],
) -> None:
    """No author can put a barrier between them, so it is written here."""
    cpp.call(*first)
    if not cpp.arch.is_a5:
        cpp.call("pipe_barrier", "PIPE_V")
    cpp.call(*second)


@FORMS.of(TAddReluOp)
def _tadd_relu(cpp: Writer, op: TAddReluOp) -> None:
    dst = op.dst
    relu = ("TRELU", dst, dst) if dst.type.dtype in FLOATS.split() else ("TMAXS", dst, dst, "(int16_t)0")
    _two_calls(cpp, ("TADD", dst, op.src0, op.src1), relu)


@FORMS.of(ThenAdd)
def _then_add(cpp: Writer, op: ThenAdd) -> None:
    first, second, addend, dst = op.operands
    passed = stand_in(cpp, op.tiles()[-1], op.passed_dst(cpp.arch))
    _two_calls(cpp, (instruction(op).removesuffix("C"), passed, first, second), ("TADD", dst, dst, addend))


@FORMS.of(TPrintOp)
def _print_tile(cpp: Writer, op: TPrintOp) -> None:
    emit_call(cpp, op, *([] if op.print_format is None else [f"PrintFormat::{op.print_format.data.title()}"]))


@FORMS.of(PrintOp)
def _print(cpp: Writer, op: PrintOp) -> None:
    value = cpp.typed(op.scalar)
    for conversion in op.conversions():
        value = _as_printed(op, value, conversion)
    cpp.call("cce::printf", string_literal(op.format.data), value)


def _as_printed(op: PrintOp, value: Expr, conversion: Match[str]) -> Expr:
    """`printf` reads the type that its format names, whatever it is given."""
    dtype = dtype_of(op.scalar.type)
    assert dtype is not None
    if dtype.is_float != (conversion["kind"] in "aAeEfFgG"):
        raise op.error(
            f"would pass {text_of(op.scalar.type)} to '{conversion[0]}', which prints other bits",
            f"write {'%f' if dtype.is_float else '%d'}, or convert the scalar first",
        )
    if dtype.is_float:
        return value if dtype.bits >= 32 else cast("float", value)
    is_long = conversion["length"] not in (None, "h", "hh")
    return value if (dtype.bits == 64) == is_long else cast("int64_t" if is_long else "int32_t", value)


@FORMS.of(TrapOp)
def _trap(cpp: Writer, op: TrapOp) -> None:
    cpp.call("trap")


@FORMS.of(TGetValOp)
def _tget_val(cpp: Writer, op: TGetValOp) -> None:
    cpp.declare(op.dst, Expr(f"{cpp.member(op.src, 'GetValue')}({cpp[op.offset]})", POSTFIX))


@FORMS.of(TSetValOp)
def _tset_val(cpp: Writer, op: TSetValOp) -> None:
    cpp.call(cpp.member(op.dst, "SetValue").text, op.offset, op.val)


@FORMS.of(Comparison)
def _compare(cpp: Writer, op: Comparison) -> None:
    cpp.call(instruction(op), *arguments(op), f"CmpMode::{op.mode().upper()}")


@FORMS.of(TSelOp)
def _select(cpp: Writer, op: TSelOp) -> None:
    cpp.call("TSEL", op.dst, op.mask, *(typed_like(cpp, each, op.dst) for each in (op.src0, op.src1)), op.tmp)


@FORMS.of(TSelSOp)
def _select_scalar(cpp: Writer, op: TSelSOp) -> None:
    cpp.call("TSELS", op.dst, op.mask, op.src, op.tmp, op.scalar)


@FORMS.of(PartialWithIndex)
def _partial(cpp: Writer, op: PartialWithIndex) -> None:
    cpp.call(instruction(op), op.dst, op.src0, op.src1, op.dst_idx, op.src0_idx, op.src1_idx)


@FORMS.of(TConcatIdxOp)
def _concat(cpp: Writer, op: TConcatIdxOp) -> None:
    cpp.call("TCONCAT", *arguments(op))


@FORMS.of(TInterleaveOp, TDeinterleaveOp)
def _interleave(cpp: Writer, op: TInterleaveOp | TDeinterleaveOp) -> None:
    """The library takes the second of each pair first."""
    src1 = None if op.src1 is None else typed_like(cpp, op.src1, op.src0)
    cpp.call(instruction(op), typed_like(cpp, op.dst1, op.dst0), op.dst0, src1, op.src0)


@FORMS.of(TTriOp)
def _triangle(cpp: Writer, op: TTriOp) -> None:
    emit_call(cpp, op, cpp.type_of(op.dst), op.upper_or_lower.value.data)


@FORMS.of(TRandomOp)
def _trandom(cpp: Writer, op: TRandomOp) -> None:
    arrays = []
    for kind, words in (("Key", op.operands[:2]), ("Counter", op.operands[2:6])):
        arrays.append(cpp.names.fresh(f"random_{kind.lower()}"))
        values = ", ".join(cast("uint32_t", cpp[word]).text for word in words)
        cpp.line(f"TRandom{kind} {arrays[-1]} = {{{values}}};")
    cpp.call(instruction(op), op.dst, *arrays, template=(op.rounds.value.data,))
