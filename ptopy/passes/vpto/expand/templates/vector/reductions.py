"""Reductions of each valid row or column of `src`, to a value or to its position.

They work in registers, and only a sum in pairs uses `tmp`. Narrow floats are summed and multiplied in f32.
"""

import operator
from collections.abc import Callable
from typing import NamedTuple

from xdsl.ir import Operation

from ptopy.dialects import pto
from ptopy.dialects.vpto.reductions import Reduction, VCaddOp, VCmaxOp, VCminOp
from ptopy.passes.vpto.expand.expansion import Expansion, template
from ptopy.passes.vpto.expand.numbers import Number
from ptopy.passes.vpto.expand.registers.conversions import convert, limits
from ptopy.passes.vpto.expand.registers.formulas import as_is, in_words, no_bytes
from ptopy.passes.vpto.expand.registers.lanes import WIDEST, Lanes, Mask, scope
from ptopy.passes.vpto.expand.registers.matrices import Extent, Matrix, matrix
from ptopy.passes.vpto.expand.registers.memory import load, store, store_first
from ptopy.passes.vpto.expand.registers.sweeps import Function, copy, sweep, unless_empty
from ptopy.passes.vpto.expand.registers.vectors import Carried, Vector, counting, where
from ptopy.passes.vpto.expand.registers.wide import Wide, full
from ptopy.target import DTYPES

_Row = pto.TRowSumOp | pto.TRowProdOp | pto.TRowMaxOp | pto.TRowMinOp
_Column = pto.TColSumOp | pto.TColProdOp | pto.TColMaxOp | pto.TColMinOp


class _Fold(NamedTuple):
    """`neutral` takes the limits of the type. `across` is the instruction that folds a register, if any."""

    combine: Function
    neutral: Callable[[float, float], float]
    across: type[Reduction] | None
    rounds: bool = False

    def work(self, dtype: str, *, of_rows: bool) -> str:
        """The type to fold in."""
        if self.rounds and (DTYPES[dtype].is_float or of_rows):
            return in_words(dtype)
        return (no_bytes if of_rows or self.across is None else as_is)(dtype)

    def padded(self, value: Vector) -> Vector:
        """So that every lane may count."""
        return where(value.v.mask, value, self.neutral(*limits(value.dtype)))

    def of_lanes(self, value: Vector) -> Vector:
        """The result is in the first."""
        if self.across and not isinstance(value, Wide):
            return value.unary(self.across, result=value.value.type)
        for _ in range(value.v.count.bit_length() - 1):
            value = self.combine(*value.deinterleaved(value))
        return value


_SUM = _Fold(operator.add, lambda *_: 0, VCaddOp, rounds=True)
_PRODUCT = _Fold(operator.mul, lambda *_: 1, None, rounds=True)
_MAX, _MIN = _Fold(Vector.maximum, min, VCmaxOp), _Fold(Vector.minimum, max, VCminOp)
_FOLDS: dict[type[Operation], _Fold] = {
    **dict.fromkeys((pto.TRowSumOp, pto.TColSumOp), _SUM),
    **dict.fromkeys((pto.TRowProdOp, pto.TColProdOp), _PRODUCT),
    **dict.fromkeys((pto.TRowMaxOp, pto.TColMaxOp, pto.TRowArgMaxOp, pto.TColArgMaxOp), _MAX),
    **dict.fromkeys((pto.TRowMinOp, pto.TColMinOp, pto.TRowArgMinOp, pto.TColArgMinOp), _MIN),
}


class _Reader(NamedTuple):
    source: Matrix
    work: str

    def __call__(self, v: Lanes, row: Extent, col: Extent) -> Vector:
        return convert(load(v, self.source, row, col), self.work)


def _extents(source: Matrix, target: Matrix, axis: int) -> tuple[Number, Number]:
    """There is nothing to do if either tile is empty. `axis` is the one that stays."""
    rows, cols = source.shape
    kept = unless_empty(source.shape[axis], source.shape[1 - axis], *target.shape)
    return (rows, kept) if axis else (kept, cols)


@template(pto.TRowSumOp, pto.TRowProdOp, pto.TRowMaxOp, pto.TRowMinOp)
def _of_rows(x: Expansion, op: _Row) -> None:
    source, target, fold = matrix(x, op.src), matrix(x, op.dst), _FOLDS[type(op)]
    (rows, cols), read = _extents(source, target, 0), _Reader(source, fold.work(source.dtype, of_rows=True))
    with scope(x, DTYPES[read.work].size) as v:
        for row in x.range(rows):
            with v.first(cols):
                total = Carried([fold.padded(read(v, row, 0))])
            for col in v.steps(cols, start=1, carried=total):
                part = fold.padded(read(v, row, col))
                with v.every():
                    total[0] = fold.combine(total[0], part)
            store_first(v, target, row, 0, convert(fold.of_lanes(total[0]), target.dtype))


@template(pto.TColSumOp, pto.TColProdOp, pto.TColMaxOp, pto.TColMinOp)
def _of_columns(x: Expansion, op: _Column) -> None:
    source, target, fold = matrix(x, op.src), matrix(x, op.dst), _FOLDS[type(op)]
    (rows, cols), read = _extents(source, target, 1), _Reader(source, fold.work(source.dtype, of_rows=False))
    if isinstance(op, pto.TColSumOp) and op.sums_in_pairs(x.arch):
        _sum_in_pairs(x, op, source.shaped(rows, cols), target)
        return
    with scope(x, DTYPES[read.work].size) as v:
        for col in v.steps(cols):
            total = Carried([read(v, 0, col).trimmed()])
            for row in x.range(rows, start=1, carried=total):
                total[0] = fold.combine(total[0], read(v, row, col))
            store(v, target, 0, col, convert(total[0], target.dtype))


def _sum_in_pairs(x: Expansion, op: pto.TColSumOp, source: Matrix, target: Matrix) -> None:
    """Each round halves the rows into `tmp`. An odd one joins the last pair (a5/TColSum.hpp)."""
    assert op.tmp is not None
    (rows, cols), sums = source.shape, matrix(x, op.tmp)
    is_deep, level = rows.at_most(2) // 2, source
    for _ in range(op.src.type.rows.bit_length() - 1):
        pairs = rows // 2
        sweep(x, sums.shaped(pairs, cols), [level.every(2, 1), level.at(1, 0).every(2, 1)], operator.add)
        last = sums.at(pairs - 1, 0).shaped(unless_empty(rows % 2, pairs), cols)
        sweep(x, last, [level.at(rows - 1, 0), last], operator.add)
        rows, level = pairs, sums
    copy(x, target.shaped(is_deep, cols), sums)
    sweep(x, target.shaped(1 - is_deep, cols), [source, 0], operator.add)


def _beats(fold: _Fold, value: Vector, best: Vector) -> Mask:
    """The first of equal values stays, and so does the first NaN."""
    if not value.element.is_float:
        return value > best if fold is _MAX else value < best
    return ~(value <= best if fold is _MAX else value >= best) & best.equals(best)


def _keep_better(fold: _Fold, state: Carried, value: Vector, place: Vector) -> None:
    is_better = _beats(fold, value, state[0])
    state[:] = where(is_better, value, state[0]), where(is_better, place, state[1])


@template(pto.TRowArgMaxOp, pto.TRowArgMinOp)
def _place_in_rows(x: Expansion, op: pto.TRowArgMaxOp | pto.TRowArgMinOp) -> None:
    """Each lane finds the best of its own columns. Of those with the best of all, the first wins."""
    source, target, fold = matrix(x, op.src), matrix(x, op.dst), _FOLDS[type(op)]
    (rows, cols), read = _extents(source, target, 0), _Reader(source, in_words(source.dtype))
    with scope(x, WIDEST) as v:
        for row in x.range(rows):
            with v.first(cols):
                state = Carried([fold.padded(read(v, row, 0)), counting(v)])
            for col in v.steps(cols, start=1, carried=state):
                _keep_better(fold, state, read(v, row, col).trimmed(), counting(v, col))
            values, places = state
            is_best = values.equals(fold.of_lanes(values).first_everywhere()) | values.differs(values)
            store_first(v, target, row, 0, _MIN.of_lanes(where(is_best, places, limits(places.dtype)[1])))


@template(pto.TColArgMaxOp, pto.TColArgMinOp)
def _place_in_columns(x: Expansion, op: pto.TColArgMaxOp | pto.TColArgMinOp) -> None:
    source, target, fold = matrix(x, op.src), matrix(x, op.dst), _FOLDS[type(op)]
    rows, cols = _extents(source, target, 1)
    with scope(x, WIDEST) as v:
        for col in v.steps(cols):
            state = Carried([load(v, source, 0, col).trimmed(), full(v, 0, "i32")])
            for row in x.range(rows, start=1, carried=state):
                _keep_better(fold, state, load(v, source, row, col).trimmed(), full(v, row, "i32"))
            store(v, target, 0, col, state[1])
