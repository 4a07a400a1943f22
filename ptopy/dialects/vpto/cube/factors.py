"""Loads of a product's factors, and of their MX scales, from mat."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, ClassVar, Generic, NamedTuple, Protocol, Self, TypeVar

from xdsl.ir import SSAValue
from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import Rule
from ptopy.dialects.pto.fixpipe import FP4, same_element_size
from ptopy.dialects.pto.rules import a5_only, dtypes, same_dtype
from ptopy.dialects.pto.types import PtrType
from ptopy.dialects.utils.constraints import I64
from ptopy.dialects.utils.fields import opt_operand_def, prop_def, var_operand_def
from ptopy.dialects.utils.format import Parsed
from ptopy.dialects.utils.properties import BOOL
from ptopy.dialects.vpto.cube.base import L0A, L0B, L1, CubeOp, ends, numbers
from ptopy.target import Arch, Pipe, Space
from ptopy.target.cube import SCALE_GROUP, is_fp4, line_length
from ptopy.target.units import BOX_LINES

_SHAPE_FORM = 4  # two extents and a start
_RANGES = (range(1 << 16),) * 2 + (range(1, 1 << 8),) * 2 + (range(1, 1 << 16),) * 2


class _Number(Protocol):
    def __add__(self, other: int, /) -> Self: ...
    def __mul__(self, other: int, /) -> Self: ...
    def __floordiv__(self, other: int, /) -> Self: ...


N = TypeVar("N", bound=_Number)


class Controls(NamedTuple, Generic[N]):
    """A window of boxes. M runs across the lines of a box, and K along them; a stride is one step of K.

    A box of scales has 16 lines of two, and there a stride is one step of M.
    """

    m_start: N
    k_start: N
    m_step: N
    k_step: N
    src_stride: N
    dst_stride: N


def _boxes(extent: N, unit: int) -> N:
    return (extent + (unit - 1)) // unit


class BoxLoad(CubeOp):
    if TYPE_CHECKING:
        src: SSAValue[PtrType]
        dst: SSAValue[PtrType]

    RUNS_ON = Pipe.MTE1
    HOLDS_SCALES: ClassVar[bool] = False

    def controls(self, number_of: Callable[[SSAValue], N]) -> Controls[N]:
        """The fields of the instruction, in any kind of number."""
        return Controls(*map(number_of, self.operands[2:8]))

    def verify_context(self, arch: Arch) -> None:
        given = self.operands[2:8]
        for field in zip(Controls._fields, given, _RANGES, strict=True) if len(given) > _SHAPE_FORM else ():
            self.check_range(*field)


class ShapedLoad(BoxLoad):
    """`extents` are the six `Controls`, or else the rows and columns of the factor and the two starts."""

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parsed.read(" $src, $dst,")
        if parsed.peek().startswith("%"):
            parsed.read("$extents")
        else:
            cls._parse_by_name(parsed)
        parsed.read("attr-dict : type(src, dst, extents)")

    @classmethod
    def _parse_by_name(cls, parsed: Parsed) -> None:
        parser, start = parsed.parser, parsed.parser.pos
        given = parser.parse_comma_separated_list(
            parser.Delimiter.NONE,
            lambda: (
                parser.parse_identifier(),
                parser.parse_comma_separated_list(parser.Delimiter.PAREN, parser.parse_unresolved_operand),
            ),
        )
        full = ", ".join(Controls._fields)
        full = full.replace("m_", "x_").replace("k_", "y_") if cls.HOLDS_SCALES else full
        shaped = f"{'m, k' if 'l0a' in cls.name else 'k, n'}, start_row, start_col"
        if ", ".join(name for name, values in given for _ in values) not in (full, shaped):
            parser.raise_error(f"'{cls.name}' op expects the fields ({shaped}) or ({full})", start)
        parsed.operands["extents"] = [value for _, values in given for value in values]

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        if (count := len(self.operands) - 2) not in (_SHAPE_FORM, len(Controls._fields)):
            raise self.error(f"expects a shape and a start, or all six controls, got {count} values")

    def controls(self, number_of: Callable[[SSAValue], N]) -> Controls[N]:
        if len(self.operands) - 2 != _SHAPE_FORM:
            return super().controls(number_of)
        rows, cols, m_start, k_start = map(number_of, self.operands[2:])
        lines, depth = (rows, cols) if self.dst.type.space is Space.LEFT else (cols, rows)
        return self._derived(m_start, k_start, lines, depth)

    def _derived(self, m_start: N, k_start: N, lines: N, depth: N) -> Controls[N]:
        raise NotImplementedError


def _fp4_keeps_its_type(op: BoxLoad, arch: Arch) -> None:
    if is_fp4(op.src.type.dtype) or is_fp4(op.dst.type.dtype):
        same_dtype("src dst")(op, arch)


class FactorLoad(ShapedLoad):
    transpose = prop_def(BOOL, False)

    RULES: ClassVar[Sequence[Rule]] = [a5_only, same_element_size, _fp4_keeps_its_type]

    def _derived(self, m_start: N, k_start: N, lines: N, depth: N) -> Controls[N]:
        line = line_length(self.src.type.dtype)
        k_start = k_start // 2 if is_fp4(self.src.type.dtype) else k_start
        if not self.transpose:
            m_step = _boxes(lines, BOX_LINES)
            return Controls(m_start, k_start, m_step, _boxes(depth, line), m_step, m_step)
        square = max(BOX_LINES, line)
        lines, depth = (_boxes(extent, square) * square for extent in (lines, depth))
        m_step = depth // BOX_LINES
        return Controls(m_start, k_start, m_step, lines // line, m_step, lines // BOX_LINES)


@irdl_op_definition
class MteL1L0aOp(FactorLoad):
    """Boxes from mat to left, by a shape `m, k` and a start, or by six controls."""

    name = "pto.mte_l1_l0a"
    src, dst = ends(L1, L0A)
    extents = var_operand_def(I64)


@irdl_op_definition
class MteL1L0bOp(FactorLoad):
    """Boxes from mat to right, by a shape `k, n` and a start, or by six controls."""

    name = "pto.mte_l1_l0b"
    src, dst = ends(L1, L0B)
    extents = var_operand_def(I64)


class ScaleLoad(ShapedLoad):
    HOLDS_SCALES = True

    def _derived(self, m_start: N, k_start: N, lines: N, depth: N) -> Controls[N]:
        k_step = _boxes(depth, 2 * SCALE_GROUP)
        return Controls(m_start, k_start, _boxes(lines, BOX_LINES), k_step, k_step, k_step)


@irdl_op_definition
class MteL1L0aMxOp(ScaleLoad):
    """MX scales from mat to their place beside the left factor at dst."""

    name = "pto.mte_l1_l0a_mx"
    src, dst = ends(L1, L0A)
    extents = var_operand_def(I64)


@irdl_op_definition
class MteL1L0bMxOp(ScaleLoad):
    """MX scales from mat to their place beside the right factor at dst."""

    name = "pto.mte_l1_l0b_mx"
    src, dst = ends(L1, L0B)
    extents = var_operand_def(I64)


class RawLeftLoad(BoxLoad):
    src, dst = ends(L1, L0A)
    m_start, k_start, m_step, k_step, src_stride, dst_stride = numbers(6)
    transposed = opt_operand_def(I64)
    transpose = prop_def(BOOL, False)

    RULES = FactorLoad.RULES


class RawRightLoad(BoxLoad):
    src, dst = ends(L1, L0B)
    m_start, k_start, m_step, k_step, src_stride, dst_stride = numbers(6)
    transposed = opt_operand_def(I64)
    transpose = prop_def(BOOL, False)

    RULES = FactorLoad.RULES


@irdl_op_definition
class LoadCbufToCaOp(RawLeftLoad):
    """Boxes from mat to left. The attribute or the last operand asks for a transposition."""

    name = "pto.load_cbuf_to_ca"


@irdl_op_definition
class LoadCbufToCbOp(RawRightLoad):
    """Boxes from mat to right. The attribute or the last operand asks for a transposition."""

    name = "pto.load_cbuf_to_cb"


@irdl_op_definition
class LoadCbufToCaS4Op(RawLeftLoad):
    """`load_cbuf_to_ca` of FP4."""

    name = "pto.load_cbuf_to_ca_s4"
    RULES = [*FactorLoad.RULES, dtypes("src", FP4)]


@irdl_op_definition
class LoadCbufToCbS4Op(RawRightLoad):
    """`load_cbuf_to_cb` of FP4."""

    name = "pto.load_cbuf_to_cb_s4"
    RULES = LoadCbufToCaS4Op.RULES


@irdl_op_definition
class LoadCbufToCaMxOp(BoxLoad):
    """`mte_l1_l0a_mx`, where dst is a sixteenth of the factor's address."""

    name = "pto.load_cbuf_to_ca_mx"
    src, dst = ends(L1, L0A)
    m_start, k_start, m_step, k_step, src_stride, dst_stride = numbers(6)

    HOLDS_SCALES = True


@irdl_op_definition
class LoadCbufToCbMxOp(BoxLoad):
    """`mte_l1_l0b_mx`, where dst is a sixteenth of the factor's address."""

    name = "pto.load_cbuf_to_cb_mx"
    src, dst = ends(L1, L0B)
    m_start, k_start, m_step, k_step, src_stride, dst_stride = numbers(6)

    HOLDS_SCALES = True
