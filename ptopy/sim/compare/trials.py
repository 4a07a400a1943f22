"""Chooses the inputs that a kernel is compared on: few, but enough to take each loop several times."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from math import inf

from xdsl.dialects.func import FuncOp
from xdsl.dialects.scf import ForOp, WhileOp
from xdsl.ir import Block, Operation

from ptopy.diagnostics import CompileError
from ptopy.dialects.pto.launch import GetBlockIdxOp
from ptopy.dialects.utils.attributes import dtype_of
from ptopy.dialects.utils.traits import is_removable, is_terminator
from ptopy.sim.checker.search import Search
from ptopy.sim.compare.runs import CountingProgram, Inputs, OutOfSteps, Run, parameters_of, run
from ptopy.sim.launch import Launch
from ptopy.sim.parameters import parameter_name

_TRIAL_STEPS = 40_000
_TRIAL_BYTES = 1 << 27  # of one array
_LONG_STEPS = 300_000  # for code that no shorter trial reaches
_MOST_STEPS = 20_000_000  # for a kernel of which no shorter trial shows a result
_SPARE_STEPS = 15_000  # past these, only a trial that may reach something new is made
_FIRST_SIZES = (3, 1, 0)
_LATER_SIZES = (2, 19, 70, 300, 1100, 4200)
_WIDE_SPAN = 250
_MOST_SOLVED = 12
_BLANKS = (0xFF, 0x7B, 0xFB)  # as floats: not a number, a large one, and a large negative one


class Trial:
    def __init__(self, trials: "Trials", inputs: Inputs, expected: Run) -> None:
        self._trials, self.inputs, self.expected = trials, inputs, expected

    @cached_property
    def alternatives(self) -> list[Run]:
        """What else the kernel may give, as the bytes that it reads before writing them may hold anything."""
        runs = (self._trials.attempt(self.inputs, 2 * self.expected.steps, blank) for blank in _BLANKS)
        return [each for each in runs if isinstance(each, Run)] if self.expected.reads_unwritten else []


class Trials:
    """`kept` are those that the kernel ran on. If there are none, `problem` is why."""

    def __init__(
        self,
        program: CountingProgram,
        functions: list[FuncOp],
        fixed: Mapping[str, float],
        seed: int,
        blocks: int | None,
    ) -> None:
        self.program, self.functions = program, functions
        self.parameters = parameters_of(program, functions)
        self._fixed, self._seed, self._blocks = fixed, seed, blocks
        self._ops = [op for function in functions for op in program.ops_under(function)]
        self._seen: set[tuple[Block, int]] = set()
        self.kept: list[Trial] = []
        self.problem: CompileError | None = None
        too_long: list[Inputs] = []
        spent = 0
        for number, inputs in enumerate(self._candidates()):
            is_routine = number < len(_FIRST_SIZES) and spent < _SPARE_STEPS
            if not is_routine and self.kept and not self._lacks_coverage():
                break
            if len(too_long) > 1 and number >= len(_FIRST_SIZES):
                break
            outcome = self.attempt(inputs, _TRIAL_STEPS, most_bytes=_TRIAL_BYTES)
            spent += program.steps
            too_long += [inputs] * isinstance(outcome, OutOfSteps)
            self._keep(inputs, outcome, is_routine)
        # An input with all sizes 0 may end at once and show nothing.
        if too_long and (not self.kept or self.unreached()):
            has_shown = any(each.expected.outputs for each in self.kept)
            inputs = too_long[:2][-1]  # the one with the smallest sizes
            self._keep(inputs, self.attempt(inputs, _LONG_STEPS if has_shown else _MOST_STEPS), True)

    def attempt(
        self, inputs: Inputs, budget: int, blank: int = 0, most_bytes: float = inf
    ) -> Run | CompileError:
        try:
            return run(self.program, self.functions, inputs, budget, blank, most_bytes)
        except CompileError as problem:
            return problem

    def unreached(self) -> list[Operation]:
        """The first op that matters in each block that no trial entered, outermost blocks only."""
        entered = {block for block, _ in self._seen}
        blocks = (b for op in (*self.functions, *self._ops) for region in op.regions for b in region.blocks)
        missed = (b for b in blocks if b not in entered and (b.parent_block() in entered or b.prev_block))
        firsts = (next(filter(_matters, b.ops), None) for b in missed)
        return list(dict.fromkeys(filter(None, firsts)))

    def _lacks_coverage(self) -> bool:
        loops = [op.regions[-1].blocks[0] for op in self._ops if isinstance(op, ForOp | WhileOp)]
        return bool(self.unreached()) or any(
            (body, 1) in self._seen and (body, 2) not in self._seen for body in loops
        )

    def _keep(self, inputs: Inputs, outcome: Run | CompileError, is_routine: bool) -> None:
        if isinstance(outcome, CompileError):
            self.problem = self.problem or outcome
            return
        # Each block, with how often it ran for each run of the block around it: 1, 2, or more.
        entries = outcome.entries
        reached = {
            (block, level)
            for block, count in entries.items()
            for level in (1, 2, 3)
            if count > (level - 1) * entries.get(block.parent_block() or block, count)
        }
        if is_routine or not reached <= self._seen:
            self._seen |= reached
            self.kept.append(Trial(self, inputs, outcome))

    def _candidates(self) -> Iterator[Inputs]:
        has_blocks = any(isinstance(op, GetBlockIdxOp) for op in self._ops) or len(self.parameters) < min(
            len(function.args) for function in self.functions
        )
        for number, size in enumerate(_FIRST_SIZES):
            # In the first, all parameters differ, so that two cannot be mixed up unseen.
            yield self._inputs(number, size, {}, spread=not number, blocks=1 + (has_blocks and number == 1))
        for number, size in enumerate(_LATER_SIZES, len(_FIRST_SIZES)):
            yield self._inputs(number, size, {}, span=4 if size < 20 else _WIDE_SPAN)
        if self.unreached():  # the checker solves for the values that a branch asks for
            search = Search(self.program, Launch(self.program, self.functions), {})
            search.run()
            entered = {id(block) for block, _ in self._seen}
            solved = [each.inputs for each in search.outcomes if not each.blocks <= entered]
            yield from (self._inputs(0, 1, values) for values in solved[:_MOST_SOLVED])

    def _inputs(
        self,
        number: int,
        size: int,
        solved: Mapping[str, float],
        spread: bool = False,
        span: int = 4,
        blocks: int = 1,
    ) -> Inputs:
        scalars: dict[int, float] = {}
        for position, parameter in enumerate(self.parameters):
            if (dtype := dtype_of(parameter.type)) is None:
                continue
            whole = (size + spread * len(scalars)) % (1 << max(1, dtype.bits - 1))
            made = (
                (-1) ** (number == 2) * (0.75 + 0.5 * position + 0.125 * number) if dtype.is_float else whole
            )
            name = parameter_name(parameter)
            scalars[position] = self._fixed.get(name[1:], made if dtype.is_float else solved.get(name, made))
        return Inputs(scalars, self._seed + number, span, self._blocks or blocks)


def _matters(op: Operation) -> bool:
    return bool(op.operands) if is_terminator(op) else not is_removable(op)
