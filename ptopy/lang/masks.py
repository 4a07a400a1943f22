"""Comparisons of tiles, and choices by them."""

from typing import Any, NoReturn

from ptopy.lang import scalars
from ptopy.lang.control import Branch
from ptopy.lang.elementwise import compute, maximum, minimum, operands_of, spread, widened
from ptopy.lang.indexing import most, same_shape
from ptopy.lang.places import mistake
from ptopy.lang.scalars import Number
from ptopy.lang.tiles import Tile, new_tile, tile_type
from ptopy.lang.tracer import METHODS, DeviceValue, emit, tracer
from ptopy.target import DTYPES, Space

# A2/A3 tests i32 only for equality, and a < b where a is not the larger of the two.
_BY_EQUALITY = {"lt": (maximum, "ne"), "ge": (maximum, "eq"), "gt": (minimum, "ne"), "le": (minimum, "eq")}


class Mask(DeviceValue):
    """A comparison of tiles, which `where` takes."""

    noun = "mask"

    def __init__(self, mode: str, lhs: Tile, rhs: Any) -> None:
        super().__init__()
        self.mode = mode
        # Copies, since the operands may change before the mask is used.
        self.operands = [compute([x], None, spread) if isinstance(x, Tile) else x for x in (lhs, rhs)]

    def bits(self, target: Tile, lhs: Tile, rhs: Tile | Number) -> Tile:
        """One bit for each element of `target`."""
        (rows, cols), dtype = target.shape, lhs.type.dtype
        packed = new_tile((rows, (most(cols) + 7) // 8), "ui8", as_row=True)
        lhs = widened(lhs, target.shape, dtype)
        if dtype == "i32" and self.mode in _BY_EQUALITY and not tracer().arch.is_a5:
            pick, mode = _BY_EQUALITY[self.mode]
            picked = widened(pick(lhs, rhs), target.shape, dtype)
            emit("pto.tcmp", src0=lhs, src1=picked, dst=packed, cmp_mode=mode)
        elif isinstance(rhs, Tile):
            emit("pto.tcmp", src0=lhs, src1=widened(rhs, target.shape, dtype), dst=packed, cmp_mode=self.mode)
        else:
            emit("pto.tcmps", src=lhs, scalar=scalars.as_type(rhs, dtype), dst=packed, cmp_mode=self.mode)
        return packed

    def _cannot_combine(self, *_: object) -> NoReturn:
        raise mistake("a mask only serves pto.where", "to combine two, nest the calls")

    __and__ = __or__ = __invert__ = __mul__ = __rmul__ = __eq__ = __ne__ = _cannot_combine

    def __repr__(self) -> str:
        return "a mask"


def compare(mode: str, x: Tile, y: Tile | Number) -> Mask:
    return Mask(mode, *operands_of(x, y))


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


def where(condition: Any, x: object, y: object, *, out: Any = None) -> Any:
    """`x` where the condition holds and else `y`. It is a comparison of tiles or of numbers."""
    choices = operands_of(x, y)
    dtype = next((each.type.dtype for each in (*choices, out) if isinstance(each, Tile)), "")
    if isinstance(condition, Mask):
        condition.check_in_scope()
        dtype = dtype or condition.operands[0].type.dtype
        if not DTYPES[dtype].is_float and "f32" in map(scalars.kind_of, filter(scalars.is_number, choices)):
            dtype = dtype if any(isinstance(each, Tile) for each in (*choices, out)) else "f32"

        def pick(target: Tile, lhs: Tile, rhs: Tile | Number, *sides: object) -> None:
            _select(target, condition.bits(target, lhs, rhs), *sides)

        return compute([*condition.operands, *choices], out, pick, dtype, in_place=False)
    test = scalars.condition(condition)
    if not dtype:
        return scalars.select(test, *choices)

    def branch(target: Tile, then: Any, otherwise: Any) -> None:
        sides = Branch(test)
        with sides.then():
            spread(target, then)
        with sides.otherwise():
            spread(target, otherwise)

    return compute(choices, out, branch, dtype)


METHODS.update(compare=compare)
