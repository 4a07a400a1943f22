"""The result of a check, as text and as JSON."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from xdsl.ir import Operation

from ptopy.diagnostics import Diagnostic, Location, Severity
from ptopy.dialects.utils.locations import place_of
from ptopy.sim.findings import UNSEEN_CODE, Fault

JSON_VERSION = 1

_SHOWN_INPUTS = 12


@dataclass(frozen=True)
class Finding:
    """One fault. `str()` gives it as the command prints it.

    `places` are the op at fault and then the others involved. `inputs` are the values that showed it.
    """

    kind: str
    severity: Severity
    message: str
    places: list[dict[str, Any]]
    inputs: dict[str, float]
    fix: str
    details: dict[str, Any]
    _diagnostic: Diagnostic = field(repr=False, compare=False)

    def __str__(self) -> str:
        return str(self._diagnostic)


@dataclass(frozen=True)
class Report:
    """`kernels` lists the functions that were run together, and `trials` counts the executions."""

    findings: list[Finding]
    kernels: list[list[str]]
    trials: int

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    @property
    def complete(self) -> bool:
        """False if the check gave up, or passed over code that it cannot see."""
        return not gaps_in(self)

    @property
    def ok(self) -> bool:
        return self.complete and not self.errors

    def to_json(self) -> str:
        findings = [{k: v for k, v in vars(each).items() if k[0] != "_"} for each in self.findings]
        verdict = {"version": JSON_VERSION, "ok": self.ok, "complete": self.complete}
        return json.dumps({**verdict, "kernels": self.kernels, "trials": self.trials, "findings": findings})

    def __str__(self) -> str:
        return "\n".join(map(str, self.findings))


def gaps_in(report: Report) -> list[Finding]:
    return [finding for finding in report.findings if finding.kind in ("incomplete", *UNSEEN_CODE)]


def finding_of(fault: Fault, inputs: Mapping[str, float]) -> Finding:
    diagnostic = fault.diagnostic()
    if inputs:
        shown = ", ".join(f"{name} = {value}" for name, value in islice(inputs.items(), _SHOWN_INPUTS))
        more = f" and {len(inputs) - _SHOWN_INPUTS} more" * (len(inputs) > _SHOWN_INPUTS)
        diagnostic.notes.insert(len(fault.related), Diagnostic("note", f"seen with {shown}{more}"))
    places = [place_fields(op) for op in (fault.op, *(op for op, _ in fault.related))]
    return Finding(
        fault.kind,
        fault.severity,
        diagnostic.message,
        places,
        dict(inputs),
        fault.fix,
        fault.details,
        diagnostic,
    )


def diagnostic_of(finding: Finding) -> Diagnostic:
    return finding._diagnostic


def place_fields(op: Operation) -> dict[str, Any]:
    where = place_of(op)
    if isinstance(where, Location):
        return {"op": op.name, "file": where.source.name, "line": where.line, "column": where.column}
    return {"op": op.name, "file": where, "line": None, "column": None}
