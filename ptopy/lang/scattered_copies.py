"""Copies that no one load or store makes: of rows whose elements lie apart, and by a tile of indices."""

from typing import Any

from ptopy.lang import scalars
from ptopy.lang.control import counted_loop, unless_empty
from ptopy.lang.copies import copy, load
from ptopy.lang.elementwise import assign, transpose
from ptopy.lang.gathers import checked_indices
from ptopy.lang.halves import whole
from ptopy.lang.indexing import same_shape, shape_text, static
from ptopy.lang.lanes import once
from ptopy.lang.places import mistake
from ptopy.lang.scalars import Integer
from ptopy.lang.tensors import Tensor
from ptopy.lang.tiles import Tile, expect_tile, new_tile
from ptopy.lang.tracer import METHODS, emit
from ptopy.lang.transfers import store
from ptopy.target import Core, Space

_LONGEST_SPANNED_STEP = 4  # up to this, what lies between the elements is loaded too


def load_apart(source: Tensor) -> Tile:
    (rows, cols), step = source.shape, static(source.strides[1])
    if source.T.has_runs:
        return transpose(load(source.T))
    if step is not None and step <= _LONGEST_SPANNED_STEP:
        span = scalars.extreme("max", (cols - 1) * step + 1, 0)
        return load(source.reshaped((rows, span), (source.strides[0], 1)))[:, ::step].narrowed(source.shape)  # type: ignore[no-any-return]
    result = new_tile(source.shape, source.element)
    with counted_loop(0, rows) as row:
        assign(load_apart(source[row].matrix()), result[row])
    return result


def store_apart(source: Tile, target: Tensor, **options: object) -> None:
    source = source.narrowed(target.shape)
    if target.T.has_runs:
        store(transpose(source), target.T, **options)
        return
    with counted_loop(0, target.shape[0]) as row:
        store_apart(source[row], target[row].matrix(), **options)


def _count(indices: Tile, table: Tensor) -> tuple[Integer, bool]:
    """How many rows they pick, and whether they are a row themselves."""
    is_row = static(indices.shape[0]) == 1
    if len(table.shape) != 2 or not (is_row or static(indices.shape[1]) == 1):
        raise mistake(
            f"cannot index {table!r} by {indices!r}",
            "a row or a column of indices picks rows of a matrix, and any tile picks elements of one axis",
        )
    return indices.shape[is_row], is_row


def _elements(table: Tensor, indices: Tile, *, writes: bool) -> dict[str, Any]:
    if static(table.strides[0]) != 1:
        raise mistake(f"to pick single elements, those of '{table.name}' must be adjacent")
    table.access(Core.VECTOR, writes=writes)
    places = assign(indices, new_tile(indices.shape, "i32", as_row=True))
    return {"mem": table.matrix().view(), "idx": places, "coalesce": "elem"}


@whole
def load_picked(table: Tensor, given: Tile) -> Tile:
    """Rows go one at a time, as in the A2/A3 library, so the table may be any slice."""
    indices = checked_indices(given, table.shape[0], 0, f"'{table.name}'")
    if len(table.shape) == 1:
        result = new_tile(indices.shape, table.element, as_row=True)
        with unless_empty(indices.shape):
            emit("pto.mgather", **_elements(table, indices, writes=False), dst=result)
        return result
    count, is_row = _count(indices, table)
    result = new_tile((count, table.shape[1]), table.element, as_row=True)
    with counted_loop(0, count) as row:
        copy(table[indices[(0, row) if is_row else (row, 0)]], result[row])
    return result


@whole
def store_picked(given: Tile, table: Tensor, picks: Tile, *, atomic: bool) -> None:
    source, indices = (
        expect_tile(given, Space.VEC),
        checked_indices(picks, table.shape[0], 0, f"'{table.name}'"),
    )
    table.check_writable()
    shape = indices.shape if len(table.shape) == 1 else (_count(indices, table)[0], table.shape[1])
    if not same_shape(source.shape[:1], shape[:1]) or source.type.dtype != table.element:
        raise mistake(f"cannot copy {source!r} to {shape_text(shape)} {table.element} of '{table.name}'")
    if len(table.shape) == 1:
        values = assign(source, new_tile(shape, table.element, as_row=True))
        with unless_empty(shape), once():
            fields = _elements(table, indices, writes=True)
            emit("pto.mscatter", src=values, **fields, scatter_atomic_op="add" if atomic else None)
        return
    source = (
        assign(source, new_tile(source.shape, table.element, as_row=True)) if source.is_column else source
    )
    with counted_loop(0, shape[0]) as row:
        copy(source[row], table[indices[(0, row) if _count(indices, table)[1] else (row, 0)]], atomic=atomic)


METHODS.update(
    load_apart=load_apart, store_apart=store_apart, load_picked=load_picked, store_picked=store_picked
)
