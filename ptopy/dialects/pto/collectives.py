"""Copies between one device, the root, and a group of views, one on each device."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from xdsl.ir import SSAValue

from ptopy.dialects.pto.base import TILE, VIEW
from ptopy.dialects.pto.comm import StagedOp, known_extents
from ptopy.dialects.pto.enums import Enum
from ptopy.dialects.pto.rules import in_space, same_dtype
from ptopy.dialects.pto.vector.rules import same_shape
from ptopy.ir import INT32, Operand, Operands, OptionalOperand, Phase, Prop
from ptopy.target import Arch, Pipe, Space


class Collective(StagedOp):
    """The operands are the root's own view, the tiles, and then `group`."""

    root = Prop(INT32)

    @property
    def members(self) -> tuple[SSAValue[Any], ...]:
        return self.operand_fields[-1].values(self)

    def check(self, arch: Arch) -> None:
        if not self.members:
            raise self.error("expects a group of at least one view")
        own, *tiles, group = (field.name for field in self.operand_fields)
        known_extents(f"{own} {group}")(self, arch)
        same_dtype(" ".join([own, *tiles, group]))(self, arch)
        in_space(" ".join(tiles), Space.VEC)(self, arch)
        if len(types := dict.fromkeys(str(member.type) for member in self.members)) > 1:
            raise self.error(f"expects all of group to have one type, got {' and '.join(types)}")
        if not 0 <= self.root < len(self.members):
            raise self.error(f"expects root from 0 to {len(self.members) - 1}, got {self.root}")
        super().check(arch)


class FromRoot(Collective):
    src = Operand(VIEW)
    ping = Operand(TILE)
    pong = OptionalOperand(TILE, same_as="ping")
    group = Operands(VIEW)

    syntax = "($src, recv($(ping, pong)), group($group) : type(src, ping, pong, group)) attr-dict"

    def sources_and_targets(self) -> tuple[Sequence[SSAValue], Sequence[SSAValue]]:
        return [self.src], self.group


class TBroadcast(FromRoot):
    """Copy `src` to every member of the group."""

    name = "pto.comm.tbroadcast"
    rules = [same_shape("src group")]


class CommScatter(FromRoot):
    """Give each member of the group, in order, the next rows of `src`."""

    name = "pto.comm.tscatter"


class CommGather(Collective):
    """Stack the rows of the group's members in `dst`, in order."""

    name = "pto.comm.tgather"
    dst = Operand(VIEW)
    ping = Operand(TILE)
    pong = OptionalOperand(TILE, same_as="ping")
    group = Operands(VIEW)

    syntax = "($dst, recv($(ping, pong)), group($group) : type(dst, ping, pong, group)) attr-dict"

    def sources_and_targets(self) -> tuple[Sequence[SSAValue], Sequence[SSAValue]]:
        return self.group, [self.dst]


class TReduce(Collective):
    """The elementwise sum, maximum or minimum of the group's members."""

    name = "pto.comm.treduce"
    dst = Operand(VIEW)
    acc = Operand(TILE)
    recv_ping = Operand(TILE)
    recv_pong = OptionalOperand(TILE, same_as="recv_ping")
    group = Operands(VIEW)
    reduce_op = Prop(Enum[str]("reduce_op"), key="reduceOp")

    syntax = (
        "($dst, $acc, recv($(recv_ping, recv_pong)), group($group)"
        " : type(dst, acc, recv_ping, recv_pong, group)) attr-dict"
    )
    flag_pairs = (*StagedOp.flag_pairs, (Pipe.MTE2, Pipe.V), (Pipe.V, Pipe.MTE2), (Pipe.V, Pipe.MTE3))

    def phases(self, arch: Arch) -> Sequence[Phase]:
        return (
            Phase(Pipe.MTE2, self.group, self.staging),  # the root's own part is loaded straight into acc
            Phase(Pipe.V, self.staging, [self.acc]),
            Phase(Pipe.MTE3, [self.acc], [self.dst]),
        )
