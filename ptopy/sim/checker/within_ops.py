"""Hazards inside one op, which no flag or barrier around it can mend."""

from collections.abc import Callable, Sequence

from xdsl.ir import Operation

from ptopy.dialects import pto
from ptopy.dialects.pto.effects import reserved_events
from ptopy.dialects.pto.vector.base import VectorOp
from ptopy.sim.events import Event, Observer, Wait, Work
from ptopy.sim.findings import Fault
from ptopy.sim.ops.flags import Flag, flag_text
from ptopy.sim.ops.vector.overlaps import overlap
from ptopy.sim.values import Footprint
from ptopy.target import Arch, Pipe

Report = Callable[[Fault], None]


def borrowed_flags(op: Operation, arch: Arch) -> list[tuple[Pipe, Pipe, int]]:
    """Those that it does not show as it executes. A Vector op shows all, unless its data chooses them."""
    is_shown = isinstance(op, VectorOp) and type(op) is not pto.TConcatIdxOp
    return [] if is_shown else list(reserved_events(op, arch))


class LibraryFlags(Observer):
    """A flag in flight across an op whose library code uses it too, if on some paths only."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._taken: dict[Operation, Sequence[Flag]] = {}

    def work(self, event: Work) -> None:
        core, op = event.core, event.op
        if op not in self._taken:
            self._taken[op] = [("flag", *flag) for flag in borrowed_flags(op, core.arch)]
        for flag in self._taken[op]:
            self._check_free(event, flag)

    def wait(self, event: Wait) -> None:
        """Between the phases of an op, the library uses id 0."""
        for signal in event.signals:
            if signal.channel == ("macro",):
                self._check_free(event, ("flag", signal.pipe, event.pipe, 0))

    def _check_free(self, event: Event, flag: Flag) -> None:
        if raised := event.core.tokens.get(flag):
            message = f"may use {flag_text(flag)} inside the library, while that flag is set"
            related = [(raised[-1].op, "set it")]
            fix = "give that set and its wait another id"
            self._report(Fault("library-flag", event.op, message, "warning", related, fix))


class OperandOverlaps(Observer):
    """The hardware reads and writes piece by piece, so an output may only start where an input does.

    The ops of `sim/ops/vector` know better, and report as they execute.
    """

    def __init__(self, report: Report) -> None:
        self._report = report

    def work(self, event: Work) -> None:
        if isinstance(event.op, VectorOp):
            return
        for written in event.writes:
            for read in event.reads:
                self._check_apart(event, written, read, "an input that starts elsewhere")
        for scratch in event.scratch:
            for other in (*event.reads, *event.writes):
                self._check_apart(event, scratch, other, "an operand, as scratch")

    def _check_apart(self, event: Work, written: Footprint, other: Footprint, what: str) -> None:
        if other.origin != written.origin and (fault := overlap(event.op, written, other, what)):
            self._report(fault)
