"""Flags and barriers between the pipes of one core. Sets and waits must alternate in program order."""

from functools import partial
from typing import Any

from xdsl.ir import Operation

from ptopy.diagnostics import Severity
from ptopy.dialects import pto
from ptopy.dialects.pto.events import EventOp
from ptopy.dialects.pto.flags import DynamicFlagOp, StaticFlagOp
from ptopy.dialects.pto.op_classes import pipe_behind
from ptopy.sim.findings import Fault
from ptopy.sim.meanings import Function, meaning, prepared_meaning
from ptopy.sim.processor import Processor
from ptopy.target import EVENT_IDS, Pipe

Flag = tuple[str, Pipe, Pipe, int]


def flag_text(flag: Flag) -> str:
    return f"[<{flag[1]}>, <{flag[2]}>, <EVENT_ID{flag[3]}>]"


def severity(core: Processor) -> Severity:
    """A run computes in program order, whatever the flags, so their faults do not stop it."""
    return "warning" if core.has_data else "error"


def _report(core: Processor, kind: str, op: Operation, flag: Flag, message: str, **more: Any) -> None:
    details = {"core": core.name, "pipes": [str(flag[1]), str(flag[2])], "id": flag[3]}
    core.machine.report(Fault(kind, op, message, severity(core), details=details, **more))


def use_flag(core: Processor, source: Pipe, target: Pipe, number: int, *, sets: bool) -> None:
    flag: Flag = ("flag", source, target, number)
    if not 0 <= number < EVENT_IDS:
        message = f"uses event id {number}, but ids go from 0 to {EVENT_IDS - 1}"
        _report(core, "id-range", core.op, flag, message)
    if flag not in core.tokens:
        core.at_exit.append(partial(_check_cleared, core, flag))
    raised = core.tokens[flag]
    if sets:
        if raised:
            message = f"sets {flag_text(flag)}, which is still set"
            fix = f"put pto.wait_flag{flag_text(flag)} between the two, or use another id"
            _report(core, "double-set", core.op, flag, message, related=[(raised[-1].op, "set it")], fix=fix)
        raised.append(core.signal(source, flag))
    elif raised:
        core.wait(target, [raised.popleft()])
    else:
        message = f"hangs: {target} waits for {flag_text(flag)}, which is not set"
        _report(core, "hang", core.op, flag, message, fix=f"put pto.set_flag{flag_text(flag)} before it")


def _check_cleared(core: Processor, flag: Flag) -> None:
    if raised := core.tokens[flag]:
        message = f"leaves {flag_text(flag)} set at exit, where the next kernel on this core will meet it"
        fix = f"put pto.wait_flag{flag_text(flag)} before the return"
        _report(core, "leftover-flag", raised[-1].op, flag, message, fix=fix)


@prepared_meaning(pto.SetFlagOp, pto.WaitFlagOp)
def static_flag(op: StaticFlagOp) -> Function:
    source, target, number = op.src_pipe.data, op.dst_pipe.data, op.number
    return lambda core, op: use_flag(core, source, target, number, sets=op.SETS)


@prepared_meaning(pto.SetFlagDynOp, pto.WaitFlagDynOp)
def dynamic_flag(op: DynamicFlagOp) -> Function:
    source, target, number = op.src_pipe.data, op.dst_pipe.data, op.event_id
    return lambda core, op: use_flag(core, source, target, core.values[number], sets=op.SETS)


@meaning(pto.BarrierOp)
def barrier(core: Processor, op: pto.BarrierOp) -> None:
    core.barrier(op.drained.data)


@meaning(pto.RecordEventOp, pto.WaitEventOp)
def event(core: Processor, op: EventOp) -> None:
    number = int(op.event_id.data.removeprefix("EVENT_ID"))
    use_flag(core, pipe_behind(op.src_op), pipe_behind(op.dst_op), number, sets=type(op) is pto.RecordEventOp)


@meaning(pto.BarrierSyncOp)
def barrier_sync(core: Processor, op: pto.BarrierSyncOp) -> None:
    core.barrier(pipe_behind(op.op_type))
