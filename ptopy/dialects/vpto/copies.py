"""Copies between memories, in bursts."""

from typing import Any, ClassVar

from xdsl.ir import SSAValue
from xdsl.irdl import irdl_op_definition
from xdsl.printer import Printer

from ptopy.dialects.pto.types import PtrType
from ptopy.dialects.utils.attributes import text_of
from ptopy.dialects.utils.constraints import I64, SCALAR, Constraint
from ptopy.dialects.utils.fields import (
    FIELDS,
    READ,
    SEGMENTED,
    WRITE,
    operand_def,
    opt_operand_def,
    var_operand_def,
)
from ptopy.dialects.utils.format import Parsed, write
from ptopy.dialects.vpto.base import UB, MicroOp, pointer_into
from ptopy.target import Arch, Core, Pipe, Space

GM = pointer_into(Space.GM)
_LOOP_FIELDS = 3  # a count and two strides


def _same_width(op: Any, arch: Arch) -> None:
    source, target = op.src.type, op.dst.type
    if source.element_size != target.element_size:
        raise op.error(f"expects elements of one size on both sides, got {source.dtype} and {target.dtype}")


class Copy(MicroOp):
    RULES = [_same_width]


class GlobalCopy(Copy):
    """Lengths and strides are in bytes. Each `loop(count, src, dst)` repeats all that stands before it."""

    OWNER = Core.VECTOR
    VALUES_SYNTAX: ClassVar[str]  # what comes before the loops
    TYPES_SYNTAX: ClassVar[str]

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parser = parsed.parser
        parsed.read(cls.VALUES_SYNTAX)
        groups = []
        while keyword := parser.parse_optional_keyword_in(("loop", "pad")):
            start = parser.pos
            names = parser.parse_comma_separated_list(parser.Delimiter.PAREN, parser.parse_unresolved_operand)
            if keyword == "loop" and len(names) != _LOOP_FIELDS:
                parser.raise_error("expected loop(count, source stride, destination stride)", start)
            if keyword == "pad" and ("pad" not in FIELDS[cls].by_name or "pad" in parsed.operands):
                parser.raise_error(f"'{cls.name}' op cannot take this pad(...)", start)
            parsed.operands[keyword] = [*parsed.operands.get(keyword, ()), *names]
            groups.append((keyword, len(names)))
        parsed.read(f"attr-dict : {cls.TYPES_SYNTAX}")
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
        write(printer, self, self.VALUES_SYNTAX)
        for keyword, values in self.groups():
            printer.print_string(f" {keyword}(")
            printer.print_list(values, printer.print_ssa_value)
            printer.print_string(")")
        write(printer, self, f"attr-dict : {self.TYPES_SYNTAX}")
        for keyword, values in self.groups():
            printer.print_string(f", {keyword} {', '.join(text_of(value.type) for value in values)}")

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        for keyword, values in self.groups():
            if keyword == "loop" and len(values) != _LOOP_FIELDS:
                raise self.error("expects a count and two strides for each loop")
            if keyword == "pad" and [text_of(value.type) for value in values[1:]] not in ([], ["i64"] * 2):
                raise self.error("expects pad(value) or pad(value, left, right), with counts of type i64")


@irdl_op_definition
class MteGmUbOp(GlobalCopy):
    """Rows from GM to vec. Each is written up to the end of its last 32 bytes."""

    name = "pto.mte_gm_ub"
    src = operand_def(GM, READ)
    dst = operand_def(UB, WRITE)
    cache = operand_def(I64)
    length = operand_def(I64)
    count = operand_def(I64)
    src_stride = operand_def(I64)
    dst_stride = operand_def(I64)
    loop = var_operand_def(I64)
    pad = var_operand_def(SCALAR)
    irdl_options = SEGMENTED

    RUNS_ON = Pipe.MTE2
    VALUES_SYNTAX = " $src, $dst, $cache, $length nburst($count, $src_stride, $dst_stride)"
    TYPES_SYNTAX = "type(src, dst, cache, length, count, src_stride, dst_stride)"


@irdl_op_definition
class MteUbGmOp(GlobalCopy):
    """Rows from vec to GM."""

    name = "pto.mte_ub_gm"
    src = operand_def(UB, READ)
    dst = operand_def(GM, WRITE)
    length = operand_def(I64)
    count = operand_def(I64)
    src_stride = operand_def(I64)
    dst_stride = operand_def(I64)
    cache = opt_operand_def(I64)
    loop = var_operand_def(I64)
    irdl_options = SEGMENTED

    RUNS_ON = Pipe.MTE3
    VALUES_SYNTAX = " $src, $dst, $length nburst($count, $src_stride, $dst_stride)[? l2_cache_ctl($cache)?]"
    TYPES_SYNTAX = "type(src, dst, length, count, src_stride, dst_stride, cache)"


def _local_fields(source: Constraint[PtrType], target: Constraint[PtrType]) -> tuple[SSAValue, ...]:
    return operand_def(source, READ), operand_def(target, WRITE), *(operand_def(I64) for _ in range(4))


class LocalCopy(Copy):
    """Lengths, and the gaps between bursts, are in blocks of 32 bytes."""

    SYNTAX = (
        " $src, $dst, $length nburst($count, $src_gap, $dst_gap) attr-dict"
        " : type(src, dst, length, count, src_gap, dst_gap)"
    )


@irdl_op_definition
class MteUbUbOp(LocalCopy):
    """Bursts within vec."""

    name = "pto.mte_ub_ub"
    src, dst, length, count, src_gap, dst_gap = _local_fields(UB, UB)

    OWNER = Core.VECTOR
    RUNS_ON = Pipe.V
