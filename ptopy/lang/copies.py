"""One `copy` for every pair of memories, which picks the op."""

import math
from typing import Any

from ptopy.diagnostics import either
from ptopy.lang import scalars
from ptopy.lang.dtypes import spelling
from ptopy.lang.elementwise import assign, astype, maximum, transpose
from ptopy.lang.halves import allocate, rowwise
from ptopy.lang.indexing import most, same_shape, static
from ptopy.lang.lanes import lanes
from ptopy.lang.placement import Choice, Site, choice_at, site_here
from ptopy.lang.places import described, mistake
from ptopy.lang.tensors import Picked, Tensor
from ptopy.lang.tiles import Array, Shape, Storage, Tile, current, new_tile, on_vector, space_named
from ptopy.lang.tracer import METHODS, DeviceValue, emit, tracer
from ptopy.lang.transfers import fits_mat, is_dense_column, load_into, mismatch, store
from ptopy.target import Space

_HALF_FLOATS = ["f16", "bf16"]


def _space_of(given: object, role: str) -> Space:
    if not isinstance(given, Tensor | Array):
        mend = "a number fills only a tile in vec; pto.full makes one to copy" * scalars.is_number(given)
        raise mistake(f"expected a tile or a tensor as the {role}, got {described(given)}", mend)
    DeviceValue.check_in_scope(given)
    return Space.GM if isinstance(given, Tensor) else given.type.space


def _check_route(source: Space, target: Space) -> None:
    if source.core and target.core and source.core is not target.core:
        raise mistake(
            f"a copy cannot go from {source} to {target}, which is the other core's",
            "a tile of vec can be a factor as it is, and a product can be used as a tile of vec",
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
    allowed = _HALF_FLOATS * (held == "f32") + [held] * (to_tensor or tracer().arch.is_a5)
    if spelling(target.dtype) not in allowed:
        offer = f"as {either(allowed)}" if allowed else "only to a tensor"
        raise mismatch(source, target, f"{held} leaves acc {offer}; .astype converts it on a Vector core")


def copy(
    source: Any,
    target: Any,
    *,
    pad: float | None = None,
    relu: bool = False,
    atomic: bool = False,
    scale: object = None,
) -> None:
    """Copy between a slice of a tensor and a tile, or between tiles. `target[...] = source` does the same.

    `pad` fills what a clipped slice leaves of a tile: 0, `inf` or `-inf`. `relu` and `scale` apply on the
    way out of acc, and `atomic` adds to a tensor.
    """
    source, target = _met(load(source) if isinstance(source, Picked) else current(source), current(target))
    into = Space.GM if isinstance(target, Picked) else _space_of(target, "target")
    is_plain = pad is None and scale is None and not (relu or atomic)
    if is_plain and into in (Space.VEC, Space.ACC) and is_zero(source):
        _clear(target, source)
        return
    if is_plain and into is Space.ACC and source is target:
        return
    start = Space.VEC if scalars.is_number(source) and into is Space.VEC else _space_of(source, "source")
    _check_route(start, into)
    is_sum = start is Space.ACC or (isinstance(source, Array) and source.storage.is_sum)
    for name, is_given, is_possible, need in (
        ("pad", pad is not None, start is Space.GM, "from a tensor"),
        ("relu", relu, is_sum, "from acc"),
        ("atomic", atomic, into is Space.GM, "to a tensor"),
        ("scale", scale is not None, (start, into) == (Space.ACC, Space.GM), "from acc to a tensor"),
    ):
        if is_given and not is_possible:
            raise mistake(f"{name}= is only for a copy {need}")
    if is_sum and start is Space.VEC:  # it has left acc, so the Vector cores do what the way out would
        source = maximum(source, 0) if relu else source
        narrows = isinstance(target, Tensor) and source.type.dtype == "f32" and target.element in _HALF_FLOATS
        source = astype(source, target.dtype) if narrows else source
    if isinstance(target, Picked):
        METHODS["store_picked"](source, *target, atomic=atomic)
        return
    source, target = (each.matrix() if isinstance(each, Tensor) else each for each in (source, target))
    options: dict[str, object] = {"atomic_type": "atomic_add"} if atomic else {}
    if Space.VEC in (start, into):
        _copy_rows(source, target, pad, options)
        return
    target.check_writable()
    options |= {"relu_pre_mode": "normal_relu"} if relu else {}
    if scale is not None:
        options |= METHODS["scale_operand"](scale, source, target.element)
    elif start is Space.ACC:
        _check_conversion(source, target)
    if start is Space.GM:
        load_into(source, target, pad)
    else:
        (store if into is Space.GM else _move)(source, target, **options)


def is_zero(given: object) -> bool:
    """-0.0 is not what a cleared tile holds."""
    return isinstance(given, int | float) and given == 0 and math.copysign(1, given) > 0


def _clear(tile: Array, zero: float) -> None:
    """A whole tile that has held nothing else may start a sum in acc."""
    storage = tile.storage
    is_fresh = tile.site is not None and (storage.holds_zeros or storage.written_at < 0)
    if tile.type.space is Space.ACC:
        METHODS["clear"](tile)
    else:
        _copy_rows(zero, tile, None, {})
    storage.holds_zeros = is_fresh and None not in map(static, tile.shape)


def _met(source: Any, target: Any) -> tuple[Any, Any]:
    """A tile of acc goes to the Vector cores, if only they can make the copy."""
    spaces = [each.type.space if isinstance(each, Array) else None for each in (source, target)]
    if spaces[1] is Space.ACC and target.site is not None and source is not target and not is_zero(source):
        return on_vector(source), on_vector(target)
    is_scattered = isinstance(target, Picked) or (isinstance(target, Tensor) and not target.matrix().has_runs)
    return (on_vector(source) if is_scattered or spaces[1] is Space.VEC else source), target


@rowwise
def _copy_rows(source: Any, target: Any, pad: float | None, options: dict[str, object]) -> Tile | None:
    target.check_writable()
    if isinstance(target, Tensor):
        store(source, target, **options)
        return None
    if isinstance(source, Tensor):
        load_into(source, target, pad)
    else:
        assign(source, target)
    return target  # type: ignore[no-any-return]


class Loads(list[tuple[Site, Storage, bool]]):
    """The loads into vec, each with whether mat could have taken it."""

    def choices(self) -> dict[Site, Choice]:
        """A tile that is only multiplied need not pass through the Vector cores."""
        verdicts: dict[Site, bool] = {}
        for site, storage, fits in self:
            forms = [storage]
            for each in forms:  # it grows
                forms += each.transposes
            is_factor = any(each.is_factor for each in forms) and not any(each.is_used for each in forms)
            verdicts[site] = verdicts.get(site, True) and fits and is_factor
        return {site: Choice.MAT for site, verdict in verdicts.items() if verdict}


def load(source: object, space: str = "vec", *, pad: float | None = None) -> Tile:
    """A new tile that holds a slice of a tensor.

    In vec it has the clipped shape, unless `pad` fills it out. In mat a tail is always filled with zeros.
    """
    memory, site = space_named(space), site_here("load")
    if isinstance(source, Picked) and memory is Space.VEC and pad is None:
        return METHODS["load_picked"](*source)  # type: ignore[no-any-return]
    if not isinstance(source, Tensor):
        mend = "what a tile of indices picks goes to vec, with no pad" * isinstance(source, Picked)
        raise mistake(f"expected a tensor to load, got {described(source)}", mend)
    _check_route(Space.GM, memory)
    matrix, is_users = source.matrix(), lanes().half is None
    rows, cols = matrix.shape if memory is Space.VEC and pad is None else map(most, matrix.asked)
    if memory is Space.MAT or (is_users and choice_at(site) is Choice.MAT):
        return _load_into_mat(matrix, (rows, cols), pad)
    made = allocate((rows, cols), matrix.element, as_row=not is_dense_column(matrix))
    _copy_rows(matrix, made, pad, {})
    made.storage.is_used = False
    if is_users:
        tracer().part(Loads).append((site, made.storage, fits_mat(matrix) and not pad))
    return made


def _load_into_mat(matrix: Tensor, shape: Shape, pad: float | None) -> Tile:
    if not matrix.has_runs and matrix.T.has_runs:
        return transpose(_load_into_mat(matrix.T, shape[::-1], pad))
    load_into(matrix, made := new_tile(shape, matrix.element, Space.MAT), pad)
    return made


def _move(source: Tile, target: Tile, **options: Any) -> None:
    """Between the memories of the Cube core."""
    converts = source.type.space is Space.ACC
    if (
        not same_shape(source.shape, target.shape)
        or target.is_slice
        or not (converts or source.type.dtype == target.type.dtype)
    ):
        raise mismatch(source, target)
    if source.is_slice:
        emit("pto.textract", src=source, index_row=source.corner[0], index_col=source.corner[1], dst=target)
    else:
        emit("pto.tmov", src=source, dst=target, **options)


METHODS.update(copy=copy)
