"""Copies between one device, the root, and a group of views, one on each device."""

from collections.abc import Sequence
from typing import Any

from xdsl.ir import SSAValue
from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import TILE, VIEW, PipeEffects
from ptopy.dialects.pto.comm import StagedOp, known_extents
from ptopy.dialects.pto.enums import Enum
from ptopy.dialects.pto.rules import in_space, same_dtype
from ptopy.dialects.pto.vector.rules import same_shape
from ptopy.dialects.utils.fields import SEGMENTED, operand_def, opt_operand_def, prop_def, var_operand_def
from ptopy.dialects.utils.properties import INT32
from ptopy.target import Arch, Pipe, Space


class Collective(StagedOp):
    """The operands are the root's own view, the tiles, and then `group`."""

    root = prop_def(INT32)

    @property
    def members(self) -> tuple[SSAValue[Any], ...]:
        return self.fields.operands[-1].values(self)

    def verify_op(self, arch: Arch) -> None:
        if not self.members:
            raise self.error("expects a group of at least one view")
        own, *tiles, group = (field.name for field in self.fields.operands)
        known_extents(f"{own} {group}")(self, arch)
        same_dtype(" ".join([own, *tiles, group]))(self, arch)
        in_space(" ".join(tiles), Space.VEC)(self, arch)
        if len(types := dict.fromkeys(str(member.type) for member in self.members)) > 1:
            raise self.error(f"expects all of group to have one type, got {' and '.join(types)}")
        if not 0 <= self.root.value.data < len(self.members):
            raise self.error(f"expects root from 0 to {len(self.members) - 1}, got {self.root.value.data}")
        super().verify_op(arch)


class FromRoot(Collective):
    src = operand_def(VIEW)
    ping = operand_def(TILE)
    pong = opt_operand_def(TILE, same_as="ping")
    group = var_operand_def(VIEW)
    irdl_options = SEGMENTED

    SYNTAX = "($src, recv($(ping, pong)), group($group) : type(src, ping, pong, group)) attr-dict"

    def sources_and_targets(self) -> tuple[Sequence[SSAValue], Sequence[SSAValue]]:
        return [self.src], self.group


@irdl_op_definition
class CommTBroadcastOp(FromRoot):
    """Copy `src` to every member of the group."""

    name = "pto.comm.tbroadcast"
    RULES = [same_shape("src group")]


@irdl_op_definition
class CommTScatterOp(FromRoot):
    """Give each member of the group, in order, the next rows of `src`."""

    name = "pto.comm.tscatter"


@irdl_op_definition
class CommTGatherOp(Collective):
    """Stack the rows of the group's members in `dst`, in order."""

    name = "pto.comm.tgather"
    dst = operand_def(VIEW)
    ping = operand_def(TILE)
    pong = opt_operand_def(TILE, same_as="ping")
    group = var_operand_def(VIEW)
    irdl_options = SEGMENTED

    SYNTAX = "($dst, recv($(ping, pong)), group($group) : type(dst, ping, pong, group)) attr-dict"

    def sources_and_targets(self) -> tuple[Sequence[SSAValue], Sequence[SSAValue]]:
        return self.group, [self.dst]


@irdl_op_definition
class CommTReduceOp(Collective):
    """The elementwise sum, maximum or minimum of the group's members."""

    name = "pto.comm.treduce"
    dst = operand_def(VIEW)
    acc = operand_def(TILE)
    recv_ping = operand_def(TILE)
    recv_pong = opt_operand_def(TILE, same_as="recv_ping")
    group = var_operand_def(VIEW)
    irdl_options = SEGMENTED
    reduce_op = prop_def(Enum[str]("reduce_op"), prop_name="reduceOp")

    SYNTAX = (
        "($dst, $acc, recv($(recv_ping, recv_pong)), group($group)"
        " : type(dst, acc, recv_ping, recv_pong, group)) attr-dict"
    )
    FLAG_PAIRS = (*StagedOp.FLAG_PAIRS, (Pipe.MTE2, Pipe.V), (Pipe.V, Pipe.MTE2), (Pipe.V, Pipe.MTE3))

    def pipe_effects(self, arch: Arch) -> Sequence[PipeEffects]:
        return (
            PipeEffects(
                Pipe.MTE2, self.group, self.staging
            ),  # the root's own part is loaded straight into acc
            PipeEffects(Pipe.V, self.staging, [self.acc]),
            PipeEffects(Pipe.MTE3, [self.acc], [self.dst]),
        )
