"""Making tiles, binding them to addresses, and reading or setting their valid shape."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

from xdsl.ir import SSAValue

from ptopy.backend.cpp import Expr, Writer, binary
from ptopy.backend.cpp.expr import cast, index_literal
from ptopy.dialects.constraints import I64, INDEX
from ptopy.dialects.pto.base import PARTITION_VIEW, PTR, TILE, PtoOp
from ptopy.dialects.pto.rules import same_dtype
from ptopy.dialects.pto.tile_type import ROW_MAJOR, TileType
from ptopy.dialects.pto.types import PtrType, ViewType, shape_text
from ptopy.ir import Op, Operand, OptionalOperand, Result, constant_of
from ptopy.target import Arch, Space

IMPLICIT_SCRATCH = "pto.implicit_scratch"  # marks a tile that the compiler has added
VIEW_SEMANTICS = "pto.view_semantics"  # marks a tile that was a subview: its shape gives strides, not storage

_AXES = ("valid_row", "valid_col")
_VALID_GETTERS = ("GetValidRow()", "GetValidCol()")
_BLOCK_BYTES = 32


def declare_tile(
    cpp: Writer, value: SSAValue[TileType], valid: Sequence[SSAValue | Expr | None] = (None, None)
) -> str:
    """Declare an unbound tile. A dynamic extent that is not given starts as the whole extent."""
    tile = value.type
    dynamic = [
        (index_literal(whole) if given is None else given if isinstance(given, Expr) else cpp[given])
        * index_literal(units)
        for static, given, whole, units in zip(
            tile.valid_shape, valid, tile.shape, tile.library_units, strict=True
        )
        if static is None
    ]
    arguments = f"({cpp.arguments(dynamic)})" if dynamic else ""
    name = cpp.variable(value, "tile")
    cpp.line(f"{tile.cpp(cpp)} {name}{arguments};")
    return name


def in_library_units(cpp: Writer, tile: TileType, row: SSAValue, col: SSAValue) -> tuple[Expr, Expr]:
    down, across = tile.library_units
    return cpp[row] * index_literal(down), cpp[col] * index_literal(across)


def valid_extent(cpp: Writer, value: SSAValue[TileType], axis: int) -> Expr:
    asked, units = cpp.member(value, _VALID_GETTERS[axis]), value.type.library_units[axis]
    return asked if units == 1 else binary(asked, "/", index_literal(units))


def check_layout(op: Op, tile: TileType) -> None:
    """The shapes that the library's `Tile` accepts."""
    if tile.space is Space.GM:
        raise op.error("expects a tile in a local memory, got gm")
    if any((valid or 0) > whole for valid, whole in zip(tile.valid_shape, tile.shape, strict=True)):
        raise op.error(
            f"expects the valid shape {shape_text(tile.valid_shape)} to fit in {shape_text(tile.shape)}"
        )
    if not tile.is_boxed:
        axis, extent = ("row", tile.cols) if tile.blayout == ROW_MAJOR else ("column", tile.rows)
        if (length := extent * tile.element_size) % _BLOCK_BYTES and not tile.dtype.startswith("!pto.f4"):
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


def check_valid_operands(op: Op, tile: TileType, given: Sequence[SSAValue | None]) -> None:
    for name, static, value in zip(_AXES, tile.valid_shape, given, strict=True):
        if static is None and value is None:
            raise op.error(f"expects the operand {name}, because that valid extent of the type is ?")
        if static is not None and value is not None:
            raise op.error(f"expects no operand {name}, because the type fixes that valid extent at {static}")


def check_address(op: Op, tile: TileType, address: SSAValue | None, arch: Arch) -> None:
    known, alignment = constant_of(address), arch.memories[tile.space].alignment
    if known is not None and (known < 0 or known % alignment):
        raise op.error(
            f"expects addr to be aligned to {alignment} bytes in {tile.space} and not negative, got {known}"
        )


class Allocation(PtoOp):
    """An op that owns storage in a local memory. The planner gives it addresses, except at level3."""

    addr: OptionalOperand[Any]
    valid_row: OptionalOperand[Any]
    valid_col: OptionalOperand[Any]

    syntax = "[? addr = $addr?][? valid_row = $valid_row?][? valid_col = $valid_col?]attr-dict : type(result)"
    removable = True

    @property
    def tile(self) -> TileType:
        """The type of what one slot holds."""
        raise NotImplementedError

    @property
    def is_placed(self) -> bool:
        return self.addr is not None

    def check(self, arch: Arch) -> None:
        check_layout(self, self.tile)
        check_valid_operands(self, self.tile, (self.valid_row, self.valid_col))

    def check_context(self, arch: Arch) -> None:
        if VIEW_SEMANTICS not in self.attributes:
            check_address(self, self.tile, self.addr, arch)


class AllocTile(Allocation):
    """A tile with storage of its own."""

    name = "pto.alloc_tile"
    addr = OptionalOperand(I64)
    valid_row = OptionalOperand(INDEX)
    valid_col = OptionalOperand(INDEX)
    result = Result(TILE)

    @property
    def tile(self) -> TileType:
        return self.result.type

    def emit(self, cpp: Writer) -> None:
        name, address = declare_tile(cpp, self.result, (self.valid_row, self.valid_col)), self.addr
        if address is not None:
            cpp.line(f"TASSIGN({name}, {cpp[address].text});")


class DeclareTile(PtoOp):
    """A tile with no storage yet, for `tpop` or `tassign` to bind."""

    name = "pto.declare_tile"
    result = Result(TILE)

    syntax = "attr-dict -> type(result)"
    removable = True

    def emit(self, cpp: Writer) -> None:
        declare_tile(cpp, self.result)


class HandleOp(PtoOp):
    """An op that reads or changes a tile's handle, and leaves its bytes alone."""


class TAssign(HandleOp):
    """Bind a handle to another address. The result is the same handle, so the operand moves too."""

    name = "pto.tassign"
    tile = Operand(TILE | PARTITION_VIEW)
    addr = Operand(I64)
    result = Result(TILE | PARTITION_VIEW, same_as="tile")

    syntax = " $tile, $addr attr-dict : type(tile) -> type(result)"

    def check_context(self, arch: Arch) -> None:
        if isinstance(self.tile.type, TileType) and self.tile.type.space is not Space.GM:
            check_address(self, self.tile.type, self.addr, arch)

    def rebound(self) -> SSAValue:
        return self.tile

    def emit(self, cpp: Writer) -> None:
        handle, address = self.tile, cpp[self.addr]
        cpp.bind(self.result, cpp[handle])
        if isinstance(handle.type, ViewType):
            address = cast(PtrType((handle.type.dtype, Space.GM)).cpp(cpp), cpp.typed(self.addr))
            cpp.views[self.result] = handle.type.view_of(cpp, handle)
            cpp.types[self.result] = cpp.type_of(handle)
        cpp.call("TASSIGN", handle, address)


class TileBufAddr(PtoOp):
    """A pointer to the bytes that a tile is bound to now."""

    name = "pto.tile_buf_addr"
    src = Operand(TILE)
    result = Result(PTR)

    syntax = " $src attr-dict : type(src) -> type(result)"
    removable = True
    rules = [same_dtype("src result")]

    def check(self, arch: Arch) -> None:
        super().check(arch)
        if self.result.type.space is not self.src.type.space:
            raise self.error(f"expects a pointer into {self.src.type.space}, got {self.result.type}")

    def aliased(self) -> SSAValue:
        return self.src

    def emit(self, cpp: Writer) -> None:
        cpp.declare(self.result, cpp.member(self.src, "data()"))


class SetValidShape(HandleOp):
    """Change the valid shape of a tile handle. Its bytes are untouched."""

    name = "pto.set_validshape"
    source = Operand(TILE)
    valid_row = Operand(INDEX)
    valid_col = Operand(INDEX)

    syntax = " $source, $valid_row, $valid_col attr-dict : type(source)"

    def check(self, arch: Arch) -> None:
        if (valid := self.source.type.valid_shape) != (None, None):
            raise self.error(f"expects a tile with valid=?x?, got valid={shape_text(valid)}")

    def check_context(self, arch: Arch) -> None:
        for name, value, whole in zip(_AXES, self.inputs[1:], self.source.type.shape, strict=True):
            if not 0 <= (known := constant_of(value) or 0) <= whole:
                raise self.error(f"expects {name} to be from 0 to {whole}, got {known}")

    def emit(self, cpp: Writer) -> None:
        valid = in_library_units(cpp, self.source.type, self.valid_row, self.valid_col)
        cpp.call(cpp.member(self.source, "SetValidShape").text, *valid)


class GetValidShape(HandleOp):
    """The valid rows and columns that a tile handle has now."""

    name = "pto.get_validshape"
    source = Operand(TILE)
    valid_row = Result(INDEX)
    valid_col = Result(INDEX)

    syntax = " $source attr-dict : type(source)"
    removable = True

    def result_names(self) -> Sequence[str]:
        return _AXES

    def emit(self, cpp: Writer) -> None:
        for axis, result in enumerate(self.results):
            if cpp.is_needed(result):
                cpp.declare(result, valid_extent(cpp, self.source, axis))


class ValidExtent(HandleOp):
    """One axis of the valid shape that a tile handle has now."""

    src = Operand(TILE)
    result = Result(INDEX)

    axis: ClassVar[int]
    syntax = " $src attr-dict : type(src) -> type(result)"
    removable = True

    def emit(self, cpp: Writer) -> None:
        cpp.declare(self.result, valid_extent(cpp, self.src, self.axis))


class TileValidRows(ValidExtent):
    """The valid rows of a tile."""

    name = "pto.tile_valid_rows"
    axis = 0


class TileValidCols(ValidExtent):
    """The valid columns of a tile."""

    name = "pto.tile_valid_cols"
    axis = 1
