"""A5's buffer locks. A get follows every release of its id that comes earlier in the program."""

from functools import partial
from typing import Any

from xdsl.ir import Operation

from ptopy.dialects import pto
from ptopy.dialects.pto.locks import StaticLockOp
from ptopy.dialects.pto.op_classes import pipe_behind
from ptopy.sim.events import Signal
from ptopy.sim.findings import Fault
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.flags import severity
from ptopy.sim.processor import Processor
from ptopy.target import LOCK_IDS, Pipe


class _Lock:
    def __init__(self, number: int) -> None:
        self.number = number
        self.holder: Any = None  # the get that is still open
        self.releases: dict[Pipe, Signal] = {}

    def report(self, core: Processor, kind: str, op: Operation, message: str) -> None:
        related = [] if self.holder in (None, op) else [(self.holder, "took it")]
        core.machine.report(Fault(kind, op, message, severity(core), related, details={"id": self.number}))

    def check_released(self, core: Processor) -> None:
        if self.holder is not None:
            self.report(
                core, "leftover-flag", self.holder, f"takes lock {self.number}, which is held at exit"
            )


def _lock(core: Processor, op: Any) -> _Lock:
    number = op.buf_id.value.data if isinstance(op, StaticLockOp) else core[op.buf_id]
    if ("lock", number) not in core.state:
        core.state["lock", number] = _Lock(number)
        core.at_exit.append(partial(core.state["lock", number].check_released, core))
    lock: _Lock = core.state["lock", number]
    if not 0 <= number < LOCK_IDS:
        lock.report(core, "id-range", op, f"uses lock {number}, but ids go from 0 to {LOCK_IDS - 1}")
    return lock


@meaning(pto.GetBufOp, pto.GetBufDynOp)
def get_buf(core: Processor, op: pto.GetBufOp | pto.GetBufDynOp) -> None:
    lock = _lock(core, op)
    if lock.holder is not None:
        lock.report(core, "hang", op, f"hangs: it waits for lock {lock.number}, which is still held")
    lock.holder = op
    if op.mode.value.data == 0:
        core.wait(pipe_behind(op.op_type), list(lock.releases.values()))


@meaning(pto.RlsBufOp, pto.RlsBufDynOp)
def rls_buf(core: Processor, op: pto.RlsBufOp | pto.RlsBufDynOp) -> None:
    lock = _lock(core, op)
    if lock.holder is None or pipe_behind(lock.holder.op_type) is not pipe_behind(op.op_type):
        lock.report(
            core,
            "lock-misuse",
            op,
            f"releases lock {lock.number}, which {pipe_behind(op.op_type)} does not hold",
        )
    lock.holder = None
    lock.releases[pipe_behind(op.op_type)] = core.signal(pipe_behind(op.op_type), ("lock", lock.number))
