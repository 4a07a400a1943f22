"""Copies and signals between devices. A remote buffer is a view like any other."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from typing import Any, ClassVar

from xdsl.ir import SSAValue

from ptopy.dialects.constraints import I1, SIGNLESS
from ptopy.dialects.pto.base import TILE, VIEW, PtoOp, Rule, TileOp
from ptopy.dialects.pto.enums import Enum
from ptopy.dialects.pto.rules import dtypes, in_space, same_dtype, types_of
from ptopy.dialects.pto.types import PartitionViewType, shape_text
from ptopy.dialects.pto.vector.rules import same_shape
from ptopy.ir import READ, READ_WRITE, Op, Operand, OptionalOperand, Phase, Prop, Result
from ptopy.target import Arch, Pipe, Space


def known_extents(names: str, *, except_in_partitions: bool = False) -> Rule:
    def rule(op: Op, arch: Arch) -> None:
        for name, type_ in types_of(op, names):
            found = shape_text(type_.shape)
            if not type_.shape or 0 in type_.shape:
                raise op.error(f"expects {name} to have extents above 0, got {found or 'no axes'}")
            if None in type_.shape and not (except_in_partitions and isinstance(type_, PartitionViewType)):
                unless = " unless it is a partition_tensor_view" if except_in_partitions else ""
                raise op.error(f"expects {name} to have a static shape{unless}, got {found}")

    return rule


class StagedOp(TileOp):
    """Moves GM to GM through one Vector tile, or through two in turn."""

    runs_on = Pipe.MTE2
    flag_pairs: ClassVar[Sequence[tuple[Pipe, Pipe]]] = ((Pipe.MTE2, Pipe.MTE3), (Pipe.MTE3, Pipe.MTE2))

    @property
    def staging(self) -> list[SSAValue[Any]]:
        """The tiles, whose contents mean nothing before or after the op."""
        return [value for value in self.inputs if TILE.accepts(value.type)]

    def sources_and_targets(self) -> tuple[Sequence[SSAValue], Sequence[SSAValue]]:
        raise NotImplementedError

    def phases(self, arch: Arch) -> Sequence[Phase]:
        sources, targets = self.sources_and_targets()
        return Phase(Pipe.MTE2, sources, self.staging), Phase(Pipe.MTE3, self.staging, targets)

    def reserved_events(self, arch: Arch) -> Sequence[tuple[Pipe, Pipe, int]]:
        return [(*pair, number) for pair in self.flag_pairs for number in range(len(self.staging))]

    def kept_apart(self, arch: Arch) -> list[tuple[SSAValue, SSAValue]]:
        return list(combinations(self.staging, 2))


class PointToPoint(StagedOp):
    dst = Operand(VIEW)
    src = Operand(VIEW)
    ping = Operand(TILE)
    pong = OptionalOperand(TILE, same_as="ping")

    syntax = "($dst, $src, buf($(ping, pong)) : type(dst, src, ping, pong)) attr-dict"
    rules = [
        known_extents("dst src", except_in_partitions=True),
        same_shape("dst src"),
        same_dtype("dst src ping"),
        in_space("ping", Space.VEC),
    ]

    def sources_and_targets(self) -> tuple[Sequence[SSAValue], Sequence[SSAValue]]:
        return [self.src], [self.dst]


class TPut(PointToPoint):
    """Copy local GM to remote GM, or add it there."""

    name = "pto.comm.tput"
    atomic_type = Prop(Enum[str]("atomic_type"), "atomic_none", key="atomicType")


class TGet(PointToPoint):
    """Copy remote GM to local GM."""

    name = "pto.comm.tget"


class SignalOp(PtoOp):
    """The scalar unit reads and writes signals itself."""

    runs_on = Pipe.S
    rules = [known_extents("signal"), dtypes("signal", "i32 ui32")]


class TNotify(SignalOp):
    """Set a remote signal, or add to it. The data that it announces needs a `fence.barrier_all` first."""

    name = "pto.comm.tnotify"
    signal = Operand(VIEW, READ_WRITE)
    value = Operand(SIGNLESS)
    notify_op = Prop(Enum[str]("notify_op"), key="notifyOp")

    syntax = "($signal, $value : type(signal, value)) attr-dict"


class SignalTest(SignalOp):
    signal = Operand(VIEW, READ)
    cmp_value = Operand(SIGNLESS)
    cmp = Prop(Enum[str]("wait_cmp"))

    syntax = "($signal, $cmp_value : type(signal, cmp_value)) attr-dict"


class TWait(SignalTest):
    """Stop the core until every element of a signal compares true with a value."""

    name = "pto.comm.twait"


class TTest(SignalTest):
    """Whether every element of a signal compares true with a value now."""

    name = "pto.comm.ttest"
    result = Result(I1)

    syntax = SignalTest.syntax + " -> type(result)"
