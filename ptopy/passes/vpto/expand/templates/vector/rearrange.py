"""Ops that move elements within vec, and the scalar unit's access to single ones."""

from ptopy.dialects.pto.pointers import LoadScalarOp, StoreScalarOp
from ptopy.dialects.pto.vector.elements import TGetValOp, TSetValOp
from ptopy.dialects.pto.vector.interleave import TDeinterleaveOp, TInterleaveOp
from ptopy.dialects.pto.vector.rearrange import TConcatIdxOp, TConcatOp, TTransOp
from ptopy.dialects.scalars import dtype
from ptopy.dialects.utils.editing import replace_uses
from ptopy.passes.vpto.expand.expansion import Expansion, template
from ptopy.passes.vpto.expand.numbers import Number
from ptopy.passes.vpto.expand.registers.conversions import convert
from ptopy.passes.vpto.expand.registers.lanes import WIDEST, Lanes, scope
from ptopy.passes.vpto.expand.registers.matrices import Matrix, matrix
from ptopy.passes.vpto.expand.registers.memory import load, scatter
from ptopy.passes.vpto.expand.registers.sweeps import copy
from ptopy.passes.vpto.expand.registers.vectors import Vector, counting


@template(TTransOp)
def _ttrans(x: Expansion, op: TTransOp) -> None:
    """It moves what is valid in `src`."""
    source = matrix(x, op.src).transposed()
    copy(x, matrix(x, op.dst).shaped(*source.shape), source)


@template(TConcatOp)
def _tconcat(x: Expansion, op: TConcatOp) -> None:
    target, first, second = (matrix(x, each) for each in (op.dst, op.src0, op.src1))
    for source, col in ((first, x.number(0)), (second, first.shape[1])):
        copy(x, target.at(0, col).shaped(target.shape[0], source.shape[1]), source)


def _length(v: Lanes, lengths: Matrix, row: Number) -> Vector:
    """A tile of lengths counts in bytes of its own elements."""
    given = load(v, lengths.every(1, 0), row, 0)
    return convert(given >> lengths.size.bit_length() - 1, "i32").maximum(0)


@template(TConcatIdxOp)
def _tconcatidx(x: Expansion, op: TConcatIdxOp) -> None:
    target = matrix(x, op.dst).as_bits()
    parts = [(matrix(x, op.src0), matrix(x, op.src0_idx)), (matrix(x, op.src1), matrix(x, op.src1_idx))]
    rows, cols = target.shape
    with scope(x, WIDEST) as v:
        for row in x.range(rows):
            used = Vector.full(v, 0, "i32")
            for source, lengths in parts:
                end = (_length(v, lengths, row).minimum(source.shape[1]) + used).minimum(cols)
                for col in v.steps(source.shape[1].at_most(cols)):
                    value, places = load(v, source.as_bits(), row, col).trimmed(), counting(v, col) + used
                    with v.only(places < end):
                        scatter(v, target, row, places, value, op.dst.type.cols)
                used = end


@template(TInterleaveOp)
def _tinterleave(x: Expansion, op: TInterleaveOp) -> None:
    """Each result takes half of each source."""
    rows, cols = x.tile(op.dst0).shape
    for half, result in enumerate((op.dst0, op.dst1)):
        for place, source in enumerate((op.src0, op.src1)):
            target = matrix(x, result).at(0, place).every(1, 2).shaped(rows, cols // 2)
            copy(x, target, matrix(x, source).at(0, cols // 2 * half))


@template(TDeinterleaveOp)
def _tdeinterleave(x: Expansion, op: TDeinterleaveOp) -> None:
    """Either result may be the first source, and then goes last."""
    rows, cols = x.tile(op.src0 if op.src1 is None else op.dst0).shape
    odd_last = x.tile(op.dst1).address.equals(x.tile(op.src0).address)
    for place, condition in ((1, x.negated(odd_last)), (0, True), (1, odd_last)):
        for _ in x.when(condition):
            for half, source in enumerate(filter(None, (op.src0, op.src1))):
                target = matrix(x, (op.dst0, op.dst1)[place]).at(0, cols // 2 * half)
                copy(x, target.shaped(rows, cols // 2), matrix(x, source).at(0, place).every(1, 2))


@template(TGetValOp)
def _tgetval(x: Expansion, op: TGetValOp) -> None:
    base = x.start(x.tile(op.src), dtype(op.dst).name)
    value = x.emit(LoadScalarOp, ptr=base, offset=op.offset, value=op.dst.type).value
    value.name_hint = op.dst.name_hint
    replace_uses(op.dst, value)


@template(TSetValOp)
def _tsetval(x: Expansion, op: TSetValOp) -> None:
    x.emit(StoreScalarOp, ptr=x.start(x.tile(op.dst), dtype(op.val).name), offset=op.offset, value=op.val)
