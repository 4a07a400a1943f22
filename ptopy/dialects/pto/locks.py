"""A5's buffer locks, which order the pipes of one core by a shared id."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from ptopy.dialects.constraints import INDEX
from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.op_classes import ENDPOINT, check_one_pipe
from ptopy.ir import INT32, Operand, Prop, constant_of
from ptopy.ir.format import Parsed, write
from ptopy.target import LOCK_IDS, Arch, Core, Pipe

if TYPE_CHECKING:
    from xdsl.printer import Printer


class LockOp(PtoOp):
    """`op_type` reads and builds as the pipe that takes the lock or gives it back."""

    op_type = Prop(ENDPOINT)
    mode = Prop(INT32, 0)

    acquires: ClassVar[bool]
    settles_core = False

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        fields = "$op_type, $buf_id[?, $mode?]"
        parsed.read(f"[{fields}] attr-dict" if parsed.peek() == "[" else f"{fields} attr-dict")

    def print(self, printer: Printer) -> None:
        write(printer, self, "[$op_type, $buf_id, $mode] attr-dict")

    def check(self, arch: Arch) -> None:
        check_one_pipe(self, self.op_type)
        if self.mode < 0:
            raise self.error(f"expects a mode that is not negative, got {self.mode}")

    def check_id(self, number: int) -> None:
        if not 0 <= number < LOCK_IDS:
            raise self.error(f"expects buf_id from 0 to {LOCK_IDS - 1}, got {number}")

    def core(self, arch: Arch) -> Core | None:
        return self.op_type.core

    def signalled_pipes(self) -> tuple[Pipe | None, Pipe | None]:
        return (None, self.op_type) if self.acquires else (self.op_type, None)


class StaticLockOp(LockOp):
    buf_id = Prop(INT32)

    def check(self, arch: Arch) -> None:
        super().check(arch)
        self.check_id(self.buf_id)


class DynamicLockOp(LockOp):
    buf_id = Operand(INDEX)

    def check_context(self, arch: Arch) -> None:
        self.check_id(constant_of(self.buf_id) or 0)


class GetBuf(StaticLockOp):
    """Hold a pipe until every earlier `rls_buf` of this id has taken effect."""

    name = "pto.get_buf"
    acquires = True


class RlsBuf(StaticLockOp):
    """Give the lock back once the pipe's earlier work is complete."""

    name = "pto.rls_buf"
    acquires = False


class GetBufDyn(DynamicLockOp):
    """`get_buf` with an id chosen at run time."""

    name = "pto.get_buf_dyn"
    acquires = True


class RlsBufDyn(DynamicLockOp):
    """`rls_buf` with an id chosen at run time."""

    name = "pto.rls_buf_dyn"
    acquires = False
