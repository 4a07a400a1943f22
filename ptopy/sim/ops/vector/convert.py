"""Conversion between element types."""

import numpy as np

from ptopy.dialects import pto
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.vector.library import goes_wrong, lanes, pitch, use_scratch
from ptopy.sim.ops.vector.overlaps import keep_apart, keep_in_step
from ptopy.sim.ops.vector.rounding import converted
from ptopy.sim.processor import Processor
from ptopy.sim.values import Tile
from ptopy.target import DTYPES, Pipe
from ptopy.target.units import MOST_REPEATS, REPEAT_BYTES

# a2a3/TCvt.hpp, by source and signless target.
_A3_TARGETS = {
    "f32": "f32 f16 bf16 i64 i32 i16",
    "f16": "f32 i32 i16 i8 ui8",
    "bf16": "f32 i32",
    "i64": "f32 i32",
    "i32": "f32 f16 i64 i16",
    "i16": "f32 f16",
    "i8": "f16",
    "ui8": "f16",
}
_NARROWED_IN_SCRATCH = {("f32", "i16"), ("f16", "i16"), ("f16", "i8")}
_MAY_WRAP = {*_NARROWED_IN_SCRATCH, ("f16", "ui8"), ("i64", "i32"), ("i32", "i16")}
_CHUNK = 64


def _scratch_bytes(source: Tile, dst: Tile) -> int:
    """f16 goes 64 elements at a time. f32 takes a row's whole repeats, and then the rest of all rows."""
    (rows, cols), size = source.shape, source.type.element_size
    if source.dtype == "f16":  # as i32; and for bytes, as two rows of 16 bits
        count = min(cols, _CHUNK)
        return max(4 * count, 2 * (_CHUNK + count) if dst.type.element_size == 1 else 0)
    repeats, rest = divmod(cols, lanes(source))
    tail = ((min(rows, MOST_REPEATS) - 1) * pitch(source) + rest) * size if rest else 0
    return max(min(repeats, MOST_REPEATS) * REPEAT_BYTES, tail)


@meaning(pto.TCvtOp, pipe=Pipe.V)
def tcvt(core: Processor, op: pto.TCvtOp) -> None:
    dst, names = core.tile(op.dst), (op.src.type.dtype, op.dst.type.dtype)
    rows, cols = dst.shape
    values = cols * (2 if names[1].endswith("x2") else 1)
    source = core.tile(op.src).window(0, 0, rows, -(-values // 2) if names[0].endswith("x2") else values)
    keep_in_step(core, dst, source, by_rows=cols % lanes(source) == 0)
    content, saturates = core.read(source), op.sat_mode.data == "ON"
    pair = tuple(name.removeprefix("s") for name in names)
    if not core.arch.is_a5 and pair[1] not in _A3_TARGETS.get(pair[0], "").split():
        goes_wrong(core, f"does nothing for {names[0]} to {names[1]}", "go through f32 or f16")
    if not core.arch.is_a5 and not saturates and content.size:
        if op.tmp is None:  # it then sets the bit that saturates to integers, for all other pairs
            saturates = pair not in _MAY_WRAP and not DTYPES[dst.dtype].is_float
        elif pair in _NARROWED_IN_SCRATCH:
            keep_apart(core, use_scratch(core, op.tmp, _scratch_bytes(source, dst)), source, dst)
    if core.arch.is_a5 and saturates:  # a5/TCvt.hpp sets the mode of `vcvt`, which makes 0 of NaN
        saturates = pair[1] not in ("f32", pair[0])
        if saturates and pair[1] in ("f16", "bf16") and core.has_data:
            content = np.where(np.isnan(content), np.zeros_like(content), content)
    core.write(dst, converted(content, *names, op.rounding, saturates)[:, :cols] if core.has_data else 0)
