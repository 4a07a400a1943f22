"""Moving elements between lanes, and bits within masks."""

import numpy as np
from xdsl.ir import Operation

from ptopy.dialects import pto
from ptopy.dialects.vpto.mask_rearrange import MaskInterleave, MaskPacking, MaskShuffle
from ptopy.dialects.vpto.rearrange import HalfShuffle, Unpack
from ptopy.sim.dtypes import Array
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.vpto.registers import Mask, can_compute, computes, register
from ptopy.sim.processor import Processor


def _in_half(part: str, lanes: Array) -> Array:
    return np.concatenate([lanes, np.zeros_like(lanes)][:: 1 if part == "LOWER" else -1])


def _shuffled(interleaves: bool, lhs: Array, rhs: Array) -> tuple[Array, Array]:
    """Along the first axis."""
    if interleaves:
        both = np.stack([lhs, rhs], axis=1).reshape(2, *lhs.shape)
        return both[0], both[1]
    both = np.concatenate([lhs, rhs])
    return both[::2], both[1::2]


@computes(pto.VPackOp)
def vpack(op: pto.VPackOp, lanes: Array) -> Array:
    return _in_half(op.part.data, lanes)


@meaning(Unpack)
def unpack(core: Processor, op: Unpack) -> None:
    if can_compute(core, op):
        half = np.split(core[op.input], 2)[core.machine.extent(core, "the part", core[op.part], 1)]
        kind = "i" if type(op) is pto.VSunpackOp else "u"
        core[op.result] = register(half.view(f"{kind}{half.itemsize}"), op.result.type)


@computes(pto.VIntlvOp, pto.VDintlvOp)
def shuffle(op: Operation, lhs: Array, rhs: Array) -> tuple[Array, Array]:
    return _shuffled(type(op) is pto.VIntlvOp, lhs, rhs)


@computes(HalfShuffle)
def half_shuffle(op: HalfShuffle, lhs: Array, rhs: Array) -> Array:
    return _shuffled(type(op) is pto.VIntlvV2Op, lhs, rhs)[op.part.data == "HIGHER"]


@computes(pto.VUsqzOp)
def vusqz(op: Operation, lanes: Array, active: Array) -> Array:
    return np.asarray(np.cumsum(active) - active)


@computes(pto.VMovOp)
def vmov(op: Operation, lanes: Array) -> Array:
    return lanes


@meaning(MaskPacking)
def pack_mask(core: Processor, op: MaskPacking) -> None:
    bits, is_exact = core[op.input]
    if type(op) is pto.PPackOp:
        core[op.result] = Mask(_in_half(op.part.data, bits[::2]), is_exact)
    else:
        core[op.result] = Mask(Mask.of(np.split(bits, 2)[op.part.data == "HIGHER"]).bits, is_exact)


@meaning(MaskShuffle)
def shuffle_masks(core: Processor, op: MaskShuffle) -> None:
    """A lane takes all the bits of its bytes along."""
    masks: list[Mask] = [core[op.lhs], core[op.rhs]]
    halves = _shuffled(isinstance(op, MaskInterleave), *(m.bits.reshape(-1, op.MADE.width) for m in masks))
    core.bind(op.results, [Mask(half.ravel(), all(m.is_exact for m in masks)) for half in halves])
