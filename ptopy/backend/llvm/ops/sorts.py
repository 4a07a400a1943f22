"""Sorts from vec to vec."""

from xdsl.dialects import llvm
from xdsl.dialects.builtin import i16

from ptopy.backend.llvm.lowering import Lowering, Results, lowers
from ptopy.dialects.vpto.sorts import GetVms4SrOp, VBitSortOp, VMrgSort4Op
from ptopy.target.words import BIT_SORT, MERGED_LISTS, RECORD_BYTES


@lowers(VBitSortOp)
def _sort(op: VBitSortOp, b: Lowering) -> None:
    word = b.pack(BIT_SORT, repeats=b[op.repeats])
    b.issue(f"VBS32.V300.{op.src.type.dtype}", *b.all([op.dst, op.src, op.indices]), word)


@lowers(VMrgSort4Op)
def _merge(op: VMrgSort4Op, b: Lowering) -> None:
    """One pointer holds the addresses of all four lists."""
    starts = {
        name: b.binary(llvm.UDivOp, b.address(pointer), RECORD_BYTES)
        for name, pointer in b.fields("src0 src1 src2 src3").items()
    }
    lists = b.pointer(b.pack_low_bits(MERGED_LISTS, **starts), b[op.dst].type)
    b.issue(f"VMRGSORT.{op.dst.type.dtype}.V300", b[op.dst], lists, b[op.counts], b[op.config])


@lowers(GetVms4SrOp)
def _merged_counts(op: GetVms4SrOp, b: Lowering) -> Results:
    word = b.query("GET.VMS4.SR")
    return [b.resized(b.binary(llvm.LShrOp, word, low), i16) for low, _ in MERGED_LISTS.fields.values()]
