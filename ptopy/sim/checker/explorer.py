"""A machine with no data. It makes up each input as the kernel asks for it, and notes what it covered."""

import math
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
from xdsl.dialects.builtin import VectorType
from xdsl.dialects.func import CallOp, FuncOp
from xdsl.dialects.scf import ForOp
from xdsl.ir import Block, Operation, SSAValue

from ptopy.diagnostics import CompileError
from ptopy.dialects.utils.attributes import dtype_of
from ptopy.sim.call_stack import CallStack
from ptopy.sim.checker.given import GivenArrays
from ptopy.sim.checker.long_loops import Shortener
from ptopy.sim.checker.races import RaceFinder
from ptopy.sim.checker.scalar_cache import ScalarCaches
from ptopy.sim.checker.solver import Changes, Solver, trip_count
from ptopy.sim.checker.within_ops import LibraryFlags, OperandOverlaps
from ptopy.sim.dtypes import Array, held
from ptopy.sim.events import Observer
from ptopy.sim.findings import UNSEEN_CODE, Fault
from ptopy.sim.launch import LANES, Launch
from ptopy.sim.machine import Machine
from ptopy.sim.ops.launch import answer
from ptopy.sim.parameters import buffer_type, buffer_value, input_name
from ptopy.sim.processor import Processor, UnfitValues
from ptopy.sim.program import Program, Step
from ptopy.sim.scheduler import run_launch
from ptopy.sim.values import Memory, Pointer
from ptopy.target import DTYPES, Core, Space

MANY = 3  # trips: the goals of a loop are 0, 1, 2 and this many or more

_LINE_STEP = 64
_FAR_STEP = (1 << 40) + (1 << 24) + _LINE_STEP  # still large when cut to any width
_ATTEMPTS = 3  # at one goal
_COMPARISONS_PER_STEP = 16
_UNKNOWN_EXTENT = 1024  # of a view parameter


Site = tuple[Operation, CallStack]  # an op, and the calls that lead to it


class Trial(NamedTuple):
    """Inputs: `changes`, and for the others the guesses numbered `seed`.

    `spread` replaces guesses: all by multiples of a cache line, or those loaded from memory by huge ones.
    """

    seed: int
    changes: tuple[tuple[str, int], ...] = ()
    spread: Literal["all", "loaded", None] = None


class Failure(NamedTuple):
    """An op that could not execute. `repair` is a trial in which it should."""

    op: Operation
    problem: CompileError
    is_guessed: bool  # on values that may come from a guess
    repair: Trial | None


class Outcome(NamedTuple):
    trial: Trial
    faults: list[Fault]
    inputs: dict[str, float]
    blocks: set[int]  # those entered
    failure: Failure | None
    was_cut: bool
    skipped_steps: int
    is_faithful: bool  # though trips were left out
    stores_scalars: bool  # to GM
    waits_for_credits: int  # of FIFOs on A5


class _OutOfSteps(Exception):
    pass


def _guess(trial: Trial, name: str, element: int) -> int:
    """The first guesses are counting numbers, zeros and large numbers. Later ones are small and mixed."""
    if trial.spread == "all" or (trial.spread and name.endswith("]")):
        return (1 + element % 127) * (_LINE_STEP if trial.spread == "all" else _FAR_STEP)
    seed = trial.seed
    mixed = zlib.crc32(f"{name}/{seed}".encode()) * 0x9E3779B1 >> 20
    if seed < 3:
        return (1 + element % 251, 0, 5 + mixed % 300)[seed]
    return mixed % (2, 4, 3, 7)[seed % 4]


class Explorer(Machine[Processor]):
    """`fixed` are inputs that the user chose, and `arrays` the bytes of arguments, by name.

    `proposals` are trials that should reach new goals.
    """

    has_data = False

    def __init__(
        self,
        program: Program,
        launch: Launch,
        fixed: Mapping[str, float],
        observers: Sequence[Observer] = (),
        arrays: Mapping[str, Array] = {},
    ) -> None:
        super().__init__(program, launch)
        self._watchers = [LibraryFlags(self.report), OperandOverlaps(self.report), *observers]
        self._fixed, self._arrays = dict(fixed), arrays
        self.steps = 0
        self.proposals: list[tuple[tuple[Site, int], Trial]] = []
        self.met: set[tuple[Site, int]] = set()
        self._attempts: Counter[tuple[Site, int]] = Counter()
        self._periods: dict[ForOp, int | None] = {}
        self._arguments: dict[str, Memory] = {}

    def attempt(self, trial: Trial, limit: int, *, shorten: bool, until: Collection[object] = ()) -> Outcome:
        """Execute once, for at most `limit` steps, or until the faults with these keys have all shown.

        `shorten` leaves out the middle of long loops.
        """
        self._trial, self._changes = trial, dict(trial.changes)
        self._shorten, self._until = shorten, until
        self.has_guessed = self.has_blind_spot = False
        self._used: dict[str, float] = {}
        self._origins: dict[SSAValue, str] = {}
        self._cells: dict[tuple[Memory, int], float] = {}
        self._blocks: set[int] = set()
        self._seen: set[Site] = set()
        self._shortener = Shortener(self.program, self._periods, self._blocks, self._lose_sight)
        self._races, self._limit = RaceFinder(self), self.steps + limit
        self.observers, self.faults = [self._races, ScalarCaches(self._races), *self._watchers], {}
        self._given = GivenArrays(self._arrays)
        if self._arrays:
            self.observers = [*self.observers, self._given]
        self.credits_awaited = 0
        failure, was_cut = None, False
        try:
            run_launch(self, self._values_for)
        except _OutOfSteps:
            was_cut = True
        except CompileError as problem:
            failure = self._failure(self._active, problem)
        inputs = {name: self._used[name] for name in self._changes if name in self._used} | self._used
        faults, shortener = list(self.faults.values()), self._shortener
        stores = any(memory.space is Space.GM for memory, _ in self._cells)
        met = (shortener.saved, shortener.is_faithful, stores, self.credits_awaited)
        return Outcome(trial, faults, inputs, self._blocks, failure, was_cut, *met)

    def _failure(self, core: Processor, problem: CompileError) -> Failure:
        if not isinstance(problem, UnfitValues):
            return Failure(core.op, problem, False, None)
        solver = self._solver(core)
        answers = solver.for_positive(core.op, problem.values[0]) if problem.wants_positive else []
        # An input that was solved for earlier is changed last of all.
        changes = min(answers, key=lambda each: len(each.keys() & self._changes.keys()), default=None)
        is_guessed = self.is_guessed(core, problem.values)
        return Failure(core.op, problem, is_guessed, (changes and self._changed(changes)) or None)

    def _lose_sight(self) -> None:
        self.has_blind_spot = True

    def report(self, fault: Fault) -> None:
        super().report(fault)
        if fault.kind in UNSEEN_CODE:
            self._lose_sight()
        if self._until and all(key in self.faults for key in self._until):
            self._limit = 0

    # Inputs

    def is_fixed(self, name: str) -> bool:
        return name.removeprefix("%") in self._fixed

    def _input(self, value: SSAValue, name: str, element: int = 0, most: float = math.inf) -> Any:
        self._origins[value] = name
        if name not in self._used:
            self.has_guessed |= not self.is_fixed(name)
            chosen = self._fixed.get(name.removeprefix("%"), self._changes.get(name))
            self._used[name] = min(_guess(self._trial, name, element), most) if chosen is None else chosen
        return self._used[name]

    def _values_for(self, core: Processor, function: FuncOp) -> list[object]:
        values: list[object] = []
        self._active, core.op = core, function
        queries = self.launch.queries(function)
        for position, parameter in enumerate(function.body.blocks[0].args):
            name = input_name(self.launch, function, position)
            if (query := queries.get(position)) and not self.is_fixed(name):
                values.append(self.launch_value(core, parameter, query, answer(core, query)))
            elif dtype := dtype_of(parameter.type):
                values.append(held(self._input(parameter, name, position % MANY), dtype))
            elif isinstance(parameter.type, VectorType):
                values.append(np.zeros(parameter.type.get_shape(), np.int64))
            else:
                values.append(self._buffer(core, function, parameter, name))
        return values

    def _buffer(self, core: Processor, user: Operation, value: SSAValue, name: str) -> Any:
        type_ = buffer_type(user, value)
        name = f"{name} of {core.name}" if type_.space is not Space.GM and self.has_several_cores else name
        memory = self._arguments.setdefault(name, Memory(name, type_.space, None))
        return buffer_value(type_, memory, [_UNKNOWN_EXTENT] * len(getattr(type_, "shape", ())))

    def launch_value(self, core: Processor, result: SSAValue, name: str, value: int) -> int:
        """A query is an input, unless the launch has several of what it asks about."""
        if name.startswith("block") and self.launch.blocks == 1:
            index = int(self._input(result, "block_idx"))
            return index if name == "block_idx" else max(index + 1, int(self._input(result, "block_num")))
        if name.startswith("subblock") and self.launch.lanes == 1 and core.kind is Core.VECTOR:
            return LANES if name == "subblock_num" else int(self._input(result, name, most=1)) % LANES
        return value

    def loaded(self, core: Processor, pointer: Pointer) -> int | float:
        memory, offset, dtype = pointer
        number = self._cells.get((memory, offset))
        if number is None:
            element = offset // DTYPES[dtype].size
            # Cores that look at the same place in their own memories must agree, or their paths part.
            name = f"{memory.name if memory.space is Space.GM else memory.space}[{element}]"
            if self._given.is_overwritten(pointer):
                name = f"new {name}"
            elif (given := self._given.element(pointer)) is not None:
                self._fixed[name.removeprefix("%")] = given
            number = self._input(core.op.results[0], name, element)
        elif core.op.results:
            self._origins.pop(core.op.results[0], None)
        return held(number, DTYPES[dtype])

    def loaded_by_threads(self, core: Processor, memory: Memory, low: int, high: int) -> Array | int:
        if (given := self._given.holding(memory, low, high)) is not None:
            return given
        return int(
            self._input(core.op.results[0], f"{memory.name if memory.space is Space.GM else memory.space}[*]")
        )

    def stored(self, pointer: Pointer, number: float) -> None:
        self._cells[pointer.memory, pointer.offset] = number

    def call_outside(self, core: Processor, call: CallOp) -> list[object]:
        message = (
            f"calls @{call.callee.root_reference.data}, which has no body "
            "in this input, so what it does is not checked"
        )
        self.report(Fault("unknown-callee", call, message, "warning"))
        results: list[object] = []
        for position, result in enumerate(call.results):
            name, dtype = f"@{call.callee.root_reference.data}#{position}", dtype_of(result.type)
            results.append(
                held(self._input(result, name), dtype) if dtype else self._buffer(core, call, result, name)
            )
        return results

    def is_guessed(self, core: Processor, values: Sequence[SSAValue]) -> bool:
        return self.has_guessed and self._solver(core).may_follow_inputs(values)

    def stray_memory(self, core: Processor) -> Memory:
        return self._arguments.setdefault("", Memory("gm", Space.GM, None))

    # Coverage

    def enter(self, core: Processor, block: Block) -> tuple[list[Step], Operation | None]:
        plan = self.program.plan(block, core.kind)
        self._blocks.add(id(block))
        self.steps += len(plan[0]) + 1 + self._races.compared // _COMPARISONS_PER_STEP
        self._races.compared %= _COMPARISONS_PER_STEP
        if self.steps > self._limit:
            raise _OutOfSteps
        return plan

    def resume(self, core: Processor) -> None:
        self._active = core

    def _open_goals(self, site: Site, reached: int, goals: Iterable[int]) -> list[int]:
        """Note what an op did. On its first visit in a trial, the result is what it has yet to do."""
        self.met.add((site, reached))
        if site in self._seen or not self._used:
            return []
        self._seen.add(site)
        found = [g for g in goals if (site, g) not in self.met and self._attempts[site, g] < _ATTEMPTS]
        self._attempts.update((site, goal) for goal in found)
        return found

    def _solver(self, core: Processor) -> Solver:
        return Solver(core, self._origins, self.is_fixed)

    def _changed(self, changes: Changes) -> Trial:
        return Trial(self._trial.seed, tuple(sorted((self._changes | changes).items())))

    def _propose(self, site: Site, goal: int, answers: list[Changes]) -> None:
        self.proposals += [((site, goal), self._changed(changes)) for changes in answers]

    def branch(self, core: Processor, op: Operation, taken: bool) -> None:
        site = (op, core.calls)
        for goal in self._open_goals(site, taken, (0, 1)):
            self._propose(site, goal, self._solver(core).for_branch(op, bool(goal)))

    def repeat(self, core: Processor, condition: Operation, trips: int, goes_on: bool) -> None:
        site = (condition, core.calls)
        if not goes_on or trips >= MANY:
            self.met.add((site, min(trips, MANY)))
        goal = trips if goes_on else trips + 1  # what the other decision leads to
        is_open = (site, goal) not in self.met and self._attempts[site, goal] < _ATTEMPTS
        if trips < MANY and is_open and self._used:
            self._attempts[site, goal] += 1
            self._propose(site, goal, self._solver(core).for_branch(condition, not goes_on))

    def trips(self, core: Processor, loop: ForOp, indices: range, carried: list[object]) -> Iterable[int]:
        count = trip_count(indices.start, indices.stop, indices.step)
        site = (loop, core.calls)
        for goal in self._open_goals(site, min(count, MANY), range(MANY + 1)):
            self._propose(site, goal, self._solver(core).for_loop(loop, partial(_is_goal, goal)))
        return self._shortener.trips(loop, indices, carried) if self._shorten else indices


def _is_goal(goal: int, count: int) -> bool:
    return min(count, MANY) == goal
