"""Matrix products on the Cube core."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from xdsl.irdl import irdl_op_definition

from ptopy.diagnostics import either
from ptopy.dialects.pto.base import TILE, Rule, TileOp
from ptopy.dialects.pto.enums import Enum
from ptopy.dialects.pto.fixpipe import FP8, no_result
from ptopy.dialects.pto.handles import valid_extent
from ptopy.dialects.pto.layout_rules import layouts
from ptopy.dialects.pto.rules import dtypes, in_space, on_a5, same_dtype
from ptopy.dialects.pto.tile_type import COMPACT_MODES, largest_valid_shape
from ptopy.dialects.pto.types import shape_text
from ptopy.dialects.utils.constraints import ANY
from ptopy.dialects.utils.fields import READ, READ_WRITE, WRITE, operand_def, opt_result_def, prop_def
from ptopy.target import Arch, Pipe, Space
from ptopy.target.units import BOX_LINES, MOST_PRODUCT_EXTENT

_FACTORS = (Space.LEFT, Space.RIGHT)


def product_of(lhs: str, rhs: str) -> list[Rule]:
    """Where the three matrices live, and how they fit together."""

    def shapes(op: Product, arch: Arch) -> None:
        tiles = [getattr(op, name).type for name in (lhs, rhs, "dst")]
        whole, used = [tile.shape for tile in tiles], [largest_valid_shape(tile) for tile in tiles]
        for (one, axis), (other, other_axis) in (((0, 0), (2, 0)), ((0, 1), (1, 0)), ((1, 1), (2, 1))):
            if op.IS_GEMV and (one, axis) == (0, 0):  # the library takes M to be 1, whatever dst's box holds
                continue
            if all(view[one][axis] != view[other][other_axis] for view in (whole, used)):
                found = ", ".join(map(shape_text, used))
                raise op.error(f"expects the shapes {lhs}[M,K], {rhs}[K,N] and dst[M,N], got {found}")
        if (largest := max(n or 0 for tile in tiles[:2] for n in tile.valid_shape)) > MOST_PRODUCT_EXTENT:
            raise op.error(f"expects M, K and N to be at most {MOST_PRODUCT_EXTENT}, got {largest}")

    return [
        no_result,
        in_space(lhs, Space.LEFT),
        in_space(rhs, Space.RIGHT),
        in_space("dst", Space.ACC),
        shapes,
        on_a5(layouts(f"{lhs} dst", "NZ")),
        on_a5(layouts(rhs, "ZN")),
    ]


def factors(lhs: str, rhs: str, *families: str, a5: Sequence[str] = ()) -> Rule:
    """Both factors have element types of one family, and the product accumulates in 32 bits."""

    def rule(op: Product, arch: Arch) -> None:
        found = [getattr(op, name).type.dtype.replace("si", "i") for name in (lhs, rhs)]
        allowed = [family.split() for family in (*families, *(a5 if arch.is_a5 else ()))]
        if not any(set(found) <= set(family) for family in allowed):
            choices = either(["/".join(family) for family in allowed])
            raise op.error(
                f"expects {lhs} and {rhs} to both be {choices} on {arch}, got {' and '.join(found)}"
            )
        dtypes("dst", "i32" if found[0] == "i8" else "f32")(op, arch)

    return rule


def plain_product(lhs: str, rhs: str) -> list[Rule]:
    return [*product_of(lhs, rhs), factors(lhs, rhs, "i8", "f16", "bf16", "f32", a5=[FP8, "!pto.hif8"])]


def accumulator(name: str) -> list[Rule]:
    return [in_space(name, Space.ACC), same_dtype(f"{name} dst")]


def _fills_its_pitch(op: Product, arch: Arch) -> None:
    """Columns of boxes are packed by the valid rows, and read by the tile's (tstore_common.hpp)."""
    left, right = (next(each for each in op.buffers() if each.type.space is space) for space in _FACTORS)
    rows, cols, dst = 1 if op.IS_GEMV else valid_extent(left, 0), valid_extent(right, 1), op.operands[-1].type
    if not isinstance(rows, int) or not rows or COMPACT_MODES[dst.compact] == "normal":
        return
    pitch = -(-rows // BOX_LINES) * BOX_LINES
    if pitch < dst.rows and (cols if isinstance(cols, int) else dst.cols) > BOX_LINES:
        raise op.error(
            f"writes its columns of boxes {pitch} rows apart, but a copy reads dst's {dst.rows} apart",
            f"give dst {pitch} rows, or compact=1",
        )


class Product(TileOp):
    """`acc_phase` hands the accumulator to the fixpipe in hardware, with no flag."""

    acc_phase = prop_def(Enum[str]("acc_phase"), "unspecified", prop_name="accPhase")

    RUNS_ON: ClassVar[Pipe | None] = Pipe.M
    IS_GEMV: ClassVar[bool] = False
    LINTS = [_fills_its_pitch]

    def has_unit_flag(self) -> bool:
        return self.acc_phase.data != "unspecified"


class PlainProduct(Product):
    lhs = operand_def(TILE, READ)
    rhs = operand_def(TILE, READ)
    dst = operand_def(TILE, WRITE)
    result = opt_result_def(ANY)


@irdl_op_definition
class TMatmulOp(PlainProduct):
    """dst = lhs @ rhs"""

    name = "pto.tmatmul"
    RULES = plain_product("lhs", "rhs")


class AccumulatingProduct(Product):
    acc_in = operand_def(TILE, READ)
    lhs = operand_def(TILE, READ)
    rhs = operand_def(TILE, READ)
    dst = operand_def(TILE, READ_WRITE)  # the NPU adds to dst, whatever acc_in is
    result = opt_result_def(ANY)

    ACCUMULATES = True


@irdl_op_definition
class TMatmulAccOp(AccumulatingProduct):
    """dst = acc_in + lhs @ rhs, where acc_in and dst must be the same bytes"""

    name = "pto.tmatmul.acc"
    RULES = [*TMatmulOp.RULES, *accumulator("acc_in")]
