"""The control register, and the core's place in the launch."""

from collections.abc import Iterator
from contextlib import contextmanager

from xdsl.dialects import llvm
from xdsl.dialects.builtin import i32
from xdsl.ir import Operation, SSAValue

from ptopy.backend.llvm.builder import Operand
from ptopy.backend.llvm.lowering import Lowering, Results, lowers
from ptopy.dialects.pto.launch import GetBlockIdxOp, GetBlockNumOp, GetSubblockIdxOp, GetSubblockNumOp
from ptopy.dialects.pto.vector.debug import TrapOp
from ptopy.dialects.vpto.control import GetCtrlOp, SBitSet0Op, SBitSet1Op, SetAtomic, SetCtrlOp
from ptopy.target.words import OVERRIDES_SAT

_PLAIN: dict[type[Operation], str] = {
    GetCtrlOp: "GET.CTRL",
    SetCtrlOp: "SET.CTRL",
    SBitSet0Op: "SBITSET0",
    SBitSet1Op: "SBITSET1",
    GetSubblockIdxOp: "GET.SUBBLOCKID",
    GetSubblockNumOp: "GET.SUBBLOCKDIM",
    TrapOp: "TRAP",
}


@lowers(*_PLAIN)
def _plain(op: Operation, b: Lowering) -> Results:
    return b.call(_PLAIN[type(op)], *b.all(op.operands), gives=b.result_types)


@lowers(GetBlockIdxOp, GetBlockNumOp)
def _block_query(op: Operation, b: Lowering) -> Results:
    what = "BLOCK.IDX" if isinstance(op, GetBlockIdxOp) else "BLOCK.NUM"
    return b.resized(b.call(f"tpe.get.{what}", gives=[i32])[0]) if b.is_on_threads else b.query(f"GET.{what}")


def with_field(b: Lowering, word: SSAValue, mask: int, bits: Operand) -> SSAValue:
    return b.binary(llvm.OrOp, b.binary(llvm.AndOp, word, ~mask), bits)


def with_bit(b: Lowering, word: SSAValue, bit: int, is_set: bool) -> SSAValue:
    return b.query(f"SBITSET{int(is_set)}", word, bit)


@contextmanager
def control_restored(b: Lowering) -> Iterator[SSAValue]:
    """Gives the register's word, and puts it back afterwards."""
    saved = b.query("GET.CTRL")
    yield saved
    b.issue("SET.CTRL", saved)


@lowers(SetAtomic)
def _set_atomic(op: SetAtomic, b: Lowering) -> None:
    b.issue("SET.CTRL", with_field(b, b.query("GET.CTRL"), op.FIELD.mask, op.FIELD.bits(op.CHOICE)))


def let_conversions_choose(b: Lowering) -> SSAValue:
    """Make each `vcvt` saturate as its own `sat` says. The result is the word before."""
    saved = b.query("GET.CTRL")
    b.issue("SET.CTRL", with_bit(b, saved, OVERRIDES_SAT, False))
    return saved


def restore_saturation(b: Lowering, saved: SSAValue) -> None:
    mask = 1 << OVERRIDES_SAT
    b.issue("SET.CTRL", with_field(b, b.query("GET.CTRL"), mask, b.binary(llvm.AndOp, saved, mask)))
