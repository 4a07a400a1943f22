"""Matrix products. M and K are the valid shape of the left factor, and N the valid columns of the right."""

from typing import Any

import numpy as np
from xdsl.ir import SSAValue

from ptopy.dialects import pto
from ptopy.dialects.pto.matmul import Product
from ptopy.dialects.pto.mx import GROUP
from ptopy.sim.dtypes import Array, numpy_dtype
from ptopy.sim.findings import Fault
from ptopy.sim.meanings import Function, prepared_meaning
from ptopy.sim.ops.boxes import read_factor
from ptopy.sim.ops.scales import scales_for
from ptopy.sim.ops.unit_flags import unit_flags
from ptopy.sim.ops.vector.rounding import decoded
from ptopy.sim.pitches import as_accumulator, as_vector, check_pitch, note_pitch, packed
from ptopy.sim.processor import Processor
from ptopy.sim.values import Tile
from ptopy.target import Pipe, Space
from ptopy.target.cube import is_fp4
from ptopy.target.units import MOST_PRODUCT_EXTENT

_ONE_ROW = (pto.TGemvOp, pto.TGemvAccOp, pto.TGemvBiasOp, pto.TGemvMxOp, pto.TGemvMxAccOp, pto.TGemvMxBiasOp)
with np.errstate(invalid="ignore"):
    _HALVES = np.arange(1 << 16, dtype=np.uint16).view(np.float16).astype(np.float32)


def _operand(op: Product, *names: str) -> Any:
    return next((getattr(op, name) for name in names if hasattr(op, name)), None)


def _read(core: Processor, tile: Tile, sized_by: SSAValue) -> Array:
    check_pitch(core, tile, sized_by)
    return core.read(tile)


def _read_factor(core: Processor, tile: Tile, sized_by: SSAValue) -> Array:
    if not is_fp4(tile.dtype):
        return decoded(_read(core, tile, sized_by), tile.dtype)
    if tile.space is Space.LEFT:
        return read_factor(core, tile.pointer(), *tile.shape, is_row=tile.frame.rows == 1)
    return read_factor(core, tile.pointer(), tile.shape[1], tile.shape[0]).T


def _scaled(core: Processor, content: Array, factor: Tile, given: SSAValue, axis: int) -> Array:
    """K runs along `axis` of the factor."""
    (rows, cols), scales = factor.shape, scales_for(core, factor, given)
    shape = (rows, -(-cols // GROUP)) if axis else (-(-rows // GROUP), cols)
    scales = as_vector(scales, shape[1]) if factor.frame.rows == 1 else packed(scales, *shape)
    each = np.repeat(_read(core, scales, given).astype(np.float64), GROUP, axis)
    return content.astype(np.float64) * each[:rows, :cols]


def _accumulate(core: Processor, earlier: SSAValue, result: Tile, total: Array | int, lhs: SSAValue) -> None:
    given = core.tile(earlier)
    start = packed(as_accumulator(given), *result.shape)
    check_pitch(core, start, lhs)
    is_in_place = given.corner == (0, 0) and start.type is result.type and start.state == result.state
    if is_in_place and not isinstance(total, int) and total.dtype == numpy_dtype(result.dtype):
        core.accumulate(result, total)
        return
    if given.pointer() != result.pointer():
        message = "is given an accumulator apart from dst, but the NPU adds to what dst holds"
        core.machine.report(Fault("accumulator-apart", core.op, message, "warning"))
    core.write(result, total + core.read(start))


def _factors(core: Processor, op: Product, lhs: SSAValue, rhs: SSAValue) -> tuple[Tile, Tile]:
    """GEMV always has M = 1, and without scales it takes K from the right factor (TMatmul.hpp)."""
    left, right = core.tile(lhs), core.tile(rhs)
    (m, k), n = left.shape, right.shape[1]
    if isinstance(op, _ONE_ROW):
        k = k if hasattr(op, "a_scale") else right.shape[0]
        left = as_vector(left, k)
    else:
        if left.frame.rows == 1 and k > left.frame.box[1]:
            core.depart("reads whole boxes of its left factor, which is one plain row", "use pto.tgemv")
        left = packed(left, m, k)
    if max(m, k, n) > MOST_PRODUCT_EXTENT:
        core.depart(f"multiplies {m}x{k} by {k}x{n}, but the NPU can count only {MOST_PRODUCT_EXTENT}")
    if m and n and not k:
        message = f"multiplies {m}x0 by 0x{n}, but the library needs a K of at least 1"
        core.depart(message, "skip the product, and fill its result another way", guessed=(lhs, rhs))
    return left, packed(right, k, n)


def _as_type(factor: Array, wide: type[np.generic]) -> Array:
    if factor.dtype == np.float16 and wide is np.float32:  # NumPy's cast takes twice as long
        return _HALVES.take(factor.view(np.uint16), mode="wrap")
    return factor.astype(wide)


def multiplied(left: Array, right: Array) -> Array:
    # A double holds every sum of 8-bit products exactly.
    is_integer = left.dtype.kind in "iu"
    wide = np.float64 if is_integer or left.dtype == np.float64 else np.float32
    return np.asarray(_as_type(left, wide) @ _as_type(right, wide), np.int32 if is_integer else np.float32)


@prepared_meaning(Product, pipe=Pipe.M)
def product(op: Any) -> Function:
    lhs, rhs, dst = _operand(op, "lhs", "a"), _operand(op, "rhs", "b"), op.dst
    earlier, bias, phase = _operand(op, "acc_in", "c_in"), _operand(op, "bias"), op.acc_phase.data
    has_scales = hasattr(op, "a_scale")

    def execute(core: Processor, op: Any) -> None:
        factors = _factors(core, op, lhs, rhs)
        result = packed(as_accumulator(core.tile(dst)), factors[0].shape[0], factors[1].shape[1])
        with unit_flags(core, phase, result):
            left, right = _read_factor(core, factors[0], lhs), _read_factor(core, factors[1], rhs)
            if has_scales:
                left = _scaled(core, left, factors[0], op.a_scale, 1)
                right = _scaled(core, right, factors[1], op.b_scale, 0)
            total: Array | int = multiplied(left, right) if core.has_data else 0
            if earlier is not None:
                _accumulate(core, earlier, result, total, lhs)
            else:
                core.write(result, total if bias is None else total + core.read(bias, (1, result.shape[1])))
            note_pitch(core, result, lhs)

    return execute
