"""A transposition of 16 by 16 halfwords, as two gathers of eight columns each."""

from xdsl.dialects.builtin import i16
from xdsl.ir import SSAValue

from ptopy.dialects import pto
from ptopy.dialects.vpto.sorts import VTransposeOp
from ptopy.dialects.vpto.types import MaskType, VRegType
from ptopy.passes.vpto.expand.builder import Builder

_OFFSETS = VRegType("i16")


def transpose(b: Builder, op: VTransposeOp) -> list[SSAValue]:
    """Both gathers come before the stores, since dst may be src."""
    firsts = (0, _OFFSETS.lanes)
    with b.vector_scope():
        mask = b.emit(pto.PSetB16Op, pattern="PAT_ALL", result=MaskType(2)).result
        halves = [
            b.emit(
                pto.VGather2Op,
                base=op.src,
                offsets=_sources(b, first, mask),
                mask=mask,
                result=VRegType(op.src.type.dtype),
            ).result
            for first in firsts
        ]
        b.emit(pto.MemBarOp, kind="VLD_VST")
        for first, half in zip(firsts, halves, strict=True):
            b.emit(pto.VStsOp, value=half, base=op.dst, offset=first, mask=mask)
    return []


def _sources(b: Builder, first: int, mask: SSAValue) -> SSAValue:
    """The place of each element from `first` on, with its two hexadecimal digits swapped."""
    digit = b.constant(4, i16)
    places = b.emit(pto.VCiOp, input=b.constant(first, i16), result=_OFFSETS).result
    high = b.emit(pto.VShlsOp, input=places, scalar=digit, mask=mask).result
    low = b.emit(pto.VShrsOp, input=places, scalar=digit, mask=mask).result
    byte = b.emit(pto.VBrOp, input=b.constant(0xFF, i16), result=_OFFSETS).result
    return b.emit(
        pto.VAndOp, lhs=b.emit(pto.VOrOp, lhs=high, rhs=low, mask=mask).result, rhs=byte, mask=mask
    ).result
