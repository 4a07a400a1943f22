"""Which trials a check makes of one launch, and what it concludes from them."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from xdsl.ir import Block, Operation

from ptopy.dialects.utils.traits import is_terminator
from ptopy.dialects.utils.traversal import ops_in
from ptopy.sim.checker.explorer import Explorer, Failure, Outcome, Trial
from ptopy.sim.checker.unwritten import Inputs, UnwrittenReads
from ptopy.sim.dtypes import Array
from ptopy.sim.findings import Fault
from ptopy.sim.launch import Launch
from ptopy.sim.program import Program

# Effort is counted in ops executed, so that a check gives the same answer on any machine.
_TRIAL_STEPS = 150_000
_SEARCH_STEPS = 400_000
_CONFIRMING_STEPS = 1_000_000
_SPARE_STEPS = 15_000  # for mixed guesses, after all goals have been tried
_WHOLE_RUN_STEPS = 25_000
_PROBE_STEPS = 25_000
_FIRST_SEEDS, _MOST_SEEDS = 3, 16
_MOST_TRIALS = 200
_MOST_REPAIRS = 8  # of one trial


class Sighting(NamedTuple):
    fault: Fault
    inputs: Inputs
    trial: Trial | None = None


class Search:
    """`found` holds each fault with the inputs that first showed it."""

    def __init__(
        self, program: Program, launch: Launch, fixed: Mapping[str, float], arrays: Mapping[str, Array] = {}
    ) -> None:
        self.program = program
        self.launch = launch
        self.found: dict[object, Sighting] = {}
        self.outcomes: list[Outcome] = []
        self._doubted: set[object] = set()  # the keys of errors that no whole run could confirm
        self._probed: dict[tuple[Trial, bool], Outcome] = {}
        self.arrays = arrays
        self._unwritten = UnwrittenReads(program, launch)
        self._explorer = Explorer(program, launch, fixed, [self._unwritten], arrays)

    def run(self) -> None:
        shortened = None
        for trial in self._trials():
            outcome = self._confirmed(self._repaired(trial))
            if outcome.skipped_steps and shortened is None:
                shortened = outcome.trial
            self._keep(outcome)
        if shortened is not None:  # for what only a middle trip does
            self._keep(self._attempt(shortened, _WHOLE_RUN_STEPS, shorten=False))
        for fault, inputs in (*self._failures(), *self._gaps(), *self._unwritten.faults()):
            self.found.setdefault(fault.key, Sighting(fault, inputs))

    def probe(self, trial: Trial, *, extra_credits: bool = False) -> Outcome:
        """A short execution after the search, whose findings are not kept."""
        if (trial, extra_credits) not in self._probed:
            self._explorer.has_extra_credits = extra_credits
            self._probed[trial, extra_credits] = self._attempt(trial, _PROBE_STEPS, shorten=True)
        return self._probed[trial, extra_credits]

    def _attempt(self, trial: Trial, limit: int, *, shorten: bool, until: Collection[object] = ()) -> Outcome:
        self._unwritten.start()
        outcome = self._explorer.attempt(trial, limit, shorten=shorten, until=until)
        self._unwritten.finish(trial, outcome.inputs)
        return outcome

    def _repaired(self, trial: Trial) -> Outcome:
        """Where a guess makes an op fail, go on with inputs that let it execute."""
        outcome = self._attempt(trial, _TRIAL_STEPS, shorten=True)
        for _ in range(_MOST_REPAIRS):
            if outcome.failure is None or outcome.failure.repair in (None, outcome.trial):
                break
            self._keep(self._confirmed(outcome))
            outcome = self._attempt(outcome.failure.repair or trial, _TRIAL_STEPS, shorten=True)
        return outcome

    def _confirmed(self, outcome: Outcome) -> Outcome:
        """The trips that were left out may be what keeps the flags in step, so an error needs them all."""
        doubted = {f.key for f in outcome.faults if f.severity == "error"} - self.found.keys() - self._doubted
        if doubted and outcome.skipped_steps:
            can_end = outcome.skipped_steps < _CONFIRMING_STEPS
            limit = _CONFIRMING_STEPS + _TRIAL_STEPS if can_end else _TRIAL_STEPS
            whole = self._attempt(outcome.trial, limit, shorten=False, until=doubted)
            if not whole.was_cut:
                return whole
            if not outcome.is_faithful:
                self._doubted |= doubted - {fault.key for fault in whole.faults}
        unsure = set() if outcome.is_faithful else self._doubted
        return outcome._replace(faults=[_unsure(f) if f.key in unsure else f for f in outcome.faults])

    def _trials(self) -> Iterator[Trial]:
        made: dict[Trial, None] = {}
        yield from self._trials_for_goals(made)
        # Two rare paths may race only with each other.
        together = {name: value for trial in reversed(made) for name, value in trial.changes}
        if together and (trial := Trial(0, tuple(sorted(together.items())))) not in made:
            yield trial

    def _trials_for_goals(self, made: dict[Trial, None]) -> Iterator[Trial]:
        explorer = self._explorer
        for seed in range(_MOST_SEEDS):
            if seed and all(map(explorer.is_fixed, self.outcomes[0].inputs)):
                return
            if seed >= _FIRST_SEEDS and explorer.steps > _SPARE_STEPS:
                return
            yield Trial(seed)
            while seed >= _FIRST_SEEDS - 1 and explorer.proposals:
                if explorer.steps > _SEARCH_STEPS or len(made) >= _MOST_TRIALS:
                    return
                goal, trial = explorer.proposals.pop(0)
                if goal not in explorer.met and trial not in made:
                    made[trial] = None
                    yield trial

    def _keep(self, outcome: Outcome) -> None:
        self.outcomes.append(outcome)
        for fault in outcome.faults:
            self.found.setdefault(fault.key, Sighting(fault, outcome.inputs, outcome.trial))

    def _failures(self) -> Iterator[tuple[Fault, Inputs]]:
        """An op that fails whenever it is reached is at fault. Otherwise the guess may have been."""
        for outcome in self.outcomes:
            if outcome.failure is not None:
                op = outcome.failure.op
                reaching = [each for each in self.outcomes if id(op.parent) in each.blocks or each is outcome]
                always = all(each.failure is not None or each.was_cut for each in reaching)
                yield _as_fault(outcome.failure, always), outcome.inputs

    def _gaps(self) -> Iterator[tuple[Fault, Inputs]]:
        """What the trials did not show."""
        if all(outcome.was_cut for outcome in self.outcomes):
            message = f"was checked for its first {_TRIAL_STEPS} ops only, since no trial came to an end"
            yield Fault("incomplete", self.launch.functions[0], message, "warning"), {}
        elif self._doubted - self.found.keys():
            message = "has a loop that is too long to confirm or rule out what was seen with fewer trips"
            yield Fault("incomplete", self.launch.functions[0], message, "warning"), {}
        if (count := len(self.launch.executed)) < self.launch.blocks:
            message = f"was checked on {count} of its {self.launch.blocks} blocks"
            yield Fault("blocks-sampled", self.launch.functions[0], message, "remark"), {}
        entered = set().union(*(outcome.blocks for outcome in self.outcomes))
        for function in self.launch.functions:
            for block in _blocks_of([function, *self.program.ops_under(function)]):
                around = block.parent_block()
                is_outermost = around is None or id(around) in entered or block.parent_op() is function
                ops = _work_in(block)
                if id(block) not in entered and is_outermost and ops and not _is_behind_a_gap(block, entered):
                    rest = ", nor was the rest of its block" * (len(ops) > 1)
                    yield Fault("unreached", ops[0], f"was never reached{rest}", "remark"), {}


def _blocks_of(ops: list[Operation]) -> Iterator[Block]:
    return (block for op in ops for region in op.regions for block in region.blocks)


def _work_in(block: Block) -> list[Operation]:
    return [op for op in ops_in(block) if not is_terminator(op)]


def _is_behind_a_gap(block: Block, entered: Collection[int]) -> bool:
    """Whether only blocks that were never reached, and have work to report, branch to it."""
    sources = [each for each in block.predecessors() if each is not block]
    return bool(sources) and all(
        id(each) not in entered and each.first_op is not each.last_op for each in sources
    )


def _unsure(fault: Fault) -> Fault:
    message = f"{fault.message}, unless the trips of a long loop that were left out prevent it"
    return replace(fault, message=message, severity="warning")


def _as_fault(failure: Failure, always: bool) -> Fault:
    op, diagnostic = failure.op, failure.problem.diagnostics[0]
    message = diagnostic.message.partition("' op ")[2] or diagnostic.message
    if not always:
        return Fault("trial-abandoned", op, f"{message}, on inputs that the kernel may rule out", "remark")
    if failure.is_guessed:
        message = f"{message} on every input that was tried, so the code after it is unchecked"
        return Fault("incomplete", op, message, "warning", fix="give ptopy check real inputs, as NAME=VALUE")
    return Fault("cannot-execute", op, message, fix="; ".join(note.message for note in diagnostic.notes))
