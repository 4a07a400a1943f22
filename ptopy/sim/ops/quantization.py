"""Quantization to 8-bit integers and to the MX formats, and back."""

from typing import Any

import ml_dtypes
import numpy as np
from xdsl.ir import SSAValue

from ptopy.dialects import pto
from ptopy.dialects.pto.mx import GROUP
from ptopy.sim.dtypes import Array, numpy_dtype
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.moves import packed_along_rows
from ptopy.sim.ops.vector.broadcasts import spread_column
from ptopy.sim.ops.vector.library import (
    drain,
    goes_wrong,
    lanes,
    misuses,
    on_scalar_unit,
    pitch,
    spoil_rest_of_repeats,
    use_scratch,
)
from ptopy.sim.ops.vector.overlaps import keep_apart, keep_in_step
from ptopy.sim.processor import Processor
from ptopy.target import Pipe

_BIAS, _NAN_EXPONENT = 127, 255
# Each format's element, and its largest value.
_ELEMENTS: dict[str, tuple[Any, float]] = {
    "MXFP8": (ml_dtypes.float8_e4m3fn, 448),
    "MXFP4_E2M1": (ml_dtypes.float4_e2m1fn, 6),
}


def _packed_values(core: Processor, value: SSAValue, rows: int) -> Array:
    """Both TQuant.hpp take the value for row r from element r, whatever the tile's rows."""
    tile = core.tile(value)
    if rows > 1 and tile.shape[0] > 1 and pitch(tile) > 1:
        goes_wrong(core, "takes the values for the rows from consecutive elements", "give it a column tile")
        return core.read(tile, (rows, 1))
    return core.read(tile.pointer().view((rows, 1)))


@meaning(pto.TQuantOp, pipe=Pipe.V)
def tquant(core: Processor, op: pto.TQuantOp) -> None:
    source = core.tile(op.src)
    (rows, cols), dst = source.shape, core.tile(op.dst).window(0, 0, *source.shape)
    scale = _packed_values(core, op.fp, rows)
    if not core.arch.is_a5:
        spread_column(core, op.tmp, rows)
        drain(core)
    content = core.read(source) * scale
    if op.offset is not None:
        content += _packed_values(core, op.offset, rows)
    if core.arch.is_a5:
        keep_in_step(core, dst, source)
    else:  # a2a3/TQuant.hpp scales src in place, rounds it into tmp, and takes that back as f16
        whole = use_scratch(core, op.tmp, ((rows - 1) * pitch(source) + cols) * source.type.element_size)
        keep_apart(core, whole, source)
        core.scratch(source.window(0, 0, rows, source.type.cols))
        drain(core)
    limits = np.iinfo(numpy_dtype(dst.dtype))
    core.write(dst, np.clip(np.rint(np.nan_to_num(content)), limits.min, limits.max))
    drain(core)


@meaning(pto.TDequantOp, pipe=Pipe.V)
def tdequant(core: Processor, op: pto.TDequantOp) -> None:
    """a2a3/TDequant.hpp converts into `dst`, and reads each row's values on the scalar unit."""
    dst = core.tile(op.dst)
    rows, cols = dst.shape
    source = core.tile(op.src).window(0, 0, rows, cols)
    values = [core.tile(each).crop(rows, 1) for each in (op.offset, op.scale)]
    if any(each.shape[0] < rows for each in values):
        misuses(core, "reads a scale and an offset for each row", "give both as many valid rows as dst")
        values = [each.window(0, 0, 1, 1) for each in values]
    keep_apart(core, dst, source, *values)
    content = core.read(source).astype(np.float32)
    if core.arch.is_a5:
        offset, scale = map(core.read, values)
        if cols > lanes(dst):  # a5/TDeQuant.hpp makes one mask for the whole row
            spoil_rest_of_repeats(core, dst)
    else:
        core.scratch(dst)
        with on_scalar_unit(core):
            offset, scale = map(core.read, values)
    core.write(dst, (content - offset) * scale)
    drain(core)


def _shared_exponents(largest: Array, top: float, algorithm: str) -> Array:
    """OCP aligns the group's leading bit with that of `top`; NV rounds up so that nothing saturates."""
    if algorithm == "ocp":
        biased = largest.view(np.int32) >> 23
        exponents = np.maximum(biased - int(np.log2(top)), 0)
    else:
        bits = (largest * np.float32(1 / top)).view(np.int32).astype(np.int64)
        exponents = np.where(bits <= 1 << 22, 0, np.minimum((bits + (1 << 23) - 1) >> 23, _NAN_EXPONENT - 1))
    return np.where(np.isnan(largest), _NAN_EXPONENT, exponents)


def _write_bytes(core: Processor, value: SSAValue, content: Array) -> None:
    tile = core.tile(value)
    core.write(tile, content.astype(np.uint8).reshape(tile.shape).view(numpy_dtype(tile.dtype)))


@meaning(pto.TQuantMxOp, pipe=Pipe.V)
def tquant_mx(core: Processor, op: pto.TQuantMxOp) -> None:
    source, (element, top) = core.tile(op.src), _ELEMENTS[op.quant_type.data]
    content = core.read(source).astype(np.float32)
    rows, cols = content.shape
    groups = content.reshape((rows, -1, GROUP) if op.axis else (-1, GROUP, cols))
    largest = np.abs(groups).max(op.axis + 1)
    exponents = _shared_exponents(largest, top, op.quant_scale_alg.data)
    scaling = np.where(exponents == _NAN_EXPONENT, np.nan, np.exp2(_BIAS - exponents.astype(np.float64)))
    scaled = np.clip(content * np.repeat(scaling, GROUP, op.axis), -top, top)
    if element is ml_dtypes.float4_e2m1fn:  # it has no NaN, and the first of a pair takes the low bits
        codes = np.nan_to_num(scaled, nan=top).astype(element).view(np.uint8)
        codes = np.pad(codes, ((0, 0), (0, cols % 2)))
        _write_bytes(core, op.dst, codes[:, ::2] | codes[:, 1::2] << 4)
    else:
        _write_bytes(core, op.dst, scaled.astype(element).view(np.uint8))
    paired = exponents.reshape(-1, 2, cols).transpose(0, 2, 1) if op.interleave else exponents
    _write_bytes(core, op.exp, paired)
    for value, result in ((op.max, largest), (op.scaling, scaling)):
        core.write(value, result.reshape(core.tile(value).shape))
    if op.exp_zz is not None:
        packed = packed_along_rows(exponents) if exponents.shape[1] % 2 == 0 else exponents.ravel()
        core.write(core.tile(op.exp_zz).pointer("ui8").view(packed.shape), packed)
    if source.dtype != "f32":  # a5/TQuant.hpp clears the columns of a 16-bit source that are not valid
        core.write(source.window(0, cols, rows, source.type.cols - cols), 0)
