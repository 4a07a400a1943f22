"""Packs MX exponents into the ZZ boxes that the Cube core reads: 16 lines by two groups."""

from ptopy.dialects.pto.moves import TMovOp
from ptopy.dialects.utils.properties import unwrap
from ptopy.passes.vpto.expand.expansion import Expansion
from ptopy.passes.vpto.expand.registers.matrices import Matrix
from ptopy.passes.vpto.expand.registers.sweeps import copy, fill
from ptopy.target.units import BOX_LINES


def pack_along_rows(x: Expansion, boxes: Matrix, exponents: Matrix) -> None:
    """Two exponents of a row stay together, so they move as one element. Missing rows are zero."""
    rows, pairs = exponents.shape[0], exponents.shape[1] // 2
    source = exponents._replace(dtype="ui16").strided(exponents.strides[0] // 2, 1)
    target = boxes._replace(dtype="ui16").strided(pairs * BOX_LINES, 1)
    if rows.cuts(BOX_LINES):
        fill(x, target.at(rows // BOX_LINES, 0).shaped(1, pairs * BOX_LINES), 0)
    for band in x.range(rows.units(BOX_LINES)):
        lines = (rows - band * BOX_LINES).at_most(BOX_LINES)
        copy(x, target.at(band, 0).strided(1, BOX_LINES).shaped(lines, pairs), source.at(band * BOX_LINES, 0))


def pack_exponents(x: Expansion, op: TMovOp) -> None:
    """The valid exponents of `src` are one run. Along rows, the library clears what follows them."""
    source, target = (Matrix.of(x.tile(each)).as_bits() for each in (op.src, op.dst))
    if unwrap(op.grp_axis) != "axis0":
        rows, cols = target.shape
        source = source.shaped(rows, cols).strided(cols, 1)
        pack_along_rows(x, target, source)
        fill(x, source.at(rows, 0).shaped(rows.round_up(BOX_LINES) - rows, cols), 0)
        return
    rows, cols = source.shape
    source, target = source.strided(cols, 1), target.strided(rows * BOX_LINES, 1)
    for band in x.range(cols // BOX_LINES):
        for turn in (0, 1):
            part = target.at(band, turn).strided(2 * BOX_LINES, 2).shaped(rows // 2, BOX_LINES)
            copy(x, part, source.at(turn, band * BOX_LINES).every(2, 1))
