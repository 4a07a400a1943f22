"""Loads and stores of a matrix in GM, which clip tails and keep to the limits of the library."""

from __future__ import annotations

import math
from contextlib import nullcontext
from typing import Any

from ptopy.dialects.pto.tile_type import PADS
from ptopy.lang import scalars
from ptopy.lang.control import Branch, unless_empty
from ptopy.lang.elementwise import as_column, as_rows, assign, row_major
from ptopy.lang.guards import require_at_most
from ptopy.lang.indexing import most, same_shape, static
from ptopy.lang.lanes import once
from ptopy.lang.places import described, mistake
from ptopy.lang.tensors import Tensor
from ptopy.lang.tiles import Shape, Tile, new_tile
from ptopy.lang.tracer import METHODS, DeviceValue, emit, tracer
from ptopy.target import DTYPES, Core, Space

_PADS = {0: "zero", math.inf: "max", -math.inf: "min"}


def mismatch(source: DeviceValue, target: DeviceValue, mend: str = "") -> Exception:
    return mistake(f"cannot copy {source!r} to {target!r}", mend)


def was_asked_for(shape: Shape, tensor: Tensor) -> bool:
    """Whether on each axis a tile has the slice's extent, clipped or not."""
    return all(
        any(scalars.same(extent, each) for each in (clipped, asked))
        or static(extent) in (scalars.bounds_of(clipped)[1], scalars.bounds_of(asked)[1])
        for extent, clipped, asked in zip(shape, tensor.shape, tensor.asked, strict=True)
    )


def is_dense_column(tensor: Tensor) -> bool:
    """Only then can a copy take it in one run."""
    return static(tensor.asked[1]) == 1 and (static(tensor.strides[0]) == 1 or static(tensor.shape[0]) == 1)


def fits_mat(matrix: Tensor) -> bool:
    runs = matrix if matrix.has_runs else matrix.T
    pitch = static(runs.strides[0]) or 0
    return runs.has_runs and (static(runs.shape[0]) == 1 or pitch <= tracer().arch.most_mat_load_pitch)


def _check_limits(tensor: Tensor, tile: Tile) -> None:
    arch, rows, pitch = tracer().arch, most(tensor.shape[0]), tensor.strides[0]
    if tile.type.space is Space.VEC and not tile.is_column and rows > arch.most_vec_copy_rows:
        raise mistake(f"a copy on {arch} moves at most {arch.most_vec_copy_rows} rows, got {rows}")
    if tile.type.space is not Space.MAT or static(tensor.shape[0]) == 1 or arch.is_a5:
        return
    limit = f"on {arch} the rows of a load into mat are at most {arch.most_mat_load_pitch} elements apart"
    message = [f"{limit}, but those of '{tensor.name}' are ", pitch, " apart"]
    if static(pitch) is None:
        require_at_most(pitch, int(arch.most_mat_load_pitch), message)
    elif pitch > arch.most_mat_load_pitch:
        raise mistake("".join(map(str, message)), "keep the tensor transposed, and multiply by the tile's .T")


def transfer_in(source: Tensor, target: Tile) -> None:
    _check_limits(source, target)
    with unless_empty(source.shape):
        source.access(target.type.space.core, writes=False)
        emit("pto.tload", src=source.view(as_column=target.is_column), dst=target.narrowed(source.shape))


def load_into(source: Tensor, target: Tile, pad: float | None) -> None:
    in_mat = target.type.space is Space.MAT
    if pad is not None and (not isinstance(pad, int | float) or pad not in _PADS or (in_mat and pad)):
        raise mistake(
            f"expected pad to be {'0 in mat' if in_mat else '0, inf or -inf'}, got {described(pad)}"
        )
    if source.element != target.type.dtype:
        raise mismatch(source, target, "a load does not convert: load first, and then call .astype")
    if not was_asked_for(target.shape, source):
        raise mismatch(source, target)
    if in_mat:
        _load_boxes(source, target)
        return
    is_clipped = not same_shape(source.shape, target.shape)
    if is_clipped and pad is None:
        raise mismatch(source, target, "the slice may be clipped: give pad=, or let pto.load make the tile")
    if not source.has_runs:
        found = METHODS["load_apart"](source)
        assign(found, target) if pad is None or not is_clipped else _fill_any(found, target, pad)
    # A load writes whole blocks of 32 bytes, and cannot gather a column.
    elif (target.is_slice and (is_clipped or not target.fills_blocks)) or (
        target.is_column and not is_dense_column(source)
    ):
        load_into(source, staged := new_tile(target.shape, source.element, as_row=True), pad)
        assign(staged, target)
    elif pad is not None and is_clipped:
        transfer_in(source, tail := new_tile(source.shape, source.element, as_row=not target.is_column))
        fill_around(tail, target, pad)
    else:
        transfer_in(source, target)


def _fill_any(source: Tile, target: Tile, pad: float) -> None:
    fill_around(row_major(source), padded := new_tile(target.shape, target.type.dtype, as_row=True), pad)
    assign(padded, target)


def _load_boxes(source: Tensor, target: Tile) -> None:
    if not source.has_runs:
        raise mismatch(source, target, "the elements of a row must be adjacent: load it into vec")
    if target.is_slice:
        raise mismatch(source, target, "a slice in mat is only copied to left or right")
    with Branch(scalars.compare("lt", sum(source.shape), sum(target.type.shape))).then():
        emit("pto.texpands", scalar=scalars.as_type(0, source.element), dst=target)
    transfer_in(source, target)


def fill_around(source: Tile, target: Tile, pad: float) -> None:
    """Put a tile in the corner of a larger one, and `pad` in the rest."""
    if pad and not DTYPES[target.type.dtype].is_float:
        raise mistake(f"expected pad to be 0 for {target.type.dtype}, got {pad}")
    if target.is_column:
        source, target = as_rows(as_column(source)), as_rows(target)
    branch = Branch(scalars.compare("gt", scalars.extreme("min", *source.shape), 0))
    with branch.then():
        padded = target.retyped(target.type.replace(pad=PADS.index(_PADS[pad])), target.type.shape)
        emit("pto.tfillpad", src=source, dst=padded)
    with branch.otherwise():
        assign(pad, target)


def store(source: Tile, target: Tensor, **options: Any) -> None:
    if source.type.space is not Space.ACC and source.type.dtype != target.element:
        raise mismatch(source, target, "only a store from acc converts: call .astype first")
    if not was_asked_for(source.shape, target):
        is_turned = static(source.shape[1]) == static(target.shape[0]) == 1
        raise mismatch(source, target, "one axis makes a row: store the column's .T" * is_turned)
    if not target.has_runs:
        METHODS["store_apart"](source, target, **options)
        return
    source = source if is_dense_column(target) else row_major(source)
    _check_limits(target, source)
    core = source.type.space.core
    with unless_empty(target.shape), once() if core is Core.VECTOR else nullcontext():
        target.access(core, writes=True)
        view = target.view(as_column=source.is_column)
        emit("pto.tstore", src=source.narrowed(target.shape), dst=view, **options)
