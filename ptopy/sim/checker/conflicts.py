"""Which unordered accesses to the same bytes are faults, and how to describe and mend them."""

from math import prod
from typing import NamedTuple

from ptopy.diagnostics import Severity
from ptopy.dialects import pto
from ptopy.dialects.pto.flags import StaticFlagOp
from ptopy.dialects.utils.properties import unwrap
from ptopy.sim.checker.chains import is_long_chain
from ptopy.sim.events import Work
from ptopy.sim.findings import Fault
from ptopy.sim.machine import Machine
from ptopy.sim.processor import Processor
from ptopy.sim.values import Footprint
from ptopy.target import EVENT_IDS, Arch, Pipe, Space
from ptopy.target.cube import ACC_LINE
from ptopy.target.units import CHAIN_BOXES

_SIGNAL_OPS = (pto.CommTNotifyOp, pto.CommTWaitOp, pto.CommTTestOp, pto.SyncAllOp)
_HAZARDS = {(True, False): "RAW", (False, True): "WAR", (True, True): "WAW"}


class Access(NamedTuple):
    work: Work
    footprint: Footprint
    writes: bool

    @property
    def verb(self) -> str:
        return "writes" if self.writes else "reads"


def is_ordered_pipe(pipe: Pipe, arch: Arch) -> bool:
    """Whether each op on this pipe ends before the next begins."""
    return pipe is Pipe.S or (pipe is Pipe.V and arch.is_a5)


def is_atomic(work: Work) -> bool:
    op = work.op
    if type(op) is pto.MScatterOp and work.pipe is Pipe.S and not work.core.arch.is_a5:
        return False  # a2a3/MScatter.hpp adds single elements with a plain load and store
    kind = unwrap(getattr(op, "atomic_type", None) or getattr(op, "scatter_atomic_op", None))
    return work.is_atomic or type(op) in _SIGNAL_OPS or kind not in (None, "atomic_none", "none")


def _is_chain(earlier: Access, later: Access) -> bool:
    """The later op reads just what the earlier one wrote, in the same shape, and not as scratch."""
    result = earlier.footprint
    if result not in earlier.work.writes or result not in later.work.reads or later.footprint != result:
        return False
    return later.footprint not in later.work.scratch


def severity_of(earlier: Access, later: Access) -> Severity | None:
    """None where the hardware orders the two, or their order does not matter."""
    first, second, space = earlier.work, later.work, later.footprint.memory.space
    if space is Space.GM and is_atomic(first) and is_atomic(second):
        return None
    if first.core is not second.core:
        # Code that does not divide its work stores the same values from every core that runs it.
        is_alike = first.op is second.op or (first.stored is not None and first.stored == second.stored)
        twins = is_alike and earlier.footprint == later.footprint and earlier.writes == later.writes
        return "warning" if twins and first.core.block == second.core.block else "error"
    if first.pipe is not second.pipe:
        return "error"
    if first.pipe is Pipe.V and earlier.writes and _is_chain(earlier, later):
        return None if is_long_chain(first, second, earlier.footprint) else "error"
    if first.pipe is Pipe.M and _is_chain(earlier, later):
        # The vendor's test divides first, so a box that is partly valid does not count.
        if prod(extent // ACC_LINE for extent in earlier.footprint.shape) >= CHAIN_BOXES:
            return None
        return "warning" if first.core.arch.is_a5 else "error"
    return "warning" if type(first.op) is type(second.op) is pto.TLoadOp else "error"


def judge_conflict(
    machine: Machine[Processor], earlier: Access, later: Access, span: tuple[int, int]
) -> None:
    first, second, memory = earlier.work, later.work, later.footprint.memory
    severity = severity_of(earlier, later)
    if severity is None or ("race", severity, second.op, first.op) in machine.faults:
        return
    hazard = _HAZARDS[earlier.writes, later.writes]
    mine, theirs = (
        f"{work.pipe} of {work.core.name}" if first.core is not second.core else str(work.pipe)
        for work in (second, first)
    )
    message = (
        f"{later.verb} bytes {span[0]} to {span[1]} of {memory.name} on {mine}, "
        f"in a {hazard} race with '{first.op.name}' on {theirs}"
    )
    details = {
        "hazard": hazard,
        "memory": memory.name,
        "space": str(memory.space),
        "bytes": list(span),
        "cores": [first.core.name, second.core.name],
        "pipes": [str(first.pipe), str(second.pipe)],
    }
    related = [(first.op, f"{earlier.verb} them, and may not have finished")]
    machine.report(
        Fault("race", second.op, message, severity, related, _fix(machine, first, second), details)
    )


def _fix(machine: Machine[Processor], first: Work, second: Work) -> str:
    if first.core is not second.core:
        return "give each core bytes of its own, or order the two with a FIFO or a cross-core flag"
    if first.pipe is second.pipe:
        return f"put pto.barrier <{first.pipe}> between the two"
    ops = [op for function in machine.launch.functions for op in machine.program.ops_under(function)]
    flags = [op for op in ops if isinstance(op, StaticFlagOp)]
    taken = {op.number for op in flags if (op.src_pipe.data, op.dst_pipe.data) == (first.pipe, second.pipe)}
    # The library uses id 0 of the scalar pipe, and PTOAS withholds id 7 of it.
    usable = range(1, EVENT_IDS - 1) if Pipe.S in (first.pipe, second.pipe) else range(EVENT_IDS)
    free = [number for number in usable if number not in taken]
    if not free:
        return f"put pto.barrier <{Pipe.ALL}> between the two, since every id of these pipes is in use"
    flag = f"[<{first.pipe}>, <{second.pipe}>, <EVENT_ID{free[0]}>]"
    return f"put pto.set_flag{flag} after the earlier op, and pto.wait_flag{flag} before the later"


def store_in_flight(work: Work) -> Fault:
    message = f"may still be writing GM on {work.pipe} when the kernel returns"
    fix = f"put pto.barrier <{Pipe.ALL}> before the return"
    return Fault("store-in-flight", work.op, message, "warning", fix=fix, details={"pipes": [str(work.pipe)]})
