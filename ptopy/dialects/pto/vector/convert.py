"""Conversion between element types."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.irdl import irdl_op_definition
from xdsl.printer import Printer

from ptopy.diagnostics import either
from ptopy.dialects.pto.base import TILE, Rule
from ptopy.dialects.pto.enums import Enum
from ptopy.dialects.pto.extents import as_passed, valid_at
from ptopy.dialects.pto.rules import may_equal
from ptopy.dialects.pto.tile_type import ROW_MAJOR, TileBufType, largest_valid_shape
from ptopy.dialects.pto.types import shape_text
from ptopy.dialects.pto.vector.base import VectorOp, scratch_row
from ptopy.dialects.pto.vector.paths import last_strip
from ptopy.dialects.pto.vector.rules import scratch_is_large_enough, when_static, with_scratch
from ptopy.dialects.utils.fields import READ, WRITE, operand_def, opt_operand_def, prop_def
from ptopy.dialects.utils.format import Parsed, write
from ptopy.target import DTYPES, Arch
from ptopy.target.units import BLOCK_BYTES, MOST_REPEATS, REPEAT_BYTES, ceil_div

# What A5 converts each small float from, and what to.
_SMALL_FLOATS = {
    "f8E4M3": ("f32", "f32"),
    "f8E4M3FN": ("f32", "f32"),
    "f8E5M2": ("f32", "f32"),
    "!pto.hif8": ("f32 f16", "f32"),
    "!pto.f4E1M2x2": ("bf16", "bf16"),
    "!pto.f4E2M1x2": ("bf16", "bf16"),
}
# Without saturation, A2/A3 does these through 32-bit integers in the scratch tile.
_THROUGH_SCRATCH = (("f32", "i16"), ("f16", "i16"), ("f16", "i8"))
_LANES = REPEAT_BYTES // 4

_PRINTED = (
    " ins($(src, tmp) {rmode = full(rmode), satmode = full(sat_mode)} : type(src, tmp))"
    " outs($dst : type(dst))attr-dict"
)


def _is_small_float(dtype: str) -> bool:
    return dtype.startswith("!pto.") or (DTYPES[dtype].is_float and DTYPES[dtype].bits == 8)


def _small_float_pair(op: TCvtOp, arch: Arch) -> None:
    source, target = op.src.type.dtype, op.dst.type.dtype
    for small, other, side in ((target, source, 0), (source, target, 1)):
        if not _is_small_float(small):
            continue
        partners = _SMALL_FLOATS[small][side].split() if arch.is_a5 and small in _SMALL_FLOATS else []
        if other not in partners:
            allowed = f"only {('from', 'to')[side]} {either(partners)}" if partners else "neither way"
            raise op.error(f"cannot convert {source} to {target} on {arch}: {small} converts {allowed}")


def _same_count(what: str) -> Rule:
    """A packed element holds two values, which lie along a row."""

    def rule(op: TCvtOp, arch: Arch) -> None:
        tiles = op.src.type, op.dst.type
        shapes = [getattr(tile, what.replace(" ", "_")) for tile in tiles]
        values = [
            (rows, cols and cols * (2 if tile.dtype.endswith("x2") else 1))
            for tile, (rows, cols) in zip(tiles, shapes, strict=True)
        ]
        if not all(map(may_equal, *values)):
            packed = ", counting two values for a packed element" if values != shapes else ""
            found = " and ".join(map(shape_text, values))
            raise op.error(f"expects src and dst to have the same {what}{packed}, got {found}")

    return rule


def _library_converts(op: TCvtOp, arch: Arch) -> None:
    source, target = pair = [tile.type.dtype.removeprefix("s") for tile in (op.src, op.dst)]
    if target not in arch.conversions_of(source) and not any(map(_is_small_float, pair)):
        outcome = "the C++ does not compile" if arch.is_a5 else "dst is left as it was"
        raise op.error(f"converts {source} to {target}, which the {arch} library cannot: {outcome}")
    if not op.src.type.blayout == op.dst.type.blayout == ROW_MAJOR:
        raise op.error(
            "converts a col_major tile, but the library walks rows; use treshape to see it transposed"
        )


@irdl_op_definition
class TCvtOp(VectorOp):
    """dst = src, rounded by `rmode` and, if `satmode` is ON, clamped to the range of dst's type"""

    name = "pto.tcvt"
    src = operand_def(TILE, READ)
    tmp = opt_operand_def(TILE)
    dst = operand_def(TILE, WRITE)
    rmode = prop_def(Enum[str]("round_mode"), "CAST_RINT")
    sat_mode = prop_def(Enum[str]("saturation_mode"), "OFF")

    ATTRIBUTES_INSIDE = True
    FILLS_DESTINATION = True
    IN_PLACE = False
    TYPES = ""
    RULES = [_small_float_pair, _same_count("valid shape")]
    SHAPE_RULES = [_same_count("shape"), with_scratch(when_static(scratch_is_large_enough))]
    LINTS = [_library_converts]

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        super().parse_syntax(parsed)
        if "satmode" in parsed.attributes:
            parsed.add_attributes({"sat_mode": parsed.attributes.pop("satmode")})

    def print(self, printer: Printer) -> None:
        write(printer, self, _PRINTED)

    def verify_op(self, arch: Arch) -> None:
        if "satmode" in self.attributes:
            raise self.error("spells 'satmode' as 'sat_mode' in the generic form")
        super().verify_op(arch)

    @property
    def rounding(self) -> str:
        """Where the instruction lacks the mode, TCvt.hpp truncates to an integer and rounds to a float."""
        source, target, mode = self.src.type.dtype, self.dst.type.dtype, self.rmode.data
        if mode == "NONE" or (mode == "ODD" and (source, target) != ("f32", "f16")):
            return "RINT" if DTYPES[target].is_float else "TRUNC"
        return mode.removeprefix("CAST_")

    def uses_scratch(self, arch: Arch) -> bool:
        pair = (self.src.type.dtype, self.dst.type.dtype.removeprefix("s"))
        return not arch.is_a5 and self.sat_mode.data == "OFF" and pair in _THROUGH_SCRATCH

    def strip_starts(self, cols: int) -> Sequence[int]:
        return last_strip(cols, self.src.type, self.dst.type)

    def scratch_need(self, arch: Arch) -> TileBufType | None:
        if not self.uses_scratch(arch):
            return None
        return scratch_row("i8", max(self._bytes_for(as_passed(self.src), self.dst.type), BLOCK_BYTES))

    def scratch_bytes(self) -> int:
        return self._bytes_for(self.src.type, self.dst.type)

    def scratch_reach(self, arch: Arch) -> int:
        rows, cols = valid_at(self, self.dst)
        if not self.uses_scratch(arch) or not rows or not cols:
            return 0
        return self._bytes_for(as_passed(self.src), self.dst.type.replace(valid_rows=rows, valid_cols=cols))

    @staticmethod
    def _bytes_for(src: TileBufType, dst: TileBufType) -> int:
        """At the worst valid shape. From f32, the ends of the rows keep their stride (a2a3/TCvt.hpp)."""
        rows, cols = largest_valid_shape(dst)
        if not rows or not cols:
            return 0
        if src.dtype == "f16":
            lanes = min(cols, _LANES)
            masks = 128 + BLOCK_BYTES * ceil_div(lanes, 16) if dst.element_size == 1 else 0
            return max(BLOCK_BYTES * ceil_div(lanes, 8), masks)
        whole_repeats = REPEAT_BYTES * min(cols // _LANES, MOST_REPEATS)
        tail = min(cols, _LANES - 1) if dst.valid_cols is None else cols % _LANES
        tails = (min(rows, MOST_REPEATS) - 1) * src.cols * 4 + BLOCK_BYTES * ceil_div(tail, 8)
        return max(whole_repeats, tails if tail else 0)
