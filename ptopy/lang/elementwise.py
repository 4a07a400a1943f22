"""Arithmetic on vec tiles, with NumPy's broadcasting of rows, columns and numbers."""

import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, cast

from ptopy.diagnostics import either
from ptopy.dialects.pto.base import TileOp
from ptopy.dialects.pto.vector.base import NUMBERS
from ptopy.lang import scalars
from ptopy.lang.cast_routes import route
from ptopy.lang.control import unless_empty
from ptopy.lang.dtypes import spelling
from ptopy.lang.halves import rowwise
from ptopy.lang.indexing import same_shape, shape_text, static
from ptopy.lang.places import described, mistake
from ptopy.lang.scalars import Number
from ptopy.lang.threads import is_on_threads, of_number
from ptopy.lang.tiles import Array, Shape, Tile, expect_tile, new_tile, on_vector, tile_type
from ptopy.lang.tracer import METHODS, class_named, emit, emit_in_order, tracer
from ptopy.target import DTYPES, Space
from ptopy.target.units import BLOCK_BYTES

_COMMUTATIVE = ("add", "mul", "max", "min")
_FILLED_BYTES = 2  # a fill has no narrower lanes
_ROUNDINGS = {
    "nearest": "RINT",
    "away": "ROUND",
    "floor": "FLOOR",
    "ceil": "CEIL",
    "trunc": "TRUNC",
    "odd": "ODD",
}


class _Modes(NamedTuple):
    rounding: str | None = None
    saturates: bool = False


_USUAL = _Modes()


def operands_of(*given: Any) -> list[Any]:
    """Tiles in vec of one element type, and numbers."""
    found = [scalars.number(x) if scalars.is_number(x) else expect_tile(x, Space.VEC) for x in given]
    dtypes = list(dict.fromkeys(each.type.dtype for each in found if isinstance(each, Tile)))
    if len(dtypes) > 1:
        raise mistake(f"the tiles hold {' and '.join(dtypes)}", "convert one with .astype")
    return found


def common_shape(operands: Sequence[object]) -> Shape:
    shapes = [each.shape for each in operands if isinstance(each, Tile)]
    if not shapes:
        raise mistake(f"expected a tile, got {described(operands[0])}")
    result = []
    for extents in zip(*shapes, strict=True):
        wide = [extent for extent in extents if static(extent) != 1] or [1]
        if not all(scalars.same(wide[0], extent) for extent in wide):
            has_tail = any(static(extent) is None for extent in wide)
            raise mistake(
                f"the shapes {' and '.join(map(shape_text, shapes))} do not broadcast",
                "a tail is not known to match: slice one tile to the other's shape, or load with pad="
                * has_tail,
            )
        result.append(wide[0])
    return result[0], result[1]


def as_rows(tile: Tile) -> Tile:
    return tile.flipped() if tile.is_column else tile


def as_column(tile: Tile) -> Tile:
    """A tile of one column with its elements adjacent. One that is cut from a wider tile has them apart."""
    if tile.is_column:
        return tile
    column = new_tile(tile.shape, tile.type.dtype)
    with unless_empty(tile.shape):
        emit("pto.trowmax", src=tile, dst=column)
    return column


def row_major(tile: Tile) -> Tile:
    """The reverse of `as_column`."""
    if not tile.is_column:
        return tile
    narrow = new_tile(tile.shape, tile.type.dtype, as_row=True)
    with unless_empty(tile.shape):
        emit("pto.trowexpand", src=tile, dst=narrow)
    return narrow


def compute(
    operands: Sequence[Any], out: Any, work: Callable[..., None], dtype: str = "", *, in_place: bool = True
) -> Tile:
    """Call `work(result, *operands)` on row-major tiles, which is all that the Vector unit takes.

    A column is worked on as the row with the same bytes. If `out` overlaps an operand in a way that the
    op does not allow, the result passes through a new tile.
    """
    tiles = [each for each in operands if isinstance(each, Tile)]
    shape = common_shape(operands if out is None else [*operands, expect_tile(out, Space.VEC)])
    dtype = dtype or (tiles[0] if tiles else out).type.dtype
    if out is not None:
        out.check_writable()
        if not same_shape(out.shape, shape) or out.type.dtype != dtype:
            raise mistake(f"the result is {shape_text(shape)} {dtype}, so it cannot go into {out!r}")
        if any(out.overlaps_askew(x) or (out.storage is x.storage and not in_place) for x in tiles):
            return assign(compute(operands, None, work, dtype), out)
    is_narrow = tiles and not any(each.is_column for each in tiles)
    result: Tile = new_tile(shape, dtype, as_row=bool(is_narrow)) if out is None else out

    def laid_out(operand: Tile | Number) -> Tile | Number:
        if not isinstance(operand, Tile) or not same_shape(operand.shape, shape):
            return operand
        return as_column(operand).flipped() if result.is_column else row_major(operand)

    target, operands = as_rows(result), list(map(laid_out, operands))
    with unless_empty(shape):
        work(target, *operands)
    return result


def spread(target: Tile, source: Any) -> None:
    """Fill a row-major tile from a number, or from a tile that broadcasts to it."""
    if isinstance(source, Tile) and same_shape(source.shape, target.shape):
        _move(target, source)
        return
    repeats_a_row = isinstance(source, Tile) and not scalars.same(source.shape[0], target.shape[0])
    if _spills_over(target, BLOCK_BYTES if repeats_a_row else _FILLED_BYTES):
        _move(target, widened(source, target.shape, target.type.dtype))
    elif not isinstance(source, Tile):
        emit("pto.texpands", scalar=scalars.as_type(source, target.type.dtype), dst=target)
    elif not repeats_a_row:
        emit("pto.trowexpand", src=source, dst=target)
    else:
        emit("pto.tcolexpand", src=widened(source, (1, target.shape[1]), target.type.dtype), dst=target)


def _spills_over(target: Tile, unit: int) -> bool:
    """Whether an op that writes `unit` bytes at a time on A2/A3 would reach a slice's neighbours."""
    is_wider = unit > target.type.element_size and not tracer().arch.is_a5
    return is_wider and target.is_slice and not target.fills_blocks


def _move(target: Tile, source: Tile) -> None:
    """The op for moves takes tiles of one size, and writes whole blocks. A product with 1 is exact too."""
    is_one_size = target.frame.shape == source.frame.shape and target.type.shape == source.type.shape
    if is_one_size and (target.fills_blocks or not target.is_slice):
        emit("pto.tmov", src=source, dst=target)
    elif target.type.dtype in NUMBERS.split():
        emit_in_order("pto.tmuls", [source, scalars.as_type(1, target.type.dtype), target])
    elif target.type.element_size == 1 and not tracer().arch.is_a5:  # its textract would drop an odd byte
        _cast(halves := new_tile(source.shape, "f16", as_row=True), source)
        _cast(target, halves)
    elif DTYPES[target.type.dtype].unsigned and tracer().arch.is_a5:  # its textract takes none of these
        emit_in_order("pto.tmaxs", [source, scalars.as_type(0, target.type.dtype), target])
    else:
        is_smaller = all(map(operator.le, target.frame.shape, source.frame.shape))
        emit(
            "pto.textract" if is_smaller else "pto.tinsert", src=source, index_row=0, index_col=0, dst=target
        )


def widened(source: Tile | Number, shape: Shape, dtype: str) -> Tile:
    """A row-major tile of this shape, which is `source` itself if it is one."""
    if isinstance(source, Tile) and same_shape(source.shape, shape):
        return row_major(source)
    made = new_tile(shape, dtype, as_row=True)
    spread(made, source)
    return made


def assign(source: Tile | Number, out: Tile) -> Tile:
    """`out[...] = source`, which broadcasts and converts."""
    (source,) = operands_of(source)
    if isinstance(source, Tile) and source.type.dtype != out.type.dtype:
        return _convert(source, out.type.dtype, out)
    if isinstance(source, Tile) and source.ssa is out.ssa:
        return out
    return compute([source], out, spread)


def _convert(source: Tile, dtype: str, out: Tile | None, modes: _Modes = _USUAL) -> Tile:
    for between in route(source.type.dtype, dtype, tracer().arch)[:-1]:
        source = _convert_once(source, between, None, modes)
    return _convert_once(source, dtype, out, modes)


def _convert_once(source: Tile, dtype: str, out: Tile | None, modes: _Modes) -> Tile:
    def work(target: Tile, tile: Tile) -> None:
        _cast(target, widened(tile, target.shape, tile.type.dtype), modes)

    return compute([source], out, work, dtype, in_place=False)


def _cast(target: Tile, source: Tile, modes: _Modes = _USUAL) -> None:
    """The op takes tiles of one size. That of the narrower type is kept, since it is the harder to move."""
    narrower = min(source, target, key=lambda tile: (tile.type.element_size, tile.type.dtype))
    room = tile_type(narrower.type.shape, narrower.type.dtype, Space.VEC).shape
    before, after = (
        tile
        if tile.type.shape == room or source.type.shape == target.type.shape
        else new_tile(room, tile.type.dtype).narrowed(tile.shape)
        for tile in (source, target)
    )
    if before is not source:
        _move(before, source)
    to_integer = DTYPES[source.type.dtype].is_float and not DTYPES[target.type.dtype].is_float
    rounding = modes.rounding or ("TRUNC" if to_integer else "RINT")
    emit("pto.tcvt", src=before, dst=after, rmode=rounding, sat_mode="ON" if modes.saturates else None)
    if after is not target:
        _move(target, after)


@rowwise
def astype(
    tile: Tile, dtype: object, *, out: Any = None, rounding: str | None = None, saturate: bool = False
) -> Tile:
    """A new tile, or `out`. By default it rounds to the nearest float, and to an integer towards 0."""
    name, source = spelling(dtype), expect_tile(tile, Space.VEC).type.dtype
    if rounding is not None and rounding not in list(_ROUNDINGS):
        raise mistake(
            f"expected rounding to be {either([*map(repr, _ROUNDINGS)])}, got {described(rounding)}"
        )
    if rounding == "odd" and (source, name) != ("f32", "f16"):
        raise mistake(f"only f32 to f16 rounds to odd, got {source} to {name}")
    if source == name:
        return compute([tile], out, spread)
    return _convert(tile, name, out, _Modes(_ROUNDINGS[rounding] if rounding else None, bool(saturate)))


@rowwise
def duplicate(tile: object) -> Tile:
    return compute([expect_tile(tile, Space.VEC)], None, spread)


def transpose(given: Array) -> Tile:
    """In mat, and for a row or a column, the same bytes; otherwise a copy. It cannot be written."""
    was_used = (storage := on_vector(given).storage).is_used
    tile = expect_tile(given, Space.VEC, Space.MAT)
    if tile.type.space is Space.MAT or tile.is_column or (tile.type.rows == 1 and static(tile.shape[0]) == 1):
        result = tile.flipped()
        result.frame = result.type
    else:
        result = new_tile(tile.shape[::-1], tile.type.dtype, as_row=True)
        with unless_empty(tile.shape):
            emit("pto.ttrans", src=tile, dst=result)
        storage.transposes.append(result.storage)
    storage.is_used = result.storage.is_used = was_used
    result.frozen = "it is a transpose"
    return result


def arange(start: object, count: int) -> Tile:
    """The i32 row `start, start + 1, ...`, of `count` elements."""
    result = new_tile((1, scalars.static_size(count, "the count")), "i32")
    emit("pto.tci", s=scalars.as_type(start, "i32"), dst=as_rows(result))
    return result


@rowwise
def unary(name: str, x: Tile, *, out: Tile | None = None) -> Tile:
    op = f"pto.t{name}"
    return compute(
        [expect_tile(x, Space.VEC)],
        out,
        lambda target, tile: emit(op, src=widened(tile, target.shape, tile.type.dtype), dst=target),
        in_place=cast(type[TileOp], class_named(op)).IN_PLACE,
    )


def _combine(name: str, target: Tile, lhs: Tile | Number, rhs: Any) -> None:
    def is_whole(operand: Tile | Number) -> bool:
        return isinstance(operand, Tile) and same_shape(operand.shape, target.shape)

    shape, dtype = target.shape, target.type.dtype
    if name in _COMMUTATIVE and is_whole(rhs) and not is_whole(lhs):
        lhs, rhs = rhs, lhs
    lhs = widened(lhs, shape, dtype)
    if not isinstance(rhs, Tile):
        op, rhs = f"{name}s", scalars.as_type(rhs, dtype)
    elif is_whole(rhs):
        op = name
    elif scalars.same(rhs.shape[0], shape[0]):
        op, rhs = f"rowexpand{name}", as_column(rhs)
    else:
        op, rhs = f"colexpand{name}", widened(rhs, (1, shape[1]), dtype)
    emit_in_order(f"pto.t{op}", [lhs, rhs, target])


def _binary(name: str, doc: str) -> Callable[..., Any]:
    @rowwise
    def function(x: object, y: object, *, out: Any = None) -> Any:
        operands = operands_of(x, y)
        if name in ("max", "min") and out is None and all(map(scalars.is_number, operands)):
            return scalars.extreme(name, *operands)
        if name == "div" and any(isinstance(t, Tile) and not DTYPES[t.type.dtype].is_float for t in operands):
            raise mistake("/ takes tiles of floats", "convert with .astype")
        return compute(operands, out, lambda target, lhs, rhs: _combine(name, target, lhs, rhs))

    function.__doc__ = f"{doc} Each is a tile or a number; the result is a new tile, or `out`."
    return function


def _unary(name: str, doc: str) -> Callable[..., Tile]:
    def function(x: Any, *, out: Tile | None = None) -> Any:
        if out is None and scalars.is_number(x) and is_on_threads():
            return of_number(name, x)
        return unary(name, x, out=out)

    function.__doc__ = f"{doc} The result is a new tile, or `out`."
    return function


add = _binary("add", "x + y.")
subtract = _binary("sub", "x - y.")
multiply = _binary("mul", "x * y.")
divide = _binary("div", "x / y.")
maximum = _binary("max", "The larger of x and y, which is a number if both are.")
minimum = _binary("min", "The smaller of x and y, which is a number if both are.")
exp = _unary("exp", "e to the power of each element.")
log = _unary("log", "The natural logarithm of each element.")
sqrt = _unary("sqrt", "The square root of each element.")
rsqrt = _unary("rsqrt", "1 / sqrt of each element.")


METHODS.update(
    add=add,
    subtract=subtract,
    multiply=multiply,
    divide=divide,
    unary=unary,
    astype=astype,
    transpose=transpose,
    row_major=row_major,
)
