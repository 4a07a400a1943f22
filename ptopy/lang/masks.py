"""Comparisons of tiles, and choices by them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NoReturn

from ptopy.lang import scalars
from ptopy.lang.control import Branch
from ptopy.lang.dtypes import spelling
from ptopy.lang.elementwise import astype, compute, duplicate, maximum, minimum, operands_of, spread, widened
from ptopy.lang.halves import rowwise
from ptopy.lang.indexing import most, same_shape
from ptopy.lang.places import described, mistake
from ptopy.lang.scalars import Number
from ptopy.lang.tiles import Array, Tile, new_tile, tile_type
from ptopy.lang.tracer import METHODS, DeviceValue, emit, emit_in_order, tracer
from ptopy.target import DTYPES, Space

# A2/A3 tests i32 only for equality, and a < b where a is not the larger of the two.
_BY_EQUALITY = {"lt": (maximum, "ne"), "ge": (maximum, "eq"), "gt": (minimum, "ne"), "le": (minimum, "eq")}
_LOGIC = ("and", "or", "xor", "not")


def _joined_by(name: str) -> Any:
    def join(self: Mask, other: object) -> Mask:
        if not isinstance(other, Mask) and scalars.kind_of(other) != scalars.CONDITION:
            raise mistake(
                f"expected a mask or a condition, got {described(other)}",
                "comparisons need parentheses, as in (x > 0) & (x < 1)",
            )
        return Mask(name, [self, other if isinstance(other, Mask) else scalars.number(other)])

    return join


class Mask(DeviceValue):
    """Comparisons of tiles, joined by `&`, `|`, `^` and `~`. Its bits are made where `where` takes it."""

    noun = "mask"

    def __init__(self, kind: str, parts: list[Any]) -> None:
        super().__init__()
        self._kind, self._parts = kind, parts

    def operands(self) -> list[Any]:
        """The tiles and the numbers in it."""
        self.check_in_scope()
        return [x for part in self._parts for x in (part.operands() if isinstance(part, Mask) else [part])]

    def bits(self, target: Tile, operands: Iterator[Any]) -> Tile:
        """One bit for each element of `target`. It takes `operands` in the order of that method."""
        if self._kind not in _LOGIC:
            return _compared(self._kind, target, next(operands), next(operands))
        used = target.shape[0], scalars.ceildiv(target.shape[1], 8)
        parts = [
            part.bits(target, operands) if isinstance(part, Mask) else _repeated(target, next(operands))
            for part in self._parts
        ]
        result = _packed(target)
        emit_in_order(f"pto.t{self._kind}", [each.narrowed(used) for each in (*parts, result)])
        return result

    def astype(self, dtype: object) -> Any:
        """1 where it holds, and else 0."""
        ones = _by_mask(self, "f32", 1.0, 0.0, None, *self.operands())
        return ones if spelling(dtype) == "f32" else astype(ones, dtype)

    __and__ = __rand__ = _joined_by("and")
    __or__ = __ror__ = _joined_by("or")
    __xor__ = __rxor__ = _joined_by("xor")

    def __invert__(self) -> Mask:
        return Mask("not", [self])

    def _has_no_numbers(self, *_: object) -> NoReturn:
        raise mistake("a mask holds no numbers", "choose with pto.where, or convert it with .astype")

    __add__ = __radd__ = __mul__ = __rmul__ = __eq__ = __ne__ = _has_no_numbers

    def __repr__(self) -> str:
        return "a mask"


def _packed(target: Tile) -> Tile:
    return new_tile((target.shape[0], (most(target.shape[1]) + 7) // 8), "ui8", as_row=True)


def _repeated(target: Tile, holds: Any) -> Tile:
    spread(packed := _packed(target), scalars.select(holds, 255, 0))
    return packed


def _compared(mode: str, target: Tile, lhs: Tile, rhs: Tile | Number) -> Tile:
    packed, dtype = _packed(target), lhs.type.dtype
    lhs = widened(lhs, target.shape, dtype)
    if dtype == "i32" and mode in _BY_EQUALITY and not tracer().arch.is_a5:
        pick, mode = _BY_EQUALITY[mode]
        rhs = pick(lhs, rhs)
    if isinstance(rhs, Tile):
        emit("pto.tcmp", src0=lhs, src1=widened(rhs, target.shape, dtype), dst=packed, cmp_mode=mode)
    else:
        emit("pto.tcmps", src=lhs, scalar=scalars.as_type(rhs, dtype), dst=packed, cmp_mode=mode)
    return packed


def compare(mode: str, x: Array, y: object) -> Mask:
    """It keeps copies, since the operands may change before the mask is used."""
    kept = [scalars.number(each) if scalars.is_number(each) else duplicate(each) for each in (x, y)]
    if len(dtypes := [*dict.fromkeys(it.type.dtype for it in kept if isinstance(it, Array))]) > 1:
        raise mistake(f"the tiles hold {' and '.join(dtypes)}", "convert one with .astype")
    return Mask(mode, kept)


def _select(target: Tile, bits: Tile, *sides: Any) -> None:
    """The library takes both sides and the result as one C++ type, and a slice has its parent's size."""
    shape, dtype = target.shape, target.type.dtype
    plain = tile_type(shape, dtype, Space.VEC, as_row=True)

    def is_plain(side: Tile | Number) -> bool:
        return isinstance(side, Tile) and side.type == side.frame == plain and same_shape(side.shape, shape)

    result, then, otherwise = tiles = [
        each if is_plain(each) else new_tile(shape, dtype, as_row=True) for each in (target, *sides)
    ]
    for tile, side in zip(tiles[1:], sides, strict=True):
        if tile is not side:
            spread(tile, side)
    emit("pto.tsel", mask=bits, src0=then, src1=otherwise, dst=result)
    if result is not target:
        spread(target, result)


def _dtype_of(*given: object) -> str:
    return next((each.type.dtype for each in given if isinstance(each, Tile)), "")


@rowwise
def _by_mask(mask: Mask, dtype: str, x: object, y: object, out: Any, *compared: Any) -> Tile:
    choices = operands_of(x, y)
    if not (dtype := dtype or _dtype_of(*choices, out)):
        dtype = _dtype_of(*compared)
        dtype = "f32" if not DTYPES[dtype].is_float and "f32" in map(scalars.kind_of, choices) else dtype

    def pick(target: Tile, then: Any, otherwise: Any, *operands: Any) -> None:
        _select(target, mask.bits(target, iter(operands)), then, otherwise)

    return compute([*choices, *compared], out, pick, dtype, in_place=False)


@rowwise
def _by_condition(test: Any, x: object, y: object, out: Any) -> Any:
    choices = operands_of(x, y)
    if not (dtype := _dtype_of(*choices, out)):
        return scalars.select(test, *choices)

    def branch(target: Tile, then: Any, otherwise: Any) -> None:
        sides = Branch(test)
        with sides.then():
            spread(target, then)
        with sides.otherwise():
            spread(target, otherwise)

    return compute(choices, out, branch, dtype)


def where(condition: Any, x: object, y: object, *, out: Any = None) -> Any:
    """`x` where the condition holds and else `y`. It is a mask, or a comparison of numbers."""
    if isinstance(condition, Mask):
        return _by_mask(condition, "", x, y, out, *condition.operands())
    return _by_condition(scalars.condition(condition), x, y, out)


METHODS.update(compare=compare)
