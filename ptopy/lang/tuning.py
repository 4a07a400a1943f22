"""Chooses compile-time parameters by their modelled time."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

from ptopy.diagnostics import CompileError
from ptopy.lang.kernel import Kernel
from ptopy.lang.places import described, mistake

Choices = Mapping[str, Iterable[object]] | Iterable[Mapping[str, object]]


@dataclass(frozen=True)
class Trial:
    """`cycles` is None if the kernel was skipped, and `problem` then says why."""

    parameters: dict[str, Any]
    cycles: int | None
    problem: str = ""


@dataclass(frozen=True, repr=False)
class Tuning:
    """`trials` has the fastest first, and those that were skipped last. It prints as a table."""

    trials: tuple[Trial, ...]

    @property
    def best(self) -> dict[str, Any]:
        return self.trials[0].parameters

    def __repr__(self) -> str:
        names = list(dict.fromkeys(name for trial in self.trials for name in trial.parameters))
        rows = [[*names, "cycles", ""]]
        for trial in self.trials:
            values = [described(trial.parameters[name]) if name in trial.parameters else "" for name in names]
            rows.append([*values, _outcome(trial), trial.problem])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)][:-1]
        return "\n".join("  ".join([*map(str.rjust, row, widths), row[-1]]).rstrip() for row in rows)


def _outcome(trial: Trial) -> str:
    return "skipped" if trial.cycles is None else f"{trial.cycles:,}"


def autotune(kernel: Kernel, choices: Choices, /, *arguments: object, **keywords: object) -> Tuning:
    """Profile the kernel with each combination of the lists in `choices`, or with each of its dictionaries.

    The other arguments are those of `.profile()`. Progress and the table go to standard error.
    """
    if not isinstance(kernel, Kernel):
        raise mistake(f"expected a kernel to tune, got {described(kernel)}")
    settings, trials, problems = _settings(choices), [], []
    for number, parameters in enumerate(settings, 1):
        try:
            trials.append(Trial(parameters, kernel.profile(*arguments, **keywords | parameters).cycles))
        except (CompileError, AssertionError) as problem:
            problems.append(problem)
            trials.append(Trial(parameters, None, _reason(problem)))
        named = ", ".join(f"{name}={described(value)}" for name, value in parameters.items())
        print(f"[{number}/{len(settings)}] {named}: {_outcome(trials[-1])}", file=sys.stderr, flush=True)
    if len(problems) == len(trials):
        raise problems[0]
    tuning = Tuning(tuple(sorted(trials, key=lambda trial: (trial.cycles is None, trial.cycles or 0))))
    print(tuning, file=sys.stderr)
    return tuning


def _settings(choices: Any) -> list[dict[str, Any]]:
    try:
        if isinstance(choices, Mapping):
            choices = [zip(choices, values, strict=True) for values in product(*choices.values())]
        settings = list(map(dict, choices))
    except (TypeError, ValueError):
        settings = []
    if not settings:
        raise mistake("expected choices to try", 'as in {"size": [64, 128]}, or a list of dictionaries')
    return settings


def _reason(problem: Exception) -> str:
    text = problem.diagnostics[0].message if isinstance(problem, CompileError) else str(problem)
    return text.partition("\n")[0] or "an assertion of the kernel fails"
