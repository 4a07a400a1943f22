"""Printing run-time values, and stopping where one is wrong."""

from collections.abc import Sequence

from ptopy.lang import scalars
from ptopy.lang.control import unless_empty
from ptopy.lang.dtypes import BYTE_FLOATS, f32
from ptopy.lang.elementwise import assign
from ptopy.lang.guards import say, stop_unless
from ptopy.lang.halves import rowwise, whole
from ptopy.lang.lanes import once
from ptopy.lang.masks import Mask
from ptopy.lang.places import described, mistake
from ptopy.lang.reductions import extreme_of
from ptopy.lang.scalars import Scalar
from ptopy.lang.tiles import Array, Tile, expect_tile, new_tile
from ptopy.lang.tracer import DeviceValue, emit
from ptopy.target import Space

_END = object()


def _words(values: Sequence[object]) -> list[object]:
    """Numbers and text, with a space between each two."""
    for value in values:
        if isinstance(value, DeviceValue) and not isinstance(value, Scalar):
            raise mistake(f"cannot print {described(value)} here", "print numbers, text, and tiles of vec")
    return [word for value in values for word in (" ", value)][1:]


@whole
def print(*values: object) -> None:
    """Print as the kernel runs. Numbers and text share a line, and a tile starts a new one."""
    line: list[object] = []
    with once():
        for value in (*values, _END):
            if isinstance(value, Array) or value is _END:
                say([*_words(line), "\n"] if line or not values else [])
                line = []
            if isinstance(value, Array):
                _print_tile(expect_tile(value, Space.VEC))
            elif value is not _END:
                line.append(value)


def _print_tile(tile: Tile) -> None:
    dtype = "f32" if tile.type.dtype in ("bf16", *BYTE_FLOATS) else tile.type.dtype
    if tile.is_column or tile.is_slice or dtype != tile.type.dtype:
        tile = assign(tile, new_tile(tile.shape, dtype, as_row=True))
    with unless_empty(tile.shape):
        emit("pto.tprint", src=tile)


def check_that(condition: object, *message: object) -> None:
    """Stop the kernel with the message, unless a condition holds, or a mask holds everywhere."""
    words = _words(message or ["a check failed"])
    if isinstance(condition, Mask):
        _check_all(condition.astype(f32), words)
    else:
        stop_unless(scalars.condition(condition), words)


@rowwise
def _check_all(ones: Tile, words: Sequence[object]) -> None:
    with extreme_of("min", ones) as least:
        stop_unless(least > 0, words)
