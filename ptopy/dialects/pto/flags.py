"""Flags and barriers between the pipes of one core."""

from typing import ClassVar

from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.enums import EVENT, PIPE
from ptopy.dialects.utils.constraints import INDEX
from ptopy.dialects.utils.fields import operand_def, prop_def
from ptopy.dialects.utils.traversal import constant_of
from ptopy.target import EVENT_IDS, Arch, Core, Pipe

EXIT_BARRIER = "pto.auto_sync_tail_barrier"  # marks the barrier that auto-sync puts before a return
EXPLANATION = "pto.explanation"  # on a flag, barrier or lock: what it orders, as a comment for the C++


class FlagOp(PtoOp):
    """A set or a wait of the flag from `src_pipe` to `dst_pipe`."""

    src_pipe = prop_def(PIPE)
    dst_pipe = prop_def(PIPE)

    SETS: ClassVar[bool]

    def core(self, arch: Arch) -> Core | None:
        executing = self.src_pipe.data if self.SETS else self.dst_pipe.data
        return executing.core or self.src_pipe.data.core or self.dst_pipe.data.core

    def signalled_pipes(self) -> tuple[Pipe, Pipe]:
        return self.src_pipe.data, self.dst_pipe.data


class StaticFlagOp(FlagOp):
    event_id = prop_def(EVENT)

    SYNTAX = "[$src_pipe, $dst_pipe, $event_id] attr-dict"

    @property
    def number(self) -> int:
        return int(self.event_id.data.removeprefix("EVENT_ID"))


class DynamicFlagOp(FlagOp):
    event_id = operand_def(INDEX)

    SYNTAX = "[$src_pipe, $dst_pipe, $event_id] attr-dict"
    SETTLES_CORE = False

    def verify_context(self, arch: Arch) -> None:
        if not 0 <= (known := constant_of(self.event_id) or 0) < EVENT_IDS:
            raise self.error(f"expects an event id from 0 to {EVENT_IDS - 1}, got {known}")


@irdl_op_definition
class SetFlagOp(StaticFlagOp):
    """Raise the flag once all earlier work on the source pipe is complete."""

    name = "pto.set_flag"
    SETS = True


@irdl_op_definition
class WaitFlagOp(StaticFlagOp):
    """Hold the destination pipe until the flag is up, then clear it."""

    name = "pto.wait_flag"
    SETS = False


@irdl_op_definition
class SetFlagDynOp(DynamicFlagOp):
    """`set_flag` with an id chosen at run time."""

    name = "pto.set_flag_dyn"
    SETS = True


@irdl_op_definition
class WaitFlagDynOp(DynamicFlagOp):
    """`wait_flag` with an id chosen at run time."""

    name = "pto.wait_flag_dyn"
    SETS = False


@irdl_op_definition
class BarrierOp(PtoOp):
    """Finish a pipe's earlier work before its later work. `PIPE_ALL` drains the core."""

    name = "pto.barrier"
    drained = prop_def(PIPE, prop_name="pipe")

    SYNTAX = " $drained attr-dict"
    SETTLES_CORE = False

    def core(self, arch: Arch) -> Core | None:
        return self.drained.data.core

    def drained_pipes(self) -> tuple[Pipe, ...]:
        return (self.drained.data,)
