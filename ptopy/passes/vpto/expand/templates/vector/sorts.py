"""Sorts of records of 8 bytes (a5/TSort32.hpp, a5/TMrgSort.hpp)."""

from collections.abc import Sequence

from ptopy.dialects.pto.sorts import LISTS, RUN, TMrgSortOp, TSort32Op
from ptopy.dialects.vpto.copies import MteUbUbOp
from ptopy.dialects.vpto.sorts import VBitSortOp, VMrgSort4Op
from ptopy.passes.vpto.expand.expansion import Expansion, template
from ptopy.passes.vpto.expand.numbers import Number
from ptopy.passes.vpto.expand.registers.lanes import scope
from ptopy.passes.vpto.expand.registers.matrices import Extent, Matrix, matrix
from ptopy.passes.vpto.expand.registers.memory import load, store
from ptopy.passes.vpto.expand.registers.vectors import where
from ptopy.passes.vpto.expand.scalars import cast
from ptopy.target import Space
from ptopy.target.units import BLOCK_BYTES, MOST_REPEATS

_RECORD_BYTES = 8


def _pointers(x: Expansion, **matrices: Matrix) -> dict[str, object]:
    return {name: x.pointer(each.address, each.dtype, Space.VEC) for name, each in matrices.items()}


@template(TSort32Op)
def _tsort32(x: Expansion, op: TSort32Op) -> None:
    """A short last run is padded in `tmp`, and still gives 32 records. One row of indices serves all rows."""
    source, target, indices = (matrix(x, each) for each in (op.src, op.dst, op.idx))
    indices = indices.strided(indices.strides[0] * (indices.shape[0] - 1).at_least(0).at_most(1), 1)
    runs, rest = source.shape[1] // RUN, source.shape[1] % RUN
    if rest.known != 0 and op.tmp is None:
        raise x.refuse(
            f"while it has no tmp for a last run of under {RUN}", "run pto-materialize-implicit-tmp first"
        )
    padded = None if op.tmp is None else matrix(x, op.tmp)._replace(dtype=source.dtype)

    def sort(values: Matrix, row: Number, first: Number, repeats: Extent) -> None:
        records = target.at(row, first * (RUN * _RECORD_BYTES // target.size))
        x.emit(
            VBitSortOp,
            repeats=repeats,
            **_pointers(x, dst=records, src=values, indices=indices.at(row, first * RUN)),
        )

    for row in x.range(target.shape[0]):
        for first in x.range(runs, MOST_REPEATS):
            sort(source.at(row, first * RUN), row, first, (runs - first).at_most(MOST_REPEATS))
        for _ in x.when(rest.reaches(1)):
            assert padded is not None
            with scope(x, source.size) as v:
                with v.first(rest):
                    values = where(v.mask, load(v, source, row, runs * RUN), float("-inf"))
                with v.first(RUN):
                    store(v, padded, 0, 0, values)
            sort(padded, row, runs, 1)


def _merge(
    x: Expansion, target: Matrix, lists: Sequence[Matrix], repeats: Extent = 1, stops_early: bool = False
) -> None:
    records = (each.shape[1] * each.size // _RECORD_BYTES for each in lists)
    counts = sum((count * (1 << 16 * at) for at, count in enumerate(records)), x.number(0))
    config = x.number(repeats) + ((1 << len(lists)) - 1 << 8 | stops_early << 12)
    sources = {f"src{at}": lists[at if at < len(lists) else 0] for at in range(LISTS)}
    x.emit(VMrgSort4Op, counts=counts, config=config, **_pointers(x, dst=target, **sources))


@template(TMrgSortOp)
def _tmrgsort(x: Expansion, op: TMrgSortOp) -> None:
    """Whole tiles are merged into `tmp`, of which `dst` takes as many blocks as hold its valid width."""
    target, sources = matrix(x, op.dst), [matrix(x, each) for each in op.srcs]
    if op.block_len is not None:
        length = x.number(cast(x, op.block_len, "i64"))
        groups = sources[0].shape[1] // (length * LISTS).at_least(1)
        for first in x.range(groups, MOST_REPEATS):
            lists = [sources[0].at(0, (first * LISTS + at) * length).shaped(1, length) for at in range(LISTS)]
            _merge(x, target.at(0, first * LISTS * length), lists, (groups - first).at_most(MOST_REPEATS))
        return
    if op.tmp is None:
        raise x.refuse("while it has no tmp", "run pto-materialize-implicit-tmp first")
    merged = matrix(x, op.tmp)
    _merge(x, merged, sources, stops_early=bool(op.exhausted))
    blocks = (target.shape[1] * target.size).units(BLOCK_BYTES)
    x.emit(MteUbUbOp, length=blocks, count=1, src_gap=0, dst_gap=0, **_pointers(x, src=merged, dst=target))
