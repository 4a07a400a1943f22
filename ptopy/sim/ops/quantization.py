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
from ptopy.sim.processor import Processor
from ptopy.target import Pipe

_BIAS, _NAN_EXPONENT = 127, 255
# Each format's element, and its largest value.
_ELEMENTS: dict[str, tuple[Any, float]] = {
    "MXFP8": (ml_dtypes.float8_e4m3fn, 448),
    "MXFP4_E2M1": (ml_dtypes.float4_e2m1fn, 6),
}


def _per_row(core: Processor, value: SSAValue, rows: int) -> Array:
    """A tile with one valid row serves every row."""
    return core.read(value, (1 if core.tile(value).shape[0] == 1 else rows, 1))


@meaning(pto.TQuantOp, pipe=Pipe.V)
def tquant(core: Processor, op: pto.TQuantOp) -> None:
    content = core.read(op.src)
    content = content * _per_row(core, op.fp, len(content))
    if op.offset is not None:
        content += _per_row(core, op.offset, len(content))
    if not core.arch.is_a5:
        core.scratch(op.tmp)
        core.scratch(core.tile(op.src))
    limits = np.iinfo(numpy_dtype(op.dst.type.dtype))
    rounded = np.clip(np.rint(np.nan_to_num(content)), limits.min, limits.max)
    core.write(core.tile(op.dst).window(0, 0, *content.shape), rounded)


@meaning(pto.TDequantOp, pipe=Pipe.V)
def tdequant(core: Processor, op: pto.TDequantOp) -> None:
    shape = core.tile(op.dst).shape
    offset, scale = _per_row(core, op.offset, shape[0]), _per_row(core, op.scale, shape[0])
    core.write(op.dst, (core.read(op.src, shape).astype(np.float32) - offset) * scale)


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
    if op.zeroes_padding:
        core.write(source.window(0, cols, rows, source.type.cols - cols), 0)
