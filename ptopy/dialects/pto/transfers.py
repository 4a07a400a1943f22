"""Copies between GM and the local memories."""

from __future__ import annotations

from math import prod
from typing import Any, Self

from ptopy.dialects.constraints import ANY, I64, INDEX
from ptopy.dialects.pto.base import PARTITION_VIEW, TILE, TileOp
from ptopy.dialects.pto.enums import Enum
from ptopy.dialects.pto.fixpipe import (
    LOW_PRECISION,
    Copy,
    by_route,
    fixpipe_options,
    no_result,
    same_element_size,
    scaled_dtypes,
)
from ptopy.dialects.pto.layout_rules import layouts
from ptopy.dialects.pto.rules import dtypes, legal_copy, on_a5
from ptopy.dialects.pto.tile_type import PADS
from ptopy.dialects.pto.types import shape_text
from ptopy.ir import BOOL, READ, WRITE, Operand, OptionalOperand, OptionalProp, OptionalResult, Phase, Prop
from ptopy.ir.fields import SEGMENT_SIZES, segment_sizes
from ptopy.target import Arch, Pipe, Space

_MOVABLE = dtypes("src dst", "i8 ui8 i16 ui16 i32 ui32 i64 ui64 f16 bf16 f32", a5=LOW_PRECISION)
_ADDABLE = dtypes("dst", "i8 i16 i32 f16 bf16 f32")
_UNSCALED = [dtypes("src", "f32 i32"), dtypes("dst", "f32 i32 f16 bf16")]
_MOST_ACC_COLUMNS = 4095


def _nonempty_view(op: Any, arch: Arch) -> None:
    view = op.src.type if op.src.type.space is Space.GM else op.dst.type
    if 0 in view.shape:
        raise op.error(f"expects each extent of the view to be positive, got {shape_text(view.shape)}")


def _pads_wide_elements(op: Any, arch: Arch) -> None:
    tile = op.dst.type
    if tile.element_size == 8 and PADS[tile.pad] not in ("null", "zero"):
        raise op.error(f"expects a 64-bit dst to have the pad null or zero on {arch}, got {PADS[tile.pad]}")


class TLoad(TileOp):
    """Fill the valid part of a tile from GM, through L2 or around it."""

    name = "pto.tload"
    src = Operand(PARTITION_VIEW, READ)
    dst = Operand(TILE, WRITE)
    pad_value = OptionalOperand(ANY)
    left_padding_num = OptionalOperand(INDEX)
    right_padding_num = OptionalOperand(INDEX)
    init_condition = OptionalOperand(ANY)
    offset = OptionalOperand(I64)  # from a page's cached mapping to its uncached one, in bytes
    result = OptionalResult(ANY)
    pad_mode = OptionalProp(Enum[str]("padmode"))
    init_out_buffer = Prop(BOOL, False)
    cache_policy = OptionalProp(Enum[str]("load_cache_policy"))

    syntax = (
        " ins($src : type(src)) outs($dst : type(dst)) attr-dict[? pad_mode = $pad_mode?]"
        "[? pad_value = $pad_value : type(pad_value)?]"
        "[? left_padding_num = $left_padding_num : type(left_padding_num)?]"
        "[? right_padding_num = $right_padding_num : type(right_padding_num)?]"
        "[? init_out_buffer = $init_out_buffer?][? init_condition = $init_condition : type(init_condition)?]"
        "[? offset = $offset : type(offset)?][? -> type(result)?]"
    )
    runs_on = Pipe.MTE2
    fills_destination = True
    rules = [
        no_result,
        by_route(
            {(Space.GM, Space.VEC): [on_a5(layouts("dst", "ND DN NZ"))], (Space.GM, Space.MAT): []},
        ),
        _MOVABLE,
        same_element_size,
        _nonempty_view,
        on_a5(_pads_wide_elements),
    ]

    def keeps_to_valid_rows(self) -> bool:
        return len(self.inputs) == 2 and not (self.pad_mode or self.init_out_buffer or self.dst.type.pad)

    @classmethod
    def create(cls, **parts: Any) -> Self:
        """The generic form from before `offset` has one segment fewer. It also spells a default."""
        op = super().create(**parts)
        if op.properties.get("init_out_buffer") == BOOL.wrap(False):
            op.init_out_buffer = None
        stored: Any = op.properties.get(SEGMENT_SIZES)
        sizes = stored.get_values() if hasattr(stored, "get_values") else ()
        if len(sizes) == len(cls.operand_fields) - 1 and all(type(size) is int for size in sizes):
            op.properties[SEGMENT_SIZES] = segment_sizes((*sizes, 0))
        return op

    def caution(self, arch: Arch) -> str:
        """The library takes the number of rows from the view."""
        shape: Any = self.src.type.shape
        tile = self.dst.type
        if None in shape or prod(shape) <= tile.rows * tile.cols * prod(tile.library_units):
            return ""
        return f"reads a {shape_text(shape)} view, which does not fit in dst, {shape_text(tile.shape)}"

    def phases(self, arch: Arch) -> tuple[Phase]:
        return (Phase(Pipe.MTE2, [self.src], [self.dst]),)


class TPrefetch(TileOp):
    """Pull part of GM into L2, using a tile as the place to put it."""

    name = "pto.tprefetch"
    src = Operand(PARTITION_VIEW, READ)
    dst = Operand(TILE, WRITE)

    runs_on = Pipe.MTE2
    rules = [legal_copy, _MOVABLE, same_element_size, _nonempty_view]


def _accumulator_store(op: TStore, arch: Arch) -> None:
    if op.pre_quant_scalar is not None:
        scaled_dtypes(op, arch)
    elif op.fp is None:
        for rule in _UNSCALED:
            rule(op, arch)
    if (cols := op.src.type.cols) > _MOST_ACC_COLUMNS:
        raise op.error(f"expects src to have at most {_MOST_ACC_COLUMNS} columns, got {cols}")


def _fills_view(op: TStore, arch: Arch) -> None:
    """A view of another size would be written with the wrong pitch, or past its end."""
    valid: Any = op.src.type.valid_shape
    shape: Any = op.dst.type.shape
    if op.fp is not None or not all(valid) or None in shape:
        return
    if prod(shape) not in (prod(valid), prod(valid) * prod(op.src.type.library_units)):
        raise op.error(
            f"expects dst to have as many elements as the valid shape of src, {shape_text(valid)}, "
            f"got {shape_text(shape)}"
        )


def _store_options(op: TStore, arch: Arch) -> None:
    if op.fp is not None and op.st_phase != "unspecified":
        raise op.error(f"expects no stPhase with fp, got {op.st_phase}")
    if op.is_atomic:
        _ADDABLE(op, arch)


class TStore(Copy):
    """Write the valid part of a tile to GM, or add it to what is there."""

    name = "pto.tstore"
    src = Operand(TILE, READ)
    dst = Operand(PARTITION_VIEW, WRITE)
    fp = OptionalOperand(TILE, READ)
    pre_quant_scalar = OptionalOperand(I64)
    result = OptionalResult(ANY)
    st_phase = Prop(Enum[str]("st_phase"), "unspecified", key="stPhase")
    atomic_type = Prop(Enum[str]("atomic_type"), "atomic_none", key="atomicType")

    syntax = (
        " ins($src : type(src)[? fp $fp : type(fp)?][?, $pre_quant_scalar : type(pre_quant_scalar)?])"
        " outs($dst : type(dst)) attr-dict[? -> type(result)?]"
    )
    rules = [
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

    @property
    def is_atomic(self) -> bool:
        return self.atomic_type != "atomic_none"

    def caution(self, arch: Arch) -> str:
        source, target = (each.type.dtype.lstrip("su") for each in (self.src, self.dst))
        is_unscaled = self.src.type.space is Space.ACC and self.scale is None
        if is_unscaled and (source == "i32") != (target == "i32"):
            return f"stores {source} from acc as {target} with no scale, which the library does not convert"
        return ""
