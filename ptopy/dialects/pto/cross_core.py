"""Counters that order one core after another."""

from typing import ClassVar

from xdsl.irdl import irdl_op_definition
from xdsl.printer import Printer

from ptopy.diagnostics import either
from ptopy.dialects.pto.base import PTR, PtoOp
from ptopy.dialects.pto.enums import PIPE
from ptopy.dialects.pto.rules import dtypes, in_space
from ptopy.dialects.utils.constraints import SIGNLESS
from ptopy.dialects.utils.fields import operand_def, opt_operand_def, opt_prop_def, prop_def
from ptopy.dialects.utils.format import Parsed, write
from ptopy.dialects.utils.properties import INT32, unwrap
from ptopy.dialects.utils.traversal import constant_of
from ptopy.target import CROSS_CORE_IDS, Arch, Core, Pipe, Space

# Who a counter joins: all cores of one kind, a cluster's two Vector cores, or its Cube and Vector cores.
ALL_BLOCKS, BOTH_VECTORS, CUBE_AND_VECTORS = range(3)

_A5_PIPES = (Pipe.FIX, Pipe.MTE1, Pipe.MTE2, Pipe.MTE3, Pipe.V)


@irdl_op_definition
class SetFftsOp(PtoOp):
    """Name the GM block that A2/A3's cross-core counters live in."""

    name = "pto.set_ffts"
    ffts = operand_def(PTR)

    SYNTAX = " $ffts attr-dict : bare_type(ffts)"
    RULES = [in_space("ffts", Space.GM), dtypes("ffts", "i64 ui64 i8 ui8")]


class CrossCoreOp(PtoOp):
    """A set or a wait, queued on the pipe `queue`. The id is `event_id` or else `event_id_dyn`."""

    event_id_dyn = opt_operand_def(SIGNLESS)
    queue = prop_def(PIPE, prop_name="pipe")
    event_id = opt_prop_def(INT32)

    SETS: ClassVar[bool]
    MODE: ClassVar[int]
    SETTLES_CORE = False

    @property
    def mode(self) -> int:
        """`ALL_BLOCKS`, `BOTH_VECTORS` or `CUBE_AND_VECTORS`."""
        return self.MODE

    def is_point_to_point(self, arch: Arch) -> bool:
        """Whether it joins the Cube core to one Vector core, the second of which it names as id + 16."""
        return False

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parsed.read("$queue,")
        parsed.read("$event_id_dyn attr-dict" if parsed.peek().startswith("%") else "$event_id attr-dict")
        if "event_id_dyn" in parsed.operands:
            parsed.read("[? : type(event_id_dyn)?]")

    def print(self, printer: Printer) -> None:
        write(
            printer,
            self,
            f" $queue, ${'event_id' if self.event_id_dyn is None else 'event_id_dyn'} attr-dict",
        )

    def verify_op(self, arch: Arch) -> None:
        if (self.event_id is None) == (self.event_id_dyn is None):
            raise self.error("expects exactly one of the event_id attribute and an event id operand")
        if self.mode not in (ALL_BLOCKS, BOTH_VECTORS, CUBE_AND_VECTORS):
            raise self.error(f"expects ffts_mode to be 0, 1 or 2, got {self.mode}")
        if arch.is_a5 and not self.is_point_to_point(arch) and self.queue.data not in _A5_PIPES:
            raise self.error(f"expects the pipe to be {either(_A5_PIPES)} on {arch}, got {self.queue.data}")

    def verify_context(self, arch: Arch) -> None:
        count = CROSS_CORE_IDS * (2 if self.is_point_to_point(arch) else 1)
        if not 0 <= (known := unwrap(self.event_id) or constant_of(self.event_id_dyn) or 0) < count:
            raise self.error(f"expects event_id from 0 to {count - 1} on {arch}, got {known}")

    def core(self, arch: Arch) -> Core | None:
        return self.queue.data.core

    def signalled_pipes(self) -> tuple[Pipe | None, Pipe | None]:
        return (self.queue.data, None) if self.SETS else (None, self.queue.data)


class _AnyMode(CrossCoreOp):
    ffts_mode = opt_prop_def(INT32)

    @property
    def mode(self) -> int:
        return CUBE_AND_VECTORS if self.ffts_mode is None else self.ffts_mode.value.data


@irdl_op_definition
class SyncSetOp(_AnyMode):
    """Add 1 to a cross-core counter once the pipe's earlier work is complete."""

    name = "pto.sync.set"
    SETS = True


@irdl_op_definition
class SyncWaitOp(_AnyMode):
    """Stop the core until a cross-core counter is above 0, then subtract 1."""

    name = "pto.sync.wait"
    SETS = False


class _CrossBlock(CrossCoreOp):
    MODE = ALL_BLOCKS


@irdl_op_definition
class SetCrossBlockOp(_CrossBlock):
    """`sync.set` among all launched cores of one kind."""

    name = "pto.set_cross_block"
    ffts_mode = prop_def(INT32, ALL_BLOCKS)

    SETS = True
    PRINTS_DEFAULTS = True

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        if self.ffts_mode.value.data != ALL_BLOCKS:
            raise self.error(
                f"expects ffts_mode to be 0, got {self.ffts_mode.value.data}", "pto.sync.set takes any mode"
            )


@irdl_op_definition
class WaitCrossBlockOp(_CrossBlock):
    """`sync.wait` among all launched cores of one kind."""

    name = "pto.wait_cross_block"
    SETS = False


class _IntraBlock(CrossCoreOp):
    MODE = CUBE_AND_VECTORS

    def is_point_to_point(self, arch: Arch) -> bool:
        return arch.is_a5


@irdl_op_definition
class SetIntraBlockOp(_IntraBlock):
    """Signal between the Cube and Vector cores of one cluster; on A5, to or from one Vector core."""

    name = "pto.set_intra_block"
    SETS = True


@irdl_op_definition
class WaitIntraBlockOp(_IntraBlock):
    """Wait for `set_intra_block`. On A5 it holds only its pipe."""

    name = "pto.wait_intra_block"
    SETS = False
