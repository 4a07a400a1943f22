"""Loops over the lines of plain tiles in vec, a register at a time."""

from collections.abc import Iterator
from typing import NamedTuple

from xdsl.ir import SSAValue

from ptopy.dialects.vpto.arithmetic import VOrOp
from ptopy.dialects.vpto.masks import PLtB8Op, PLtB16Op, PLtB32Op
from ptopy.dialects.vpto.memory import VLdsOp, VStsOp
from ptopy.dialects.vpto.types import VRegType
from ptopy.dialects.vpto.unaligned import InitAlignOp, UvldOp, VStasOp, VStusOp
from ptopy.passes.vpto.expand.expansion import Expansion
from ptopy.passes.vpto.expand.numbers import Number

_TAIL_MASKS = {1: PLtB8Op, 2: PLtB16Op, 4: PLtB32Op}


class Part(NamedTuple):
    """A register's worth of a line: where it starts, the elements left from there, and their mask."""

    start: Number
    left: Number
    mask: SSAValue


def parts(x: Expansion, length: Number, type_: VRegType) -> Iterator[Part]:
    for start in x.range(length, type_.lanes):
        left = length - start
        yield Part(
            start, left, x.emit(_TAIL_MASKS[type_.mask.width], count=left, result=type_.mask).results[0]
        )


def load(
    x: Expansion, base: SSAValue, offset: Number, type_: VRegType, *, is_aligned: bool = True
) -> SSAValue:
    """`offset` is in elements. An aligned address is a multiple of 32 bytes."""
    return x.emit(VLdsOp if is_aligned else UvldOp, base=base, offset=offset, result=type_).results[0]


def store(
    x: Expansion, value: SSAValue, base: SSAValue, offset: Number, part: Part, *, is_aligned: bool = True
) -> None:
    if is_aligned:
        x.emit(VStsOp, value=value, base=base, offset=offset, mask=part.mask)
        return
    assert isinstance(value.type, VRegType)
    count, stream = part.left.at_most(value.type.lanes), x.emit(InitAlignOp).result
    # The stream has no mask, so this shows the checker that the other lanes' bytes do not count.
    value = x.emit(VOrOp, lhs=value, rhs=value, mask=part.mask).results[0]
    added = x.emit(
        VStusOp, align=stream, offset=count, value=value, base=x.moved(base, offset), updated=base.type
    )
    x.emit(VStasOp, align=added.next_align, base=added.updated, offset=0)
