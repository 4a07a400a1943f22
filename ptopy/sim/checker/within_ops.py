"""Hazards inside one op, which no flag or barrier around it can mend."""

from collections.abc import Callable, Sequence

from xdsl.ir import Operation

from ptopy.dialects.pto.effects import reserved_events
from ptopy.sim.events import Observer, Work
from ptopy.sim.findings import Fault
from ptopy.sim.footprint import shared_span
from ptopy.sim.ops.flags import Flag, flag_text
from ptopy.sim.values import Footprint

Report = Callable[[Fault], None]


class LibraryFlags(Observer):
    """A flag in flight across an op whose library code uses it too, if on some paths only."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._taken: dict[Operation, Sequence[Flag]] = {}

    def work(self, event: Work) -> None:
        core, op = event.core, event.op
        if op not in self._taken:
            self._taken[op] = [("flag", *flag) for flag in reserved_events(op, core.arch)]
        for flag in self._taken[op]:
            if raised := core.tokens.get(flag):
                message = f"may use {flag_text(flag)} inside the library, while that flag is set"
                related = [(raised[-1].op, "set it")]
                fix = "give that set and its wait another id"
                self._report(Fault("library-flag", op, message, "warning", related, fix))


class OperandOverlaps(Observer):
    """The hardware reads and writes piece by piece, so an output may only start where an input does.

    A run cannot show this, since a meaning reads all before it writes.
    """

    def __init__(self, report: Report) -> None:
        self._report = report

    def work(self, event: Work) -> None:
        for written in event.writes:
            for read in event.reads:
                if read.memory is written.memory and read.origin != written.origin:
                    _check_apart(self._report, event, written, read, "an input that starts elsewhere")
        for scratch in event.scratch:
            for other in (*event.reads, *event.writes):
                if other.memory is scratch.memory and other.origin != scratch.origin:
                    _check_apart(self._report, event, scratch, other, "an operand, as scratch")


def _check_apart(report: Report, event: Work, written: Footprint, other: Footprint, what: str) -> None:
    if span := shared_span(written.pattern, other.pattern, other.origin - written.origin):
        low, high = (written.origin + byte for byte in span)
        message = f"writes bytes {low} to {high} of {written.memory.name}, which belong to {what}"
        details = {"memory": written.memory.name, "bytes": [low, high]}
        report(Fault("operand-overlap", event.op, message, "warning", details=details))
