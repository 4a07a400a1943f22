"""Flags and barriers between the pipes of one core."""

from __future__ import annotations

from typing import ClassVar

from ptopy.dialects.constraints import INDEX
from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.enums import EVENT, PIPE
from ptopy.ir import Operand, Prop, constant_of
from ptopy.target import EVENT_IDS, Arch, Core, Pipe

EXIT_BARRIER = "pto.auto_sync_tail_barrier"  # marks the barrier that auto-sync puts before a return


class FlagOp(PtoOp):
    """A set or a wait of the flag from `src_pipe` to `dst_pipe`."""

    src_pipe = Prop(PIPE)
    dst_pipe = Prop(PIPE)

    sets: ClassVar[bool]

    def core(self, arch: Arch) -> Core | None:
        executing = self.src_pipe if self.sets else self.dst_pipe
        return executing.core or self.src_pipe.core or self.dst_pipe.core

    def signalled_pipes(self) -> tuple[Pipe, Pipe]:
        return self.src_pipe, self.dst_pipe


class StaticFlagOp(FlagOp):
    event_id = Prop(EVENT)

    syntax = "[$src_pipe, $dst_pipe, $event_id] attr-dict"

    @property
    def number(self) -> int:
        return int(self.event_id.removeprefix("EVENT_ID"))


class DynamicFlagOp(FlagOp):
    event_id = Operand(INDEX)

    syntax = "[$src_pipe, $dst_pipe, $event_id] attr-dict"
    settles_core = False

    def check_context(self, arch: Arch) -> None:
        if not 0 <= (known := constant_of(self.event_id) or 0) < EVENT_IDS:
            raise self.error(f"expects an event id from 0 to {EVENT_IDS - 1}, got {known}")


class SetFlag(StaticFlagOp):
    """Raise the flag once all earlier work on the source pipe is complete."""

    name = "pto.set_flag"
    sets = True


class WaitFlag(StaticFlagOp):
    """Hold the destination pipe until the flag is up, then clear it."""

    name = "pto.wait_flag"
    sets = False


class SetFlagDyn(DynamicFlagOp):
    """`set_flag` with an id chosen at run time."""

    name = "pto.set_flag_dyn"
    sets = True


class WaitFlagDyn(DynamicFlagOp):
    """`wait_flag` with an id chosen at run time."""

    name = "pto.wait_flag_dyn"
    sets = False


class Barrier(PtoOp):
    """Finish a pipe's earlier work before its later work. `PIPE_ALL` drains the core."""

    name = "pto.barrier"
    drained = Prop(PIPE, key="pipe")

    syntax = " $drained attr-dict"
    settles_core = False

    def core(self, arch: Arch) -> Core | None:
        return self.drained.core

    def drained_pipes(self) -> tuple[Pipe, ...]:
        return (self.drained,)
