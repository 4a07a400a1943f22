"""Matrix products on raw pointers."""

from functools import cache
from typing import NamedTuple

import ml_dtypes
import numpy as np

from ptopy.dialects.pto.tile_type import COL_MAJOR, ROW_MAJOR, TileBufType
from ptopy.dialects.utils.properties import unwrap
from ptopy.dialects.vpto.cube.products import PointerProduct, RawProduct, ShapedProduct
from ptopy.sim.dtypes import Array, numpy_dtype
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.boxes import Boxed, read_factor, whole_boxes
from ptopy.sim.ops.matmul import multiplied
from ptopy.sim.ops.scales import scales_beside
from ptopy.sim.ops.unit_flags import unit_flags
from ptopy.sim.ops.vector.rounding import HIF8
from ptopy.sim.ops.vpto.control import control_word
from ptopy.sim.ops.vpto.cube.state import aligned, counted
from ptopy.sim.processor import Processor
from ptopy.sim.values import Pointer, Tile
from ptopy.target import Pipe, Space
from ptopy.target.cube import (
    BOX_BYTES,
    CHECK,
    CHECK_AND_CHANGE,
    PRODUCT,
    PRODUCT_CTRL,
    SCALE_GROUP,
    SCALE_SHIFT,
    is_fp4,
)
from ptopy.target.units import BOX_LINES

PHASES = {
    **dict.fromkeys((CHECK, "check_only"), "partial"),
    **dict.fromkeys((CHECK_AND_CHANGE, "check_and_set", "check_and_clear"), "final"),
}
_LARGEST_HIF8 = 2.0**15
_TF32_DROPS = 13  # bits of an f32's mantissa


class _Form(NamedTuple):
    m: int
    n: int
    k: int
    may_be_row: bool
    start: str  # "zero", "dst" or "bias"
    phase: str | None
    tf32_mode: str | None
    saturates: bool = False
    is_hif8: bool = False


def _as_tf32(content: Array, mode: str) -> Array:
    bits, half = np.ascontiguousarray(content).view(np.uint32), 1 << _TF32_DROPS - 1
    raised = bits + (half if mode == "round_away" else half - 1 + (bits >> _TF32_DROPS & 1))
    return np.where(np.isfinite(content), (raised >> _TF32_DROPS << _TF32_DROPS).view(np.float32), content)


def saturated(content: Array, dtype: str, keeps_nans: bool = False) -> Array:
    largest = _LARGEST_HIF8 if dtype == HIF8 else float(ml_dtypes.finfo(numpy_dtype(dtype)).max)  # type: ignore[no-untyped-call]
    clipped = np.clip(content.astype(np.float32), -largest, largest)
    return clipped if keeps_nans else np.where(np.isnan(clipped), np.float32(0), clipped)


def _scales(core: Processor, factor: Pointer, lines: int, k: int, is_row: bool) -> Array:
    """One for each element. They lie in boxes of 16 lines of two, which follow each other along K."""
    start = Pointer(scales_beside(core, factor.memory), factor.offset >> SCALE_SHIFT, "!pto.f8E8M0")
    groups = -(-k // SCALE_GROUP)
    step, strips = whole_boxes(groups, 2) * BOX_LINES, range(0, lines, BOX_LINES)
    parts = [
        Boxed(
            start.moved(at // BOX_LINES * step), min(BOX_LINES, lines - at), groups, 2, 2 if is_row else 32, 2
        )
        for at in strips
    ]
    scales = np.vstack([part.read(core) for part in parts])
    return np.repeat(scales.astype(np.float64), SCALE_GROUP, 1)[:, :k]


def _factor(
    core: Processor, op: PointerProduct, form: _Form, start: Pointer, lines: int, is_row: bool
) -> Array:
    start = aligned(core, start._replace(dtype=HIF8) if form.is_hif8 else start, BOX_BYTES)
    content = read_factor(core, start, lines, form.k, is_row)
    scales = _scales(core, start, lines, form.k, is_row) if op.IS_SCALED else None
    if not core.has_data:
        return content
    if form.saturates and not is_fp4(start.dtype):  # which has only finite values
        content = saturated(content, start.dtype)
    if form.tf32_mode and start.dtype == "f32":
        content = _as_tf32(content, form.tf32_mode)
    return content if scales is None else content.astype(np.float64) * scales


@cache
def _accumulator(dtype: str, rows: int, cols: int) -> TileBufType:
    """As a tile, a result has the footprint by which the checker knows a chain of products."""
    return TileBufType(Space.ACC, dtype, rows, cols, blayout=COL_MAJOR, slayout=ROW_MAJOR, fractal=1024)


def _multiply(core: Processor, op: PointerProduct, form: _Form) -> None:
    if not core.arch.is_a5:
        raise op.error("has a meaning in the simulator only on A5")
    m, n, k = form[:3]
    if not (m and n and k):
        return
    start = aligned(core, core[op.dst], BOX_BYTES)
    result = Tile(
        _accumulator(start.dtype, whole_boxes(m), whole_boxes(n)), start.memory, start.offset, (m, n)
    )
    with unit_flags(core, form.phase, result):
        left = _factor(core, op, form, core[op.lhs], m, form.may_be_row and m == 1)
        right = _factor(core, op, form, core[op.rhs], n, False)
        total: Array | int = multiplied(left, right.T) if core.has_data else 0
        if form.start == "dst":
            total = total + core.read(result)
        elif form.start == "bias":
            if op.bias_row is None:
                raise op.error("starts from a bias, but is given none")
            total = total + core.read(core[op.bias_row].view((n,)))
        is_saturated = form.saturates and core.has_data
        core.write(result, saturated(np.asarray(total), "f32") if is_saturated else total)


@meaning(ShapedProduct, pipe=Pipe.M)
def mad(core: Processor, op: ShapedProduct) -> None:
    m, n, k = (counted(core, name, getattr(op, name), 12) for name in "mnk")
    start = "dst" if op.ACCUMULATES else "zero" if op.bias_row is None else "bias"
    phase, saturates = PHASES.get(unwrap(op.unit_flag)), unwrap(op.saturation) == "sat"
    _multiply(core, op, _Form(m, n, k, not op.disable_gemv, start, phase, unwrap(op.tf32_mode), saturates))


@meaning(RawProduct, pipe=Pipe.M)
def mad_raw(core: Processor, op: RawProduct) -> None:
    word, modes = PRODUCT.unpack(core[op.word]), PRODUCT_CTRL.unpack(control_word(core))
    form = _Form(
        word["m"],
        word["n"],
        word["k"],
        may_be_row=not word["no_gemv"],
        start="zero" if word["fresh"] else "bias" if word["biased"] else "dst",
        phase=PHASES.get(word["unit_flag"]),
        tf32_mode=("round_away" if modes["rounds_away"] else "round_even") if modes["tf32"] else None,
        is_hif8=bool(modes["hif8"]) and op.lhs.type.dtype.startswith("f8"),
    )
    _multiply(core, op, form)
