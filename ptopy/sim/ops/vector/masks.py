"""Comparisons and selections. Column j of a row is bit j % 8 of byte j // 8 of that row of the mask."""

import numpy as np
from xdsl.ir import SSAValue

from ptopy.dialects import pto
from ptopy.dialects.utils.properties import unwrap
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.vector.arithmetic import operand
from ptopy.sim.ops.vector.library import drain, goes_wrong, lanes, pitch, use_scratch
from ptopy.sim.ops.vector.overlaps import keep_aligned, keep_apart, keep_in_step, outruns
from ptopy.sim.processor import Processor
from ptopy.sim.values import Tile, View
from ptopy.target import DTYPES, Arch, Pipe
from ptopy.target.units import round_up

_A5_MASK_BITS = 128
_COMPARISONS = {
    "eq": np.equal,
    "ne": np.not_equal,
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
}


def _mask_bytes(core: Processor, mask: SSAValue, shape: tuple[int, int]) -> View:
    tile = core.tile(mask)
    row_bytes = tile.frame.strides[0] * tile.type.element_size
    return tile.pointer("ui8").view((shape[0], -(-shape[1] // 8)), (row_bytes, 1))


@meaning(pto.TCmpOp, pto.TCmpSOp, pipe=Pipe.V)
def compare(core: Processor, op: pto.TCmpOp | pto.TCmpSOp) -> None:
    source, mode = core.tile(op.operands[0]), unwrap(op.cmp_mode) or "eq"
    lhs, rhs = (operand(core, value, source.shape, source.dtype) for value in op.operands[:2])
    _check_comparison(core, op, source, mode)
    tiles = [core.tile(each) for each in op.operands[:2] if type(core[each]) is Tile]
    dst = core.tile(op.dst)
    for each in tiles:
        (keep_apart if outruns(dst, each) else keep_aligned)(core, dst, each)
    packed = np.packbits(_COMPARISONS[mode](lhs, rhs), axis=1, bitorder="little")
    mask = _mask_bytes(core, op.dst, source.shape)
    if mode == "ne" and not core.arch.is_a5:  # it compares for equality, and then inverts whole rows
        core.write(mask, packed)
        drain(core)
        core.scratch(mask._replace(shape=(len(packed), mask.strides[0])))
    # Both TCmp.hpp store the bits of whole repeats; A5 those of 128 elements at least, as zeros.
    unit = max(lanes(source), _A5_MASK_BITS) if core.arch.is_a5 else lanes(source)
    stored = min(round_up(source.shape[1], unit) // 8, mask.strides[0])
    whole = mask._replace(shape=(len(packed), stored))
    if core.arch.is_a5:
        core.write(whole, 0)
    elif whole != mask:
        core.scratch(whole)
    core.write(mask, packed)


def _check_comparison(core: Processor, op: pto.TCmpOp | pto.TCmpSOp, source: Tile, mode: str) -> None:
    size, is_integer = source.type.element_size, not DTYPES[source.dtype].is_float
    if core.arch.is_a5:  # a5/TCmp.hpp
        differ = isinstance(op, pto.TCmpOp) and pitch(source) != pitch(core.tile(op.src1))
        if differ and size == 4 and source.shape[0] > 1:
            goes_wrong(core, "mixes up the pitches of the sources", "give them equal rows")
    elif is_integer and size == 2 and (mode not in ("eq", "ne") or not _is_plain_half(core[op.operands[1]])):
        # a2a3/TCmps.hpp
        goes_wrong(core, "compares 16-bit integers as if they were f16", "convert to a float first")


def _is_plain_half(bits: int) -> bool:
    """Whether these bits, as f16, equal themselves and no others."""
    return 0 < bits % 0x8000 <= 0x7C00


@meaning(pto.TSelOp, pto.TSelSOp, pipe=lambda op, arch: Pipe.S if _stores_scalar(op, arch) else Pipe.V)
def select(core: Processor, op: pto.TSelOp | pto.TSelSOp) -> None:
    dst = core.tile(op.dst)
    choices = (op.src0, op.src1) if isinstance(op, pto.TSelOp) else (op.src, op.scalar)
    tiles = [core.tile(each).window(0, 0, *dst.shape) for each in choices if type(core[each]) is Tile]
    keep_in_step(core, dst, *tiles, by_rows=True)
    keep_apart(core, dst, core.tile(op.mask))
    if core.arch.is_a5:
        _check_a5_selection(core, op, dst)
    elif _stores_scalar(op, core.arch):
        part = use_scratch(core, op.tmp, dst.type.element_size)
        keep_apart(core, part, core.tile(op.mask), *tiles)
        core.then(Pipe.V)
        drain(core)
    elif dst.shape[0]:  # a2a3/TSel.hpp puts the address of each row's mask there, and then has a barrier
        part = use_scratch(core, op.tmp, lanes(dst) // 8)
        keep_apart(core, part, core.tile(op.mask), *tiles, *([dst] if dst.shape[0] > 1 else []))
        drain(core)
    packed = core.read(_mask_bytes(core, op.mask, dst.shape))
    bits = np.unpackbits(packed, axis=1, count=dst.shape[1], bitorder="little")
    core.write(dst, np.where(bits, *(operand(core, value, dst.shape, dst.dtype) for value in choices)))


def _stores_scalar(op: pto.TSelOp | pto.TSelSOp, arch: Arch) -> bool:
    """a2a3/TSels.hpp stores the scalar into tmp from the scalar unit, before any wait."""
    return type(op) is pto.TSelSOp and not arch.is_a5


def _check_a5_selection(core: Processor, op: pto.TSelOp | pto.TSelSOp, dst: Tile) -> None:
    """a5/TSel.hpp."""
    if type(op) is not pto.TSelOp or dst.type.element_size == 8:
        return
    if op.mask.type.element_size > 1 and dst.shape[0] > 1:
        goes_wrong(core, "counts the pitch of the mask in bytes", "give it a mask of bytes")
    if dst.type.element_size == 1 and dst.shape[1] > lanes(dst):
        goes_wrong(core, "takes the wrong bits after the first 256 of a row", "select 256 columns at a time")
