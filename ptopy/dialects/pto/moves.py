"""Copies between the local memories."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import SSAValue
from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import TILE, PipeEffects
from ptopy.dialects.pto.enums import Enum
from ptopy.dialects.pto.exponent_packing import check_packing
from ptopy.dialects.pto.fixpipe import (
    LOW_PRECISION,
    NO_RELU,
    UNBUILT,
    Copy,
    LocalCopy,
    acc_to_vec_mode,
    by_route,
    fixpipe_options,
    no_result,
    same_element_size,
    scaled_dtypes,
)
from ptopy.dialects.pto.layout_changes import keeps_the_layout, moves_within_vec
from ptopy.dialects.pto.layout_rules import fractal, layouts
from ptopy.dialects.pto.rules import a5_only, dtypes, known_elements, on_a3, on_a5, same_dtype
from ptopy.dialects.pto.types import shape_text
from ptopy.dialects.pto.window_copies import WindowCopy
from ptopy.dialects.utils.attributes import dtype_of
from ptopy.dialects.utils.constraints import ANY, I64, INDEX
from ptopy.dialects.utils.fields import (
    READ,
    SEGMENTED,
    WRITE,
    operand_def,
    opt_operand_def,
    opt_prop_def,
    opt_result_def,
)
from ptopy.dialects.utils.format import Parsed
from ptopy.dialects.utils.properties import unwrap
from ptopy.target import Arch, Pipe, Space

GROUP_AXIS = Enum[str]("mx_group_axis")

_TABLE_BURSTS = {Space.BIAS: 64, Space.SCALING: 128}
_FROM_F32 = dtypes("dst", "f16 bf16", a5="f32")


def accumulator_dtypes(op: Copy, arch: Arch) -> None:
    """The conversions that the fixpipe makes between two tiles."""
    source, target = op.src.type.dtype, op.dst.type.dtype
    if op.scale is not None:
        if (source, target) != ("i32", "i16"):
            scaled_dtypes(op, arch)
    elif source == "f32":
        _FROM_F32(op, arch)
    elif not (arch.is_a5 and source == target == "i32"):
        raise op.error(f"cannot convert {source} to {target} on {arch} without fp or preQuantScalar")


def _same_shape(op: TMovOp, arch: Arch) -> None:
    """A subview has its parent's shape, and its own as the valid shape."""
    source, target = op.src.type, op.dst.type
    if source.shape != target.shape and (
        None in source.valid_shape or source.valid_shape != target.valid_shape
    ):
        shapes = f"{shape_text(source.shape)} and {shape_text(target.shape)}"
        raise op.error(f"expects src and dst to have the same shape, got {shapes}")


def _table_row(op: TMovOp, arch: Arch) -> None:
    """A bias or a row of scales goes over in bursts (a2a3/TMov.hpp, a5/TMov.hpp)."""
    source, target = op.src.type, op.dst.type
    if target.space not in _TABLE_BURSTS or target.holds_mx_scales:
        return
    burst, size = _TABLE_BURSTS[target.space], target.cols * (target if arch.is_a5 else source).element_size
    if source.rows != 1 or size % burst:
        raise op.error(
            f"fills {target.space} from more or less than one row of {burst}-byte bursts, {UNBUILT}"
        )
    if target.space is Space.SCALING and target.element_size != 8:
        raise op.error(f"moves scales of {target.dtype}, {UNBUILT}", "pack each scale into 64 bits")


_MOVE_RULES = [
    known_elements("src dst"),
    fixpipe_options,
    acc_to_vec_mode,
    by_route(
        {
            (Space.MAT, Space.LEFT): [_same_shape, same_element_size],
            (Space.MAT, Space.RIGHT): [_same_shape, same_element_size],
            (Space.MAT, Space.BIAS): [_same_shape],
            (Space.MAT, Space.SCALING): [_same_shape],
            (Space.VEC, Space.VEC): [on_a3(_same_shape), same_element_size],
            (Space.VEC, Space.MAT): [same_element_size],
            (Space.ACC, Space.MAT): [on_a3(_same_shape), layouts("src", "NZ"), fractal("dst", 512)],
            (Space.ACC, Space.VEC): [layouts("src", "NZ")],
        }
    ),
]


@irdl_op_definition
class TMovOp(LocalCopy):
    """Copy a tile to another memory or layout; with a vec third tile, pack MX exponents into ZZ boxes."""

    name = "pto.tmov"
    src = operand_def(TILE, READ)
    dst = operand_def(TILE, WRITE)
    fp = opt_operand_def(TILE, READ)
    pre_quant_scalar = opt_operand_def(I64)
    result = opt_result_def(ANY)
    irdl_options = SEGMENTED
    grp_axis = opt_prop_def(GROUP_AXIS, prop_name="grpAxis")
    st_phase = opt_prop_def(Enum[str]("st_phase"), prop_name="stPhase")

    LINTS = [*LocalCopy.LINTS, _table_row, keeps_the_layout, moves_within_vec]
    SYNTAX = (
        " ins($src : type(src)[?, $fp : type(fp)?][?, $pre_quant_scalar : type(pre_quant_scalar)?])"
        " outs($dst : type(dst)) attr-dict[? -> type(result)?]"
    )

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        """Only its type tells whether the value after `src` is the tile or the scalar."""
        parsed.read(cls.SYNTAX)
        if (
            "fp" in parsed.types
            and "pre_quant_scalar" not in parsed.types
            and dtype_of(parsed.types["fp"][0])
        ):
            parsed.types["pre_quant_scalar"] = parsed.types.pop("fp")
            parsed.operands["pre_quant_scalar"] = parsed.operands.pop("fp")

    @property
    def packs_exponents(self) -> bool:
        return self.fp is not None and self.fp.type.space is not Space.SCALING

    @property
    def phase(self) -> str | None:
        """It lowers the unit flag as a store does. Auto-sync does not count on that, and adds its flags."""
        return None if unwrap(self.st_phase) == "unspecified" else unwrap(self.st_phase)

    @property
    def is_plain(self) -> bool:
        return len(self.operands) == 2 and self.relu_pre_mode.data == NO_RELU

    def needs_one_shape(self, arch: Arch) -> bool:
        """Whether the library asserts that the two types have the same rows and columns."""
        return not self.packs_exponents and (not arch.is_a5 or self.src.type.space is Space.MAT)

    def verify_op(self, arch: Arch) -> None:
        no_result(self, arch)
        if self.phase and not (arch.is_a5 and self.src.type.space is Space.ACC):
            raise self.error("expects stPhase only on a move out of acc on A5")
        if self.packs_exponents:
            check_packing(self, arch)
            return
        if self.grp_axis is not None:
            raise self.error("expects grpAxis only when it packs exponents, with a third tile in vec")
        for rule in _MOVE_RULES:
            rule(self, arch)

    def verify_context(self, arch: Arch) -> None:
        if self.packs_exponents and len(set(self.operands)) < len(self.operands):
            raise self.error("expects src, dst and the third tile to be distinct when it packs exponents")

    def pipe_effects(self, arch: Arch) -> Sequence[PipeEffects]:
        if not self.packs_exponents:
            return super().pipe_effects(arch)
        # Packing along rows zeroes the source's padding and builds an index table in the third tile.
        changed = [self.dst] if unwrap(self.grp_axis) == "axis0" else self.operands
        return (PipeEffects(Pipe.V, [self.src], changed),)

    def refuses_overlap(self) -> bool:
        return self.packs_exponents

    def kept_apart(self, arch: Arch) -> list[tuple[SSAValue, SSAValue]]:
        if self.packs_exponents:
            return [(self.dst, self.src), (self.operands[2], self.src), (self.operands[2], self.dst)]
        source, target = self.src.type, self.dst.type
        alike = source.strides == target.strides and source.box == target.box
        return [] if alike or source.space is not target.space else [(self.dst, self.src)]


_MATRIX_ELEMENTS = [same_dtype("src dst"), dtypes("src", "i8 f16 bf16 f32", a5=LOW_PRECISION)]
_MATRIX_SOURCE = layouts("src", "NZ ZN ZZ ND")
FROM_ACCUMULATOR = [accumulator_dtypes, layouts("src", "NZ")]


@irdl_op_definition
class TExtractOp(WindowCopy):
    """Fill a tile from the window of a larger one that starts at a row and a column."""

    name = "pto.textract"
    src = operand_def(TILE, READ)
    index_row = operand_def(INDEX)
    index_col = operand_def(INDEX)
    dst = operand_def(TILE, WRITE)
    fp = opt_operand_def(TILE, READ)
    pre_quant_scalar = opt_operand_def(I64)
    irdl_options = SEGMENTED

    SYNTAX = (
        " ins($(src, index_row, index_col, pre_quant_scalar)"
        " : type(src, index_row, index_col, pre_quant_scalar)"
        "[? fp $fp : type(fp)?]) outs($dst : type(dst)) attr-dict"
    )
    LARGER = "src"
    RULES = [
        known_elements("src dst"),
        fixpipe_options,
        acc_to_vec_mode,
        by_route(
            {
                (Space.MAT, Space.LEFT): [
                    *_MATRIX_ELEMENTS,
                    _MATRIX_SOURCE,
                    on_a3(layouts("dst", "ZZ")),
                    on_a5(layouts("dst", "NZ")),
                ],
                (Space.MAT, Space.RIGHT): [*_MATRIX_ELEMENTS, _MATRIX_SOURCE, layouts("dst", "ZN")],
                (Space.MAT, Space.SCALING): [a5_only, *_MATRIX_ELEMENTS],
                (Space.VEC, Space.VEC): [same_dtype("src dst"), on_a5(layouts("src dst", "ND"))],
                (Space.VEC, Space.MAT): _MATRIX_ELEMENTS,
                (Space.ACC, Space.MAT): [
                    *FROM_ACCUMULATOR,
                    on_a3(layouts("dst", "NZ")),
                    layouts("dst", "NZ ND"),
                ],
                (Space.ACC, Space.VEC): [*FROM_ACCUMULATOR, layouts("dst", "NZ ND")],
            }
        ),
    ]

    def pipe(self, arch: Arch) -> Pipe:
        return Pipe.MTE1 if self.src.type.space is Space.MAT else super().pipe(arch)
