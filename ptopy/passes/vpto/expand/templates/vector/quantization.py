"""Quantization to 8-bit integers and to the MX formats, and back."""

import math
from typing import NamedTuple

from xdsl.ir import SSAValue

from ptopy.dialects.pto.mx import GROUP
from ptopy.dialects.pto.quantization import TDequantOp, TQuantOp
from ptopy.dialects.pto.quantization_mx import TQuantMxOp
from ptopy.dialects.vpto.conversions import FOUR_BIT
from ptopy.dialects.vpto.reductions import VCmaxOp
from ptopy.passes.vpto.expand.expansion import Expansion, template
from ptopy.passes.vpto.expand.numbers import Number
from ptopy.passes.vpto.expand.registers.conversions import convert, vcvt
from ptopy.passes.vpto.expand.registers.floats import FRACTION_BITS
from ptopy.passes.vpto.expand.registers.lanes import WIDEST, scope
from ptopy.passes.vpto.expand.registers.matrices import Matrix, matrix
from ptopy.passes.vpto.expand.registers.memory import load, packed, store, store_first
from ptopy.passes.vpto.expand.registers.sweeps import copy, fill, sweep
from ptopy.passes.vpto.expand.registers.vectors import Carried, Vector, where
from ptopy.passes.vpto.expand.templates.exponents import pack_along_rows

_NAN_EXPONENT = 255
_LARGEST = {"MXFP8": 448, "MXFP4_E2M1": 6}


def _of_each_row(x: Expansion, value: SSAValue) -> Matrix:
    """A tile of one row has them side by side."""
    values = matrix(x, value)
    return (
        values.strided(1, 0)
        if values.shape[0].known == 1 or x.tile(value).type.rows == 1
        else values.every(1, 0)
    )


@template(TQuantOp)
def _tquant(x: Expansion, op: TQuantOp) -> None:
    source = matrix(x, op.src)
    target = matrix(x, op.dst).shaped(*source.shape)

    def quantized(value: Vector, scale: Vector, offset: Vector | None = None) -> Vector:
        return convert(value * scale + offset if offset else value * scale, target.dtype, saturates=True)

    sweep(x, target, [source, *(_of_each_row(x, each) for each in (op.fp, op.offset) if each)], quantized)


@template(TDequantOp)
def _tdequant(x: Expansion, op: TDequantOp) -> None:
    sources = [matrix(x, op.src), *(matrix(x, each).every(1, 0) for each in (op.scale, op.offset))]
    sweep(
        x, matrix(x, op.dst), sources, lambda value, scale, offset: (convert(value, "f32") - offset) * scale
    )


class _Group(NamedTuple):
    """What the elements of a group share, as the results `exp`, `max` and `scaling` are to hold it."""

    exponent: Vector
    largest: Vector
    scaling: Vector


def _group(op: TQuantMxOp, largest: Vector) -> _Group:
    """OCP aligns the group's leading bit with that of the format; NV rounds up so that nothing saturates."""
    top, half = _LARGEST[op.quant_type.data], 1 << FRACTION_BITS - 1
    if op.quant_scale_alg.data == "ocp":
        exponent = ((largest.signed >> FRACTION_BITS) - int(math.log2(top))).maximum(0)
    else:
        bits = (largest * (1 / top)).signed
        exponent = where(bits > half, (bits + (2 * half - 1) >> FRACTION_BITS).minimum(_NAN_EXPONENT - 1), 0)
    # 2^-127 is subnormal.
    inverse = (exponent.like(_NAN_EXPONENT - 1) - exponent << FRACTION_BITS).maximum(half)
    is_number = largest.equals(largest)
    return _Group(
        where(is_number, exponent, _NAN_EXPONENT), largest, where(is_number, inverse.bitcast("f32"), math.nan)
    )


def _store_scaled(op: TQuantMxOp, target: Matrix, row: Number, col: Number, scaled: Vector) -> None:
    v, top = scaled.v, _LARGEST[op.quant_type.data]
    if target.dtype not in FOUR_BIT:
        store(v, target, row, col, vcvt(scaled.minimum(top).maximum(-top), "f8E4M3FN"))
        return
    # FP4 has no NaN, and is made from bf16. Rounding to odd on the way there keeps the last rounding right.
    bits = where(scaled.equals(scaled), scaled, top).unsigned
    halves = packed(((bits | (bits & 0xFFFF) + 0xFFFF) >> 16).bitcast("bf16"))
    assert v.left is not None
    count = v.left.at_most(v.count)
    with v.first(count, 2):
        pairs = vcvt(halves, target.dtype)
    with v.first(count.units(2)):
        store(v, target, row, col // 2, pairs)


def _down_columns(x: Expansion, op: TQuantMxOp, source: Matrix, target: Matrix, shared: list[Matrix]) -> None:
    """With `interleave`, two rows of exponents take turns in one."""
    (rows, cols), turns = source.shape, 2 if op.interleave else 1
    with scope(x, WIDEST) as v:
        for band in x.range(rows // (GROUP * turns)):
            for turn in range(turns):
                first = (index := band * turns + turn) * GROUP
                for col in v.steps(cols):
                    largest = Carried([Vector.full(v, 0, "f32")])
                    for row in x.range(first + GROUP, start=first, carried=largest):
                        largest[0] = largest[0].maximum(abs(convert(load(v, source, row, col), "f32")))
                    group = _group(op, largest[0])
                    store(v, shared[0].at(0, turn).every(1, turns), band, col, convert(group.exponent, "ui8"))
                    for result, value in zip(shared[1:], group[1:], strict=True):
                        store(v, result, index, col, convert(value, result.dtype))
                    for row in x.range(first + GROUP, start=first):
                        _store_scaled(
                            op, target, row, col, convert(load(v, source, row, col), "f32") * group.scaling
                        )


def _along_rows(x: Expansion, op: TQuantMxOp, source: Matrix, target: Matrix, shared: list[Matrix]) -> None:
    rows, groups = source.shape[0], source.shape[1] // GROUP
    shared = [each.strided(groups, 1) if each.shape[0].known == 1 else each for each in shared]
    target = target._replace(is_aligned=target.is_aligned and target.dtype not in FOUR_BIT)
    with scope(x, WIDEST) as v, v.first(GROUP):
        for row in x.range(rows):
            for index in x.range(groups):
                value = convert(load(v, source, row, index * GROUP), "f32")
                group = _group(op, abs(value).unary(VCmaxOp, result=value.value.type).first_everywhere())
                for result, part in zip(shared, group, strict=True):
                    store_first(v, result, row, index, convert(part, result.dtype))
                _store_scaled(op, target, row, index * GROUP, value * group.scaling)
    if op.exp_zz is not None:
        exponents, boxes = shared[0].shaped(rows, groups), Matrix.of(x.tile(op.exp_zz))
        if groups.cuts(2):
            copy(x, boxes.shaped(rows, groups).strided(groups, 1), exponents)
        else:
            pack_along_rows(x, boxes, exponents)


@template(TQuantMxOp)
def _tquant_mx(x: Expansion, op: TQuantMxOp) -> None:
    source, shared = matrix(x, op.src), [matrix(x, each) for each in (op.exp, op.max, op.scaling)]
    (_along_rows if op.axis else _down_columns)(x, op, source, matrix(x, op.dst), shared)
    if op.zeroes_padding:
        rows, cols = source.shape
        fill(x, source.at(0, cols).shaped(rows, op.src.type.cols - cols), 0)
