"""Flags and barriers that name classes of op. `pto-lowering-sync-to-pipe` turns them into pipes."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from ptopy.dialects.constraints import ANY
from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.enums import EVENT
from ptopy.dialects.pto.flags import Barrier, SetFlag, StaticFlagOp, WaitFlag
from ptopy.dialects.pto.op_classes import ENDPOINT, OP_TYPE, check_one_pipe
from ptopy.ir import Op, Operands, Prop
from ptopy.ir.format import write
from ptopy.target import Arch, Core, Pipe

if TYPE_CHECKING:
    from xdsl.printer import Printer


class OpClassSync(PtoOp):
    settles_core = False

    def on_pipes(self) -> Op:
        """The same op in terms of pipes."""
        raise NotImplementedError


class EventOp(OpClassSync):
    src_op = Prop(ENDPOINT)
    dst_op = Prop(ENDPOINT)
    event_id = Prop(EVENT)

    syntax = "[$src_op, $dst_op, $event_id] attr-dict"
    flag: ClassVar[type[StaticFlagOp]]

    def check(self, arch: Arch) -> None:
        check_one_pipe(self, self.src_op)
        check_one_pipe(self, self.dst_op)

    def core(self, arch: Arch) -> Core | None:
        return self.on_pipes().core(arch)

    def signalled_pipes(self) -> tuple[Pipe, Pipe]:
        return self.src_op, self.dst_op

    def on_pipes(self) -> Op:
        return self.flag.make(src_pipe=self.src_op, dst_pipe=self.dst_op, event_id=self.event_id)


class RecordEvent(EventOp):
    """`set_flag` between the pipes of two classes of op."""

    name = "pto.record_event"
    flag = SetFlag


class WaitEvent(EventOp):
    """`wait_flag` between the pipes of two classes of op."""

    name = "pto.wait_event"
    flag = WaitFlag


class BarrierSync(OpClassSync):
    """`barrier` on the pipe of a class of op."""

    name = "pto.barrier_sync"
    op_type = Prop(ENDPOINT)

    syntax = "[$op_type] attr-dict"

    def print(self, printer: Printer) -> None:
        stored = self.properties["op_type"]
        printer.print_string(f"[<{OP_TYPE.unwrap(stored)}>]" if OP_TYPE.accepts(stored) else f"[{stored}]")
        write(printer, self, "attr-dict", elided=["op_type"])

    def core(self, arch: Arch) -> Core | None:
        return self.op_type.core

    def on_pipes(self) -> Op:
        return Barrier.make(drained=self.op_type)


class TSync(PtoOp):
    """Wait for the library's event objects."""

    name = "pto.tsync"
    events = Operands(ANY)

    syntax = " ins($events[? : type(events)?]) attr-dict"
    settles_core = False
