"""Stops a run at the first op that writes a NaN."""

import numpy as np

from ptopy.dialects import pto
from ptopy.dialects.utils.locations import op_error
from ptopy.sim.dtypes import is_opaque, numpy_dtype
from ptopy.sim.events import Observer, Work
from ptopy.sim.values import Footprint, Pointer, Tile, View
from ptopy.target import DTYPES, Space

_WRITE_RECORDS = (pto.TSort32Op, pto.TMrgSortOp)  # an index among their floats may look like a NaN


class NanStopper(Observer):
    """A load counts as a write, so a NaN in an input stops the run where it is first used."""

    def work(self, event: Work) -> None:
        for footprint in () if isinstance(event.op, _WRITE_RECORDS) else event.writes:
            dtype = _element_type(event, footprint)
            if dtype and (count := _nans_in(footprint, dtype)):
                is_load = any(each.memory.space is Space.GM for each in event.reads)
                cause = "it copies them from a tensor" * is_load
                many = "a NaN" if count == 1 else f"{count} NaNs"
                raise op_error(event.op, f"writes {many} on {event.core.name}", cause)


def _element_type(event: Work, footprint: Footprint) -> str | None:
    """That of the last operand that holds these bytes, since a destination follows its sources."""
    for buffer in (event.core.values.get(value) for value in reversed(event.op.operands)):
        is_there = isinstance(buffer, Tile | View | Pointer) and buffer.memory is footprint.memory
        if is_there and (not isinstance(buffer, Tile) or buffer.address <= footprint.low < buffer.end):
            name: str = buffer.dtype  # type: ignore[union-attr]
            return name if DTYPES[name].is_float and not is_opaque(name) else None
    return None


def _nans_in(footprint: Footprint, dtype: str) -> int:
    pattern, data, element = footprint.pattern, footprint.memory.data, numpy_dtype(dtype)
    if data is None:
        return 0
    counts, steps = zip(*pattern.axes, (pattern.length // element.itemsize, element.itemsize), strict=True)
    return int(np.isnan(np.ndarray(counts, element, data, footprint.low, steps)).sum())
