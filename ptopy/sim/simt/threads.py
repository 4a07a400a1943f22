"""The threads of one launch, which step through blocks together, and the table of what ops mean there."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import prod
from typing import Any, TypeVar

import numpy as np
from xdsl.ir import Attribute, Block, Operation, SSAValue

from ptopy.dialects.pto.types import PtrType
from ptopy.dialects.utils.attributes import dtype_of
from ptopy.dialects.utils.locations import op_error
from ptopy.dialects.vpto.simt.bodies import space_of
from ptopy.sim.dtypes import Array, as_elements, held, numpy_dtype
from ptopy.sim.processor import Processor
from ptopy.sim.simt.memory import SharedMemory
from ptopy.sim.simt.ordering import Ordering
from ptopy.sim.simt.races import Kind
from ptopy.sim.simt.rows import as_bytes, fitted, from_bytes, lane_name, row_size
from ptopy.sim.simt.stack import Stack
from ptopy.sim.values import Pointer
from ptopy.target.simt import WARP

ThreadMeaning = Callable[["Threads", Any], None]
F = TypeVar("F", bound=ThreadMeaning)
Function = Callable[..., Any]

_MEANINGS: dict[type[Operation], ThreadMeaning] = {}


class Threads:
    """x * y * z threads, whose rows are padded to whole warps. With no `extents` it is the scalar unit alone.

    `launched` and `active` are masks over the rows. `serial` counts the launches of the core.
    """

    def __init__(self, core: Processor, extents: Sequence[int] = (), serial: int = 0) -> None:
        self.core = core
        self.serial = serial
        self.extents = extents
        self.numbers = np.arange(-(-prod(extents) // WARP) * WARP if extents else 1)
        self.launched = self.active = self.numbers < prod(extents)
        self.values: dict[SSAValue, Any] = {}
        self.memory = SharedMemory(core)
        self.ordering = Ordering(core, self.memory)
        self.stack = Stack(core, len(self.numbers))

    # Values

    def __getitem__(self, value: SSAValue) -> Any:
        """Its rows. A tile or a view is the same for all threads, and stays as the core holds it."""
        if value not in self.values:
            self.values[value] = self.spread(self.core[value], value.type)
        return self.values[value]

    def __setitem__(self, value: SSAValue, rows: Array) -> None:
        self.values[value] = fitted(rows, value.type)

    def bind(self, values: Sequence[SSAValue], contents: Sequence[object]) -> None:
        self.values.update(zip(values, contents, strict=True))

    def spread(self, content: Any, type_: Attribute) -> Any:
        """What the core holds, for every thread."""
        if isinstance(content, Pointer):
            content = self.core.machine.address_of(content.memory) + content.offset
        if not isinstance(content, int | float | np.ndarray):
            return content
        row = as_elements(content, numpy_dtype(lane_name(type_)))
        return np.broadcast_to(row, (len(self.numbers), *row.shape))

    def first_of(self, value: SSAValue) -> Any:
        """The first active thread's, as a Python number if it is a scalar or an address."""
        rows = self[value]
        if not isinstance(rows, np.ndarray):
            return rows
        row, dtype = rows[self.active.argmax()], dtype_of(value.type)
        return held(row, dtype) if dtype else row if np.ndim(row) else int(row)

    def core_value(self, value: SSAValue) -> Any:
        """As `first_of`, with a pointer located in its memory."""
        content, type_ = self.first_of(value), value.type
        if not isinstance(type_, PtrType):
            return content
        return Pointer(*self.core.machine.locate(self.core, type_.space, content), type_.dtype)

    # Memory

    @property
    def running(self) -> Array:
        """The numbers of the active threads."""
        return np.flatnonzero(self.active)

    @property
    def changes(self) -> int:
        """It grows whenever something happens that a waiting thread could see."""
        return self.memory.changes + self.stack.changes

    def load(self, pointer: Attribute, addresses: Array, result: SSAValue) -> None:
        """`pointer` is the type of the addresses."""
        running, size = self.running, row_size(result.type)
        content = np.zeros((len(self.numbers), size), np.uint8)
        if space := space_of(pointer):
            content[running] = self.memory.load(space, running, addresses[running], result.type, Kind.READS)
        else:
            content[running] = self.stack.load(running, addresses[running], size)
        self[result] = from_bytes(content, result.type)

    def store(self, pointer: Attribute, addresses: Array, value: SSAValue) -> None:
        running = self.running
        content = as_bytes(self[value][running])
        if space := space_of(pointer):
            self.memory.store(space, running, addresses[running], content, Kind.WRITES)
        else:
            self.stack.store(running, addresses[running], content)

    # Execution

    def run_block(self, block: Block) -> Operation | None:
        """Execute all but the terminator, which is returned. Some thread must be active."""
        steps, terminator = self.core.machine.enter(self.core, block)
        for step in steps:
            self.execute(step.op)
        return terminator

    def run_on_core(self, op: Operation) -> None:
        """For an op whose operands are the same in all active threads."""
        core = self.core
        for value in filter(self.values.__contains__, op.operands):
            rows = self[value]
            if isinstance(rows, np.ndarray) and (rows[self.active] != rows[self.active][0]).any():
                raise op_error(op, "has no meaning in the simulator where threads give it different operands")
            core[value] = self.core_value(value)
        core.machine.program.step(op).execute(core, op)
        self.bind(op.results, [self.spread(core[result], result.type) for result in op.results])

    def execute(self, op: Operation) -> None:
        self.core.op = op
        next(_MEANINGS[cls] for cls in type(op).__mro__ if cls in _MEANINGS)(self, op)


def on_threads(*classes: type[Operation]) -> Callable[[F], F]:
    """Register the meaning of these ops, or of all those of a base class."""

    def register(function: F) -> F:
        _MEANINGS.update(dict.fromkeys(classes, function))
        return function

    return register


def computes(*classes: type[Operation]) -> Callable[[Function], Function]:
    """Register a function of the op and its operands. Its result, or tuple of them, is `fitted`."""

    def define(function: Function) -> Function:
        @on_threads(*classes)
        def execute(threads: Threads, op: Operation) -> None:
            made = function(op, *(threads[value] for value in op.operands))
            for result, rows in zip(op.results, made if type(made) is tuple else (made,), strict=True):
                threads[result] = rows

        return function

    return define
