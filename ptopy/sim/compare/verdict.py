"""`compare`: whether two programs compute the same, and have the same races and hangs."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import inf
from typing import Literal

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp

from ptopy.diagnostics import CompileError, Diagnostic, error
from ptopy.dialects.pto.events import EventOp
from ptopy.dialects.pto.flags import BarrierOp, FlagOp
from ptopy.dialects.pto.functions import is_entry, is_private
from ptopy.dialects.pto.locks import LockOp
from ptopy.dialects.utils.attributes import dtype_of
from ptopy.dialects.utils.locations import op_diagnostic, place_of
from ptopy.dialects.utils.traversal import walk
from ptopy.sim.checker.api import check_launches
from ptopy.sim.checker.report import Finding, Report, diagnostic_of, gaps_in
from ptopy.sim.compare.results import first_difference
from ptopy.sim.compare.runs import CountingProgram, OutOfSteps, parameters_of, run
from ptopy.sim.compare.trials import Trial, Trials
from ptopy.sim.launch import MOST_BLOCKS, Launch, check_block_count, kernels, named_functions
from ptopy.sim.parameters import buffer_type, parameter_name

Verdict = Literal["same", "differs", "races", "hangs", "unknown"]

_GRAVITY: tuple[Verdict, ...] = ("hangs", "differs", "races", "unknown", "same")
_SLACK = 50  # times the first program's ops, after which the second is taken not to end


@dataclass(frozen=True)
class Comparison:
    """`str()` gives the report that `ptopy compare` prints. `trials` counts the inputs that both ran on."""

    verdict: Verdict
    trials: int
    _diagnostics: list[Diagnostic] = field(repr=False, compare=False)

    @property
    def same(self) -> bool:
        return self.verdict == "same"

    def __str__(self) -> str:
        return "\n".join(map(str, self._diagnostics))


def diagnostics_of(comparison: Comparison) -> list[Diagnostic]:
    return comparison._diagnostics


class Subject:
    """A program to compare. If it `awaits_sync`, races within a core are still auto-sync's to remove."""

    def __init__(
        self, module: ModuleOp, awaits_sync: bool = False, names: str | Sequence[str] | None = None
    ) -> None:
        self.program, self.awaits_sync, self._names = CountingProgram(module), awaits_sync, names

    @cached_property
    def kernels(self) -> list[list[FuncOp]]:
        if self._names is not None:
            return [named_functions(self.program, self._names)]
        found = kernels(self.program)
        return [group for group in found if any(is_entry(f) or not is_private(f) for f in group)] or found

    @cached_property
    def has_flags(self) -> bool:
        return has_flags(self.program.module)

    @cached_property
    def report(self) -> Report:
        program = self.program
        launches = [Launch(program, group) for group in self.kernels]
        if self.awaits_sync and not self.has_flags and not any(map(program.crosses_cores, program.functions)):
            launches = [launch for launch in launches if len(launch.by_kind) > 1]
        return check_launches(program, launches, {})

    @cached_property
    def faults(self) -> dict[Hashable, Finding]:
        """The checker's errors, by what stays the same when a program is rewritten around one."""
        found: dict[Hashable, Finding] = {}
        for finding in self.report.errors:
            is_local = finding.kind == "race" and len(set(finding.details.get("cores", ()))) < 2
            if not (is_local and self.awaits_sync) and finding.kind != "cannot-execute":
                found.setdefault(
                    (finding.kind, *(place["op"] for place in finding.places if is_local)), finding
                )
        return found

    def counterpart(self, functions: list[FuncOp], is_alone: bool) -> list[FuncOp] | None:
        """Its kernel of the same name, or its only one."""
        names = {function.sym_name.data for function in functions}
        named = [group for group in self.kernels if names & {function.sym_name.data for function in group}]
        if named:
            return max(named, key=lambda group: len(group) == len(functions))
        if is_alone and len(self.kernels) == 1:
            return self.kernels[0]
        return next(
            (found[:1] for name in sorted(names) if (found := self.program.functions_named(name))), None
        )


def has_flags(module: ModuleOp) -> bool:
    return any(isinstance(op, FlagOp | BarrierOp | LockOp | EventOp) for op in walk(module))


class Reference:
    """The first program, with what it gave on each trial, for others to be compared with."""

    def __init__(
        self,
        subject: Subject,
        rtol: float = 0,
        inputs: Mapping[str, float] = {},
        seed: int = 0,
        blocks: int | None = None,
    ) -> None:
        if not 0 <= rtol < inf:
            raise error(f"expected rtol to be a number that is at least 0, got {rtol}")
        if blocks is not None:
            check_block_count(blocks, MOST_BLOCKS)
        self.subject, self._rtol = subject, rtol
        fixed = {name.removeprefix("%"): value for name, value in inputs.items()}
        groups = [parameters_of(subject.program, group) for group in subject.kernels]
        scalars = {parameter_name(each)[1:] for group in groups for each in group if dtype_of(each.type)}
        for name in fixed.keys() - scalars:
            raise error(f"the kernel has no scalar parameter named {name}", place_of(subject.program.module))
        self._trials = [Trials(subject.program, group, fixed, seed, blocks) for group in subject.kernels]

    def obstacles(self) -> list[Diagnostic]:
        """Why it cannot be compared with anything."""
        if not self._trials:
            return [Diagnostic("error", "there is no function to run", place_of(self.subject.program.module))]
        problems = [each.problem for each in self._trials if each.problem and not each.kept]
        return [
            Diagnostic(
                "error",
                f"cannot run the program, so nothing is known: {first.message}",
                first.location,
                first.notes,
            )
            for first in (problem.diagnostics[0] for problem in problems)
        ]

    def remarks(self) -> list[Diagnostic]:
        """What the trials do not show."""
        found = []
        for trials in (each for each in self._trials if each.kept):
            if not any(each.expected.outputs or each.expected.returned for each in trials.kept):
                found.append(
                    op_diagnostic(trials.functions[0], "remark", "wrote and returned nothing to compare")
                )
            found += [
                op_diagnostic(op, "remark", "was reached on no input, so it is not compared")
                for op in trials.unreached()
            ]
        return found

    def compare(
        self, other: Subject, names: tuple[str, str], earlier: Subject | None = None, both_ways: bool = False
    ) -> Comparison:
        """A fault counts if `other` has it but not `earlier`; with `both_ways`, if either has it alone."""
        found: list[tuple[Verdict, Diagnostic]] = [("unknown", each) for each in self.obstacles()]
        for trials in (each for each in self._trials if each.kept):
            found += self._differences(trials, other, names)
        gaps: list[Diagnostic] = []
        if other is not earlier:
            found += _own_faults(other, earlier, names[1])
            gaps += _gaps(other, names[1])
        if earlier and both_ways:
            found += _own_faults(earlier, other, names[0])
            gaps += _gaps(earlier, names[0]) if other is not earlier else ()
            found += self._missing(other, names)
        found.sort(key=lambda each: _GRAVITY.index(each[0]))
        count = sum(len(each.kept) for each in self._trials)
        return Comparison(
            found[0][0] if found else "same", count, ([each for _, each in found] or self.remarks()) + gaps
        )

    def _missing(self, other: Subject, names: tuple[str, str]) -> Iterator[tuple[Verdict, Diagnostic]]:
        for group in other.kernels:
            if self.subject.counterpart(group, len(other.kernels) == 1) is None:
                yield "differs", op_diagnostic(group[0], "error", f"is missing {names[0]}")

    def _differences(
        self, trials: Trials, other: Subject, names: tuple[str, str]
    ) -> list[tuple[Verdict, Diagnostic]]:
        functions = other.counterpart(trials.functions, len(self._trials) == 1)
        if functions is None:
            return [("differs", op_diagnostic(trials.functions[0], "error", f"is missing {names[1]}"))]
        ours, theirs = _signature(self.subject, trials.functions), _signature(other, functions)
        if ours != theirs[: len(ours)]:  # a pass may add parameters, as for a trace
            message = f"takes ({', '.join(ours)}) {names[0]}, but ({', '.join(theirs)}) {names[1]}"
            return [("differs", op_diagnostic(functions[0], "error", message))]
        for trial in trials.kept:
            verdict: Verdict = "differs"
            try:
                got = run(other.program, functions, trial.inputs, _SLACK * (trial.expected.steps + 1000))
                difference = first_difference(trial, got, functions[0], names, self._rtol)
            except CompileError as problem:
                difference = problem.diagnostics[0]
                verdict = (
                    "hangs"
                    if isinstance(problem, OutOfSteps) or " hangs: " in difference.message
                    else verdict
                )
                difference.notes.append(
                    Diagnostic("note", f"the kernel stops here {names[1]}, but runs to its end {names[0]}")
                )
            if difference is not None:
                difference.notes.append(Diagnostic("note", _seen_with(trial)))
                return [(verdict, difference)]
        return []


def _signature(subject: Subject, functions: list[FuncOp]) -> list[str]:
    described = []
    for parameter in parameters_of(subject.program, functions):
        scalar = dtype_of(parameter.type)
        dtype = scalar.name if scalar else f"{buffer_type(functions[0], parameter).dtype}[]"
        described.append(dtype.replace("index", "i64"))
    return described


def _own_faults(subject: Subject, other: Subject | None, name: str) -> Iterator[tuple[Verdict, Diagnostic]]:
    for key, finding in subject.faults.items():
        if other is None or key not in other.faults:
            made = diagnostic_of(finding)
            notes = [*made.notes, Diagnostic("note", f"this happens only {name}")] if other else made.notes
            verdict: Verdict = "hangs" if finding.kind == "hang" else "races"
            yield verdict, Diagnostic("error", made.message, made.location, notes)


def _gaps(subject: Subject, name: str) -> Iterator[Diagnostic]:
    for made in map(diagnostic_of, gaps_in(subject.report)):
        yield Diagnostic(
            "remark", f"the check for races and hangs is incomplete {name}: {made.message}", made.location
        )


def _seen_with(trial: Trial) -> str:
    inputs, parameters = trial.inputs, trial.expected.parameters
    values = [
        f"{parameter_name(parameters[position])} = {value}" for position, value in inputs.scalars.items()
    ]
    return (
        "seen with "
        f"{', '.join([*values, *[f'{inputs.blocks} blocks'] * (inputs.blocks > 1), 'random arrays'])}"
    )
