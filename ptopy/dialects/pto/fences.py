"""Making GM writes visible to other cores and devices."""

from xdsl.irdl import irdl_op_definition
from xdsl.printer import Printer

from ptopy.dialects.pto.base import PTR, VIEW, PtoOp
from ptopy.dialects.pto.enums import SPACE, Enum
from ptopy.dialects.pto.rules import in_space
from ptopy.dialects.pto.sections import running_core
from ptopy.dialects.utils.fields import opt_operand_def, prop_def
from ptopy.dialects.utils.format import Parsed, write
from ptopy.target import Arch, Core, Pipe, Space


@irdl_op_definition
class CmoCacheInvalidOp(PtoOp):
    """Write back and drop the scalar cache: the line at an address, or all of it."""

    name = "pto.cmo.cacheinvalid"
    addr = opt_operand_def(PTR | VIEW)
    space = prop_def(SPACE)

    RULES = [in_space("addr", Space.GM)]

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        if parsed.peek() == "all":
            parsed.read("all full(space) attr-dict")
        elif parsed.peek().startswith("%"):
            parsed.read("$addr single_cache_line attr-dict[? : type(addr)?]")
            parsed.properties.setdefault("space", SPACE.wrap(Space.GM))
        else:
            parsed.parser.raise_error(f"'{cls.name}' op expects 'all' or an address")

    def print(self, printer: Printer) -> None:
        whole, line = " all full(space) attr-dict", " $addr single_cache_line attr-dict : type(addr)"
        write(printer, self, whole if self.addr is None else line, elided=["space"])

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        if self.space.data is not Space.GM:
            raise self.error(f"expects the space gm, the only one that is cached, got {self.space.data}")


@irdl_op_definition
class FenceBarrierAllOp(PtoOp):
    """Finish the core's earlier memory accesses in a scope before any later one."""

    name = "pto.fence.barrier_all"
    scope = prop_def(Enum[str]("fence_scope"))

    SYNTAX = " $scope attr-dict"

    def drained_pipes(self) -> tuple[Pipe, ...]:
        if self.scope.data == "local_memory" or running_core(self) is Core.VECTOR:
            return (Pipe.ALL,)
        return Pipe.MTE2, Pipe.MTE3, Pipe.FIX
