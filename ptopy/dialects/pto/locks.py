"""A5's buffer locks, which order the pipes of one core by a shared id."""

from typing import ClassVar

from xdsl.irdl import irdl_op_definition
from xdsl.printer import Printer

from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.op_classes import ENDPOINT, check_one_pipe, pipe_behind
from ptopy.dialects.utils.constraints import INDEX
from ptopy.dialects.utils.fields import operand_def, prop_def
from ptopy.dialects.utils.format import Parsed, write
from ptopy.dialects.utils.properties import INT32
from ptopy.dialects.utils.traversal import constant_of
from ptopy.target import LOCK_IDS, Arch, Core, Pipe


class LockOp(PtoOp):
    """`op_type` names the pipe that takes the lock or gives it back."""

    op_type = prop_def(ENDPOINT)
    mode = prop_def(INT32, 0)

    ACQUIRES: ClassVar[bool]
    SETTLES_CORE = False

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        fields = "$op_type, $buf_id[?, $mode?]"
        parsed.read(f"[{fields}] attr-dict" if parsed.peek() == "[" else f"{fields} attr-dict")

    def print(self, printer: Printer) -> None:
        write(printer, self, "[$op_type, $buf_id, $mode] attr-dict")

    def verify_op(self, arch: Arch) -> None:
        check_one_pipe(self, pipe_behind(self.op_type))
        if self.mode.value.data < 0:
            raise self.error(f"expects a mode that is not negative, got {self.mode.value.data}")

    def check_id(self, number: int) -> None:
        if not 0 <= number < LOCK_IDS:
            raise self.error(f"expects buf_id from 0 to {LOCK_IDS - 1}, got {number}")

    def core(self, arch: Arch) -> Core | None:
        return pipe_behind(self.op_type).core

    def signalled_pipes(self) -> tuple[Pipe | None, Pipe | None]:
        return (None, pipe_behind(self.op_type)) if self.ACQUIRES else (pipe_behind(self.op_type), None)


class StaticLockOp(LockOp):
    buf_id = prop_def(INT32)

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        self.check_id(self.buf_id.value.data)


class DynamicLockOp(LockOp):
    buf_id = operand_def(INDEX)

    def verify_context(self, arch: Arch) -> None:
        self.check_id(constant_of(self.buf_id) or 0)


@irdl_op_definition
class GetBufOp(StaticLockOp):
    """Hold a pipe until every earlier `rls_buf` of this id has taken effect."""

    name = "pto.get_buf"
    ACQUIRES = True


@irdl_op_definition
class RlsBufOp(StaticLockOp):
    """Give the lock back once the pipe's earlier work is complete."""

    name = "pto.rls_buf"
    ACQUIRES = False


@irdl_op_definition
class GetBufDynOp(DynamicLockOp):
    """`get_buf` with an id chosen at run time."""

    name = "pto.get_buf_dyn"
    ACQUIRES = True


@irdl_op_definition
class RlsBufDynOp(DynamicLockOp):
    """`rls_buf` with an id chosen at run time."""

    name = "pto.rls_buf_dyn"
    ACQUIRES = False
