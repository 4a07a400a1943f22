"""NumPy's subscripts, on extents that may be known only at run time."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from ptopy.lang.guards import Subscript
from ptopy.lang.places import described, here, mistake
from ptopy.lang.scalars import Integer, Scalar, bounds_of, ceildiv, extreme, integer, reaches_bounds, same
from ptopy.lang.tracer import tracer


class Cut(NamedTuple):
    """What one subscript takes of an axis. `extent` is `asked` clipped to the axis, or None for an index."""

    axis: int | None  # None for a new axis
    start: Integer
    extent: Any
    asked: Any
    step: int = 1
    subscript: Subscript | None = None  # to check, where the bounds do not show that it is inside


def cuts_of(subscript: object, shape: Sequence[Integer], asked: Sequence[Integer]) -> list[Cut]:
    items = list(subscript) if isinstance(subscript, tuple) else [subscript]
    dots = [index for index, item in enumerate(items) if item is ...]
    missing = len(shape) - sum(item is not None and item is not ... for item in items)
    if missing < 0 or len(dots) > 1:
        raise mistake(f"too many subscripts for the shape {shape_text(shape)}")
    at = dots[0] if dots else len(items)
    items[at : at + 1] = [slice(None)] * missing
    axes = iter(range(len(shape)))
    return [
        Cut(None, 0, 1, 1) if item is None else _cut(item, axis := next(axes), shape[axis], asked[axis])
        for item in items
    ]


def _position(given: object, whole: Integer) -> Any:
    """Only an integer that is known while tracing counts from the end."""
    position = integer(given, "an integer or a slice as a subscript")
    if isinstance(position, int):
        return position + whole if position < 0 else position
    low, high = bounds_of(position)
    is_negated = position.offset <= 0 and all(factor < 0 for factor in position.terms.values())
    if low < 0 and (high < 0 or is_negated or reaches_bounds(position)) and not tracer().scope.never_runs:
        raise mistake(
            f"this run-time subscript {'is negated' if math.isinf(low) else f'goes down to {low}'}, "
            "but only a Python integer counts from the end",
            "add the extent of the axis, bound it with pto.maximum, or put this under pto.when",
        )
    return position


def _cut(item: object, axis: int, whole: Integer, asked: Integer) -> Cut:
    if not isinstance(item, slice):
        low, high = bounds_of(index := _position(item, whole))
        reached = high if reaches_bounds(index) else low
        if (high < 0 or reached >= bounds_of(whole)[1]) and not tracer().scope.never_runs:
            named = f"index reaches {reached}, which" if isinstance(index, Scalar) else f"index {item}"
            raise mistake(f"the {named} is outside axis {axis}, which has {extent_text(whole)}")
        is_inside = low >= 0 and bounds_of(whole - index)[0] > 0
        return Cut(axis, index, None, None, 1, None if is_inside else Subscript(index, whole, axis, here()))
    step = 1 if item.step is None else integer(item.step, "an integer as the step")
    if not isinstance(step, int) or not step:
        raise mistake(f"expected the step to be a Python integer other than 0, got {described(item.step)}")
    if step < 0:
        return _backwards(item, axis, whole, step)
    start = 0 if item.start is None else _position(item.start, whole)
    start = start if isinstance(item.start, Scalar) and item.start.terms else extreme("max", start, 0)
    wanted = extreme("max", (asked if item.stop is None else _position(item.stop, whole)) - start, 0)
    extent = whole if item.start is item.stop is None else clipped(start, wanted, whole)
    extent, wanted = (ceildiv(each, step) for each in (extent, wanted))
    subscript = None if bounds_of(start)[0] >= 0 else Subscript(start, None, axis, here())
    return Cut(axis, start, wanted if tracer().scope.never_runs else extent, wanted, step, subscript)


def _backwards(item: slice, axis: int, whole: Integer, step: int) -> Cut:
    if item.start is item.stop is None:
        return Cut(axis, whole - 1, ceildiv(whole, -step), ceildiv(whole, -step), step)
    ends = [None if each is None else integer(each) for each in (item.start, item.stop)]
    if any(isinstance(each, Scalar) for each in (whole, *ends)):
        raise mistake("a slice with a negative step takes all of its axis, or needs Python integers for it")
    taken = range(whole)[ends[0] : ends[1] : step]
    return Cut(axis, max(taken.start, 0), len(taken), len(taken), step)


def clipped(start: Integer, count: Integer, whole: Integer) -> Any:
    """How many of `count` elements from `start` on an axis has."""
    return extreme("max", extreme("min", count, whole - start), 0)


def most(extent: object) -> int:
    """The largest that an extent can be, which is what a tile must have room for."""
    high = bounds_of(extent)[1]
    if math.isinf(high):
        raise mistake(
            "this extent has no known limit, so no tile can hold it",
            "bound it with pto.minimum, or give its pto.Dynamic most=",
        )
    return int(high)


def static(extent: Integer) -> int | None:
    return extent if isinstance(extent, int) else None


def same_shape(one: Sequence[object], other: Sequence[object]) -> bool:
    return len(one) == len(other) and all(map(same, one, other))


def extent_text(extent: Integer) -> str:
    if not isinstance(extent, Scalar):
        return str(extent)
    high = bounds_of(extent)[1] if extent.scope.is_open else math.inf
    return "?" if math.isinf(high) else f"up to {high}"


def shape_text(shape: Sequence[Integer]) -> str:
    return f"({', '.join(map(extent_text, shape))})"
