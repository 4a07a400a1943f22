"""Gathers and scatters between tiles, and the histogram."""

from xdsl.ir import SSAValue

from ptopy.dialects.pto.gather import MASK_PATTERNS, TGatherOp
from ptopy.dialects.pto.histogram import BINS, THistogramOp
from ptopy.dialects.pto.scatter import TGatherBOp, TScatterOp
from ptopy.dialects.utils.properties import unwrap
from ptopy.dialects.vpto.gathers import VGatherBOp
from ptopy.dialects.vpto.rearrange import VUsqzOp, VZunpackOp
from ptopy.dialects.vpto.reductions import CHistV2Op, VCaddOp
from ptopy.dialects.vpto.types import VRegType
from ptopy.passes.vpto.expand.expansion import Expansion, template
from ptopy.passes.vpto.expand.numbers import Number
from ptopy.passes.vpto.expand.registers.conversions import convert
from ptopy.passes.vpto.expand.registers.lanes import WIDEST, Lanes, scope
from ptopy.passes.vpto.expand.registers.matrices import Matrix, matrix, whole
from ptopy.passes.vpto.expand.registers.memory import gather, load, scatter, start, store, store_first
from ptopy.passes.vpto.expand.registers.sweeps import copy, fill, sweep, width_for
from ptopy.passes.vpto.expand.registers.vectors import Carried, Vector, counting
from ptopy.target.units import BLOCK_BYTES


def _table(x: Expansion, value: SSAValue) -> tuple[Matrix, int]:
    """A tile as the hardware numbers its elements, in any layout, and their count."""
    table = Matrix.of(x.tile(value)).as_bits()
    return table, table.room // table.size


def _under_mask(op: TGatherOp | TScatterOp, all_: Matrix) -> Matrix:
    first, step = MASK_PATTERNS[unwrap(op.mask_pattern) or "P1111"]
    if is_down := unwrap(op.axis) == "col":
        all_ = all_.transposed()
    picked = (
        all_.at(0, first).every(1, step).shaped(all_.shape[0], (all_.shape[1] + (step - 1 - first)) // step)
    )
    return picked.transposed() if is_down else picked


@template(TGatherOp)
def _tgather(x: Expansion, op: TGatherOp) -> None:
    target = matrix(x, op.dst)
    if op.indices is not None:
        table, count = _table(x, op.src)
        sweep(
            x,
            target.as_bits(),
            [matrix(x, op.indices)],
            lambda places: gather(places.v, table, places, count),
        )
    elif op.mask_pattern is None:
        _gather_matches(x, op, matrix(x, op.src), target)
    else:
        picked = _under_mask(op, matrix(x, op.src))
        if unwrap(op.axis) != "col":  # the rows follow one another with no gap
            target = target.strided(picked.shape[1], 1)
        copy(x, target.shaped(*picked.shape), picked)


def _gather_matches(x: Expansion, op: TGatherOp, source: Matrix, target: Matrix) -> None:
    """Each row of `dst` lists the places that compare true, and `cdst` holds the counts side by side."""
    assert op.cdst is not None and op.k_value is not None
    (rows, cols), counts = source.shape, matrix(x, op.cdst).strided(1, 0)
    with scope(x, WIDEST) as v:
        for row in x.range(rows):
            found = Carried([Vector.full(v, 0, "i32")])
            for col in v.steps(cols, carried=found):
                places = counting(v, row * op.src.type.cols + col + (unwrap(op.offset) or 0))
                with v.only(load(v, source, row, col).compare(unwrap(op.cmp_mode) or "eq", op.k_value)):
                    scatter(v, target, row, found[0] + places.unary(VUsqzOp), places, op.dst.type.cols)
                    more = places.like(1).unary(VCaddOp, result=places.value.type)
                with v.every():
                    found[0] += more.first_everywhere()
            store_first(v, counts, row, 0, found[0])


@template(TGatherBOp)
def _tgatherb(x: Expansion, op: TGatherBOp) -> None:
    """The offsets that are not valid become 0, so it does not matter which blocks the mask stands for."""
    (table, _), offsets, target = (
        _table(x, op.src),
        matrix(x, op.offsets).as_bits(),
        matrix(x, op.dst).as_bits(),
    )
    if target.strides[1].known != 1:
        raise x.refuse("into columns")
    (rows, cols), block = target.shape, BLOCK_BYTES // target.size
    with scope(x, target.size) as v:
        for row in x.range(rows):
            for col in v.steps(cols):
                assert v.left is not None
                blocks = v.left.at_most(v.count).units(block)
                with v.first(blocks, WIDEST):
                    places = load(v, offsets, row, col // block).minimum(table.room - BLOCK_BYTES)
                with v.first(blocks * (BLOCK_BYTES // WIDEST), WIDEST):
                    fields = {
                        "base": start(v, table),
                        "offsets": places.value,
                        "result": VRegType(table.dtype),
                    }
                    (found,) = places.masked(VGatherBOp, **fields)
                store(v, target, row, col, Vector.of(v, found))


@template(TScatterOp)
def _tscatter(x: Expansion, op: TScatterOp) -> None:
    """All of `dst` is cleared first."""
    source, target = matrix(x, op.src).as_bits(), whole(x, op.dst).as_bits()
    if unwrap(op.mask_pattern) == "P1111":
        copy(x, matrix(x, op.dst), source)
        return
    fill(x, target, 0)
    if op.indexes is None:
        copy(x, _under_mask(op, target).shaped(*source.shape), source)
        return
    indices = matrix(x, op.indexes)
    rows, cols = indices.shape
    with scope(x, width_for(source, indices)) as v:
        for row in x.range(rows):
            for col in v.steps(cols):
                places, value = (load(v, each, row, col) for each in (indices, source))
                scatter(v, target, 0, places, value, target.room // target.size)


def _wanted_prefix(v: Lanes, op: THistogramOp, filters: Matrix, row: Number) -> Vector:
    """The bytes above the counted one: of ui16 one for each row, and of ui32 one in each row of `idx`."""
    dtype, higher = op.src.type.dtype, op.src.type.element_size - 1 - op.counted_byte
    first, *rest = (
        convert(load(v, filters, at, 0), dtype) for at in ([row] if dtype == "ui16" else range(higher))
    )
    for byte in rest:
        first = first << 8 | byte
    return first


@template(THistogramOp)
def _thistogram(x: Expansion, op: THistogramOp) -> None:
    """Two registers hold the counts, in 16 bits."""
    source, target, shift = matrix(x, op.src), matrix(x, op.dst), 8 * op.counted_byte
    filters = None if op.counted_byte == source.size - 1 else matrix(x, op.idx).every(1, 0)
    if (source.shape[1].known or op.src.type.cols) >> 16:
        raise x.refuse("of rows too long for counts of 16 bits")
    with scope(x, source.size) as v:
        for row in x.range(source.shape[0]):
            wanted = filters and _wanted_prefix(v, op, filters, row)
            counts = Carried([Vector.full(v, 0, "ui16")] * 2)
            for col in v.steps(source.shape[1], carried=counts):
                value = load(v, source, row, col) >> shift
                mask = (value >> 8).equals(wanted) if wanted else v.mask
                fields = {"input": value.bitcast("ui8").value, "mask": mask.at(1)}
                for half in (0, 1):
                    counts[half] = Vector.of(
                        v, x.emit(CHistV2Op, acc=counts[half].value, half=half, **fields).result
                    )
            with v.first(BINS, WIDEST):
                for at in range(BINS // v.count):
                    part = x.emit(
                        VZunpackOp, input=counts[at // 2].value, part=at % 2, result=VRegType("ui32")
                    )
                    store(v, target, row, at * v.count, Vector.of(v, part.result))
