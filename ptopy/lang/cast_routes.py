"""The library converts only between some pairs of types, so other casts pass through a third."""

from collections.abc import Iterator

import numpy as np

from ptopy.lang.dtypes import BYTE_FLOATS
from ptopy.lang.places import mistake
from ptopy.sim.dtypes import numpy_dtype
from ptopy.target import DTYPES, Arch

_LAST_EXACT_INTEGER = {"f32": 1 << 24, "f16": 1 << 11, "bf16": 1 << 8}


def route(source: str, target: str, arch: Arch) -> list[str]:
    """The fewest types to convert to in turn, such that a value in range is rounded as in one step."""
    paths = [[source]]
    for path in paths:  # it grows
        for step in _next_types(path[-1], arch):
            if step == target:
                return [*path[1:], step]
            if step not in path and _may_pass_through(step, path, target):
                paths.append([*path, step])
    raise mistake(f"{arch} cannot convert {source} to {target}")


def _next_types(dtype: str, arch: Arch) -> Iterator[str]:
    yield from arch.conversions_of(dtype)
    if arch.is_a5:
        yield from BYTE_FLOATS if dtype == "f32" else ["f32"] * (dtype in BYTE_FLOATS)


def _may_pass_through(step: str, before: list[str], target: str) -> bool:
    if DTYPES[target].is_float:
        return step == "f32" or _holds(step, before[0])
    is_whole = not all(DTYPES[each].is_float for each in (*before, step))
    return _holds(step, before[0]) or (is_whole and _holds(step, target))


def _holds(wide: str, narrow: str) -> bool:
    """Whether each value of `narrow` is one of `wide`."""
    if DTYPES[narrow].is_float:
        return wide == "f32"
    values = np.iinfo(numpy_dtype(narrow))
    if DTYPES[wide].is_float:
        return bool(values.max <= _LAST_EXACT_INTEGER.get(wide, 0))
    room = np.iinfo(numpy_dtype(wide))
    return bool(room.min <= values.min and values.max <= room.max)
