"""What a run or a check found."""

from dataclasses import dataclass, field
from typing import Any

from xdsl.ir import Operation

from ptopy.diagnostics import Diagnostic, Severity
from ptopy.dialects.utils.locations import op_diagnostic

UNSEEN_CODE = ("unknown-callee", "unknown-code")  # the kinds for code that may do anything


@dataclass(eq=False)
class Fault:
    """A fault at `op`. `related` names the other ops in it, and `details` holds its facts for JSON."""

    kind: str
    op: Operation
    message: str
    severity: Severity = "error"
    related: list[tuple[Operation, str]] = field(default_factory=list)
    fix: str = ""
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def key(self) -> tuple[object, ...]:
        """Equal for each occurrence of one fault."""
        return self.kind, self.severity, self.op, *(op for op, _ in self.related[:1])

    def diagnostic(self) -> Diagnostic:
        made = op_diagnostic(self.op, self.severity, self.message)
        made.notes += [op_diagnostic(op, "note", text) for op, text in self.related]
        if self.fix:
            made.notes.append(Diagnostic("note", self.fix))
        return made


def unwritten_read(op: Operation, memory: str) -> Fault:
    return Fault("unwritten-read", op, f"reads bytes of {memory} that hold nothing yet", "warning")
