"""Picking elements of a tile by index, by a mask pattern or by a comparison."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

from xdsl.ir import SSAValue
from xdsl.irdl import irdl_op_definition
from xdsl.printer import Printer

from ptopy.dialects.pto.base import TILE, PipeEffects, Rule, TileOp
from ptopy.dialects.pto.enums import Enum
from ptopy.dialects.pto.extents import as_passed, most_valid_at, valid_at
from ptopy.dialects.pto.rules import dtypes, in_space, on_a3, on_a5, row_major, same_dtype, same_valid_shape
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.types import shape_text
from ptopy.dialects.pto.vector.base import scratch_row
from ptopy.dialects.pto.vector.lints import read_after_dst, when
from ptopy.dialects.pto.vector.rules import same_element_size
from ptopy.dialects.utils.constraints import SCALAR
from ptopy.dialects.utils.fields import READ, SEGMENTED, WRITE, operand_def, opt_operand_def, opt_prop_def
from ptopy.dialects.utils.format import Parsed, write
from ptopy.dialects.utils.properties import INT32, STRING, unwrap
from ptopy.target import Arch, Pipe, Space

# A pattern takes every `step`th element, from `first`: (first, step).
MASK_PATTERNS = {
    "P0101": (0, 2),
    "P1010": (1, 2),
    "P0001": (0, 4),
    "P0010": (1, 4),
    "P0100": (2, 4),
    "P1000": (3, 4),
    "P1111": (0, 1),
}
WORDS = "i16 ui16 i32 ui32 f16 f32"
BYTE_FLOATS = "f8E4M3 f8E4M3FN f8E5M2 !pto.hif8"
SCALAR_ROUND_TRIP = ((Pipe.V, Pipe.S, 0), (Pipe.S, Pipe.V, 0))

_MASK_SYNTAX = (
    " ins($src, {maskPattern = full(mask_pattern)} : type(src)[?, $axis?]) outs($dst : type(dst)) attr-dict"
)


class MaskableOp(TileOp):
    """An op with a form that takes a mask pattern, along each row or each column, in place of indices."""

    mask_pattern = opt_prop_def(Enum[str]("mask_pattern"), prop_name="maskPattern")
    axis = opt_prop_def(STRING)

    IN_PLACE = False

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parsed.read("ins($src")
        if parsed.parser.parse_optional_characters(",") and parsed.peek() == "{":
            parsed.read(_MASK_SYNTAX.removeprefix(" ins($src,"))
        else:
            cls.parse_other_operands(parsed)

    @classmethod
    def parse_other_operands(cls, parsed: Parsed) -> None:
        """The rest of a form without a mask, after `ins(%src,`."""
        raise NotImplementedError

    def unmasked_syntax(self) -> str:
        raise NotImplementedError

    def print(self, printer: Printer) -> None:
        write(printer, self, _MASK_SYNTAX if self.mask_pattern else self.unmasked_syntax())

    def check_axis(self) -> None:
        if self.axis is not None and self.mask_pattern is None:
            raise self.error("expects an axis only with a maskPattern")
        if unwrap(self.axis) not in (None, "row", "col"):
            raise self.error(f'expects axis to be "row" or "col", got {self.properties["axis"]}')


def _index_scratch(op: TGatherOp, arch: Arch) -> None:
    if op.tmp is None:
        raise op.error(f"expects a tmp tile after indices on {arch}", "give it the type of indices")


def _comparison(op: TGatherOp, arch: Arch) -> None:
    if op.cdst is None or op.tmp is None:
        raise op.error("expects both cdst and tmp with a value to compare with")
    if unwrap(op.cmp_mode) not in (None, "eq", "gt"):
        raise op.error(f"expects cmpMode to be eq or gt, got {unwrap(op.cmp_mode)}")
    integers = "" if unwrap(op.cmp_mode) == "gt" else "i32"
    dtypes("src", f"f16 f32 {integers}", a5="i16 ui16 i32 ui32")(op, arch)


def _picked_fit(op: TGatherOp, arch: Arch) -> None:
    """Along rows the library packs what it picks. Down columns it copies a row for each of `src`."""
    if op.mask_pattern is None:
        return
    rows, cols = (extent or 0 for extent in valid_at(op, op.src))
    step, dst = MASK_PATTERNS[op.mask_pattern.data][1], op.dst.type
    if unwrap(op.axis) == "col":
        if rows > dst.rows:
            raise op.error(
                f"writes a row of dst for each of the {rows} valid rows of src, but dst has {dst.rows}",
                "make dst as tall as src, and keep its valid shape",
            )
    elif (picked := rows * cols // step) > dst.rows * dst.cols:
        raise op.error(f"writes {picked} elements, but dst is {shape_text(dst.shape)}")
    elif (valid_at(op, op.dst)[0] or 0) == rows > 1 and 0 < cols // step < (pitch := as_passed(op.dst).cols):
        raise op.error(f"packs rows of {cols // step} elements end to end, but the rows of dst have {pitch}")


def _index_width(op: TGatherOp, arch: Arch) -> None:
    """a5/TGather.hpp has a path for both widths only with 2-byte elements."""
    size = op.src.type.element_size
    if (
        op.indices is not None
        and size != 2
        and op.indices.type.element_size != (wanted := 4 if size > 2 else 2)
    ):
        raise op.error(
            f"reads the indices into {op.src.type.dtype} as {8 * wanted} bits on {arch}, but they are"
            f" {op.indices.type.dtype}"
        )


@irdl_op_definition
class TGatherOp(MaskableOp):
    """`dst[i, j] = src.flat[indices[i, j]]`; the elements under a mask; or the places that compare true."""

    name = "pto.tgather"
    src = operand_def(TILE, READ)
    dst = operand_def(TILE, WRITE)
    cdst = opt_operand_def(TILE, WRITE)
    indices = opt_operand_def(TILE, READ)
    tmp = opt_operand_def(TILE)
    k_value = opt_operand_def(SCALAR)
    irdl_options = SEGMENTED
    cmp_mode = opt_prop_def(Enum[str]("cmp"), prop_name="cmpMode")
    offset = opt_prop_def(INT32)

    IGNORES_ROWS = True
    FORMS: ClassVar[dict[str, Sequence[Rule]]] = {
        "indices": [
            dtypes("src", WORDS, a5=f"i8 ui8 bf16 i64 ui64 {BYTE_FLOATS}"),
            same_dtype("src dst"),
            dtypes("indices", "i32 ui32", a5="i16 ui16"),
            on_a3(_index_scratch),
            on_a3(same_dtype("indices tmp")),
            on_a3(same_valid_shape("indices tmp")),
        ],
        "a maskPattern": [
            dtypes("src dst", f"{WORDS} bf16", a5=f"i8 ui8 {BYTE_FLOATS}"),
            same_element_size("src dst"),
            row_major("src dst"),
        ],
        "a value to compare with": [
            _comparison,
            dtypes("dst cdst", "i32 ui32"),
            same_dtype("src k_value"),
            row_major("src dst tmp"),
        ],
    }
    RULES = [in_space("src dst cdst indices tmp", Space.VEC)]
    LINTS = [_picked_fit, on_a5(_index_width), when(lambda op: op.indices, read_after_dst("src"))]

    @classmethod
    def parse_other_operands(cls, parsed: Parsed) -> None:
        parsed.read(
            "$(indices, tmp) : type(src, indices, tmp)) outs($(dst, cdst) : type(dst, cdst)) attr-dict"
        )
        second = parsed.types["indices"]
        if second and not isinstance(second[0], TileBufType):
            parsed.operands["k_value"] = parsed.operands.pop("indices")
            parsed.types["k_value"] = parsed.types.pop("indices")

    def unmasked_syntax(self) -> str:
        ins = "src, indices, k_value, tmp"
        return f" ins($({ins}) : type({ins})) outs($(dst, cdst) : type(dst, cdst)) attr-dict"

    def verify_op(self, arch: Arch) -> None:
        selectors: tuple[Any, ...] = (self.indices, unwrap(self.mask_pattern), self.k_value)
        given = [form for form, selector in zip(self.FORMS, selectors, strict=True) if selector is not None]
        if len(given) != 1:
            raise self.error(f"expects exactly one of {', '.join(self.FORMS)}; got {len(given)}")
        if self.k_value is None and (self.cdst, unwrap(self.cmp_mode), unwrap(self.offset)) != (
            None,
            None,
            None,
        ):
            raise self.error("expects cdst, cmpMode and offset only with a value to compare with")
        if self.mask_pattern and self.tmp is not None:
            raise self.error("expects no tmp with a maskPattern")
        self.check_axis()
        for rule in (*self.RULES, *self.FORMS[given[0]]):
            rule(self, arch)

    def scratch_need(self, arch: Arch) -> TileBufType | None:
        """The call takes a `tmp` on A5 too (common/pto_instr.hpp)."""
        return scratch_row(self.indices.type.dtype) if self.indices is not None and arch.is_a5 else None

    def scratch_reach(self, arch: Arch) -> int:
        """For 2-byte elements, a2a3/TGather.hpp keeps byte offsets in `tmp` at the stride of `dst`."""
        rows, cols = most_valid_at(self, self.dst)
        if not self._keeps_offsets(arch) or not rows or not cols:
            return 0
        return ((rows - 1) * as_passed(self.dst).cols + cols) * 4

    def _keeps_offsets(self, arch: Arch) -> bool:
        return not arch.is_a5 and self.indices is not None and self.src.type.element_size == 2

    def pipe(self, arch: Arch) -> Pipe:
        return Pipe.V if self.cdst is None or arch.is_a5 else Pipe.S

    def pipe_effects(self, arch: Arch) -> Sequence[PipeEffects]:
        if self.cdst is None or self.tmp is None or arch.is_a5:
            return super().pipe_effects(arch)
        return (
            PipeEffects(Pipe.S, (), [self.tmp]),
            PipeEffects(Pipe.V, [self.src], [self.tmp, self.dst]),
            PipeEffects(Pipe.S, (), [self.cdst]),
        )

    def reserved_events(self, arch: Arch) -> Sequence[tuple[Pipe, Pipe, int]]:
        return () if self.cdst is None or arch.is_a5 else SCALAR_ROUND_TRIP

    def kept_apart(self, arch: Arch) -> list[tuple[SSAValue, SSAValue]]:
        if self.indices is not None and not self._keeps_offsets(arch):  # then `tmp` is not touched
            return [(self.dst, self.src), (self.dst, self.indices)]
        return super().kept_apart(arch) + ([] if self.cdst is None else [(self.cdst, self.src)])
