"""Cross-core flags, and the barrier across all cores."""

from functools import partial

from xdsl.ir import Operation

from ptopy.dialects import pto
from ptopy.dialects.pto.cross_core import ALL_BLOCKS, CUBE_AND_VECTORS, CrossCoreOp
from ptopy.dialects.utils.properties import unwrap
from ptopy.sim.counters import (
    Channel,
    counters_of,
    lane_channel,
    signal_lane,
    signal_other_side,
    wait_other_side,
)
from ptopy.sim.events import Steps
from ptopy.sim.findings import Fault
from ptopy.sim.launch import LANES
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.flags import severity
from ptopy.sim.processor import Processor
from ptopy.target import CROSS_CORE_IDS, Core, Pipe
from ptopy.target.machine import HIGHEST_COUNT

_SYNCALL_IDS = {"aiv_only": [14], "aic_only": [11], "mix": [11, 12, 13]}  # SyncAll.hpp
_PARTICIPANTS = {"aiv_only": [Core.VECTOR], "aic_only": [Core.CUBE], "mix": list(Core)}


def _counter(core: Processor, op: CrossCoreOp) -> tuple[int, int | None]:
    """The id, and for an A5 flag inside a block the Vector core that it joins to the Cube core."""
    number: int = (unwrap(op.event_id) or 0) if op.event_id_dyn is None else core[op.event_id_dyn]
    is_direct = core.arch.is_a5 and isinstance(op, pto.SetIntraBlockOp | pto.WaitIntraBlockOp)
    count = CROSS_CORE_IDS * (LANES if is_direct and core.kind is Core.CUBE else 1)
    if not 0 <= number < count:
        message = f"uses cross-core id {number}, but ids go from 0 to {count - 1} on this core"
        core.machine.report(Fault("id-range", op, message, severity(core), details={"id": number}))
    if not is_direct:
        return number, None
    return number % CROSS_CORE_IDS, number // CROSS_CORE_IDS if core.kind is Core.CUBE else core.lane


@meaning(pto.SyncSetOp, pto.SetCrossBlockOp, pto.SetIntraBlockOp, crosses_cores=True)
def set_counter(core: Processor, op: CrossCoreOp) -> None:
    number, lane = _counter(core, op)
    channel: Channel = ("cross", number)
    machine, counters = core.machine, counters_of(core)
    if lane is not None:
        signal_lane(core, op.queue.data, channel, lane)
        channel = lane_channel(channel, lane)
    elif op.mode == CUBE_AND_VECTORS:
        signal_other_side(core, op.queue.data, channel)
    else:
        group = [each for each in machine.cores if each.kind is core.kind]
        group = group if op.mode == ALL_BLOCKS else machine.peers(core.block, core.kind)
        counters.add(core.signal(op.queue.data, channel), group, group)
    if any(len(counters.tokens[each, channel]) > HIGHEST_COUNT for each in machine.cores):
        message = f"may raise cross-core flag {number} above {HIGHEST_COUNT}, where the counter wraps"
        fix = "let the receiver signal back, so that the sender cannot run so far ahead"
        machine.report(
            Fault("counter-overflow", op, message, severity(core), fix=fix, details={"id": number})
        )
    machine.at_end.setdefault(channel, partial(_check_taken, core, channel))


def _check_taken(core: Processor, channel: Channel) -> None:
    for receiver in core.machine.cores:
        if left := counters_of(core).tokens[receiver, channel]:
            message = f"leaves cross-core flag {channel[1]} of {receiver.name} at {len(left)} at exit"
            core.machine.report(Fault("leftover-flag", left[-1][0].op, message, severity(core)))


@meaning(pto.SyncWaitOp, pto.WaitCrossBlockOp, pto.WaitIntraBlockOp, crosses_cores=True)
def wait_counter(core: Processor, op: CrossCoreOp) -> Steps[None]:
    number, lane = _counter(core, op)
    channel, wanted = ("cross", number), f"cross-core flag {number}"
    if lane is not None:
        return wait_other_side(core, op.queue.data, lane_channel(channel, lane), wanted)
    if op.mode == CUBE_AND_VECTORS:
        return wait_other_side(core, Pipe.S, channel, wanted)
    return counters_of(core).take(core, Pipe.S, channel, wanted)


def _check_syncall(core: Processor, op: pto.SyncAllOp) -> None:
    kinds = op.core_type.data
    for number in _SYNCALL_IDS[kinds] if op.gm_workspace is None else ():
        for channel in (("cross", number), *(lane_channel(("cross", number), lane) for lane in range(LANES))):
            if raised := counters_of(core).tokens.get((core, channel)):
                message = f"uses cross-core flag {number} inside the library, while that flag is raised"
                related, fix = [(raised[-1][0].op, "raised it")], "give that set and its wait an id below 11"
                core.machine.report(Fault("library-flag", op, message, "warning", related, fix))
    if (
        op.gm_workspace
        and op.used_cores is None
        and kinds == "aiv_only"
        and len(core.machine.launch.by_kind) > 1
    ):
        # common/syncall_soft.hpp
        core.depart(
            "waits for one arrival a block, but each block has two Vector cores", "give it their number"
        )


@meaning(pto.SyncAllOp, pipe=lambda op, arch: None if op.gm_workspace is None else Pipe.S, crosses_cores=True)
def syncall(core: Processor, op: pto.SyncAllOp) -> Steps[None]:
    core.barrier(Pipe.ALL)
    group = [each for each in core.machine.cores if each.kind in _PARTICIPANTS[op.core_type.data]]
    if core in group:
        _check_syncall(core, op)
        channel = ("cross", "syncall", op.core_type.data)
        counters_of(core).add(core.signal(Pipe.S, channel), group, group)
        yield from counters_of(core).take(core, Pipe.S, channel, "the other cores to reach a syncall")


@meaning(pto.SetFftsOp, pto.TSyncOp)
def without_effect(core: Processor, op: Operation) -> None:
    """The simulator keeps its counters itself, and ends each transfer at once."""
