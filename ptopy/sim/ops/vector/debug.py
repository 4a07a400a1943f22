"""Printing goes to standard output, and a trap is an error. The checker passes over both."""

import re

from ptopy.dialects import pto
from ptopy.dialects.utils.properties import unwrap
from ptopy.dialects.utils.traits import is_pure
from ptopy.sim.dtypes import widened
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.vector.library import finish_scalar_work
from ptopy.sim.processor import Processor
from ptopy.target import DTYPES, Pipe

_FORMATS = {"width8_precision4": (8, 4), "width8_precision2": (8, 2), "width10_precision6": (10, 6)}
_CONVERSION = re.compile(r"%%|(%[-+ #0]*\d*(?:\.\d*)?)(?:hh?|ll?|[jztL])?(.)")


@meaning(pto.TPrintOp, pipe=Pipe.V)
def tprint(core: Processor, op: pto.TPrintOp) -> None:
    """a2a3/TPrint.hpp, which A5 shares, drains the core and prints from the scalar unit."""
    core.barrier(Pipe.ALL)
    core.pipe = Pipe.S
    content = widened(core.read(op.src))
    if op.tmp is not None:
        core.write(op.tmp, 0)
    finish_scalar_work(core)
    if not core.has_data or not content.size:
        return
    width, digits = _FORMATS[unwrap(op.print_format) or "width8_precision4"]
    style = f"{width}.{digits}f" if content.dtype.kind == "f" else f"{width}d"
    for row in content.reshape(-1, content.shape[-1] if content.ndim else 1).tolist():
        print(" ".join(format(number, style) for number in row))


@meaning(pto.PrintOp)
def print_scalar(core: Processor, op: pto.PrintOp) -> None:
    if core.has_data:
        print(_printed(core, op), end="")


def _printed(core: Processor, op: pto.PrintOp) -> str:
    number = core[op.scalar]

    def text(match: re.Match[str]) -> str:
        flags, kind = match.groups()
        if kind is None:
            return "%"
        if kind in "aA":
            return float(number).hex()
        if kind in "ouxX":
            return str(f"{flags}{kind}" % (int(number) % (1 << max(DTYPES[str(op.scalar.type)].bits, 32))))
        return str(f"{flags}{kind}" % number)

    return _CONVERSION.sub(text, op.format.data)


@meaning(pto.TrapOp)
def trap(core: Processor, op: pto.TrapOp) -> None:
    """What is printed right before it says why."""
    if not core.has_data:
        return
    reason, earlier = "", op.prev_op
    while earlier is not None and (isinstance(earlier, pto.PrintOp) or is_pure(earlier)):
        reason = _printed(core, earlier) + reason if isinstance(earlier, pto.PrintOp) else reason
        earlier = earlier.prev_op
    raise op.error(f"stopped the kernel on {core.name}" + f": {reason.strip()}" * bool(reason.strip()))
