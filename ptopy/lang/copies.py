"""One `copy` for every pair of memories, which picks the op and clips tails."""

import math
from typing import Any

from ptopy.diagnostics import either
from ptopy.dialects.pto.tile_type import PADS
from ptopy.lang import scalars
from ptopy.lang.control import Branch, unless_empty
from ptopy.lang.dtypes import spelling
from ptopy.lang.elementwise import as_column, as_rows, assign, row_major
from ptopy.lang.indexing import most, same_shape, static
from ptopy.lang.places import described, mistake
from ptopy.lang.tensors import Tensor
from ptopy.lang.tiles import Tile, new_tile, space_named
from ptopy.lang.tracer import METHODS, DeviceValue, emit, tracer
from ptopy.target import DTYPES, Space

_PADS = {0: "zero", math.inf: "max", -math.inf: "min"}


def _space_of(given: object, role: str) -> Space:
    if not isinstance(given, Tensor | Tile):
        mend = "a number fills only a tile in vec; pto.full makes one to copy" * scalars.is_number(given)
        raise mistake(f"expected a tile or a tensor as the {role}, got {described(given)}", mend)
    given.check_in_scope()
    return Space.GM if isinstance(given, Tensor) else given.type.space


def _check_route(source: Space, target: Space) -> None:
    if source.core and target.core and source.core is not target.core:
        raise mistake(
            f"a copy cannot go from {source} to {target}, which is the other core's",
            "hand the tile over through a pto.fifo, or through a pto.workspace with a pto.flag",
        )
    # A tile in mat is boxed, and the library would store it only to a tensor that is boxed too.
    copies = [route for route in tracer().arch.copies if route != (Space.MAT, Space.GM)]
    if (source, target) not in copies:
        sources = [
            start
            for start, end in copies
            if end is target and start.core in (None, target.core or start.core)
        ]
        raise mistake(
            f"there is no copy from {source} to {target}",
            f"{target} is filled from {either(sources)}" if sources else f"only pto.matmul writes {target}",
        )


def _check_conversion(source: Tile, target: Tensor | Tile) -> None:
    """With no scale, the way out of acc only narrows floats."""
    held, to_tensor = source.type.dtype, isinstance(target, Tensor)
    allowed = ["f16", "bf16"] * (held == "f32") + [held] * (to_tensor or tracer().arch.is_a5)
    if spelling(target.dtype) not in allowed:
        offer = f"as {either(allowed)}" if allowed else "only to a tensor"
        raise _mismatch(source, target, f"{held} leaves acc {offer}; .astype converts it on a Vector core")


def copy(
    source: Any, target: Any, *, pad: float | None = None, relu: bool = False, atomic: bool = False
) -> None:
    """Copy between a slice of a tensor and a tile, or between tiles. `target[...] = source` does the same.

    `pad` fills what a clipped slice leaves of a tile: 0, `inf` or `-inf`. `relu` applies on the way out
    of acc, and `atomic` adds to a tensor.
    """
    into = _space_of(target, "target")
    start = Space.VEC if scalars.is_number(source) and into is Space.VEC else _space_of(source, "source")
    _check_route(start, into)
    target.check_writable()
    for name, is_given, is_possible, need in (
        ("pad", pad is not None, start is Space.GM, "from a tensor"),
        ("relu", relu, start is Space.ACC, "from acc"),
        ("atomic", atomic, into is Space.GM, "to a tensor"),
    ):
        if is_given and not is_possible:
            raise mistake(f"{name}= is only for a copy {need}")
    if start is Space.ACC:
        _check_conversion(source, target)
    options = {"relu_pre_mode": "normal_relu"} if relu else {}
    if start is Space.GM:
        _load(source.matrix(), target, pad)
    elif into is Space.GM:
        _store(source, target.matrix(), **options, **({"atomic_type": "atomic_add"} if atomic else {}))
    elif into is Space.VEC:
        assign(source, target)
    else:
        _move(source, target, **options)


def load(source: object, space: str = "vec", *, pad: float | None = None) -> Tile:
    """A new tile that holds a slice of a tensor.

    In vec it has the clipped shape, unless `pad` fills it out. In mat a tail is always filled with zeros.
    """
    if not isinstance(source, Tensor):
        raise mistake(f"expected a tensor to load, got {described(source)}")
    memory, matrix = space_named(space), source.matrix()
    _check_route(Space.GM, memory)
    rows, cols = matrix.shape if memory is Space.VEC and pad is None else map(most, matrix.asked)
    made = new_tile((rows, cols), matrix.element, memory, as_row=not _is_dense_column(matrix))
    _load(matrix, made, pad)
    return made


def _mismatch(source: DeviceValue, target: DeviceValue, mend: str = "") -> Exception:
    return mistake(f"cannot copy {source!r} to {target!r}", mend)


def _was_asked_for(tile: Tile, tensor: Tensor) -> bool:
    """Whether on each axis the tile has the slice's extent, clipped or not."""
    return all(
        scalars.same(extent, clipped) or scalars.same(extent, most(asked))
        for extent, clipped, asked in zip(tile.shape, tensor.shape, tensor.asked, strict=True)
    )


def _is_dense_column(tensor: Tensor) -> bool:
    """Only then can a copy take it in one run."""
    return static(tensor.asked[1]) == 1 and (tensor.strides[0] == 1 or static(tensor.shape[0]) == 1)


def _check_limits(tensor: Tensor, tile: Tile) -> None:
    arch, rows, pitch = tracer().arch, most(tensor.shape[0]), tensor.strides[0]
    if tile.type.space is Space.VEC and not tile.is_column and rows > arch.most_vec_copy_rows:
        raise mistake(f"a copy on {arch} moves at most {arch.most_vec_copy_rows} rows, got {rows}")
    if tile.type.space is Space.MAT and static(tensor.shape[0]) != 1 and pitch > arch.most_mat_load_pitch:
        raise mistake(
            f"on {arch} the rows of a load into mat are at most {arch.most_mat_load_pitch} elements apart, "
            f"but those of '{tensor.name}' are {pitch} apart",
            "keep the tensor transposed, and multiply by the tile's .T",
        )


def _transfer_in(source: Tensor, target: Tile) -> None:
    _check_limits(source, target)
    with unless_empty(source.shape):
        emit("pto.tload", src=source.view(as_column=target.is_column), dst=target.narrowed(source.shape))


def _load(source: Tensor, target: Tile, pad: float | None) -> None:
    in_mat = target.type.space is Space.MAT
    if pad is not None and (not isinstance(pad, int | float) or pad not in _PADS or (in_mat and pad)):
        raise mistake(
            f"expected pad to be {'0 in mat' if in_mat else '0, inf or -inf'}, got {described(pad)}"
        )
    if source.element != target.type.dtype:
        raise _mismatch(source, target, "a load does not convert: load first, and then call .astype")
    if not _was_asked_for(target, source):
        raise _mismatch(source, target)
    if in_mat:
        _load_boxes(source, target)
        return
    is_clipped = not same_shape(source.shape, target.shape)
    if is_clipped and pad is None:
        raise _mismatch(source, target, "the slice may be clipped: give pad=, or let pto.load make the tile")
    # A load writes whole blocks of 32 bytes, and cannot gather a column.
    if (target.is_slice and (is_clipped or not target.fills_blocks)) or (
        target.is_column and not _is_dense_column(source)
    ):
        _load(source, staged := new_tile(target.shape, source.element, as_row=True), pad)
        assign(staged, target)
    elif pad is not None and is_clipped:
        _transfer_in(source, tail := new_tile(source.shape, source.element, as_row=not target.is_column))
        fill_around(tail, target, pad)
    else:
        _transfer_in(source, target)


def _load_boxes(source: Tensor, target: Tile) -> None:
    if target.is_slice:
        raise _mismatch(source, target, "a slice in mat is only copied to left or right")
    with Branch(scalars.compare("lt", sum(source.shape), sum(target.type.shape))).then():
        emit("pto.texpands", scalar=scalars.as_type(0, source.element), dst=target)
    _transfer_in(source, target)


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


def _store(source: Tile, target: Tensor, **options: Any) -> None:
    if source.type.space is not Space.ACC and source.type.dtype != target.element:
        raise _mismatch(source, target, "only a store from acc converts: call .astype first")
    if not _was_asked_for(source, target):
        is_turned = static(source.shape[1]) == static(target.shape[0]) == 1
        raise _mismatch(source, target, "one axis makes a row: store the column's .T" * is_turned)
    source = source if _is_dense_column(target) else row_major(source)
    _check_limits(target, source)
    with unless_empty(target.shape):
        view = target.view(as_column=source.is_column)
        emit("pto.tstore", src=source.narrowed(target.shape), dst=view, **options)


def _move(source: Tile, target: Tile, **options: Any) -> None:
    """Between the memories of the Cube core."""
    converts = source.type.space is Space.ACC
    if (
        source.shape != target.shape
        or target.is_slice
        or not (converts or source.type.dtype == target.type.dtype)
    ):
        raise _mismatch(source, target)
    if source.is_slice:
        emit("pto.textract", src=source, index_row=source.corner[0], index_col=source.corner[1], dst=target)
    else:
        emit("pto.tmov", src=source, dst=target, **options)


METHODS.update(copy=copy)
