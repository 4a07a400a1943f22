"""The arrays that a caller gave, from which the checker takes the scalars that a kernel loads."""

from collections.abc import Mapping

from ptopy.sim.dtypes import Array, held, numpy_dtype
from ptopy.sim.events import Observer, Work
from ptopy.sim.values import Memory, Pointer
from ptopy.target import DTYPES


class GivenArrays(Observer):
    """For one trial. `arrays` are bytes, by the name of their memory."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._arrays = arrays
        self._overwritten: dict[str, tuple[int, int]] = {}  # the span of what tiles were stored to

    def work(self, event: Work) -> None:
        for written in (*event.writes, *event.scratch) if event.stored is None else ():
            if (name := written.memory.name) in self._arrays:
                low, high = self._overwritten.get(name, (written.low, written.high))
                self._overwritten[name] = min(low, written.low), max(high, written.high)

    def is_overwritten(self, pointer: Pointer) -> bool:
        low, high = self._overwritten.get(pointer.memory.name, (0, 0))
        return low < pointer.offset + DTYPES[pointer.dtype].size and pointer.offset < high

    def holding(self, memory: Memory, low: int, high: int) -> Array | None:
        """Its array, if that has these bytes and nothing was stored there."""
        data, (start, end) = self._arrays.get(memory.name), self._overwritten.get(memory.name, (0, 0))
        return None if data is None or low < 0 or high > len(data) or (start < high and low < end) else data

    def element(self, pointer: Pointer) -> int | float | None:
        """None where no array has it."""
        data, dtype = self._arrays.get(pointer.memory.name), DTYPES[pointer.dtype]
        if data is None or not 0 <= pointer.offset <= len(data) - dtype.size:
            return None
        return held(data[pointer.offset :][: dtype.size].view(numpy_dtype(pointer.dtype)).reshape(()), dtype)
