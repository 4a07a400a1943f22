"""Counters that order one core after another."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from ptopy.diagnostics import either
from ptopy.dialects.constraints import SIGNLESS
from ptopy.dialects.pto.base import PTR, PtoOp
from ptopy.dialects.pto.enums import PIPE
from ptopy.dialects.pto.rules import dtypes, in_space
from ptopy.ir import INT32, Operand, OptionalOperand, OptionalProp, Prop, constant_of
from ptopy.ir.format import Parsed, write
from ptopy.target import CROSS_CORE_IDS, Arch, Core, Pipe, Space

if TYPE_CHECKING:
    from xdsl.printer import Printer

# Who a counter joins: all cores of one kind, a cluster's two Vector cores, or its Cube and Vector cores.
ALL_BLOCKS, BOTH_VECTORS, CUBE_AND_VECTORS = range(3)

_A5_PIPES = (Pipe.FIX, Pipe.MTE1, Pipe.MTE2, Pipe.MTE3, Pipe.V)


class SetFfts(PtoOp):
    """Name the GM block that A2/A3's cross-core counters live in."""

    name = "pto.set_ffts"
    ffts = Operand(PTR)

    syntax = " $ffts attr-dict : bare_type(ffts)"
    rules = [in_space("ffts", Space.GM), dtypes("ffts", "i64 ui64 i8 ui8")]


class CrossCoreOp(PtoOp):
    """A set or a wait, queued on the pipe `queue`. The id is `event_id` or else `event_id_dyn`."""

    event_id_dyn = OptionalOperand(SIGNLESS)
    queue = Prop(PIPE, key="pipe")
    event_id = OptionalProp(INT32)

    sets: ClassVar[bool]
    settles_core = False

    @property
    def mode(self) -> int:
        """`ALL_BLOCKS`, `BOTH_VECTORS` or `CUBE_AND_VECTORS`."""
        raise NotImplementedError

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

    def check(self, arch: Arch) -> None:
        if (self.event_id is None) == (self.event_id_dyn is None):
            raise self.error("expects exactly one of the event_id attribute and an event id operand")
        if self.mode not in (ALL_BLOCKS, BOTH_VECTORS, CUBE_AND_VECTORS):
            raise self.error(f"expects ffts_mode to be 0, 1 or 2, got {self.mode}")
        if arch.is_a5 and not self.is_point_to_point(arch) and self.queue not in _A5_PIPES:
            raise self.error(f"expects the pipe to be {either(_A5_PIPES)} on {arch}, got {self.queue}")

    def check_context(self, arch: Arch) -> None:
        count = CROSS_CORE_IDS * (2 if self.is_point_to_point(arch) else 1)
        if not 0 <= (known := self.event_id or constant_of(self.event_id_dyn) or 0) < count:
            raise self.error(f"expects event_id from 0 to {count - 1} on {arch}, got {known}")

    def core(self, arch: Arch) -> Core | None:
        return self.queue.core

    def signalled_pipes(self) -> tuple[Pipe | None, Pipe | None]:
        return (self.queue, None) if self.sets else (None, self.queue)


class _AnyMode(CrossCoreOp):
    ffts_mode = OptionalProp(INT32)

    @property
    def mode(self) -> int:
        return CUBE_AND_VECTORS if self.ffts_mode is None else self.ffts_mode


class SyncSet(_AnyMode):
    """Add 1 to a cross-core counter once the pipe's earlier work is complete."""

    name = "pto.sync.set"
    sets = True


class SyncWait(_AnyMode):
    """Stop the core until a cross-core counter is above 0, then subtract 1."""

    name = "pto.sync.wait"
    sets = False


class _CrossBlock(CrossCoreOp):
    mode = ALL_BLOCKS


class SetCrossBlock(_CrossBlock):
    """`sync.set` among all launched cores of one kind."""

    name = "pto.set_cross_block"
    ffts_mode = Prop(INT32, ALL_BLOCKS)

    sets = True
    prints_defaults = True

    def check(self, arch: Arch) -> None:
        super().check(arch)
        if self.ffts_mode != ALL_BLOCKS:
            raise self.error(
                f"expects ffts_mode to be 0, got {self.ffts_mode}", "pto.sync.set takes any mode"
            )


class WaitCrossBlock(_CrossBlock):
    """`sync.wait` among all launched cores of one kind."""

    name = "pto.wait_cross_block"
    sets = False


class _IntraBlock(CrossCoreOp):
    mode = CUBE_AND_VECTORS

    def is_point_to_point(self, arch: Arch) -> bool:
        return arch.is_a5


class SetIntraBlock(_IntraBlock):
    """Signal between the Cube and Vector cores of one cluster; on A5, to or from one Vector core."""

    name = "pto.set_intra_block"
    sets = True


class WaitIntraBlock(_IntraBlock):
    """Wait for `set_intra_block`. On A5 it holds only its pipe."""

    name = "pto.wait_intra_block"
    sets = False
