"""Tiles whose rows the two Vector cores share, and the ops that work on them unchanged.

An op that computes each row from the same row of its operands takes `@rowwise`. It is then called with this
core's rows of each tile and tensor. Any other op is safe too: the tiles that it uses stay whole.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any, ParamSpec, TypeVar, cast

from ptopy.lang import scalars
from ptopy.lang.indexing import clipped, static
from ptopy.lang.lanes import lane_index, lanes
from ptopy.lang.placement import unsteady
from ptopy.lang.row_plan import Step
from ptopy.lang.scalars import Integer
from ptopy.lang.tensors import Tensor
from ptopy.lang.tiles import Array, Shape, Tile, new_tile, on_vector
from ptopy.lang.tracer import METHODS, is_tracing
from ptopy.target import Space
from ptopy.target.units import BLOCK_BYTES

_P = ParamSpec("_P")
_T = TypeVar("_T")
_Work = Callable[[list[Any], Integer], Any]  # it takes the operands and the number of rows


class Halves(Array):
    """To the user it is the whole tile. `mine` has this core's rows."""

    def __init__(self, mine: Tile, rows: Integer) -> None:
        super().__init__(mine.ssa, (rows, mine.shape[1]), mine.storage)
        self.mine = mine


def my_count(rows: Integer, half: int) -> Integer:
    """The first core has up to `half` rows, and the second the rest."""
    return clipped(lane_index() * half, half, rows) if half else rows


def my_rows(tile: Array, half: int, count: Integer) -> Tile:
    mine = tile.mine if isinstance(tile, Halves) else cast(Tile, tile)
    if half and mine is tile:
        if (
            mine.is_column and half * mine.type.element_size % BLOCK_BYTES
        ):  # its second half starts inside a block
            mine = METHODS["row_major"](mine)
        mine = mine.cut((lane_index() * half, 0), (count, mine.shape[1]))
    return mine if scalars.same(mine.shape[0], count) else mine.narrowed((count, mine.shape[1]))


def _has_rows(given: object) -> bool:
    """One row is broadcast, so both cores need it."""
    return isinstance(given, Array) and given.type.space is Space.VEC and static(given.shape[0]) != 1


def _check_whole(given: Sequence[object]) -> None:
    if any(isinstance(each, Halves) for each in given):
        raise unsteady()


def _step(work: _Work, given: Sequence[Any], rows: Integer | None = None) -> Any:
    state, tiles = lanes(), [each for each in given if _has_rows(each)]
    rows = tiles[0].shape[0] if tiles else rows
    if rows is None or static(rows) == 1:
        return _whole_step(work, given)
    with state.in_step(half := state.next_half()):
        for tile in tiles:
            tile.check_in_scope()
        _check_whole(() if half else tiles)
        count = my_count(rows, half)

        def share(each: Any) -> Any:
            if half and isinstance(each, Tensor):
                return each.rows_from(lane_index() * half, half, rows, count)
            return my_rows(each, half, count) if half and _has_rows(each) else each

        shares = list(map(share, given))
        found = work(shares, count)
    results = found if isinstance(found, tuple) else () if found is None else (found,)
    state.steps.append(Step([each.storage for each in tiles], [each.storage for each in results]))
    older = [each.storage for each in given if isinstance(each, Array)]
    for result in results:
        result.storage.may_be_halved |= result.storage not in older
    state.needed_whole.update(each.storage for each in (*tiles, *results) if not each.storage.may_be_halved)

    def seen(result: Tile) -> Array:
        same = [each for each, mine in zip(given, shares, strict=True) if mine is result]
        return same[0] if same else Halves(result, rows) if half else result

    return tuple(map(seen, found)) if isinstance(found, tuple) else None if found is None else seen(found)


def _whole_step(work: _Work, given: Sequence[Any]) -> Any:
    _check_whole(given)
    for tile in (each for each in given if isinstance(each, Array)):
        tile.check_in_scope()
    with lanes().in_step(0):
        return work(list(given), 1)


def _as_step(function: Callable[_P, _T], step: Callable[[_Work, Sequence[Any]], Any]) -> Callable[_P, _T]:
    """A product among its arguments is handed over first."""
    plain: Callable[..., _T] = function

    @functools.wraps(function)
    def call(*arguments: _P.args, **keywords: _P.kwargs) -> _T:
        if not is_tracing() or lanes().half is not None:
            return function(*arguments, **keywords)

        def work(given: list[Any], _: Integer) -> _T:
            return plain(
                *given[: len(arguments)], **dict(zip(keywords, given[len(arguments) :], strict=True))
            )

        return cast(_T, step(work, [on_vector(each) for each in (*arguments, *keywords.values())]))

    return call


def rowwise(function: Callable[_P, _T]) -> Callable[_P, _T]:
    """It must return every tile that it writes."""
    return _as_step(function, _step)


def whole(function: Callable[_P, _T]) -> Callable[_P, _T]:
    """For an op that is made of others, so that the tiles between them are not halved."""
    return _as_step(function, _whole_step)


def along(axis: int, function: Callable[_P, _T]) -> Callable[_P, _T]:
    return rowwise(function) if axis else whole(function)


def allocate(shape: Shape, dtype: str, *, as_row: bool = False) -> Tile:
    """A tile in vec for the user, which the plan may halve."""
    if lanes().half is not None:
        return new_tile(shape, dtype, as_row=as_row)
    return cast(Tile, _step(lambda _, rows: new_tile((rows, shape[1]), dtype, as_row=as_row), (), shape[0]))
