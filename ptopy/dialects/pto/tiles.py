"""Making tiles, binding them to addresses, and reading or setting their valid shape."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from xdsl.ir import SSAValue
from xdsl.irdl import irdl_op_definition, traits_def

from ptopy.dialects.pto.base import PARTITION_VIEW, PTR, TILE, PtoOp
from ptopy.dialects.pto.rules import same_dtype
from ptopy.dialects.pto.tile_type import ROW_MAJOR, TileBufType
from ptopy.dialects.pto.types import shape_text
from ptopy.dialects.utils.constraints import I64, INDEX
from ptopy.dialects.utils.fields import SEGMENTED, operand_def, opt_operand_def, result_def
from ptopy.dialects.utils.traits import Removable
from ptopy.dialects.utils.traversal import constant_of
from ptopy.target import Arch, Space
from ptopy.target.units import BLOCK_BYTES

IMPLICIT_SCRATCH = "pto.implicit_scratch"  # marks a tile that the compiler has added
PLANNED = "pto.planned"  # marks a tile that the planner placed: it holds nothing until it is written
VIEW_SEMANTICS = "pto.view_semantics"  # marks a tile that was a subview: its shape gives strides, not storage
IN_BOUNDS = "pto.in_bounds"  # on a `tile_buf_addr`: what is reached through its pointer lies in the tile

_AXES = ("valid_row", "valid_col")


def check_layout(op: PtoOp, tile: TileBufType) -> None:
    """The shapes that the library's `Tile` accepts."""
    if tile.space is Space.GM:
        raise op.error("expects a tile in a local memory, got gm")
    if any((valid or 0) > whole for valid, whole in zip(tile.valid_shape, tile.shape, strict=True)):
        raise op.error(
            f"expects the valid shape {shape_text(tile.valid_shape)} to fit in {shape_text(tile.shape)}"
        )
    if not tile.is_boxed:
        axis, extent = ("row", tile.cols) if tile.blayout == ROW_MAJOR else ("column", tile.rows)
        if (length := extent * tile.element_size) % BLOCK_BYTES and not tile.dtype.startswith("!pto.f4"):
            raise op.error(
                f"expects a {axis} of a {tile.blayout} tile to be 32-byte aligned, got {length} bytes"
            )
        return
    box_rows, box_cols = tile.box
    any_rows = tile.space is Space.VEC or tile.rows == 1 or tile.fractal == 32
    if tile.rows % box_rows and not any_rows:
        raise op.error(f"expects the rows of a boxed tile to be a multiple of {box_rows}, got {tile.rows}")
    if tile.cols % box_cols:
        raise op.error(f"expects the columns of a boxed tile to be a multiple of {box_cols}, got {tile.cols}")


def check_valid_operands(op: PtoOp, tile: TileBufType, given: Sequence[SSAValue | None]) -> None:
    for name, static, value in zip(_AXES, tile.valid_shape, given, strict=True):
        if static is None and value is None:
            raise op.error(f"expects the operand {name}, because that valid extent of the type is ?")
        if static is not None and value is not None:
            raise op.error(f"expects no operand {name}, because the type fixes that valid extent at {static}")


def check_address(op: PtoOp, tile: TileBufType, address: SSAValue | None, arch: Arch) -> None:
    known, alignment = constant_of(address), arch.memories[tile.space].alignment
    if known is not None and (known < 0 or known % alignment):
        raise op.error(
            f"expects addr to be aligned to {alignment} bytes in {tile.space} and not negative, got {known}"
        )


class Allocation(PtoOp):
    """An op that owns storage in a local memory. The planner gives it addresses, except at level3."""

    if TYPE_CHECKING:
        addr: SSAValue | None
        valid_row: SSAValue | None
        valid_col: SSAValue | None

    SYNTAX = "[? addr = $addr?][? valid_row = $valid_row?][? valid_col = $valid_col?]attr-dict : type(result)"
    traits = traits_def(Removable())

    @property
    def tile(self) -> TileBufType:
        """The type of what one slot holds."""
        raise NotImplementedError

    @property
    def is_placed(self) -> bool:
        return self.addr is not None

    def verify_op(self, arch: Arch) -> None:
        check_layout(self, self.tile)
        check_valid_operands(self, self.tile, (self.valid_row, self.valid_col))

    def verify_context(self, arch: Arch) -> None:
        if VIEW_SEMANTICS not in self.attributes:
            check_address(self, self.tile, self.addr, arch)


@irdl_op_definition
class AllocTileOp(Allocation):
    """A tile with storage of its own."""

    name = "pto.alloc_tile"
    addr = opt_operand_def(I64)
    valid_row = opt_operand_def(INDEX)
    valid_col = opt_operand_def(INDEX)
    result = result_def(TILE)
    irdl_options = SEGMENTED

    @property
    def tile(self) -> TileBufType:
        return self.result.type


@irdl_op_definition
class DeclareTileOp(PtoOp):
    """A tile with no storage yet, for `tpop` or `tassign` to bind."""

    name = "pto.declare_tile"
    result = result_def(TILE)

    SYNTAX = "attr-dict -> type(result)"
    traits = traits_def(Removable())


class HandleOp(PtoOp):
    """An op that reads or changes a tile's handle, and leaves its bytes alone."""


@irdl_op_definition
class TAssignOp(HandleOp):
    """Bind a handle to another address. The result is the same handle, so the operand moves too."""

    name = "pto.tassign"
    tile = operand_def(TILE | PARTITION_VIEW)
    addr = operand_def(I64)
    result = result_def(TILE | PARTITION_VIEW, same_as="tile")

    SYNTAX = " $tile, $addr attr-dict : type(tile) -> type(result)"

    def verify_context(self, arch: Arch) -> None:
        if isinstance(self.tile.type, TileBufType) and self.tile.type.space is not Space.GM:
            check_address(self, self.tile.type, self.addr, arch)

    def rebound(self) -> SSAValue:
        return self.tile


@irdl_op_definition
class TileBufAddrOp(PtoOp):
    """A pointer to the bytes that a tile is bound to now."""

    name = "pto.tile_buf_addr"
    src = operand_def(TILE)
    result = result_def(PTR)

    SYNTAX = " $src attr-dict : type(src) -> type(result)"
    traits = traits_def(Removable())
    RULES = [same_dtype("src result")]

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        if self.result.type.space is not self.src.type.space:
            raise self.error(f"expects a pointer into {self.src.type.space}, got {self.result.type}")

    def view_source(self) -> SSAValue:
        return self.src


@irdl_op_definition
class SetValidShapeOp(HandleOp):
    """Change the valid shape of a tile handle. Its bytes are untouched."""

    name = "pto.set_validshape"
    source = operand_def(TILE)
    valid_row = operand_def(INDEX)
    valid_col = operand_def(INDEX)

    SYNTAX = " $source, $valid_row, $valid_col attr-dict : type(source)"

    def verify_op(self, arch: Arch) -> None:
        if (valid := self.source.type.valid_shape) != (None, None):
            raise self.error(f"expects a tile with valid=?x?, got valid={shape_text(valid)}")

    def verify_context(self, arch: Arch) -> None:
        for name, value, whole in zip(_AXES, self.operands[1:], self.source.type.shape, strict=True):
            if not 0 <= (known := constant_of(value) or 0) <= whole:
                raise self.error(f"expects {name} to be from 0 to {whole}, got {known}")


@irdl_op_definition
class GetValidShapeOp(HandleOp):
    """The valid rows and columns that a tile handle has now."""

    name = "pto.get_validshape"
    source = operand_def(TILE)
    valid_row = result_def(INDEX)
    valid_col = result_def(INDEX)

    SYNTAX = " $source attr-dict : type(source)"
    traits = traits_def(Removable())

    def result_names(self) -> Sequence[str]:
        return _AXES


class ValidExtent(HandleOp):
    """One axis of the valid shape that a tile handle has now."""

    src = operand_def(TILE)
    result = result_def(INDEX)

    AXIS: ClassVar[int]
    SYNTAX = " $src attr-dict : type(src) -> type(result)"
    traits = traits_def(Removable())


@irdl_op_definition
class TileValidRowsOp(ValidExtent):
    """The valid rows of a tile."""

    name = "pto.tile_valid_rows"
    AXIS = 0


@irdl_op_definition
class TileValidColsOp(ValidExtent):
    """The valid columns of a tile."""

    name = "pto.tile_valid_cols"
    AXIS = 1
