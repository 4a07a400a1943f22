"""Ops that fill a tile with a constant, its padding, a sequence or a pattern."""

from typing import Any

import numpy as np

from ptopy.dialects import pto
from ptopy.dialects.pto.tile_type import PADS, TileBufType
from ptopy.sim.dtypes import Array, numpy_dtype
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.vector.arithmetic import operand, spoil_a3_scratch
from ptopy.sim.ops.vector.rounding import converted
from ptopy.sim.processor import Processor
from ptopy.target import DTYPES, Arch, Pipe, Space

# Philox 4x32: Salmon and others, "Parallel random numbers: as easy as 1, 2, 3", 2011.
_MULTIPLIERS = (0xD2511F53, 0xCD9E8D57)
_KEY_STEPS = (0x9E3779B9, 0xBB67AE85)
_WORD = 1 << 32
_LANES = 64


def _fill_pipe(op: Any, arch: Arch) -> Pipe:
    return Pipe.MTE2 if op.dst.type.space is Space.MAT else Pipe.V


@meaning(pto.TExpandSOp, pipe=_fill_pipe)
def texpands(core: Processor, op: pto.TExpandSOp) -> None:
    """In mat it fills the whole tile."""
    dst = core.tile(op.dst)
    core.write(dst.whole() if dst.space is Space.MAT else dst, operand(core, op.scalar, dst.shape, dst.dtype))


def _pad(tile: TileBufType) -> Array:
    """`max` and `min` are infinite if the type can be, and else its limits."""
    pad, dtype = PADS[tile.pad], numpy_dtype(tile.dtype)
    if pad == "zero":
        return np.zeros(dtype.itemsize, np.uint8).view(dtype)
    if not DTYPES[tile.dtype].is_float:
        return np.array(getattr(np.iinfo(dtype), pad), dtype)
    infinite = np.full((1, 2), np.inf if pad == "max" else -np.inf)
    finite_only = tile.dtype.startswith(("f8E4M3", "!pto.f4"))
    return converted(infinite, "f64", tile.dtype, "RINT", saturates=finite_only)[:, :1]


@meaning(pto.TFillPadOp, pipe=_fill_pipe)
def tfillpad(core: Processor, op: pto.TFillPadOp) -> None:
    dst = core.tile(op.dst)
    if 0 in dst.shape:
        return
    # In mat the library takes the valid part to be in dst already.
    kept = core.read(dst if dst.space is Space.MAT else op.src)
    result = np.empty(op.dst.type.shape, numpy_dtype(dst.dtype))
    result[...] = _pad(op.dst.type)
    result[: kept.shape[0], : kept.shape[1]] = kept.view(result.dtype)
    core.write(dst.whole(), result)


@meaning(pto.TCiOp, pipe=lambda op, arch: Pipe.S if op.tmp is None else Pipe.V)
def tci(core: Processor, op: pto.TCiOp) -> None:
    """It fills the first row, however many are valid."""
    dst = core.tile(op.dst)
    steps = np.arange(dst.shape[1])
    spoil_a3_scratch(core, op)
    core.write(dst.window(0, 0, 1, len(steps)), core[op.s] + (-steps if op.descending else steps))


@meaning(pto.TTriOp, pipe=Pipe.V)
def ttri(core: Processor, op: pto.TTriOp) -> None:
    rows, cols = np.indices(core.tile(op.dst).shape)
    diagonal = core[op.diagonal]
    core.write(
        op.dst,
        (cols - rows >= diagonal if op.upper_or_lower.value.data else cols - rows <= diagonal).astype(
            np.int8
        ),
    )


def philox(counters: list[int], key: list[int], rounds: int) -> Array:
    """Four words for each 128-bit counter."""
    words: Any = [[(counter >> 32 * place) % _WORD for counter in counters] for place in range(4)]
    a, b, c, d = np.array(words, np.uint64)
    for done in range(rounds):
        keys = [(word + done * step) % _WORD for word, step in zip(key, _KEY_STEPS, strict=True)]
        high_a, low_a = np.divmod(a * _MULTIPLIERS[0], _WORD)
        high_c, low_c = np.divmod(c * _MULTIPLIERS[1], _WORD)
        a, b, c, d = high_c ^ b ^ keys[0], low_c, high_a ^ d ^ keys[1], low_a
    return np.stack([a, b, c, d], axis=-1).astype(np.uint32)


@meaning(pto.TRandomOp, pipe=Pipe.V)
def trandom(core: Processor, op: pto.TRandomOp) -> None:
    """A row takes 64 counters at a time; its last step moves on by the width of its last vector."""
    rows, cols = core.tile(op.dst).shape
    words = [core[value] % _WORD for value in op.operands[:6]]
    start = sum(word << 32 * place for place, word in enumerate(words[2:]))
    per_row = (cols - 1) // (4 * _LANES) * _LANES + (cols - 1) % _LANES + 1
    width = -(-cols // 4)
    counters = [start + row * per_row + index for row in range(rows) for index in range(width)]
    core.write(op.dst, philox(counters, words[:2], op.rounds.value.data).reshape(rows, 4 * width)[:, :cols])
