"""Lines of C++ that a front end passes through."""

import re

from ptopy.dialects.pto.verbatim import VerbatimOp
from ptopy.sim.findings import Fault
from ptopy.sim.meanings import meaning
from ptopy.sim.processor import Processor

# A backslash at the end of a line comment would swallow the next statement.
_INERT = re.compile(r"//[^\n]*(?<!\\)$|/\*.*?\*/|^\s*#\s*pragma[^\n]*(?<!\\)$", re.DOTALL | re.MULTILINE)


@meaning(VerbatimOp)
def verbatim(core: Processor, op: VerbatimOp) -> None:
    if _INERT.sub("", op.value.data).strip():
        message = "is C++, so what it does is neither run nor checked"
        core.machine.report(Fault("unknown-code", op, message, "warning"))
