"""Copies between GM and the local memories."""

from __future__ import annotations

from math import prod
from typing import Any, Self

from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import PARTITION_VIEW, TILE, PipeEffects, TileOp
from ptopy.dialects.pto.enums import Enum
from ptopy.dialects.pto.fixpipe import (
    LOW_PRECISION,
    Copy,
    by_route,
    fixpipe_options,
    no_result,
    relu_of_the_library,
    same_element_size,
    scaled_dtypes,
)
from ptopy.dialects.pto.layout_rules import layouts
from ptopy.dialects.pto.rules import dtypes, legal_copy, on_a5
from ptopy.dialects.pto.tile_type import PADS
from ptopy.dialects.pto.types import element_count, shape_text
from ptopy.dialects.utils.constraints import ANY, I64, INDEX
from ptopy.dialects.utils.fields import (
    FIELDS,
    READ,
    SEGMENT_SIZES,
    SEGMENTED,
    WRITE,
    operand_def,
    opt_operand_def,
    opt_prop_def,
    opt_result_def,
    prop_def,
    segment_sizes,
)
from ptopy.dialects.utils.properties import BOOL, unwrap
from ptopy.target import Arch, Pipe, Space
from ptopy.target.units import MOST_ACC_COLUMNS

_MOVABLE = dtypes("src dst", "i8 ui8 i16 ui16 i32 ui32 i64 ui64 f16 bf16 f32", a5=LOW_PRECISION)
_ADDABLE = dtypes("dst", "i8 i16 i32 f16 bf16 f32")
_UNSCALED = [dtypes("src", "f32 i32"), dtypes("dst", "f32 i32 f16 bf16")]


def _nonempty_view(op: Any, arch: Arch) -> None:
    view = op.src.type if op.src.type.space is Space.GM else op.dst.type
    if 0 in view.shape:
        raise op.error(f"expects each extent of the view to be positive, got {shape_text(view.shape)}")


def _pads_wide_elements(op: TLoadOp, arch: Arch) -> None:
    tile = op.dst.type
    if tile.element_size == 8 and PADS[tile.pad] not in ("null", "zero"):
        raise op.error(f"expects a 64-bit dst to have the pad null or zero on {arch}, got {PADS[tile.pad]}")


def _view_fits(op: TLoadOp, arch: Arch) -> None:
    """The library takes the number of rows from the view."""
    shape, tile = op.src.type.shape, op.dst.type
    if (count := element_count(shape)) and count > tile.rows * tile.cols * prod(tile.library_units):
        raise op.error(
            f"reads a {shape_text(shape)} view, which does not fit in dst, {shape_text(tile.shape)}"
        )


@irdl_op_definition
class TLoadOp(TileOp):
    """Fill the valid part of a tile from GM, through L2 or around it."""

    name = "pto.tload"
    src = operand_def(PARTITION_VIEW, READ)
    dst = operand_def(TILE, WRITE)
    pad_value = opt_operand_def(ANY)
    left_padding_num = opt_operand_def(INDEX)
    right_padding_num = opt_operand_def(INDEX)
    init_condition = opt_operand_def(ANY)
    offset = opt_operand_def(I64)  # from a page's cached mapping to its uncached one, in bytes
    result = opt_result_def(ANY)
    irdl_options = SEGMENTED
    pad_mode = opt_prop_def(Enum[str]("padmode"))
    init_out_buffer = prop_def(BOOL, False)
    cache_policy = opt_prop_def(Enum[str]("load_cache_policy"))

    SYNTAX = (
        " ins($src : type(src)) outs($dst : type(dst)) attr-dict[? pad_mode = $pad_mode?]"
        "[? pad_value = $pad_value : type(pad_value)?]"
        "[? left_padding_num = $left_padding_num : type(left_padding_num)?]"
        "[? right_padding_num = $right_padding_num : type(right_padding_num)?]"
        "[? init_out_buffer = $init_out_buffer?][? init_condition = $init_condition : type(init_condition)?]"
        "[? offset = $offset : type(offset)?][? -> type(result)?]"
    )
    RUNS_ON = Pipe.MTE2
    FILLS_DESTINATION = True
    RULES = [
        no_result,
        by_route(
            {(Space.GM, Space.VEC): [on_a5(layouts("dst", "ND DN NZ"))], (Space.GM, Space.MAT): []},
        ),
        _MOVABLE,
        same_element_size,
        _nonempty_view,
        on_a5(_pads_wide_elements),
    ]
    LINTS = [_view_fits]

    def keeps_to_valid_rows(self) -> bool:
        return len(self.operands) == 2 and not (
            unwrap(self.pad_mode) or self.init_out_buffer or self.dst.type.pad
        )

    @classmethod
    def create(cls, **parts: Any) -> Self:
        """The generic form from before `offset` has one segment fewer. It also spells a default."""
        op = super().create(**parts)
        if op.properties.get("init_out_buffer") == BOOL.wrap(False):
            del op.properties["init_out_buffer"]
        stored: Any = op.properties.get(SEGMENT_SIZES)
        sizes = stored.get_values() if hasattr(stored, "get_values") else ()
        if len(sizes) == len(FIELDS[cls].operands) - 1 and all(type(size) is int for size in sizes):
            op.properties[SEGMENT_SIZES] = segment_sizes((*sizes, 0))
        return op

    def pipe_effects(self, arch: Arch) -> tuple[PipeEffects]:
        return (PipeEffects(Pipe.MTE2, [self.src], [self.dst]),)


@irdl_op_definition
class TPrefetchOp(TileOp):
    """Pull part of GM into L2, using a tile as the place to put it."""

    name = "pto.tprefetch"
    src = operand_def(PARTITION_VIEW, READ)
    dst = operand_def(TILE, WRITE)

    RUNS_ON = Pipe.MTE2
    RULES = [legal_copy, _MOVABLE, same_element_size, _nonempty_view]


def _accumulator_store(op: TStoreOp, arch: Arch) -> None:
    if op.pre_quant_scalar is not None:
        scaled_dtypes(op, arch)
    elif op.fp is None:
        for rule in _UNSCALED:
            rule(op, arch)
    if (cols := op.src.type.cols) > MOST_ACC_COLUMNS:
        raise op.error(f"expects src to have at most {MOST_ACC_COLUMNS} columns, got {cols}")


def _fills_view(op: TStoreOp, arch: Arch) -> None:
    """A view of another size would be written with the wrong pitch, or past its end."""
    valid, shape = op.src.type.valid_shape, op.dst.type.shape
    count, room = element_count(valid), element_count(shape)
    if op.fp is None and count and room not in (None, count, count * prod(op.src.type.library_units)):
        raise op.error(
            f"expects dst to have as many elements as the valid shape of src, {shape_text(valid)}, "
            f"got {shape_text(shape)}"
        )


def _store_options(op: TStoreOp, arch: Arch) -> None:
    if op.fp is not None and op.st_phase.data != "unspecified":
        raise op.error(f"expects no stPhase with fp, got {op.st_phase.data}")
    if op.is_atomic:
        _ADDABLE(op, arch)


def _converts_unscaled(op: TStoreOp, arch: Arch) -> None:
    source, target = (each.type.dtype.lstrip("su") for each in (op.src, op.dst))
    if op.src.type.space is Space.ACC and op.scale is None and (source == "i32") != (target == "i32"):
        raise op.error(
            f"stores {source} from acc as {target} with no scale, which the library does not convert"
        )


@irdl_op_definition
class TStoreOp(Copy):
    """Write the valid part of a tile to GM, or add it to what is there."""

    name = "pto.tstore"
    src = operand_def(TILE, READ)
    dst = operand_def(PARTITION_VIEW, WRITE)
    fp = opt_operand_def(TILE, READ)
    pre_quant_scalar = opt_operand_def(I64)
    result = opt_result_def(ANY)
    irdl_options = SEGMENTED
    st_phase = prop_def(Enum[str]("st_phase"), "unspecified", prop_name="stPhase")
    atomic_type = prop_def(Enum[str]("atomic_type"), "atomic_none", prop_name="atomicType")

    SYNTAX = (
        " ins($src : type(src)[? fp $fp : type(fp)?][?, $pre_quant_scalar : type(pre_quant_scalar)?])"
        " outs($dst : type(dst)) attr-dict[? -> type(result)?]"
    )
    RULES = [
        no_result,
        fixpipe_options,
        by_route(
            {
                (Space.VEC, Space.GM): [_MOVABLE, same_element_size],
                (Space.MAT, Space.GM): [_MOVABLE, same_element_size],
                (Space.ACC, Space.GM): [_accumulator_store],
            }
        ),
        _nonempty_view,
        _fills_view,
        _store_options,
    ]
    LINTS = [relu_of_the_library, _converts_unscaled]

    def has_unit_flag(self) -> bool:
        return self.st_phase.data != "unspecified"

    @property
    def is_atomic(self) -> bool:
        return self.atomic_type.data != "atomic_none"
