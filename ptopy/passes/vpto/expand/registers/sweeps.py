"""The loop that most Vector ops come to: over each element of a matrix, row by row."""

from collections.abc import Callable, Sequence

from ptopy.passes.vpto.expand.builder import Builder
from ptopy.passes.vpto.expand.numbers import Number
from ptopy.passes.vpto.expand.registers.lanes import WIDEST, scope
from ptopy.passes.vpto.expand.registers.matrices import Matrix
from ptopy.passes.vpto.expand.registers.memory import load, store
from ptopy.passes.vpto.expand.registers.vectors import Vector
from ptopy.passes.vpto.expand.registers.wide import full
from ptopy.passes.vpto.expand.scalars import Scalar

Function = Callable[..., Vector]
Source = Matrix | Scalar


def unless_empty(count: Number, *extents: Number) -> Number:
    """`count`, or 0 if one of the extents is."""
    for extent in extents:
        count *= extent.at_most(1)
    return count


def width_for(*matrices: Matrix) -> int:
    """The bytes of a lane. One that takes an offset has two at least."""
    return max(each.size if each.strides[1].known in (0, 1) else max(each.size, 2) for each in matrices)


def sweep(x: Builder, target: Matrix, sources: Sequence[Source], function: Function, width: int = 1) -> None:
    """`target = function(*sources)` over the shape of `target`, in lanes of at least `width` bytes.

    A scalar takes the type of the first matrix.
    """
    given = [each for each in sources if isinstance(each, Matrix)]
    if target.strides[1].known != 1 == target.strides[0].known and not any(m.repeats for m in given):
        turned = [each.transposed() if isinstance(each, Matrix) else each for each in sources]
        sweep(x, target.transposed(), turned, function, width)
        return
    (rows, cols), matrices, dtype = target.shape, [*given, target], (*given, target)[0].dtype
    if 0 in (rows.known, cols.known):
        return
    if cols.known and all(each.strides[0] == cols * each.strides[1] for each in matrices):
        rows, cols = x.number(1), rows * cols
    spread = [
        at for at, each in enumerate(sources) if isinstance(each, Matrix) and each.strides[1].known == 0
    ]
    with scope(x, max(width, width_for(*matrices))) as v:

        def read(source: Source, row: Number, col: Number | int) -> Vector:
            return load(v, source, row, col) if isinstance(source, Matrix) else full(v, source, dtype)

        for row in x.range(unless_empty(rows, cols) if spread else rows):
            of_row = {at: read(sources[at], row, 0) for at in spread}
            for col in v.steps(cols):
                values = [of_row.get(at) or read(each, row, col) for at, each in enumerate(sources)]
                store(v, target, row, col, function(*values))


def fill(x: Builder, target: Matrix, scalar: Scalar) -> None:
    sweep(x, target, [scalar], lambda value: value)


def copy(x: Builder, target: Matrix, source: Matrix) -> None:
    """The bits, over the shape of `target`."""
    pair = [target.as_bits(), source.as_bits()]
    if target.size > WIDEST and all(each.strides[1].known == 1 for each in pair):
        shape = (target.shape[0], target.shape[1] * 2)
        pair = [each._replace(dtype="ui32", shape=shape).strided(each.strides[0] * 2, 1) for each in pair]
    sweep(x, pair[0], pair[1:], lambda value: value)
