"""Flags and barriers that name classes of op. `pto-lowering-sync-to-pipe` turns them into pipes."""

from typing import ClassVar

from xdsl.irdl import irdl_op_definition
from xdsl.printer import Printer

from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.enums import EVENT
from ptopy.dialects.pto.flags import BarrierOp, SetFlagOp, StaticFlagOp, WaitFlagOp
from ptopy.dialects.pto.op_classes import ENDPOINT, OP_TYPE, check_one_pipe, pipe_behind
from ptopy.dialects.utils.constraints import ANY
from ptopy.dialects.utils.fields import prop_def, var_operand_def
from ptopy.dialects.utils.format import write
from ptopy.target import Arch, Core, Pipe


class OpClassSync(PtoOp):
    SETTLES_CORE = False

    def on_pipes(self) -> PtoOp:
        """The same op in terms of pipes."""
        raise NotImplementedError


class EventOp(OpClassSync):
    src_op = prop_def(ENDPOINT)
    dst_op = prop_def(ENDPOINT)
    event_id = prop_def(EVENT)

    SYNTAX = "[$src_op, $dst_op, $event_id] attr-dict"
    FLAG: ClassVar[type[StaticFlagOp]]

    def verify_op(self, arch: Arch) -> None:
        check_one_pipe(self, pipe_behind(self.src_op))
        check_one_pipe(self, pipe_behind(self.dst_op))

    def core(self, arch: Arch) -> Core | None:
        return self.on_pipes().core(arch)

    def signalled_pipes(self) -> tuple[Pipe, Pipe]:
        return pipe_behind(self.src_op), pipe_behind(self.dst_op)

    def on_pipes(self) -> PtoOp:
        return self.FLAG(
            src_pipe=pipe_behind(self.src_op), dst_pipe=pipe_behind(self.dst_op), event_id=self.event_id.data
        )


@irdl_op_definition
class RecordEventOp(EventOp):
    """`set_flag` between the pipes of two classes of op."""

    name = "pto.record_event"
    FLAG = SetFlagOp


@irdl_op_definition
class WaitEventOp(EventOp):
    """`wait_flag` between the pipes of two classes of op."""

    name = "pto.wait_event"
    FLAG = WaitFlagOp


@irdl_op_definition
class BarrierSyncOp(OpClassSync):
    """`barrier` on the pipe of a class of op."""

    name = "pto.barrier_sync"
    op_type = prop_def(ENDPOINT)

    SYNTAX = "[$op_type] attr-dict"

    def print(self, printer: Printer) -> None:
        stored = self.op_type
        printer.print_string(f"[<{stored.data}>]" if OP_TYPE.accepts(stored) else f"[{stored}]")
        write(printer, self, "attr-dict", elided=["op_type"])

    def core(self, arch: Arch) -> Core | None:
        return pipe_behind(self.op_type).core

    def on_pipes(self) -> PtoOp:
        return BarrierOp(drained=pipe_behind(self.op_type))


@irdl_op_definition
class TSyncOp(PtoOp):
    """Wait for the library's event objects."""

    name = "pto.tsync"
    events = var_operand_def(ANY)

    SYNTAX = " ins($events[? : type(events)?]) attr-dict"
    SETTLES_CORE = False
