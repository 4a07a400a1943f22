"""Comparisons and selections. Column j of a row is bit j % 8 of byte j // 8 of that row of the mask.

A mask goes to memory and back as 128 bits at least, so lanes of four bytes take two registers at a time.
"""

from collections.abc import Iterator

from xdsl.ir import SSAValue

from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.vector.masks import TCmpOp, TCmpSOp, TSelOp, TSelSOp
from ptopy.dialects.vpto.mask_memory import PLdsOp, PStsOp
from ptopy.dialects.vpto.mask_rearrange import PDintlvB16Op, PUnpackOp
from ptopy.dialects.vpto.masks import PSetB32Op
from ptopy.dialects.vpto.types import MaskType
from ptopy.passes.vpto.expand.expansion import Expansion, template
from ptopy.passes.vpto.expand.numbers import Number
from ptopy.passes.vpto.expand.registers.lanes import WIDEST, Lanes, Mask, scope
from ptopy.passes.vpto.expand.registers.matrices import Matrix, matrix
from ptopy.passes.vpto.expand.registers.memory import load, start, store
from ptopy.passes.vpto.expand.registers.sweeps import Source, width_for
from ptopy.passes.vpto.expand.registers.vectors import Vector, where
from ptopy.passes.vpto.expand.registers.wide import full
from ptopy.target.units import BLOCK_BYTES

_HALVES = ("LOWER", "HIGHER")


def _bytes_of(x: Expansion, mask: SSAValue) -> Matrix:
    bits = matrix(x, mask)
    pitch = bits.strides[0] * bits.size
    if bits.strides[1].known != 1 or not bits.is_aligned or pitch.cuts(BLOCK_BYTES):
        raise x.refuse(f"with a mask whose rows are not whole blocks of {BLOCK_BYTES} bytes")
    return bits._replace(dtype="ui8").strided(pitch, 1)


def _sources(x: Expansion, *values: SSAValue) -> tuple[list[Source], list[Matrix]]:
    sources = [matrix(x, each) if isinstance(each.type, TileBufType) else each for each in values]
    return list(sources), [each for each in sources if isinstance(each, Matrix)]


def _read(v: Lanes, sources: list[Source], dtype: str, row: Number, col: Number) -> list[Vector]:
    return [load(v, each, row, col) if isinstance(each, Matrix) else full(v, each, dtype) for each in sources]


def _registers(v: Lanes, col: Number, width: int) -> Iterator[Number]:
    """The registers that one mask in memory stands for, each with its lanes active."""
    left, count = v.left, v.count * v.width // width
    assert left is not None
    for skipped in range(0, v.count, count):
        if left.known is None or left.known > skipped:
            with v.first((left - skipped).at_least(0) if skipped else left, width):
                yield col + skipped


@template(TCmpOp, TCmpSOp)
def _compare(x: Expansion, op: TCmpOp | TCmpSOp) -> None:
    (sources, tiles), bits = _sources(x, *op.operands[:2]), _bytes_of(x, op.dst)
    (rows, cols), width = tiles[0].shape, min(width_for(*tiles), WIDEST)
    with scope(x, min(width, 2)) as v:
        for row in x.range(rows):
            for col in v.steps(cols):
                found = []
                for at in _registers(v, col, width):
                    lhs, rhs = _read(v, sources, tiles[0].dtype, row, at)
                    found.append(lhs.compare(op.mode(), rhs).at(min(width, 2)))
                if width == WIDEST:
                    nothing = Mask(v, x.emit(PSetB32Op, pattern="PAT_ALLF", result=MaskType(width)).result)
                    found = [x.emit(PDintlvB16Op, lhs=found[0], rhs=[*found, nothing.at(2)][1]).low]
                place = {"base": start(v, bits), "offset": bits.offset(row, col // 8)}
                x.emit(PStsOp, value=found[0], dist="NORM" if width == 1 else "PK", **place)


@template(TSelOp, TSelSOp)
def _select(x: Expansion, op: TSelOp | TSelSOp) -> None:
    choices = (op.src0, op.src1) if isinstance(op, TSelOp) else (op.src, op.scalar)
    (sources, tiles), bits, target = _sources(x, *choices), _bytes_of(x, op.mask), matrix(x, op.dst)
    (rows, cols), width = target.shape, min(target.size, WIDEST)
    with scope(x, min(width, 2)) as v:
        for row in x.range(rows):
            for col in v.steps(cols):
                place = {"base": start(v, bits), "offset": bits.offset(row, col // 8)}
                stored = x.emit(
                    PLdsOp, dist="NORM" if width == 1 else "US", result=MaskType(v.width), **place
                )
                chosen = Mask(v, stored.result) & v.mask
                for half, at in enumerate(_registers(v, col, width)):
                    part = chosen
                    if width == WIDEST:
                        part = Mask(
                            v,
                            x.emit(
                                PUnpackOp, input=chosen.value, part=_HALVES[half], result=MaskType(width)
                            ).result,
                        )
                    store(v, target, row, at, where(part, *_read(v, sources, tiles[0].dtype, row, at)))
