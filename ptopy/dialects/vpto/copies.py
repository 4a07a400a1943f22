"""Copies between memories, in bursts."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Attribute

from ptopy.dialects.constraints import I1, I64, SCALAR
from ptopy.dialects.pto.rules import a5_only
from ptopy.dialects.pto.types import parse_choice
from ptopy.dialects.vpto.base import UB, MicroOp, Token, pointer_into
from ptopy.ir import READ, WRITE, Operand, Operands, OptionalOperand, Prop, text_of
from ptopy.ir.format import Parsed, write
from ptopy.target import Arch, Core, Pipe, Space

if TYPE_CHECKING:
    from xdsl.parser import Parser
    from xdsl.printer import Printer

GM, L1 = pointer_into(Space.GM), pointer_into(Space.MAT)
_LOOP_FIELDS = 3  # a count and two strides


def _same_width(op: Any, arch: Arch) -> None:
    source, target = op.src.type, op.dst.type
    if source.element_size != target.element_size:
        raise op.error(f"expects elements of one size on both sides, got {source.dtype} and {target.dtype}")


class Copy(MicroOp):
    rules = [_same_width]


class GlobalCopy(Copy):
    """Lengths and strides are in bytes. Each `loop(count, src, dst)` repeats all that stands before it."""

    owner = Core.VECTOR
    values_syntax: ClassVar[str]  # what comes before the loops
    types_syntax: ClassVar[str]

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parser = parsed.parser
        parsed.read(cls.values_syntax)
        groups = []
        while keyword := parser.parse_optional_keyword_in(("loop", "pad")):
            start = parser.pos
            names = parser.parse_comma_separated_list(parser.Delimiter.PAREN, parser.parse_unresolved_operand)
            if keyword == "loop" and len(names) != _LOOP_FIELDS:
                parser.raise_error("expected loop(count, source stride, destination stride)", start)
            if keyword == "pad" and (not hasattr(cls, "pad") or "pad" in parsed.operands):
                parser.raise_error(f"'{cls.name}' op cannot take this pad(...)", start)
            parsed.operands[keyword] = [*parsed.operands.get(keyword, ()), *names]
            groups.append((keyword, len(names)))
        parsed.read(f"attr-dict : {cls.types_syntax}")
        for keyword, count in groups:
            parsed.read(f", {keyword}")
            types = [parser.parse_type()]
            while len(types) < count:
                parser.parse_characters(",")
                types.append(parser.parse_type())
            parsed.types[keyword] = [*parsed.types.get(keyword, ()), *types]

    def groups(self) -> list[tuple[str, Any]]:
        loop, pad = (getattr(self, name, ()) for name in ("loop", "pad"))
        loops = [("loop", loop[at : at + _LOOP_FIELDS]) for at in range(0, len(loop), _LOOP_FIELDS)]
        return [*loops, ("pad", pad)] if pad else loops

    def print(self, printer: Printer) -> None:
        write(printer, self, self.values_syntax)
        for keyword, values in self.groups():
            printer.print_string(f" {keyword}(")
            printer.print_list(values, printer.print_ssa_value)
            printer.print_string(")")
        write(printer, self, f"attr-dict : {self.types_syntax}")
        for keyword, values in self.groups():
            printer.print_string(f", {keyword} {', '.join(text_of(value.type) for value in values)}")

    def check(self, arch: Arch) -> None:
        super().check(arch)
        for keyword, values in self.groups():
            if keyword == "loop" and len(values) != _LOOP_FIELDS:
                raise self.error("expects a count and two strides for each loop")
            if keyword == "pad" and [text_of(value.type) for value in values[1:]] not in ([], ["i64"] * 2):
                raise self.error("expects pad(value) or pad(value, left, right), with counts of type i64")


class MteGmUb(GlobalCopy):
    """Rows from GM to vec. Each is written up to the end of its last 32 bytes."""

    name = "pto.mte_gm_ub"
    src = Operand(GM, READ)
    dst = Operand(UB, WRITE)
    cache = Operand(I64)
    length = Operand(I64)
    count = Operand(I64)
    src_stride = Operand(I64)
    dst_stride = Operand(I64)
    loop = Operands(I64)
    pad = Operands(SCALAR)

    runs_on = Pipe.MTE2
    values_syntax = " $src, $dst, $cache, $length nburst($count, $src_stride, $dst_stride)"
    types_syntax = "type(src, dst, cache, length, count, src_stride, dst_stride)"


class MteUbGm(GlobalCopy):
    """Rows from vec to GM."""

    name = "pto.mte_ub_gm"
    src = Operand(UB, READ)
    dst = Operand(GM, WRITE)
    length = Operand(I64)
    count = Operand(I64)
    src_stride = Operand(I64)
    dst_stride = Operand(I64)
    cache = OptionalOperand(I64)
    loop = Operands(I64)

    runs_on = Pipe.MTE3
    values_syntax = " $src, $dst, $length nburst($count, $src_stride, $dst_stride)[? l2_cache_ctl($cache)?]"
    types_syntax = "type(src, dst, length, count, src_stride, dst_stride, cache)"


def _local_fields(source: Any, target: Any) -> tuple[Operand[Any], ...]:
    return Operand(source, READ), Operand(target, WRITE), *(Operand(I64) for _ in range(4))


class LocalCopy(Copy):
    """Lengths, and the gaps between bursts, are in blocks of 32 bytes."""

    syntax = (
        " $src, $dst, $length nburst($count, $src_gap, $dst_gap) attr-dict"
        " : type(src, dst, length, count, src_gap, dst_gap)"
    )


class MteUbUb(LocalCopy):
    """Bursts within vec."""

    name = "pto.mte_ub_ub"
    src, dst, length, count, src_gap, dst_gap = _local_fields(UB, UB)

    owner = Core.VECTOR
    runs_on = Pipe.V


class MteUbL1(LocalCopy):
    """Bursts from vec to mat. PTOAS gives the copies between these two to the Cube core."""

    name = "pto.mte_ub_l1"
    src, dst, length, count, src_gap, dst_gap = _local_fields(UB, L1)

    owner = Core.CUBE
    runs_on = Pipe.MTE3
    rules = [a5_only, *Copy.rules]


class MteL1Ub(LocalCopy):
    """Bursts from mat to vec."""

    name = "pto.mte_l1_ub"
    src, dst, length, count, src_gap, dst_gap = _local_fields(L1, UB)

    owner = Core.CUBE
    runs_on = Pipe.MTE1
    rules = MteUbL1.rules


class CopyUbufToCbuf(Copy):
    """`mte_ub_l1` with its operands as the instruction takes them."""

    name = "pto.copy_ubuf_to_cbuf"
    src = Operand(UB, READ)
    dst = Operand(L1, WRITE)
    sid, count, length, src_gap, dst_gap = (Operand(I64) for _ in range(5))
    owner = Core.CUBE
    runs_on = Pipe.MTE3
    rules = MteUbL1.rules

    syntax = (
        " $(src, dst, sid, count, length, src_gap, dst_gap) attr-dict"
        " : type(src, dst, sid, count, length, src_gap, dst_gap)"
    )


class _Keyword(Token):
    def parse(self, parser: Parser) -> Attribute:
        return StringAttr(parse_choice(parser, self.choices, "the mode"))

    def print(self, printer: Printer, attribute: Any) -> None:
        printer.print_string(attribute.data)


class MteGmL1Frac(Copy):
    """Matrices from GM to mat, rearranged into NZ boxes."""

    name = "pto.mte_gm_l1_frac"
    src = Operand(GM, READ)
    dst = Operand(L1, WRITE)
    rows, cols, src_stride = (Operand(I64) for _ in range(3))
    src_outer_stride = OptionalOperand(I64)
    count, row_step, box_step, matrix_step, cache = (Operand(I64) for _ in range(5))
    small_boxes = Operand(I1)
    mode = Prop(_Keyword(("nd2nz", "dn2nz")))

    owner = Core.CUBE
    runs_on = Pipe.MTE2
    syntax = (
        " $src, $dst, $mode, shape($rows, $cols), src_layout($(src_stride, src_outer_stride)),"
        " dst_group($(count, row_step, box_step, matrix_step)), ctrl($cache, $small_boxes) attr-dict"
    )
    _types = (  # the mode is spelt again among them
        " : type(src, dst), {}, shape type(rows, cols), src_layout(type(src_stride, src_outer_stride)),"
        " dst_group type(count, row_step, box_step, matrix_step), ctrl type(cache, small_boxes)"
    )

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parsed.read(cls.syntax)
        parsed.read(cls._types.format(cls.prop_fields["mode"].kind.unwrap(parsed.properties["mode"])))

    def print(self, printer: Printer) -> None:
        write(printer, self, self.syntax + self._types.format(self.mode))
