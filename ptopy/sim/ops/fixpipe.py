"""What happens to values on their way out of the accumulator."""

import ml_dtypes
import numpy as np
from xdsl.ir import SSAValue

from ptopy.dialects.pto.fixpipe import NO_RELU, Copy
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.utils.properties import unwrap
from ptopy.sim.dtypes import Array, is_opaque, numpy_dtype
from ptopy.sim.ops.unit_flags import PHASES
from ptopy.sim.pitches import as_accumulator, check_pitch, packed
from ptopy.sim.processor import Processor
from ptopy.sim.values import Pointer, Tile
from ptopy.target import Space

SIGNED_BIT = 46
VECTOR_SCALE_BITS = 0xFFFFE000  # an f32 with ten bits of mantissa


def drained(
    core: Processor, value: SSAValue, is_packed: bool, window: tuple[int, int, int, int] | None = None
) -> Tile:
    """The part of an accumulator that a copy reads: at the pitch of its valid rows if `is_packed`."""
    tile = as_accumulator(core.tile(value))
    tile = packed(tile, tile.shape[0], tile.frame.cols).crop(*tile.shape) if is_packed else tile.copy()
    tile = tile if window is None else tile.window(*window)
    check_pitch(core, tile, value if is_packed else None)
    return tile


def is_moved_packed(source: Tile, target: TileBufType) -> bool:
    """Whatever `compact` says, only boxes or a constant valid height keep the tile's pitch (a5/TMov.hpp)."""
    return not target.is_boxed and not 0 < (source.type.valid_rows or 0) < source.frame.rows


def phase_of(core: Processor, op: Copy, *, is_passed: bool) -> str | None:
    """`is_passed`: the library hands this form's phase to the hardware."""
    phase: str | None = unwrap(getattr(op, "st_phase", None))
    if phase in PHASES and not is_passed:
        core.depart("has a phase, but the library drops it for this form, so it does not use the unit flag")
    return phase if is_passed else None


def converted(core: Processor, op: Copy, content: Array, first_column: int = 0) -> Array:
    """`content` in the element type of `dst`. Only the accumulator and the bias table convert."""
    name = op.dst.type.dtype
    dtype = numpy_dtype(name)
    if op.src.type.space is not Space.ACC:
        keeps_bits = op.dst.type.space is not Space.BIAS and dtype.itemsize == content.itemsize
        return content.view(dtype) if keeps_bits else content.astype(dtype)
    if core.has_data and (is_opaque(name) or op.relu_pre_mode.data not in (NO_RELU, "normal_relu")):
        raise op.error(f"has no defined result for {name} with {op.relu_pre_mode.data}")
    words = _scale_words(core, op, first_column, content.shape[1])
    if words is not None and core.has_data:
        content = scaled(content, words, dtype)
    return (content if op.relu_pre_mode.data == NO_RELU else np.maximum(content, 0)).astype(dtype)


def _scale_words(core: Processor, op: Copy, first_column: int, columns: int) -> Array | None:
    if op.pre_quant_scalar is not None:
        return np.array(core[op.pre_quant_scalar], np.int64)
    if op.fp is None:
        return None
    if op.fp.type.element_size == 8:
        return column_words(core, core.tile(op.fp), first_column, columns)
    if op.fp.type.size >= 8 * (first_column + columns):  # the hardware is given only the address
        return table_words(core, core.tile(op.fp).pointer("i64").moved(first_column), columns)
    if core.has_data:
        raise op.error(f"has a defined result only when fp holds 64-bit words, got {op.fp.type.dtype}")
    return core.read(op.fp)


def column_words(core: Processor, scales: Tile, first_column: int, columns: int) -> Array:
    words = core.read(scales.window(0, first_column, 1, columns)).view(np.int64)
    return _as_in_a_table(words)


def table_words(core: Processor, start: Pointer, columns: int) -> Array:
    return _as_in_a_table(core.read(start._replace(dtype="i64").view((columns,))))


def _as_in_a_table(words: Array) -> Array:
    return words & (-1 << 32 | VECTOR_SCALE_BITS)


def scaled(content: Array, words: Array, dtype: np.dtype[np.generic]) -> Array:
    """A word holds a scale in bits 0-31, a shift in 32-35, an offset in 37-45 and a sign flag in 46."""
    if dtype == np.int16:
        return np.asarray(np.clip(content >> (words >> 32 & 0xF) + 1, -(2**15), 2**15 - 1))
    product = content.astype(np.float32) * words.astype(np.uint32).view(np.float32)
    if dtype.kind not in "iu":
        largest = float(ml_dtypes.finfo(dtype).max)  # type: ignore[no-untyped-call]
        return np.where(np.isfinite(product), np.clip(product, -largest, largest), product)
    offset = ((words >> 37 & 0x1FF) ^ 0x100) - 0x100
    lowest = (words >> SIGNED_BIT & 1) * -128
    return np.asarray(np.clip(np.rint(product + offset), lowest, lowest + 255).astype(np.int16))
