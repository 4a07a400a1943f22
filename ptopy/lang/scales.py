"""The Cube core's tables: a bias, the scales on the way out of acc, and the scales of MX factors."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from xdsl.dialects import arith
from xdsl.ir import SSAValue

from ptopy.dialects.pto.tile_type import COL_MAJOR, ROW_MAJOR, TileBufType
from ptopy.lang import scalars
from ptopy.lang.dtypes import e8m0, f16, spelling
from ptopy.lang.indexing import same_shape, shape_text
from ptopy.lang.places import described, mistake
from ptopy.lang.tensors import Tensor
from ptopy.lang.tiles import Tile
from ptopy.lang.tracer import METHODS, constant, emit, emit_scalar
from ptopy.lang.transfers import transfer_in, was_asked_for
from ptopy.sim.ops.fixpipe import SIGNED_BIT, VECTOR_SCALE_BITS
from ptopy.target import Core, Space
from ptopy.target.cube import SCALE_GROUP
from ptopy.target.units import BOX_LINES

_PAIR = 2  # a box of MX scales has two groups of each of its lines


def _sign_flag(dtype: str) -> int:
    return (dtype == "i8") << SIGNED_BIT


def pack_scales(scales: ArrayLike, dtype: object = f16) -> NDArray[np.uint64]:
    """On the host: the words that `scale=` takes for a store as `dtype`. Each keeps 11 bits of its scale."""
    bits = np.ascontiguousarray(scales, np.float32).view(np.uint32).astype(np.uint64)
    half_step = (~VECTOR_SCALE_BITS & 0xFFFFFFFF) // 2
    return np.asarray((bits + half_step) & VECTOR_SCALE_BITS | _sign_flag(spelling(dtype)), np.uint64)


def pack_mx_scales(scales: ArrayLike) -> NDArray[Any]:
    """On the host: powers of two of the shape (M or N, K / 32), in the boxes that `scales=` takes."""
    given = np.asarray(scales)
    if given.ndim != 2 or given.shape[0] % BOX_LINES or given.shape[1] % _PAIR:
        raise mistake(f"expected scales of whole {BOX_LINES} x {_PAIR} boxes, got the shape {given.shape}")
    if not np.array_equal(packed := given.astype(e8m0), given, equal_nan=True):
        raise mistake("expected each MX scale to be a power of two from 2**-127 to 2**127")
    return np.ascontiguousarray(packed.reshape(-1, BOX_LINES, given.shape[1] // _PAIR, _PAIR).swapaxes(1, 2))


def _allocated(type_: TileBufType) -> Tile:
    return Tile(emit("pto.alloc_tile", result=type_).result, type_.shape)


def _table(given: object, what: str, dtypes: tuple[str, ...], product: Tile, space: Space) -> Tile:
    """A number for each column of a product. It passes through mat."""
    row = given.matrix() if isinstance(given, Tensor) else None
    if (
        row is None
        or not row.has_runs
        or row.element not in dtypes
        or not was_asked_for((1, product.shape[1]), row)
    ):
        wanted = f"a slice of a tensor with {product.shape[1]} adjacent elements of {dtypes[0]}"
        raise mistake(f"expected {what} to be {wanted}, got {described(given)}")
    staged = _allocated(TileBufType(Space.MAT, row.element, 1, product.type.cols))
    if not same_shape(row.shape, staged.shape):
        words = staged.retyped(TileBufType(Space.MAT, "i16", 1, staged.type.size // 2), staged.shape)
        emit("pto.texpands", scalar=scalars.as_type(0, "i16"), dst=words)
    transfer_in(row, staged)
    emit(
        "pto.tmov", src=staged, dst=(table := _allocated(TileBufType(space, dtypes[0], 1, product.type.cols)))
    )
    return table


def bias_table(given: object, product: Tile) -> Tile:
    return _table(given, "the bias", (product.type.dtype,), product, Space.BIAS)


def scale_operand(scale: object, product: Tile, dtype: str) -> dict[str, object]:
    """What a store takes for `scale=`: one number, or packed words for the columns."""
    if not scalars.is_number(scale):
        return {"fp": _table(scale, "the scale, unless it is a number,", ("ui64",), product, Space.SCALING)}
    bits = emit_scalar(arith.BitcastOp, [scalars.as_type(scale, "f32")], "i32")
    word = emit_scalar(arith.ExtUIOp, [bits], "i64")
    return {"pre_quant_scalar": emit_scalar(arith.OrIOp, [word, constant(_sign_flag(dtype), "i64")], "i64")}


def mx_table(given: object, factor: Tile) -> SSAValue:
    is_left = factor.type.space is Space.LEFT
    lines, depth = factor.type.shape if is_left else factor.type.shape[::-1]
    boxes = (lines // BOX_LINES, depth // (SCALE_GROUP * _PAIR), BOX_LINES, _PAIR)
    if depth % (SCALE_GROUP * _PAIR) or factor.shape != factor.type.shape:
        raise mistake(f"an MX product takes M and N that are multiples of 32, and K of 64, got {factor!r}")
    dense = (BOX_LINES * _PAIR, _PAIR, 1)
    if not (
        isinstance(given, Tensor)
        and given.dtype == e8m0
        and same_shape(given.shape + given.strides[1:], boxes + dense)
    ):
        raise mistake(
            f"expected these scales to be a {shape_text(boxes)} tensor of e8m0, got {described(given)}",
            "pto.pack_mx_scales makes these boxes; a slice of them must not be clipped",
        )
    order, shape = (
        (ROW_MAJOR, (lines, depth // SCALE_GROUP)) if is_left else (COL_MAJOR, (depth // SCALE_GROUP, lines))
    )
    staged, table = (
        _allocated(TileBufType(space, given.element, *shape, blayout=order, slayout=order, fractal=32))
        for space in (Space.MAT, Space.SCALING)
    )
    given.access(Core.CUBE, writes=False)
    strides = (boxes[0] * given.strides[0], *given.strides)
    view = given.reshaped((1, *boxes), strides).window(strides, "mx_a_zz" if is_left else "mx_b_nn")
    emit("pto.tload", src=view, dst=staged)
    emit("pto.tget_scale_addr", src=factor, dst=table)
    emit("pto.tmov", src=staged, dst=table)
    return table.ssa


METHODS.update(scale_operand=scale_operand)
