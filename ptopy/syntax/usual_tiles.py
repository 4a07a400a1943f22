"""Tile types as PyPTO spells them, read by one pattern. Token by token takes ten times as long."""

import re

from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.target import Arch

_EXTENT = r"[1-9]\d{0,8}"
_USUAL = re.compile(
    r"!pto\.tile_buf<loc=(vec|mat|left|right|acc), dtype=(b?f16|f32|u?i(?:8|16|32)), "
    rf"rows=({_EXTENT}), cols=({_EXTENT}), v_row=(\?|{_EXTENT}), v_col=(\?|{_EXTENT}), "
    r"blayout=(row_major|col_major), slayout=(none_box|row_major|col_major), "
    r"fractal=(512|1024), pad=([0-3])>",
    re.ASCII,
).fullmatch


def usual_tile(text: str, arch: Arch) -> TileBufType | None:
    """None for any other text. All that the pattern takes is valid."""
    match = _USUAL(text)
    if match is None:
        return None
    space, dtype, rows, cols, valid_rows, valid_cols, blayout, slayout, fractal, pad = match.groups()
    return TileBufType(
        space,
        dtype,
        int(rows),
        int(cols),
        valid_rows=None if valid_rows == "?" else int(valid_rows),
        valid_cols=None if valid_cols == "?" else int(valid_cols),
        blayout=blayout,
        slayout=slayout,
        fractal=int(fractal),
        pad=int(pad),
    ).on(arch)
