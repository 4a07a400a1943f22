"""Estimates the cycles of synchronised functions without running them on data.

It follows flags, barriers and FIFOs as the simulator's timeline does, but takes costs from types, guesses
what it cannot compute, and runs only the first trips of a long loop.
"""

from collections.abc import Callable, Generator, Hashable, Sequence
from typing import Any, NamedTuple

from xdsl.dialects.func import FuncOp
from xdsl.dialects.scf import ForOp, IfOp
from xdsl.ir import Block, Operation, SSAValue

from ptopy.analysis.integers.meanings import MEANINGS
from ptopy.analysis.op_costs import static_cost
from ptopy.dialects.arith_meaning import evaluate_integer
from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.effects import pipe_effects
from ptopy.dialects.pto.flags import FlagOp, StaticFlagOp
from ptopy.dialects.pto.locks import LockOp, StaticLockOp
from ptopy.dialects.pto.op_classes import pipe_behind
from ptopy.dialects.pto.pipes import InternalTransfer, TFreeOp, TPushOp
from ptopy.dialects.pto.sections import Section, running_core
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.traversal import constant_of, ops_of, walk
from ptopy.passes.optimize.storage.outline import USUAL_TRIPS
from ptopy.target import Core, Pipe
from ptopy.target.costs import ISSUE_CYCLES, Cost

Running = Generator[None, None, None]  # it yields while it waits for the other core
Action = tuple[Callable[..., Any], Any]

_TRIPS_BY_STEPS = ((400, 6), (2000, 4), (10_000, 3))  # the longer a trip, the fewer are run; else two
_MOST_JOINT_TRIPS = 12


class Guess(NamedTuple):
    """What stands for run-time values: the trips of a loop, and the arm taken where both have work."""

    trips: int
    arm: int


GUESSES = (Guess(USUAL_TRIPS, 0), Guess(2, 1))


def cores_of(function: FuncOp) -> list[Core | None]:
    kinds = {section.KIND for section in ops_of(function, Section)}
    return [core] if (core := running_core(function)) or not kinds else [*sorted(kinds)]


class Program:
    """One function on one kind of core."""

    def __init__(self, function: FuncOp, core: Core | None) -> None:
        self.arch, self.core = arch_of(function), core
        self.needed: set[SSAValue] = set()  # the integers that steer it
        self.bounded: dict[SSAValue, ForOp] = {}
        self.constants: dict[SSAValue, int | None] = {}
        self.with_fifos: set[Operation] = set()
        for op in reversed(walk(function)):
            self._note(op)
        self.blocks: dict[Block, list[Action]] = {}
        self.root = self._read(function.body.blocks[0])

    def _note(self, op: Operation) -> None:
        if isinstance(op, ForOp):
            self.bounded[op.ub] = op
            self.needed.update(op.operands[:3])
        elif isinstance(op, IfOp | FlagOp | LockOp) or (
            type(op) in MEANINGS and op.results[0] in self.needed
        ):
            self.needed.update(op.operands)
        elif op.results and op.results[0] in self.needed:
            self.constants[op.results[0]] = constant_of(op.results[0])
        if (isinstance(op, InternalTransfer) or op in self.with_fifos) and (parent := op.parent_op()):
            self.with_fifos.add(parent)

    def _read(self, block: Block) -> list[Action]:
        actions = self.blocks[block] = []
        for op in block.ops:
            if isinstance(op, Section) and op.KIND is not self.core:
                continue
            inside = [self._read(each) for region in op.regions for each in region.blocks]
            if any(inside):
                kind = (
                    _Clock.loop
                    if isinstance(op, ForOp)
                    else _Clock.branch
                    if isinstance(op, IfOp)
                    else _Clock.once
                )
                actions.append((kind, op))
            elif type(op) in MEANINGS and op.results[0] in self.needed:
                actions.append((_Clock.compute, op))
            elif isinstance(op, PtoOp):
                actions += self._actions(op)
        if all(kind is _Clock.compute for kind, _ in actions):
            actions.clear()
        return actions

    def _actions(self, op: PtoOp) -> list[Action]:
        if isinstance(op, FlagOp | LockOp):
            return [(_Clock.signal, op)]
        found: list[Action] = [(_Clock.barrier, pipe) for pipe in op.drained_pipes()]
        # Library code that waits on the scalar unit holds up all issue.
        found += [
            (_Clock.await_pipe, source)
            for source, target, _ in op.reserved_events(self.arch)
            if target is Pipe.S
        ]
        pipes = [each.pipe for each in pipe_effects(op, self.arch) if not each.signal]
        for pipe in pipes:
            is_side_step = pipe is Pipe.S and len(pipes) > 1
            found.append(
                (_Clock.work, (pipe, Cost(ISSUE_CYCLES) if is_side_step else static_cost(op, self.arch)))
            )
        if isinstance(op, InternalTransfer):
            pipe = op.pipe(self.arch) or Pipe.S
            held = pipe if self.arch.is_a5 else Pipe.S
            frees = not op.PRODUCES and isinstance(op, TFreeOp) != (op.init.gm_ring is not None)
            found[:0] = [(_Clock.await_fifo, (op, op.fifo_key, held))] * op.HANDS_OVER
            found += [(_Clock.signal_fifo, (op.fifo_key, frees, pipe))] * (frees or isinstance(op, TPushOp))
        return found


def estimate(programs: Sequence[Program], guess: Guess) -> tuple[float, bool]:
    """The cycles until all have ended, and whether the guess was used. One alone never waits on a FIFO."""
    fifos: dict[Hashable, list[float]] | None = {} if len(programs) > 1 else None
    clocks = [_Clock(program, guess, fifos) for program in programs]
    running = {clock: clock.run(clock.program.root) for clock in clocks}
    while running:
        before = [clock.steps for clock in clocks]
        running = {clock: each for clock, each in running.items() if next(each, True) is None}
        if before == [clock.steps for clock in clocks]:  # the guesses have put the cores out of step
            for clock in clocks:
                clock.fifos = None
    return max(clock.end() for clock in clocks), any(clock.has_guessed for clock in clocks)


class _Clock:
    """A pipe may start more at `free`, and its earlier work is complete at `done`."""

    def __init__(self, program: Program, guess: Guess, fifos: dict[Hashable, list[float]] | None) -> None:
        self.program, self.guess, self.fifos = program, guess, fifos
        self.free, self.done = dict.fromkeys(Pipe, 0.0), dict.fromkeys(Pipe, 0.0)
        self.raised: dict[Hashable, float] = {}
        self.values = dict(program.constants)
        self.counts: dict[Hashable, int] = {}
        self.steps, self.has_guessed = 0, False

    def end(self) -> float:
        return max(*self.free.values(), *self.done.values())

    def run(self, actions: Sequence[Action]) -> Running:
        for kind, subject in actions:
            self.steps += 1
            if (waiting := kind(self, subject)) is not None:
                yield from waiting

    # Integers and control

    def value(self, value: SSAValue) -> int | None:
        known = self.values.get(value)
        if known is None and (loop := self.program.bounded.get(value)):
            self.has_guessed = True
            return (self.values.get(loop.lb) or 0) + self.guess.trips * (self.values.get(loop.step) or 1)
        return known

    def compute(self, op: Operation) -> None:
        numbers: list[Any] = [self.value(each) for each in op.operands]
        self.values[op.results[0]] = None if None in numbers else evaluate_integer(op, numbers)

    def once(self, op: Operation) -> Running:
        for block in (block for region in op.regions for block in region.blocks):
            yield from self.run(self.program.blocks[block])

    def branch(self, op: IfOp) -> Running:
        arms = [self.program.blocks[region.block] if region.blocks else [] for region in op.regions]
        if (condition := self.values.get(op.cond)) is not None:
            return self.run(arms[not condition])
        self.has_guessed |= all(arms)
        return self.run(arms[self.guess.arm] or arms[not self.guess.arm])

    def loop(self, op: ForOp) -> Running:
        lower, step = self.values.get(op.lb), max(self.values.get(op.step) or 1, 1)
        if lower is None:  # it must still cancel out of the number of the trip
            lower = self.values[op.lb] = 0
        trips, block = -((lower - (self.value(op.ub) or 0)) // step), op.body.block
        is_joint, ends, steps = self.fifos is not None and op in self.program.with_fifos, [], self.steps
        for trip in range(min(trips, _MOST_JOINT_TRIPS) if is_joint else trips):
            self.values[block.args[0]] = lower + trip * step
            yield from self.run(self.program.blocks[block])
            ends.append(self.end())
            length = (self.steps - steps) // len(ends)
            if not is_joint and len(ends) >= next((n for most, n in _TRIPS_BY_STEPS if length <= most), 2):
                recent = ends[-3:]
                self._skip((recent[-1] - recent[0]) / (len(recent) - 1) * (trips - len(ends)))
                return

    def _skip(self, cycles: float) -> None:
        for times in (self.free, self.done, self.raised):
            times.update({key: time + cycles for key, time in times.items()})  # type: ignore[misc]

    # Work and sync

    def _issue(self, pipe: Pipe) -> float:
        reached = max(self.free[pipe], self.free[Pipe.S])
        self.free[Pipe.S] += ISSUE_CYCLES
        return reached

    def _hold(self, pipe: Pipe, until: float) -> None:
        self.free[pipe] = max(self._issue(pipe), until) + ISSUE_CYCLES

    def _complete(self, pipe: Pipe) -> float:
        return max(self._issue(pipe), self.done[pipe]) + ISSUE_CYCLES

    def work(self, subject: tuple[Pipe, Cost]) -> None:
        pipe, cost = subject
        start = self._issue(pipe)
        self.free[pipe] = start + max(cost.body, ISSUE_CYCLES) + cost.head * (start >= self.done[pipe])
        self.done[pipe] = max(self.done[pipe], self.free[pipe] + cost.tail)

    def barrier(self, pipe: Pipe) -> None:
        self._hold(*((Pipe.S, self.end()) if pipe is Pipe.ALL else (pipe, self.done[pipe])))

    def await_pipe(self, pipe: Pipe) -> None:
        self._hold(Pipe.S, self._complete(pipe))

    def signal(self, op: Any) -> None:
        if isinstance(op, FlagOp):
            number = op.number if isinstance(op, StaticFlagOp) else self.values.get(op.operands[0])
            (source, target), sets = op.signalled_pipes(), op.SETS
            key: Hashable = (source, target, number)
        else:
            key = op.buf_id.value.data if isinstance(op, StaticLockOp) else self.values.get(op.buf_id)
            source, target, sets = pipe_behind(op.op_type), pipe_behind(op.op_type), not op.ACQUIRES
        if sets:
            self.raised[key] = self._complete(source)
        else:
            self._hold(target, self.raised.get(key, 0))

    def await_fifo(self, subject: tuple[InternalTransfer, Hashable, Pipe]) -> Running:
        """A push waits for frees, and a pop for its entry."""
        op, fifo, pipe = subject
        number = self.counts[fifo] = self.counts.get(fifo, -1) + 1
        key, count = (fifo, op.PRODUCES), op.init.frees_before(number) if op.PRODUCES else number + 1
        while self.fifos is not None and len(self.fifos.get(key, ())) < count:
            yield
        if self.fifos is not None and count:
            self._hold(pipe, self.fifos[key][count - 1])

    def signal_fifo(self, subject: tuple[Hashable, bool, Pipe]) -> None:
        if self.fifos is not None:
            self.fifos.setdefault(subject[:2], []).append(self._complete(subject[2]))
