"""Ops that spread one value over each valid row or column of `dst`."""

from ptopy.dialects.pto.tile_type import ROW_MAJOR
from ptopy.dialects.pto.vector.broadcasts import ColumnCombine, RowCombine, TColExpandOp, TRowExpandOp
from ptopy.passes.vpto.expand.expansion import Expansion, template
from ptopy.passes.vpto.expand.numbers import Condition
from ptopy.passes.vpto.expand.registers.formulas import computation
from ptopy.passes.vpto.expand.registers.lanes import scope
from ptopy.passes.vpto.expand.registers.matrices import matrix
from ptopy.passes.vpto.expand.registers.memory import load, store
from ptopy.passes.vpto.expand.registers.sweeps import copy, sweep, unless_empty


@template(TRowExpandOp)
def _trowexpand(x: Expansion, op: TRowExpandOp) -> None:
    copy(x, matrix(x, op.dst), matrix(x, op.src).every(1, 0))


@template(TColExpandOp)
def _tcolexpand(x: Expansion, op: TColExpandOp) -> None:
    source, target = matrix(x, op.src), matrix(x, op.dst)
    rows, cols = target.shape
    with scope(x, target.size) as v:
        for col in v.steps(unless_empty(cols, rows)):
            value = load(v, source, 0, col)
            for row in x.range(rows):
                store(v, target, row, col, value)


def _spreads_first(x: Expansion, op: RowCombine | ColumnCombine) -> Condition:
    """The library tells the two sources apart by their valid shapes, as the kernel runs."""
    first, second, target = map(x.tile, (op.src0, op.src1, op.dst))
    if first.type.blayout != ROW_MAJOR or second.type.blayout != ROW_MAJOR:
        return first.type.blayout != ROW_MAJOR
    if first.shape == target.shape or (isinstance(op, ColumnCombine) and second.type.rows == 1):
        return False
    fits = [
        x.both(*(n.equals(m) for n, m in zip(each.shape, target.shape, strict=True)))
        for each in (first, second)
    ]
    return x.both(x.negated(fits[0]), fits[1])


@template(RowCombine, ColumnCombine)
def _combine(x: Expansion, op: RowCombine | ColumnCombine) -> None:
    target, given = matrix(x, op.dst), [matrix(x, op.src0), matrix(x, op.src1)]
    function, spreads_first = computation(op, target.dtype), _spreads_first(x, op)
    for at, is_spread in enumerate((spreads_first, x.negated(spreads_first))):
        for _ in x.when(is_spread):
            sources = list(given)
            if isinstance(op, ColumnCombine):
                sources[at] = given[at].every(0, 1)
            else:
                sources[at] = (
                    given[at].every(1, 0)._replace(repeats=(op.src0, op.src1)[at].type.blayout == ROW_MAJOR)
                )
            sweep(x, target, sources, function, function.width)
