"""Binary ops on tiles whose valid shapes differ. Where neither source is valid, `dst` is left as it was."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ptopy.dialects import pto
from ptopy.dialects.pto.vector.partial import Partial, PartialWithIndex
from ptopy.sim.dtypes import Array, widened
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.vector.arithmetic import by_class
from ptopy.sim.ops.vector.library import carry, goes_wrong, misuses, pitch, rest_of
from ptopy.sim.ops.vector.overlaps import keep_apart, keep_in_step
from ptopy.sim.processor import Processor
from ptopy.sim.values import Tile
from ptopy.target import Pipe

_PARTIAL = by_class(
    (np.add, pto.TPartAddOp),
    (np.multiply, pto.TPartMulOp),
    (np.maximum, pto.TPartMaxOp),
    (np.minimum, pto.TPartMinOp),
)
_SECOND_WINS = by_class((np.greater, pto.TPartArgMaxOp), (np.less, pto.TPartArgMinOp))


def _parts(core: Processor, dst: Tile, *sources: Any) -> Iterator[Any]:
    return (core.read(core.tile(source).crop(*dst.shape)) for source in sources)


def _shared(first: Array, second: Array) -> tuple[slice, ...]:
    return tuple(slice(min(pair)) for pair in zip(first.shape, second.shape, strict=True))


def _write_in_turn(core: Processor, dst: Tile, *layers: Any) -> None:
    for layer in layers:
        core.write(dst.window(0, 0, *layer.shape), layer)


def _copy_larger(core: Processor, dst: Tile, first: Tile, second: Tile) -> None:
    """a2a3/TPartOp.hpp and TPartArgOp.hpp copy what only one source has, in whole rows or blocks."""
    larger, smaller = (first, second) if first.shape == dst.shape else (second, first)
    if 0 in dst.shape or (core.arch.is_a5 and 0 in smaller.shape + larger.shape):
        return
    if larger.shape != dst.shape or smaller.crop(*dst.shape).shape != smaller.shape:
        misuses(core, "needs one source with the valid shape of dst, and the other within it")
        return
    keep_in_step(core, dst, larger)
    keep_in_step(core, dst.crop(*smaller.shape), smaller)
    rows, cols = dst.shape
    top = 0 if smaller.shape[1] < cols else smaller.shape[0]
    if core.arch.is_a5 or top == rows:
        return
    rest = pitch(dst) - cols if pitch(dst) == pitch(larger) else rest_of(dst).shape[1]
    if cols + rest > dst.type.cols:
        goes_wrong(core, "copies the whole rows of a subview's parent", "give dst a tile of its own")
    else:
        carry(core, larger.window(top, cols, rows - top, rest), dst.window(top, cols, rows - top, rest))
    if not top and smaller.shape[1]:
        keep_apart(core, dst, smaller)


@meaning(*_PARTIAL, pipe=Pipe.V)
def partial(core: Processor, op: Partial) -> None:
    dst = core.tile(op.dst)
    first, second = _parts(core, dst, op.src0, op.src1)
    both = _shared(first, second)
    _copy_larger(core, dst, core.tile(op.src0), core.tile(op.src1))
    _write_in_turn(core, dst, first, second, _PARTIAL[type(op)](widened(first[both]), widened(second[both])))


@meaning(*_SECOND_WINS, pipe=Pipe.V)
def partial_with_index(core: Processor, op: PartialWithIndex) -> None:
    """The NPU library gives a tie to `src0`, although the manual gives it to `src1`."""
    dst = core.tile(op.dst)
    values = first, second = tuple(_parts(core, dst, op.src0, op.src1))
    indices = tuple(_parts(core, dst, op.src0_idx, op.src1_idx))
    both = _shared(first, second)
    chosen = _SECOND_WINS[type(op)](widened(second[both]), widened(first[both]))
    _copy_larger(core, dst, core.tile(op.src0), core.tile(op.src1))
    _copy_larger(core, core.tile(op.dst_idx), core.tile(op.src0_idx), core.tile(op.src1_idx))
    for target, (one, other) in ((dst, values), (core.tile(op.dst_idx), indices)):
        _write_in_turn(core, target, one, other, np.where(chosen, other[both], one[both]))
