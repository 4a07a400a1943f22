"""Functions that the Vector unit lacks, from those that it has. docs/lang.md states their error."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ptopy.lang.dtypes import f32, i32
from ptopy.lang.elementwise import astype, exp, maximum, minimum
from ptopy.lang.halves import rowwise
from ptopy.lang.places import mistake
from ptopy.lang.tiles import Tile, expect_tile
from ptopy.target import DTYPES, Space

# f(x) = x * P(x^2) / Q(x^2), fitted for the least relative error up to where f is 1 in f32.
_TANH = (
    9.0,
    (0.999999979, 0.133810279, 0.00349559078, 2.06091227e-05, 1.33547113e-08),
    (1.0, 0.467143435, 0.0258769925, 0.000328563901, 7.77657999e-07),
)
_ERF = (
    4.0,
    (1.12837914, 0.193545282, 0.053101778, 0.00388335469, 0.000284566357, 1.98678329e-06),
    (1.0, 0.504857596, 0.115350094, 0.0152072718, 0.00118557417, 3.74202089e-05),
)
_SINE = [(-1) ** n / math.factorial(2 * n + 1) for n in range(7)]


def _parts_of_pi() -> list[float]:
    """All but the last have 8 bits, so their products with a count of 16 bits are exact."""
    parts = [math.floor(math.pi * 2**6) / 2**6]
    for bits in (17, 25):
        parts.append(math.floor((math.pi - sum(parts)) * 2**bits) / 2**bits)
    return [*parts, float(np.float32(math.pi - sum(parts)))]


def _in_f32(function: Callable[[Tile], Any]) -> Callable[..., Tile]:
    def call(x: Tile, *, out: Tile | None = None) -> Tile:
        dtype = expect_tile(x, Space.VEC).type.dtype
        if not DTYPES[dtype].is_float:
            raise mistake(
                f"pto.{function.__name__} takes a tile of floats, got {dtype}", "convert with .astype"
            )
        result: Tile = function(x if dtype == "f32" else x.astype(f32))
        return result if dtype == "f32" and out is None else astype(result, x.dtype, out=out)

    call.__name__, call.__doc__ = function.__name__, f"{function.__doc__} The result is a new tile, or `out`."
    return rowwise(call)


def _polynomial(coefficients: Sequence[float], x: Tile) -> Any:
    total = x * coefficients[-1]
    for coefficient in coefficients[-2:0:-1]:
        total += coefficient
        total *= x
    total += coefficients[0]
    return total


def _clamped(x: Tile, limit: float) -> Any:
    return minimum(made := maximum(x, -limit), limit, out=made)


def _rational(x: Tile, limit: float, above: Sequence[float], below: Sequence[float]) -> Any:
    result = _clamped(x, limit)
    square = result * result
    result *= _polynomial(above, square)
    result /= _polynomial(below, square)
    return _clamped(result, 1.0)


def _sine(x: Tile, shift: float) -> Any:
    """sin(x + shift * pi), from the series on what is left of x after a whole number of half turns."""
    count = (x * (1 / math.pi) + shift).astype(i32, rounding="nearest")
    turns, rest = count.astype(f32) - shift, x
    for part in _parts_of_pi():
        rest = rest - turns * part
    result = rest * _polynomial(_SINE, rest * rest)
    result *= ((count & 1) * -2 + 1).astype(f32)
    return result


@_in_f32
def tanh(x: Tile) -> Any:
    """The hyperbolic tangent of each element."""
    return _rational(x, *_TANH)


@_in_f32
def erf(x: Tile) -> Any:
    """The error function of each element."""
    return _rational(x, *_ERF)


@_in_f32
def sigmoid(x: Tile) -> Any:
    """1 / (1 + exp(-x)) of each element."""
    return 1 / (exp(-x) + 1)


@_in_f32
def sin(x: Tile) -> Any:
    """The sine of each element."""
    return _sine(x, 0.0)


@_in_f32
def cos(x: Tile) -> Any:
    """The cosine of each element."""
    return _sine(x, 0.5)
