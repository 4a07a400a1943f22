"""Declaring tiles, binding them to addresses, and their valid shapes."""

from collections.abc import Sequence

from xdsl.ir import SSAValue

from ptopy.backend.cpp.expr import Expr, binary, cast, index_literal
from ptopy.backend.cpp.writer import FORMS, Writer
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.tile_views import BitcastOp, TReshapeOp
from ptopy.dialects.pto.tiles import (
    AllocTileOp,
    DeclareTileOp,
    GetValidShapeOp,
    SetValidShapeOp,
    TAssignOp,
    TileBufAddrOp,
    ValidExtent,
)
from ptopy.dialects.pto.types import PtrType, ViewType
from ptopy.target import Space

_VALID_GETTERS = ("GetValidRow()", "GetValidCol()")


def _declare(
    cpp: Writer, value: SSAValue[TileBufType], valid: Sequence[SSAValue | Expr | None] = (None, None)
) -> str:
    """Declare an unbound tile. A dynamic extent that is not given starts as the whole extent."""
    tile, dynamic = value.type, []
    for axis, static in enumerate(tile.valid_shape):
        if not static:
            given = index_literal(0) if static == 0 else valid[axis] or index_literal(tile.shape[axis])
            extent, units = given if isinstance(given, Expr) else cpp[given], tile.library_units[axis]
            dynamic.append(extent.text if units == 1 else (extent * index_literal(units)).text)
    arguments = f"({', '.join(dynamic)})" if dynamic else ""
    name = cpp.variable(value, "tile")
    cpp.line(f"{cpp.type(tile)} {name}{arguments};")
    return name


def in_library_units(cpp: Writer, tile: TileBufType, row: SSAValue, col: SSAValue) -> tuple[Expr, Expr]:
    down, across = tile.library_units
    return cpp[row] * index_literal(down), cpp[col] * index_literal(across)


def _valid_extent(cpp: Writer, value: SSAValue[TileBufType], axis: int) -> Expr:
    asked, units = cpp.member(value, _VALID_GETTERS[axis]), value.type.library_units[axis]
    return asked if units == 1 else binary(asked, "/", index_literal(units))


@FORMS.of(AllocTileOp)
def _alloc_tile(cpp: Writer, op: AllocTileOp) -> None:
    name, address = _declare(cpp, op.result, (op.valid_row, op.valid_col)), op.addr
    if address is not None:
        cpp.line(f"TASSIGN({name}, {cpp[address].text});")


@FORMS.of(DeclareTileOp)
def _declare_tile(cpp: Writer, op: DeclareTileOp) -> None:
    _declare(cpp, op.result)


@FORMS.of(TAssignOp)
def _tassign(cpp: Writer, op: TAssignOp) -> None:
    handle, address = op.tile, cpp[op.addr]
    cpp.bind(op.result, cpp[handle])
    if isinstance(handle.type, ViewType):
        address = cast(cpp.type(PtrType(handle.type.dtype, Space.GM)), cpp.typed(op.addr))
        cpp.views[op.result] = cpp.view(handle)
        cpp.types[op.result] = cpp.type_of(handle)
    cpp.call("TASSIGN", handle, address)


@FORMS.of(TileBufAddrOp)
def _tile_buf_addr(cpp: Writer, op: TileBufAddrOp) -> None:
    cpp.declare(op.result, cpp.member(op.src, "data()"))


@FORMS.of(SetValidShapeOp)
def _set_valid_shape(cpp: Writer, op: SetValidShapeOp) -> None:
    valid = in_library_units(cpp, op.source.type, op.valid_row, op.valid_col)
    cpp.call(cpp.member(op.source, "SetValidShape").text, *valid)


@FORMS.of(GetValidShapeOp)
def _get_valid_shape(cpp: Writer, op: GetValidShapeOp) -> None:
    for axis, result in enumerate(op.results):
        if cpp.is_needed(result):
            cpp.declare(result, _valid_extent(cpp, op.source, axis))


@FORMS.of(ValidExtent)
def _get_extent(cpp: Writer, op: ValidExtent) -> None:
    cpp.declare(op.result, _valid_extent(cpp, op.src, op.AXIS))


@FORMS.of(TReshapeOp)
def _treshape(cpp: Writer, op: TReshapeOp) -> None:
    cpp.call("TRESHAPE", _declare(cpp, op.result), op.src)


@FORMS.of(BitcastOp)
def _bitcast(cpp: Writer, op: BitcastOp) -> None:
    name = _declare(cpp, op.result, [_valid_extent(cpp, op.src, axis) for axis in (0, 1)])
    cpp.call("TASSIGN", name, cast("uint64_t", cpp.member(op.src, "data()")))
