"""Ops that fill a tile with a constant, a sequence or a pattern."""

from typing import Any

import numpy as np

from ptopy.dialects import pto
from ptopy.dialects.pto.tile_type import ROW_MAJOR, TileBufType
from ptopy.sim.dtypes import Array
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.vector.arithmetic import operand
from ptopy.sim.ops.vector.library import drain, goes_wrong, lanes, on_scalar_unit, rest_of, use_scratch
from ptopy.sim.ops.vector.overlaps import keep_apart
from ptopy.sim.ops.vector.routes import passed_type
from ptopy.sim.processor import Processor
from ptopy.sim.values import Tile
from ptopy.target import Arch, Pipe, Space
from ptopy.target.units import round_up

# Philox 4x32: Salmon and others, "Parallel random numbers: as easy as 1, 2, 3", 2011.
_MULTIPLIERS = (0xD2511F53, 0xCD9E8D57)
_KEY_STEPS = (0x9E3779B9, 0xBB67AE85)
_WORD = 1 << 32
_LANES = 64
# The tmp of tci, by element size and whether there is a whole repeat. One vadd then runs 8 repeats.
_RAMP_BYTES = {(4, False): 768, (4, True): 2560, (2, False): 1792, (2, True): 1792}


def fill_pipe(op: pto.TExpandSOp | pto.TFillPadOp, arch: Arch) -> Pipe:
    return Pipe.MTE2 if op.dst.type.space is Space.MAT else Pipe.V


def check_fill(core: Processor, dst: Tile, passed: TileBufType) -> None:
    """a2a3/TExpandS.hpp takes any static valid width for the whole width."""
    axis = int(passed.blayout == ROW_MAJOR)
    if passed.valid_shape[axis] not in (None, 0, passed.shape[axis]) and dst.shape[1 - axis] > 1:
        goes_wrong(
            core, "fills the valid lines as if no gap lay between them", "make the valid shape dynamic"
        )


@meaning(pto.TExpandSOp, pipe=fill_pipe)
def texpands(core: Processor, op: pto.TExpandSOp) -> None:
    """In mat it fills the whole tile. A2/A3 fills bytes two at a time."""
    dst = core.tile(op.dst)
    number = operand(core, op.scalar, dst.shape, dst.dtype)
    core.write(dst.whole() if dst.space is Space.MAT else dst, number)
    if dst.space is Space.VEC and not core.arch.is_a5:
        check_fill(core, dst, passed_type(op, core.arch))
        core.write(rest_of(dst, 2), number)


@meaning(pto.TCiOp, pipe=lambda op, arch: Pipe.S if op.tmp is None else Pipe.V)
def tci(core: Processor, op: pto.TCiOp) -> None:
    """It fills the first row, however many are valid. With no tmp it is a loop that sets no flag.

    With one, a2a3/TCI.hpp leaves the vector mask changed; the C++ resets it. Where the C++ drops
    the tmp, it puts the loop between two flags.
    """
    dst = core.tile(op.dst)
    row, steps = dst.window(0, 0, 1, dst.shape[1]), np.arange(dst.shape[1])
    ramp = core[op.s] + (-steps if op.descending else steps)
    if op.tmp is not None and op.drops_scratch(core.arch):
        with on_scalar_unit(core):
            core.write(row, ramp)
        return
    uses_tmp = op.tmp is not None and not core.arch.is_a5
    if uses_tmp:
        size = _RAMP_BYTES[row.type.element_size, len(steps) >= lanes(row)]
        keep_apart(core, use_scratch(core, op.tmp, size), row)
        drain(core)
    if uses_tmp and op.descending and core[op.s]:
        goes_wrong(core, "gives -(start + j) for a descending ramp with a tmp", "leave tmp out")
    core.write(row, ramp)
    if uses_tmp and not op.descending:
        drain(core)


@meaning(pto.TTriOp, pipe=Pipe.V)
def ttri(core: Processor, op: pto.TTriOp) -> None:
    """a5/TTri.hpp does not stop the triangle at the valid width, but at the end of that vector."""
    dst, is_upper = core.tile(op.dst), bool(op.upper_or_lower.value.data)
    rows, cols = dst.shape
    ends = np.arange(rows) + core[op.diagonal] + (not is_upper)
    core.write(dst, ((np.arange(cols) < ends[:, None]) != is_upper).astype(np.int8))
    drain(core)  # a2a3/TTri.hpp
    if not core.arch.is_a5 or dst.type.element_size == 8 or not rows:
        return
    ends = np.minimum(ends, round_up(cols, lanes(dst)))
    if ends[-1] > dst.type.cols:
        goes_wrong(core, f"writes {ends[-1]} elements to the last row", f"give dst {ends[-1]} columns")
        return
    for row in np.flatnonzero(ends > cols).tolist():
        core.write(dst.window(row, cols, 1, int(ends[row]) - cols), int(not is_upper))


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
