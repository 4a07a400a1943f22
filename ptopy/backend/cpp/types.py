"""The library's spelling of pointers, tiles and views."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from ptopy.backend.cpp.expr import Expr, index_literal
from ptopy.dialects.pto.tile_type import COMPACT_MODES, PADS, ROW_MAJOR, TileBufType
from ptopy.dialects.pto.types import VIEW_RANK, PtrType, ViewType, shape_text
from ptopy.target import DTYPES, Space

_QUALIFIERS = {
    Space.GM: "__gm__",
    Space.VEC: "__ubuf__",
    Space.MAT: "__cbuf__",
    Space.LEFT: "__ca__",
    Space.RIGHT: "__cb__",
    Space.ACC: "__cc__",
    Space.BIAS: "__gm__",
    Space.SCALING: "__fbuf__",
}


def camel(keyword: str) -> str:
    """`row_major` as the library spells it: `RowMajor`."""
    return keyword.title().replace("_", "")


def pointer_spelling(pointer: PtrType) -> str:
    return f"{_QUALIFIERS[pointer.space]} {DTYPES[pointer.dtype].cpp}*"


@cache
def tile_alias(tile: TileBufType) -> tuple[str, str]:
    """The name of its alias, and the definition."""
    return _alias(tile), f"using {_alias(tile)} = {_spelled(tile)};"


def _alias(tile: TileBufType) -> str:
    """A name that depends on the type alone, so that files can share a translation unit."""
    dtype = tile.dtype.removeprefix("!pto.")
    parts = [f"{camel(tile.space)}{dtype[0].upper()}{dtype[1:]}", f"{tile.rows}x{tile.cols}"]
    valid = (tile.valid_rows, tile.valid_cols)
    if valid != (tile.rows, tile.cols):
        parts.append("Dyn" if valid == (None, None) else f"Valid{shape_text(valid).replace('?', 'N')}")
    # The library's names for layouts: N is column order and Z is row order.
    outer, inner = (
        ("Z" if tile.blayout == ROW_MAJOR else "N"),
        ("Z" if tile.slayout == ROW_MAJOR else "N"),
    )
    parts.append(outer + inner if tile.is_boxed else "DN" if outer == "N" else "")
    parts.append(f"F{tile.fractal}" if tile.fractal != (1024 if tile.space is Space.ACC else 512) else "")
    parts.append(f"Pad{camel(PADS[tile.pad])}" if tile.pad else "")
    parts.append(camel(COMPACT_MODES[tile.compact]) if tile.compact else "")
    return "_".join(filter(None, parts))


def _spelled(tile: TileBufType) -> str:
    down, across = tile.library_units
    valid = ", ".join(
        str(extent * units if extent else -1)  # the library has no accessor for a constant 0
        for extent, units in ((tile.valid_rows, down), (tile.valid_cols, across))
    )
    side = "ScaleLeft" if tile.blayout == ROW_MAJOR else "ScaleRight"
    kind = side if tile.holds_mx_scales else camel(tile.space)
    return (
        f"Tile<TileType::{kind}, {DTYPES[tile.dtype].cpp}, {tile.rows * down}, {tile.cols * across}, "
        f"BLayout::{camel(tile.blayout)}, {valid}, SLayout::{camel(tile.slayout)}, {tile.fractal}, "
        f"PadValue::{camel(PADS[tile.pad])}, CompactMode::{camel(COMPACT_MODES[tile.compact])}>"
    )


@dataclass(slots=True)
class View:
    """A window on memory. Views of views are worked out here, and only those that are used get a variable."""

    base: Expr
    offset: Expr
    shape: Sequence[Expr]
    strides: Sequence[Expr]
    layout: str


def padded(view: View, leading: Expr | None = None) -> tuple[list[Expr], list[Expr]]:
    """The extents and strides on five axes. An added axis has one step, over the whole view.

    `leading` is the first extent as the op gives it, where the type fixes another.
    """
    one, missing = index_literal(1), VIEW_RANK - len(view.shape)
    outer = (leading or view.shape[0]) * view.strides[0] if view.shape else one
    return [one] * missing + list(view.shape), [outer] * missing + list(view.strides)


@lru_cache(4096)
def _listed(*numbers: int | None) -> str:
    return ", ".join(["-1" if number is None else str(number) for number in numbers])


def view_spelling(dtype: str, shape: Sequence[int | None], strides: Sequence[int | None], layout: str) -> str:
    """The C++ type for five extents and five strides."""
    dims = f"pto::Shape<{_listed(*shape)}>, pto::Stride<{_listed(*strides)}>"
    return f"GlobalTensor<{DTYPES[dtype].cpp}, {dims}, pto::Layout::{layout.upper()}>"


def passed_view_spelling(view: ViewType) -> str:
    """As a parameter or a carried value, whose strides are known only at run time."""
    shape = (1,) * (VIEW_RANK - len(view.shape)) + view.shape
    return view_spelling(view.dtype, shape, (None,) * VIEW_RANK, view.layout or "nd")
