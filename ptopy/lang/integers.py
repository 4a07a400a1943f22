"""Bit operators on tiles, and Python's `//` and `%`."""

from typing import Any

from ptopy.lang import scalars
from ptopy.lang.dtypes import f32, i32
from ptopy.lang.elementwise import (
    assign,
    astype,
    common_shape,
    compute,
    maximum,
    minimum,
    operands_of,
    widened,
)
from ptopy.lang.halves import rowwise
from ptopy.lang.places import mistake
from ptopy.lang.tiles import Tile, new_tile
from ptopy.lang.tracer import METHODS, emit, emit_in_order
from ptopy.target import DTYPES

_SYMBOLS = {"and": "&", "or": "|", "xor": "^", "shl": "<<", "shr": ">>"}


def _dtype_of(operands: list[Any]) -> str:
    return next(each.type.dtype for each in operands if isinstance(each, Tile))


@rowwise
def bitwise(name: str, x: object, y: object, *, out: Tile | None = None) -> Tile:
    operands = operands_of(x, y)
    if DTYPES[dtype := _dtype_of(operands)].is_float:
        raise mistake(f"{_SYMBOLS[name]} takes tiles of integers, got {dtype}", ".view gives a float's bits")
    is_shift = name.startswith("sh")

    def work(target: Tile, lhs: Any, rhs: Any) -> None:
        lhs, rhs = (lhs, rhs) if is_shift or isinstance(lhs, Tile) else (rhs, lhs)
        lhs = widened(lhs, target.shape, dtype)
        if isinstance(rhs, Tile):
            emit_in_order(f"pto.t{name}", [lhs, widened(rhs, target.shape, dtype), target])
        else:
            emit_in_order(f"pto.t{name}s", [lhs, scalars.as_type(rhs, dtype), target])

    result = compute(operands, None, work)  # these ops write pairs of bytes, or fill their result first
    return result if out is None else astype(result, result.dtype, out=out)


@rowwise
def divided(part: int, x: object, y: object, *, out: Tile | None = None) -> Tile:
    """Part 0 is `x // y` and part 1 is `x % y`, which has the sign of `y`."""
    operands = operands_of(x, y)
    shape, dtype = common_shape(operands), DTYPES[_dtype_of(operands)]
    if not dtype.is_float and dtype.bits + dtype.unsigned > 32:
        raise mistake(f"// and % take floats, and integers that i32 holds, got {dtype.name}")
    if not dtype.is_float and isinstance(operands[1], int) and not operands[1]:
        raise mistake("this divides by zero")
    wide = "f32" if dtype.is_float else "i32"
    lhs, rhs = (
        each if isinstance(each, Tile) and each.type.dtype == wide else assign(each, new_tile(shape, wide))
        for each in operands
    )
    if isinstance(divisor := operands[1], int) and wide == "i32" and divisor > 0 and divisor.bit_count() == 1:
        result = lhs & (divisor - 1) if part else lhs >> (divisor.bit_length() - 1)
    else:
        result = (_of_floats if dtype.is_float else _of_integers)(part, lhs, rhs)
    if out is None and wide == dtype.name:
        return result  # type: ignore[no-any-return]
    return astype(result, next(each.dtype for each in operands if isinstance(each, Tile)), out=out)


def _of_floats(part: int, lhs: Tile, rhs: Tile) -> Any:
    def remainder(target: Tile, *operands: Tile) -> None:
        emit_in_order("pto.trem", [*(widened(each, target.shape, "f32") for each in operands), target])

    def rounded(target: Tile, tile: Tile) -> None:
        emit("pto.tcvt", src=tile, dst=target, rmode="RINT")

    rest = compute([lhs, rhs], None, remainder)
    return rest if part else compute([(lhs - rest) / rhs], None, rounded)


def _of_integers(part: int, lhs: Tile, rhs: Tile) -> Any:
    """Exactly, though A2/A3 divides only floats: a second estimate mends the error of the first."""
    divisor = rhs.astype(f32)
    quotient = (lhs.astype(f32) / divisor).astype(i32, saturate=True)
    rest = lhs - quotient * rhs
    more = (rest.astype(f32) / divisor).astype(i32, rounding="nearest")
    rest -= more * rhs
    signs = [minimum(maximum(each, -1), 1) for each in (rest, rhs)]
    borrowed = minimum(signs[0] * signs[1], 0)
    return rest - borrowed * rhs if part else quotient + more + borrowed


METHODS.update(bitwise=bitwise, divided=divided)
