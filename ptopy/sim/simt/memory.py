"""The loads and stores of threads in ub and gm."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from xdsl.ir import Attribute, Operation

from ptopy.dialects.utils.attributes import dtype_of
from ptopy.dialects.utils.locations import op_error
from ptopy.dialects.utils.packed import lane_count
from ptopy.sim.dtypes import Array, as_elements, numpy_dtype
from ptopy.sim.findings import unwritten_read
from ptopy.sim.processor import OutOfBounds, Processor
from ptopy.sim.simt.races import Access, Kind
from ptopy.sim.simt.rows import as_bytes, lane_name, row_size
from ptopy.sim.simt.shadow import Shadow, made_up
from ptopy.sim.values import Memory, Pointer
from ptopy.target import Space

_WIDEST_ACCESS = 8  # bytes; a wider one is made of several


class SharedMemory:
    """For one launch. `log` has the accesses since the last barrier.

    `changes` counts the stores that had an effect, and `guessing` are the loads that gave made-up data.
    """

    def __init__(self, core: Processor) -> None:
        self._core = core
        self.log: defaultdict[Memory, list[Access]] = defaultdict(list)
        self.changes = 0
        self.guessing: set[Operation] = set()
        self._shadows: defaultdict[Memory, Shadow] = defaultdict(Shadow)

    def load(self, space: Space, threads: Array, addresses: Array, type_: Attribute, kind: Kind) -> Array:
        """A row of bytes for each of the threads."""
        size = row_size(type_)
        content = np.empty((len(threads), size), np.uint8)
        for memory, rows, offsets in self._located(space, addresses, size, kind):
            self.log[memory].append(Access(self._core.op, kind, threads[rows], offsets, size))
            places = offsets[:, None] + np.arange(size)
            if memory.unwritten is not None and memory.unwritten[places].any():
                self._core.machine.report(unwritten_read(self._core.op, memory.name))
            content[rows] = (
                self._stand_ins(memory, places, type_) if memory.data is None else memory.data[places]
            )
        return content

    def store(self, space: Space, threads: Array, addresses: Array, content: Array, kind: Kind) -> None:
        """An update was logged as it loaded."""
        size = content.shape[1]
        for memory, rows, offsets in self._located(space, addresses, size, kind):
            places, stored = offsets[:, None] + np.arange(size), content[rows]
            if kind is Kind.WRITES:
                self.log[memory].append(Access(self._core.op, kind, threads[rows], offsets, size, stored))
            if memory.data is None:
                self.changes += not np.array_equal(self._shadows[memory].load(places), stored)
                self._shadows[memory].store(places, stored)
                continue
            if not memory.data.flags.writeable:
                raise op_error(self._core.op, f"writes {memory.name}, whose array is read-only")
            self.changes += not np.array_equal(memory.data[places], stored)
            memory.data[places] = stored
            if memory.unwritten is not None:
                memory.unwritten[places] = 0

    def _located(
        self, space: Space, addresses: Array, size: int, kind: Kind
    ) -> Iterator[tuple[Memory, Array, Array]]:
        """Each memory that the addresses lie in, with their rows and their offsets there."""
        core, pending = self._core, [np.arange(len(addresses))]
        for rows in pending:
            part = addresses[rows]
            least, most = int(part.min()), int(part.max())
            (memory, low), (other, high) = (core.machine.locate(core, space, each) for each in (least, most))
            if other is memory and high - low == most - least:
                offsets = part - (least - low)
                self._check(memory, offsets, size, kind)
                yield memory, rows, offsets
            else:
                pending += [rows[part <= (least + most) // 2], rows[part > (least + most) // 2]]

    def _check(self, memory: Memory, offsets: Array, size: int, kind: Kind) -> None:
        core, op = self._core, self._core.op
        low, high = int(offsets.min()), int(offsets.max())
        if memory.size is not None and (low < 0 or high + size > memory.size):
            at = Pointer(memory, low if low < 0 else high, "i8").view((size,)).footprint
            span = f"bytes {at.low} to {at.high} of {memory.name}, which has {memory.size}"
            problem = OutOfBounds(op, f"{kind} out of bounds: {span}", *op.operands)
            problem.footprint = at
            raise problem
        if (offsets % (unit := min(size, _WIDEST_ACCESS))).any():
            core.depart(
                f"{kind} {size} bytes at an address that is no multiple of {unit}", guessed=op.operands
            )

    def _stand_ins(self, memory: Memory, places: Array, type_: Attribute) -> Array:
        """What the threads stored, or else inputs of the checker."""
        core, machine = self._core, self._core.machine
        stored = self._shadows[memory].load(places)
        if (stored >= 0).all():
            self.guessing |= {core.op} if self.guessing else set()
            return stored
        dtype, offsets = numpy_dtype(lane_name(type_)), places[:, 0]
        if (scalar := dtype_of(type_)) and (offsets == offsets[0]).all():  # one input, as for the scalar unit
            number = machine.loaded(core, Pointer(memory, int(offsets[0]), scalar.name))
            fresh = as_bytes(as_elements(number, dtype)[None])
        elif isinstance(
            given := machine.loaded_by_threads(core, memory, int(places.min()), int(places.max()) + 1), int
        ):
            fresh = as_bytes(made_up(offsets[:, None] + np.arange(lane_count(type_)), given, dtype))
            self.guessing.add(core.op)
        else:
            fresh = given[places]
        return np.where(stored >= 0, stored, fresh)
