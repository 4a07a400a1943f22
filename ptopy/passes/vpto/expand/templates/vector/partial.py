"""Binary ops on tiles whose valid shapes differ. Where neither source is valid, `dst` is left as it was."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext

from xdsl.ir import SSAValue

from ptopy.dialects.pto.vector.partial import Partial, PartialWithIndex, TPartArgMaxOp
from ptopy.passes.vpto.expand.expansion import Expansion, template
from ptopy.passes.vpto.expand.registers.formulas import computation
from ptopy.passes.vpto.expand.registers.lanes import scope
from ptopy.passes.vpto.expand.registers.matrices import matrix
from ptopy.passes.vpto.expand.registers.memory import load, store
from ptopy.passes.vpto.expand.registers.sweeps import copy, width_for
from ptopy.passes.vpto.expand.registers.vectors import Vector, where

_Combine = Callable[[Sequence[Vector], Sequence[Vector]], Sequence[Vector]]


def _overlay(x: Expansion, operands: Sequence[Sequence[SSAValue]], combine: _Combine, width: int = 1) -> None:
    """`operands` are the tiles of the first source, of the second, and of the result."""
    *sources, targets = groups = [[matrix(x, each) for each in group] for group in operands]
    heights, widths = (
        [group[0].shape[at].at_most(targets[0].shape[at]) for group in sources] for at in (0, 1)
    )
    shared = heights[0].at_most(heights[1])
    with scope(x, max(width, width_for(*(each for group in groups for each in group)))) as v:
        for row in x.range(shared):
            for col in v.steps(longest := widths[0].at_least(widths[1])):
                values, masks = [], []
                for group, cols in zip(sources, widths, strict=True):
                    with nullcontext() if cols == longest else v.first((cols - col).at_least(0)):
                        values.append([load(v, each, row, col).trimmed() for each in group])
                        masks.append(v.mask)
                for target, both, first, second in zip(targets, combine(*values), *values, strict=True):
                    both = both if widths[1] == longest else where(masks[1], both, first)
                    store(
                        v, target, row, col, both if widths[0] == longest else where(masks[0], both, second)
                    )
    for group, rows, cols in zip(sources, heights, widths, strict=True):
        for source, target in zip(group, targets, strict=True):
            copy(x, target.at(shared, 0).shaped(rows - shared, cols), source.at(shared, 0))


@template(Partial)
def _partial(x: Expansion, op: Partial) -> None:
    function = computation(op, matrix(x, op.dst).dtype)
    _overlay(x, [[op.src0], [op.src1], [op.dst]], lambda one, other: [function(*one, *other)], function.width)


@template(PartialWithIndex)
def _partial_with_index(x: Expansion, op: PartialWithIndex) -> None:
    def better(first: Sequence[Vector], second: Sequence[Vector]) -> list[Vector]:
        """A tie goes to the first."""
        wins = second[0] > first[0] if isinstance(op, TPartArgMaxOp) else second[0] < first[0]
        return [where(wins, *pair) for pair in zip(second, first, strict=True)]

    _overlay(x, [[op.src0, op.src0_idx], [op.src1, op.src1_idx], [op.dst, op.dst_idx]], better)
