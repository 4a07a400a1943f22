"""One run of a kernel on generated inputs, and all that can be seen of it from outside."""

from collections import Counter
from contextlib import redirect_stdout
from functools import lru_cache
from io import StringIO
from math import inf
from typing import NamedTuple

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, Operation, SSAValue

from ptopy.diagnostics import CompileError
from ptopy.dialects.utils.attributes import dtype_of
from ptopy.dialects.utils.locations import op_error
from ptopy.sim.dtypes import Array, numpy_dtype
from ptopy.sim.events import CoreState, Observer, Work
from ptopy.sim.footprint import pattern_of, shared_span
from ptopy.sim.launch import Launch
from ptopy.sim.made_inputs import lead_of, random_array, run_named
from ptopy.sim.parameters import buffer_type, parameter_name
from ptopy.sim.program import Program, Step
from ptopy.sim.values import Footprint, Tile
from ptopy.target import Core

_PERIOD = 65521  # elements; a prime, so that no row or tile of a large array repeats its neighbour


class OutOfSteps(CompileError):
    pass


class CountingProgram(Program):
    """Counts the entries into each block, and stops a run after `budget` ops."""

    def __init__(self, module: ModuleOp) -> None:
        super().__init__(module)
        self.entries: Counter[Block] = Counter()
        self.steps, self.budget = 0, inf

    def plan(self, block: Block, kind: Core) -> tuple[list[Step], Operation | None]:
        steps, last = super().plan(block, kind)
        self.entries[block] += 1
        self.steps += len(steps) + 1
        if self.steps > self.budget:
            holder = block.parent_op() or self.module
            raise OutOfSteps(*op_error(holder, f"is still running after {self.budget} ops").diagnostics)
        return steps, last


class Inputs:
    """The arguments of a trial, by position. Integers in arrays are below `span`."""

    def __init__(self, scalars: dict[int, float], seed: int, span: int = 4, blocks: int = 1) -> None:
        self.scalars, self.seed, self.span, self.blocks = scalars, seed, span, blocks
        self.untouched: dict[int, Array] = {}  # what earlier runs only read, which is dear to make again
        self._sizes: dict[int, int] = {}  # what they needed, which spares the next a false start

    def array(self, position: int, dtype: str, size: int) -> Array:
        """At least `size` bytes. A longer one starts with the same elements."""
        size = self._sizes[position] = max(size, self._sizes.get(position, 0))
        if position not in self.untouched or self.untouched[position].nbytes < size:
            self.untouched[position] = self.start_of(position, dtype, -(-size // numpy_dtype(dtype).itemsize))
        return self.untouched[position]

    def start_of(self, position: int, dtype: str, count: int) -> Array:
        period = _period(dtype, self.seed, position, self.span)
        return np.tile(period, -(-count // _PERIOD))[:count]


@lru_cache(256)
def _period(dtype: str, seed: int, position: int, span: int) -> Array:
    return random_array(dtype, _PERIOD * numpy_dtype(dtype).itemsize, [seed, position], span)[:_PERIOD]


class _Record(Observer):
    def __init__(self, inputs: Inputs, parameters: list[SSAValue]) -> None:
        self._inputs = inputs
        self._positions = {parameter_name(value): position for position, value in enumerate(parameters)}
        self.stores: list[tuple[Footprint, Operation]] = []
        self.returned: list[Array] = []

    def work(self, event: Work) -> None:
        for footprint in (*event.writes, *event.scratch):
            if footprint.memory.name in self._positions and footprint.memory.unwritten is None:
                self.stores.append((footprint, event.op))
                self._inputs.untouched.pop(self._positions[footprint.memory.name], None)

    def exit(self, core: CoreState) -> None:
        for value in core.returned:
            if isinstance(value, Tile) and value.memory is not None and value.memory.data is not None:
                array, index = value.elements(value.memory.data, numpy_dtype(value.dtype))
                self.returned.append(np.array(array[index]).ravel())
            elif isinstance(value, int | float | np.generic):
                self.returned.append(np.array([value]))


class Run(NamedTuple):
    """`outputs` are the arrays that it wrote, by position, up to the last byte used."""

    parameters: list[SSAValue]
    outputs: dict[int, Array]
    returned: list[Array]
    stores: list[tuple[Footprint, Operation]]
    entries: Counter[Block]
    steps: int
    reads_unwritten: bool

    def store_of(self, position: int, byte: int) -> Operation | None:
        """The last op to write this byte of an argument."""
        name, one = parameter_name(self.parameters[position]), pattern_of(1, ())
        for footprint, op in reversed(self.stores):
            if footprint.memory.name == name and shared_span(footprint.pattern, one, byte - footprint.origin):
                return op
        return None


def parameters_of(program: Program, functions: list[FuncOp]) -> list[SSAValue]:
    """Those that a caller gives, without the block and sub-block indices that a launch fills in."""
    lead, launch = lead_of(functions), Launch(program, functions)
    parameters: list[SSAValue] = list(lead.body.blocks[0].args)
    return parameters[: min(launch.queries(lead), default=len(parameters))]


def run(
    program: CountingProgram,
    functions: list[FuncOp],
    inputs: Inputs,
    budget: int,
    blank: int = 0,
    most_bytes: float = inf,
) -> Run:
    """A kernel that cannot run raises. Local memory starts full of the byte `blank`."""
    parameters, records = parameters_of(program, functions), []

    def observers() -> list[Observer]:
        program.entries, program.steps, program.budget = Counter(), 0, budget
        records.append(_Record(inputs, parameters))
        return [records[-1]]

    def make(parameter: SSAValue, size: int) -> Array:
        if size > most_bytes:
            raise OutOfSteps(*op_error(functions[0], f"needs more than {most_bytes} bytes").diagnostics)
        return inputs.array(parameters.index(parameter), buffer_type(functions[0], parameter).dtype, size)

    given = {
        parameter_name(value): inputs.scalars.get(position, 1)
        for position, value in enumerate(parameters)
        if dtype_of(value.type)
    }
    launch = Launch(program, functions, inputs.blocks)
    try:
        with redirect_stdout(StringIO()):  # what the kernel prints would spoil the command's own output
            result = run_named(
                program, launch, given, inputs.seed, observers, make=make, count=len(parameters), blank=blank
            )
    except CompileError:
        inputs.untouched.clear()  # the op that failed may have written
        raise
    finally:
        program.budget = inf
    outputs = {
        position: result.arguments[name].copy()
        for position, name in enumerate(map(parameter_name, parameters))
        if name in result.written and name not in given
    }
    # A footprint holds on to its memory, and an input may be large.
    for footprint, _ in records[-1].stores:
        footprint.memory.data = None
    is_undefined = any("hold nothing yet" in warning.message for warning in result.warnings)
    return Run(
        parameters,
        outputs,
        records[-1].returned,
        records[-1].stores,
        program.entries.copy(),
        program.steps,
        is_undefined,
    )
