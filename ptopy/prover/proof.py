"""The result of `prove`, as text and as JSON."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from xdsl.ir import Operation

from ptopy.diagnostics import Diagnostic
from ptopy.dialects.utils.locations import op_diagnostic
from ptopy.prover.refute import Witness
from ptopy.sim.checker.report import diagnostic_of, finding_of, place_fields

JSON_VERSION = 1

Verdict = Literal["proved", "refuted", "unknown"]


@dataclass(frozen=True)
class Reason:
    """Why something is not proved. `places` are the op and then any other. A refutation has the rest too."""

    verdict: Verdict
    message: str
    places: list[dict[str, Any]]
    inputs: dict[str, float]
    trips: list[dict[str, Any]]
    _diagnostic: Diagnostic = field(repr=False, compare=False)

    def __str__(self) -> str:
        return str(self._diagnostic)


def refutation(witness: Witness) -> Reason:
    finding = finding_of(witness.fault, witness.inputs)
    made = diagnostic_of(finding)
    made.severity = "error"
    made.notes += [
        op_diagnostic(loop, "note", f"is in its trip {trip}, counted from 0") for loop, trip in witness.trips
    ]
    trips = [place_fields(loop) | {"trip": trip} for loop, trip in witness.trips]
    return Reason("refuted", finding.message, finding.places, finding.inputs, trips, made)


def doubt(op: Operation, message: str, other: Operation | None = None) -> Reason:
    made = op_diagnostic(op, "warning", message)
    made.notes += [op_diagnostic(other, "note", "is the other")] if other else []
    return Reason("unknown", made.message, [place_fields(each) for each in (op, other) if each], {}, [], made)


def diagnostics_of(reasons: Sequence[Reason]) -> list[Diagnostic]:
    return [each._diagnostic for each in reasons]


def _worst(reasons: Sequence[Reason]) -> Verdict:
    return (
        "refuted"
        if any(each.verdict == "refuted" for each in reasons)
        else "unknown"
        if reasons
        else "proved"
    )


@dataclass(frozen=True)
class Proof:
    """`verdict` is about each core by itself, and `between_cores` about those of a block together."""

    reasons: list[Reason]
    reasons_between_cores: list[Reason]
    assumptions: list[str]
    kernels: list[list[str]]

    @property
    def verdict(self) -> Verdict:
        return _worst(self.reasons)

    @property
    def between_cores(self) -> Verdict:
        return _worst(self.reasons_between_cores)

    @property
    def ok(self) -> bool:
        return self.verdict == "proved" and self.between_cores != "refuted"

    def to_json(self) -> str:
        own, between = (
            [{name: value for name, value in vars(each).items() if name[0] != "_"} for each in reasons]
            for reasons in (self.reasons, self.reasons_between_cores)
        )
        content = {
            "verdict": self.verdict,
            "reasons": own,
            "between_cores": {"verdict": self.between_cores, "reasons": between},
        }
        return json.dumps(
            {"version": JSON_VERSION, **content, "assumptions": self.assumptions, "kernels": self.kernels}
        )

    def __str__(self) -> str:
        assumed = [f"  assuming that {each}" for each in self.assumptions] if self.verdict == "proved" else []
        lines = [*map(str, self.reasons + self.reasons_between_cores), self.verdict, *assumed]
        return "\n".join([*lines, f"between cores: {self.between_cores}"])
