"""Values as arrays with a row for each thread. A packed value has a column for each lane."""

import numpy as np
from xdsl.dialects.builtin import VectorType
from xdsl.ir import Attribute

from ptopy.dialects.utils.attributes import dtype_of
from ptopy.dialects.utils.packed import lane_count, lane_type
from ptopy.sim.dtypes import Array, numpy_dtype


def lane_name(type_: Attribute) -> str:
    """The key of `DTYPES` for its numbers. Anything that is no number is an address."""
    lane = dtype_of(lane_type(type_))
    return lane.name if lane else "i64"


def row_size(type_: Attribute) -> int:
    return numpy_dtype(lane_name(type_)).itemsize * lane_count(type_)


def as_bytes(rows: Array) -> Array:
    return np.ascontiguousarray(rows).reshape(len(rows), -1).view(np.uint8)


def from_bytes(content: Array, type_: Attribute) -> Array:
    name = lane_name(type_)
    rows = np.ascontiguousarray(content & 1 if name == "i1" else content).view(numpy_dtype(name))
    return rows if isinstance(type_, VectorType) else rows[:, 0]


def signed(integers: Array) -> Array:
    """As int64. A signed i1 is 0 or -1."""
    wide = integers.astype(np.int64)
    return -wide if integers.dtype == np.bool_ else wide


def unsigned(integers: Array) -> Array:
    """As uint64."""
    return integers.view(f"u{integers.itemsize}").astype(np.uint64)


def fitted(numbers: Array, type_: Attribute) -> Array:
    """Integers wrap, and floats are rounded."""
    name = lane_name(type_)
    is_bit = name == "i1" and numbers.dtype != np.bool_
    return (numbers & 1 if is_bit else numbers).astype(numpy_dtype(name), copy=False)


def chosen(mask: Array, then: Array, otherwise: Array) -> Array:
    return np.where(mask if then.ndim == 1 else mask[:, None], then, otherwise)
