"""One core: it steps through blocks, and gives meanings their operands, memories and pipes."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np
from xdsl.dialects.func import CallOp
from xdsl.ir import Block, Operation, SSAValue

from ptopy.diagnostics import CompileError
from ptopy.dialects.utils.locations import op_diagnostic, op_error
from ptopy.sim.dtypes import Array, held, numpy_dtype
from ptopy.sim.events import Barrier, CoreState, Flush, Signal, Steps, Wait, Work
from ptopy.sim.findings import Fault, unwritten_read
from ptopy.sim.launch import Start
from ptopy.sim.machine import Machine
from ptopy.sim.program import Step
from ptopy.sim.storage import Elements
from ptopy.sim.values import Buffer, Footprint, Memory, Pointer, Tile, View, zeros_for
from ptopy.target import DTYPES, Pipe, Space

_MOST_OPENED = 256  # a loop comes back to a few tiles
_SPOILED = 0xFF  # as floats of any width, these bytes are not numbers


class UnfitValues(CompileError):
    """An op cannot execute on these operands. `wants_positive`: it could if the first were above 0."""

    def __init__(self, op: Operation, message: str, *values: SSAValue, wants_positive: bool = False) -> None:
        super().__init__(op_diagnostic(op, "error", message))
        self.values = values
        self.wants_positive = wants_positive


class OutOfBounds(UnfitValues):
    footprint: Footprint


class Processor(CoreState):
    """`pipe` belongs to the op that is executing."""

    def __init__(self, machine: Machine[Processor], start: Start | CoreState) -> None:
        program = machine.program
        super().__init__(program.arch, start.kind, start.block, start.lane, start.name, program.module)
        self.machine = machine
        self.has_data = machine.has_data
        self.state: dict[Hashable, Any] = {}  # for ops that leave something to later ones
        self.at_exit: list[Callable[[], Steps[None] | None]] = []
        self.at_return: list[Callable[[], Steps[None] | None]] = []  # of the function that is executing
        self.calls = program.no_calls  # those that have not returned
        self.open_calls: set[CallOp] = set()  # the same, as a set
        self.sources: dict[SSAValue, SSAValue] = {}  # of parameters and results, in the latest call
        self.pipe: Pipe | None = None
        self._reads: list[Footprint] = []
        self._writes: list[Footprint] = []
        self._scratch: list[Footprint] = []
        self._actions: list[Callable[[Processor], None]] = []
        self._phases = 0
        self._works = 0  # of the op that is executing

    # Values

    def tile(self, value: SSAValue) -> Tile:
        tile: Tile = self.values[value]
        if tile.memory is None:
            raise op_error(
                self.op,
                f"uses {f'%{name}' if (name := value.name_hint) else 'a tile'} before it has storage",
                "bind it with tpop or tassign first",
            )
        return tile

    def view(self, value: SSAValue) -> View:
        view: View | None = self.values[value]
        if view is None:
            raise op_error(
                self.op, "uses a view before it has an address", "bind it with talloc or tpop first"
            )
        return view

    def passed(self, values: Sequence[SSAValue]) -> list[Any]:
        """The values as a call, a branch or a yield hands them on: a tile handle is copied."""
        found = [self.values[value] for value in values]
        return [each.copy() if type(each) is Tile else each for each in found]

    def bind(self, values: Sequence[SSAValue], contents: Sequence[object]) -> None:
        self.values.update(zip(values, contents, strict=True))

    # Memory

    def read(
        self,
        source: SSAValue | Buffer,
        shape: tuple[int, int] | None = None,
        *,
        may_be_unwritten: bool = False,
    ) -> Array:
        """The valid elements, or the first rows and columns of a tile if `shape` is given."""
        buffer = self._buffer(source)
        if shape is not None and shape != buffer.shape:
            assert isinstance(buffer, Tile)
            buffer = buffer.window(0, 0, *shape)
        if (elements := self._open(buffer, self._reads, "reads")) is None:
            return zeros_for(buffer) if type(buffer) is View else zeros_for(buffer).copy()
        if not may_be_unwritten and elements.has_unwritten():
            self.machine.report(unwritten_read(self.op, elements.footprint.memory.name))
        return elements.fetch()

    def peek(self, tile: Tile) -> Array:
        """What an op carries along with what it reads. Nothing depends on it, so it is no access."""
        assert tile.memory is not None
        if tile.memory.data is None or 0 in tile.shape:
            return zeros_for(tile)
        return Elements(tile, tile.footprint).fetch()

    def write(self, target: SSAValue | Buffer, content: object) -> None:
        """Fill the valid elements. `content` is broadcast to them."""
        if elements := self._open(self._buffer(target), self._writes, "writes"):
            elements.put(content)

    def accumulate(self, tile: Tile, addend: Array) -> None:
        """As `write(tile, addend + read(tile))`, for an addend of the tile's shape and type."""
        if (earlier := self._open(tile, self._reads, "reads")) and earlier.has_unwritten():
            self.machine.report(unwritten_read(self.op, earlier.footprint.memory.name))
        if elements := self._open(tile, self._writes, "writes"):
            elements.add(addend)

    def carry(self, source: View, target: View, arrange: Callable[[Array], Array] | None = None) -> None:
        """Copy unsigned elements, of which some may hold nothing yet. So then do their copies."""
        memory, marks = source.memory, None
        if memory.unwritten is not None and 0 not in source.shape:
            self._touch(source, [], "reads")
            marks = source.elements(memory.unwritten, numpy_dtype(source.dtype))[0].copy()
        content = self.read(source, may_be_unwritten=marks is not None and not marks.all())
        is_moved = self.has_data and content.size
        self.write(target, 0 if not is_moved else arrange(content) if arrange else content)
        if marks is not None and target.memory.unwritten is not None and not marks.all():
            marks = (marks.view(np.uint8) * _SPOILED).view(marks.dtype)
            moved = np.ascontiguousarray(arrange(marks) if arrange else marks)
            found = (moved.view(np.uint8) != 0).view(moved.dtype)
            target.elements(target.memory.unwritten, moved.dtype)[0][...] = found

    def scratch(self, target: SSAValue | Buffer | None) -> None:
        """The op leaves rubbish in the whole of this tile, if there is one."""
        if target is not None:
            tile = target if isinstance(target, Buffer) else self.tile(target).whole()
            if elements := self._open(tile, self._scratch, "uses"):
                elements.spoil(_SPOILED)

    def load(self, pointer: Pointer) -> int | float:
        """One element, as a scalar. In the checker it is an input to search over."""
        element = self.read(pointer.view())
        return held(element, DTYPES[pointer.dtype]) if self.has_data else self.machine.loaded(self, pointer)

    def store(self, pointer: Pointer, number: float, *, is_cached: bool = True) -> None:
        self.write(pointer.view(), held(number, DTYPES[pointer.dtype]))
        self._queue_work(number)
        self.machine.stored(pointer, number)
        # The C++ of a function that stores to GM ends by flushing the cache.
        if is_cached and pointer.memory.space is Space.GM and self.flush not in self.at_return:
            self.at_return.insert(0, self.flush)

    def end_atomically(self) -> None:
        """The op's accesses so far update each element of GM in one step."""
        self._queue_work(is_atomic=True)

    def flush(self, at: Pointer | None = None) -> None:
        """Write back and drop one line of the scalar cache, or all."""
        self._queue_work()
        event = Flush(self, Pipe.S, self.op, at)
        for observer in self.machine.observers:
            observer.flush(event)

    def _buffer(self, given: SSAValue | Buffer) -> Buffer:
        if type(given) is Tile or type(given) is View:
            return given
        value: Any = given
        return self.tile(value) if type(self.values[value]) is Tile else self.view(value)

    def _open(self, buffer: Buffer, accesses: list[Footprint], verb: str) -> Elements | None:
        """Note the access. The result is None if there is no data to move."""
        opened, is_write = self.machine.opened, accesses is self._writes
        key = (is_write, buffer.type, buffer.state) if self.has_data and type(buffer) is Tile else None
        if elements := opened.get(key):
            accesses.append(elements.footprint)
            return elements
        memory = (footprint := self._touch(buffer, accesses, verb)).memory
        if memory.data is None or 0 in buffer.shape:
            return None
        if accesses is not self._reads and not memory.data.flags.writeable:
            raise op_error(self.op, f"writes {memory.name}, whose array is read-only")
        elements = Elements(buffer, footprint)
        if key:
            if len(opened) >= _MOST_OPENED:
                opened.clear()
            opened[key] = elements
        return elements

    def _touch(self, buffer: Buffer, accesses: list[Footprint], verb: str) -> Footprint:
        footprint = buffer.written if accesses is self._writes and type(buffer) is Tile else buffer.footprint
        memory, origin, pattern, _ = footprint
        if pattern.length:
            if memory.size is not None and (origin + pattern.low < 0 or origin + pattern.high > memory.size):
                span = f"bytes {footprint.low} to {footprint.high}"
                message = f"{verb} out of bounds: {span} of {memory.name}, which has {memory.size}"
                problem = OutOfBounds(self.op, message, *self._operands_in(memory))
                problem.footprint = footprint
                raise problem
            accesses.append(footprint)
        return footprint

    def _operands_in(self, memory: Memory) -> list[SSAValue]:
        return [each for each in self.op.operands if getattr(self.values[each], "memory", None) is memory]

    # Departures

    def depart(
        self,
        message: str,
        fix: str = "",
        *,
        guessed: Sequence[SSAValue] = (),
        related: Sequence[tuple[Operation, str]] = (),
    ) -> None:
        """Warn that the library does not do what the op means, unless one of these values is only a guess."""
        if not self.machine.is_guessed(self, guessed):
            self.machine.report(Fault("library-departure", self.op, message, "warning", list(related), fix))

    def always(self, action: Callable[[Processor], None]) -> None:
        """Do it now, and also whenever the checker repeats this op's accesses from memory."""
        if not self.has_data:
            self._actions.append(action)
        action(self)

    # Pipes

    def then(self, pipe: Pipe) -> None:
        """Go on with this op on another pipe, once its work so far is complete."""
        assert self.pipe is not None
        if pipe is self.pipe:
            self.inner_barrier(pipe)
        else:
            self.wait(pipe, [self.signal(self.pipe, ("macro",))])
        self.pipe = pipe

    def signal(self, pipe: Pipe, channel: tuple[Hashable, ...]) -> Signal:
        self._queue_work()
        self._phases += 1
        event = Signal(self, pipe, self.op, channel)
        for observer in self.machine.observers:
            observer.signal(event)
        return event

    def wait(self, pipe: Pipe, signals: Sequence[Signal]) -> None:
        self._queue_work()
        self._phases += 1
        if observers := self.machine.observers:
            event = Wait(self, pipe, self.op, signals)
            for observer in observers:
                observer.wait(event)

    def inner_barrier(self, pipe: Pipe) -> None:
        """Where it does not count, the work on both sides of it is one piece."""
        if self.machine.program.leans_on_library:
            self.barrier(pipe)

    def barrier(self, pipe: Pipe) -> None:
        self._queue_work()
        self._phases += 1
        event = Barrier(self, pipe, self.op)
        for observer in self.machine.observers:
            observer.barrier(event)

    def wait_until(self, is_ready: Callable[[], object], wanted: str) -> Steps[None]:
        """Let the other cores run until `is_ready`. `wanted` completes "waits for"."""
        return self.machine.stall(self, is_ready, wanted)

    def _queue_work(self, stored: float | None = None, is_atomic: bool = False) -> None:
        if self._reads or self._writes or self._scratch:
            assert self.pipe is not None, f"{self.op.name} touches memory, so it must state its pipe"
            accesses = self._reads, self._writes, self._scratch
            self._reads, self._writes, self._scratch = [], [], []
            if observers := self.machine.observers:
                event = Work(self, self.pipe, self.op, *accesses, stored, self._works, is_atomic)
                self._works += 1
                for observer in observers:
                    observer.work(event)

    # Execution

    def run_block(self, block: Block) -> Steps[Any]:
        """Execute all but the terminator, which is returned."""
        steps, terminator = self.machine.enter(self, block)
        try:
            for step in steps:
                execute, self.op, self.pipe, repeatable = step
                if repeatable and not self.has_data:
                    self._repeat(step)
                elif (waiting := execute(self, self.op)) is not None:
                    yield from waiting
                if self.pipe is not None:
                    self._queue_work()
                    self._works = 0
        except (ValueError, IndexError, OverflowError, MemoryError) as problem:
            raise self._unfit(problem) from problem
        return terminator

    def _repeat(self, step: Step) -> None:
        """With no data, equal operands give equal accesses, so the arithmetic is done only once."""
        operands = [self.values[value] for value in step.op.operands]
        key = (step.op, self.name, *[each.state if type(each) is Tile else each for each in operands])
        known = self.machine.known_accesses.get(key)
        if known is not None:
            self._reads, self._writes, self._scratch, actions = known
            for action in actions:
                action(self)
            self._queue_work()
            return
        effects, self._actions = (self._phases, len(self.machine.faults)), []
        step.execute(self, step.op)
        if effects == (self._phases, len(self.machine.faults)) and (self._reads or self._writes):
            self.machine.known_accesses[key] = (
                self._reads,
                self._writes,
                self._scratch,
                tuple(self._actions),
            )

    def _unfit(self, problem: Exception) -> CompileError:
        operands = [self.values.get(value) for value in self.op.operands]
        shapes = ", ".join("x".join(map(str, each.shape)) for each in operands if isinstance(each, Buffer))
        return op_error(
            self.op, f"cannot be executed{f' on the shapes {shapes}' if shapes else ''}: {problem}"
        )
