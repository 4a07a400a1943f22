"""Copies and signals between devices. A remote buffer is a view like any other."""

from collections.abc import Sequence
from itertools import combinations
from typing import ClassVar

from xdsl.ir import SSAValue
from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import TILE, VIEW, PipeEffects, PtoOp, Rule, TileOp
from ptopy.dialects.pto.enums import Enum
from ptopy.dialects.pto.rules import dtypes, in_space, same_dtype, types_of
from ptopy.dialects.pto.types import PartitionTensorViewType, shape_text
from ptopy.dialects.pto.vector.rules import same_shape
from ptopy.dialects.utils.constraints import I1, SIGNLESS
from ptopy.dialects.utils.fields import READ, READ_WRITE, operand_def, opt_operand_def, prop_def, result_def
from ptopy.target import Arch, Pipe, Space


def known_extents(names: str, *, except_in_partitions: bool = False) -> Rule:
    def rule(op: PtoOp, arch: Arch) -> None:
        for name, type_ in types_of(op, names):
            found = shape_text(type_.shape)
            if not type_.shape or 0 in type_.shape:
                raise op.error(f"expects {name} to have extents above 0, got {found or 'no axes'}")
            if None in type_.shape and not (
                except_in_partitions and isinstance(type_, PartitionTensorViewType)
            ):
                unless = " unless it is a partition_tensor_view" if except_in_partitions else ""
                raise op.error(f"expects {name} to have a static shape{unless}, got {found}")

    return rule


class StagedOp(TileOp):
    """Moves GM to GM through one Vector tile, or through two in turn."""

    RUNS_ON = Pipe.MTE2
    FLAG_PAIRS: ClassVar[Sequence[tuple[Pipe, Pipe]]] = ((Pipe.MTE2, Pipe.MTE3), (Pipe.MTE3, Pipe.MTE2))

    @property
    def staging(self) -> list[SSAValue]:
        """The tiles, whose contents mean nothing before or after the op."""
        return [value for value in self.operands if TILE.accepts(value.type)]

    def sources_and_targets(self) -> tuple[Sequence[SSAValue], Sequence[SSAValue]]:
        raise NotImplementedError

    def pipe_effects(self, arch: Arch) -> Sequence[PipeEffects]:
        sources, targets = self.sources_and_targets()
        return PipeEffects(Pipe.MTE2, sources, self.staging), PipeEffects(Pipe.MTE3, self.staging, targets)

    def reserved_events(self, arch: Arch) -> Sequence[tuple[Pipe, Pipe, int]]:
        return [(*pair, number) for pair in self.FLAG_PAIRS for number in range(len(self.staging))]

    def kept_apart(self, arch: Arch) -> list[tuple[SSAValue, SSAValue]]:
        return list(combinations(self.staging, 2))


class PointToPoint(StagedOp):
    dst = operand_def(VIEW)
    src = operand_def(VIEW)
    ping = operand_def(TILE)
    pong = opt_operand_def(TILE, same_as="ping")

    SYNTAX = "($dst, $src, buf($(ping, pong)) : type(dst, src, ping, pong)) attr-dict"
    RULES = [
        known_extents("dst src", except_in_partitions=True),
        same_shape("dst src"),
        same_dtype("dst src ping"),
        in_space("ping", Space.VEC),
    ]

    def sources_and_targets(self) -> tuple[Sequence[SSAValue], Sequence[SSAValue]]:
        return [self.src], [self.dst]


@irdl_op_definition
class CommTPutOp(PointToPoint):
    """Copy local GM to remote GM, or add it there."""

    name = "pto.comm.tput"
    atomic_type = prop_def(Enum[str]("atomic_type"), "atomic_none", prop_name="atomicType")


@irdl_op_definition
class CommTGetOp(PointToPoint):
    """Copy remote GM to local GM."""

    name = "pto.comm.tget"


class SignalOp(PtoOp):
    """The scalar unit reads and writes signals itself."""

    RUNS_ON = Pipe.S
    RULES = [known_extents("signal"), dtypes("signal", "i32 ui32")]


@irdl_op_definition
class CommTNotifyOp(SignalOp):
    """Set a remote signal, or add to it. The data that it announces needs a `fence.barrier_all` first."""

    name = "pto.comm.tnotify"
    signal = operand_def(VIEW, READ_WRITE)
    value = operand_def(SIGNLESS)
    notify_op = prop_def(Enum[str]("notify_op"), prop_name="notifyOp")

    SYNTAX = "($signal, $value : type(signal, value)) attr-dict"


class SignalTest(SignalOp):
    signal = operand_def(VIEW, READ)
    cmp_value = operand_def(SIGNLESS)
    cmp = prop_def(Enum[str]("wait_cmp"))

    SYNTAX = "($signal, $cmp_value : type(signal, cmp_value)) attr-dict"


@irdl_op_definition
class CommTWaitOp(SignalTest):
    """Stop the core until every element of a signal compares true with a value."""

    name = "pto.comm.twait"


@irdl_op_definition
class CommTTestOp(SignalTest):
    """Whether every element of a signal compares true with a value now."""

    name = "pto.comm.ttest"
    result = result_def(I1)

    SYNTAX = SignalTest.SYNTAX + " -> type(result)"
