"""The memory that each thread has to itself."""

from collections.abc import Iterator

import numpy as np
from xdsl.ir import Operation

from ptopy.sim.dtypes import Array
from ptopy.sim.findings import unwritten_read
from ptopy.sim.processor import Processor, UnfitValues

_SLOT_BITS = 32  # of an address; the bits above them number the allocations
_MOST_BYTES = 1 << 16  # of one allocation, for each thread
_UNWRITTEN = -1


class Stack:
    """An op that allocates again takes the same bytes, since threads cannot recurse."""

    def __init__(self, core: Processor, threads: int) -> None:
        self._core, self._threads = core, threads
        self._numbers: dict[Operation, int] = {}
        self._slots: dict[int, Array] = {}  # a row of bytes for each thread
        self.changes = 0

    def allocate(self, op: Operation, size: int, threads: Array) -> int:
        """The address of `size` bytes, which hold nothing for these threads."""
        if not 0 <= size <= _MOST_BYTES:
            message = f"takes {size} bytes of each thread's stack, and the simulator allows {_MOST_BYTES}"
            raise UnfitValues(op, message, *op.operands)
        number = self._numbers.setdefault(op, len(self._numbers) + 1)
        slot = self._slots.get(number, np.empty((self._threads, 0), np.int16))
        if (missing := size - slot.shape[1]) > 0 or number not in self._slots:
            slot = self._slots[number] = np.pad(slot, ((0, 0), (0, missing)), constant_values=_UNWRITTEN)
        slot[threads] = _UNWRITTEN
        return number << _SLOT_BITS

    def load(self, threads: Array, addresses: Array, size: int) -> Array:
        content = np.empty((len(threads), size), np.int16)
        for slot, rows, places in self._located(addresses, size):
            content[rows] = slot[threads[rows, None], places]
        if self._core.has_data and (content == _UNWRITTEN).any():
            self._core.machine.report(unwritten_read(self._core.op, "the stack"))
        return content.clip(0).astype(np.uint8)

    def store(self, threads: Array, addresses: Array, content: Array) -> None:
        for slot, rows, places in self._located(addresses, content.shape[1]):
            self.changes += not np.array_equal(slot[threads[rows, None], places], content[rows])
            slot[threads[rows, None], places] = content[rows]

    def _located(self, addresses: Array, size: int) -> Iterator[tuple[Array, Array, Array]]:
        numbers = addresses + (1 << _SLOT_BITS - 1) >> _SLOT_BITS
        for number in np.unique(numbers).tolist():
            rows, op = numbers == number, self._core.op
            offsets, slot = addresses[rows] - (number << _SLOT_BITS), self._slots.get(number)
            room = 0 if slot is None else slot.shape[1]
            if slot is None or offsets.min() < 0 or offsets.max() + size > room:
                low = int(offsets.min() if offsets.min() < 0 else offsets.max())
                message = f"is out of bounds: bytes {low} to {low + size} of an allocation of {room}"
                raise UnfitValues(op, message, *op.operands)
            yield slot, rows, offsets[:, None] + np.arange(size)
