"""Ops that fill a tile, or its padding, with a constant, a sequence or a pattern."""

from xdsl.dialects import arith
from xdsl.ir import SSAValue

from ptopy.dialects.pto.pointers import StoreScalarOp
from ptopy.dialects.pto.tile_type import PADS, TileBufType
from ptopy.dialects.pto.vector.base import same_start
from ptopy.dialects.pto.vector.fills import TCiOp, TExpandSOp, TFillPadOp
from ptopy.dialects.pto.vector.patterns import TTriOp
from ptopy.dialects.utils.attributes import scalar_type
from ptopy.dialects.vpto.cube.loads import CreateCbufMatrixOp
from ptopy.passes.vpto.expand.expansion import Expansion, template
from ptopy.passes.vpto.expand.handles import Tile
from ptopy.passes.vpto.expand.registers.conversions import limits
from ptopy.passes.vpto.expand.registers.lanes import WIDEST, scope
from ptopy.passes.vpto.expand.registers.matrices import Extent, Matrix, matrix
from ptopy.passes.vpto.expand.registers.memory import store
from ptopy.passes.vpto.expand.registers.sweeps import copy, fill
from ptopy.passes.vpto.expand.registers.vectors import counting, where
from ptopy.passes.vpto.expand.registers.wide import full
from ptopy.passes.vpto.expand.scalars import cast
from ptopy.target import DTYPES, Space
from ptopy.target.units import BLOCK_BYTES

# The bits of the highest and the lowest value, which are infinite if the type can be.
_FLOAT_LIMITS = {
    "f32": (0x7F800000, 0xFF800000),
    "f16": (0x7C00, 0xFC00),
    "bf16": (0x7F80, 0xFF80),
    "f8E5M2": (0x7C, 0xFC),
    "!pto.hif8": (0x6F, 0xEF),
    **dict.fromkeys(("f8E4M3", "f8E4M3FN"), (0x7E, 0xFE)),
    **dict.fromkeys(("!pto.f4E1M2x2", "!pto.f4E2M1x2"), (0x77, 0xFF)),
}


def _fill_mat(
    x: Expansion, tile: Tile, runs: Extent, blocks: Extent, gap: Extent, word: SSAValue | int
) -> None:
    for _ in x.when(x.both(x.number(runs).reaches(1), x.number(blocks).reaches(1))):
        x.emit(
            CreateCbufMatrixOp,
            dst=x.start(tile, "ui32"),
            count=runs,
            length=blocks,
            gap=gap,
            pattern=word,
            bits=32,
        )


@template(TExpandSOp)
def _texpands(x: Expansion, op: TExpandSOp) -> None:
    """In mat it fills the whole tile."""
    tile, element = x.tile(op.dst), DTYPES[op.dst.type.dtype]
    if not op.in_mat():
        is_whole = not tile.is_plain and [each.known for each in tile.shape] == list(tile.type.shape)
        run = Matrix.of(tile).shaped(1, tile.type.size // element.size).strided(0, 1)
        fill(x, run if is_whole else matrix(x, op.dst), op.scalar)
        return
    if element.size > WIDEST:
        raise x.refuse(f"of {element.name} in mat")
    bits = cast(x, op.scalar, element.name)
    if element.is_float:
        bits = x.insert(arith.BitcastOp(bits, scalar_type(f"i{element.bits}"))).result
    if element.size < WIDEST:
        copies = sum(1 << place for place in range(0, 32, element.bits))
        bits = x.insert(arith.ExtUIOp(bits, scalar_type("i32"))).result
        bits = x.insert(arith.MuliOp(bits, cast(x, copies, "i32"))).result
    _fill_mat(x, tile, 1, tile.type.size // BLOCK_BYTES, 0, bits)


def _pad_bits(x: Expansion, tile: TileBufType) -> float:
    pad = PADS[tile.pad]
    if pad == "zero":
        return 0
    if not DTYPES[tile.dtype].is_float:
        return limits(tile.dtype)[pad == "max"]
    if tile.dtype not in _FLOAT_LIMITS:
        raise x.refuse(f"with the pad {pad} of {tile.dtype}")
    return _FLOAT_LIMITS[tile.dtype][pad == "min"]


@template(TFillPadOp)
def _tfillpad(x: Expansion, op: TFillPadOp) -> None:
    """It pads whole rows, down to the valid rows of `dst`."""
    if op.in_mat():
        _pad_strips(x, x.tile(op.dst))
        return
    source, target, pad = matrix(x, op.src), matrix(x, op.dst).as_bits(), _pad_bits(x, op.dst.type)
    (rows, cols), width = source.shape, op.dst.type.cols
    if op.expands() or not same_start(op.src, op.dst):
        copy(x, target.shaped(rows, cols), source)
    fill(x, target.at(0, cols).shaped(rows, width - cols), pad)
    fill(x, target.at(rows, 0).shaped((target.shape[0] - rows).at_least(0), width), pad)


def _pad_strips(x: Expansion, tile: Tile) -> None:
    """The valid part is in `dst` already. Zeros go below it, and into the strips to its right."""
    if not tile.is_in_strips or tile.order != 1 or tile.width * tile.type.element_size != BLOCK_BYTES:
        raise x.refuse("in mat, but only for NZ boxes")
    (rows, cols), (height, width), zero = tile.shape, tile.type.shape, x.number(0)
    strips = cols.units(tile.width)
    _fill_mat(x, tile.window((rows, zero)), strips, height - rows, rows + (tile.pitch - height), 0)
    right = tile.window((zero, strips * tile.width))
    _fill_mat(x, right, width // tile.width - strips, height, tile.pitch - height, 0)


@template(TCiOp)
def _tci(x: Expansion, op: TCiOp) -> None:
    """It fills the first row. With no `tmp` it runs on the scalar unit, as its sync assumes."""
    target, first = matrix(x, op.dst), x.number(cast(x, op.s, "i64"))
    if op.tmp is None:
        base = x.pointer(target.address, f"i{8 * target.size}", Space.VEC)
        for col in x.range(target.shape[1]):
            value = cast(x, first - col if op.descending else first + col, target.dtype)
            x.emit(StoreScalarOp, ptr=base, offset=target.offset(0, col), value=value)
        return
    with scope(x, target.size) as v:
        for col in v.steps(target.shape[1]):
            store(
                v,
                target,
                0,
                col,
                counting(v, first - col, "DESC") if op.descending else counting(v, first + col),
            )


@template(TTriOp)
def _ttri(x: Expansion, op: TTriOp) -> None:
    target, is_upper = matrix(x, op.dst), op.upper_or_lower.value.data
    (rows, cols), first_end = target.shape, x.number(cast(x, op.diagonal, "i64")) + (1 - is_upper)
    with scope(x, target.size) as v:
        for row in x.range(rows):
            for col in v.steps(cols):
                with v.first((first_end + row - col).at_least(0).at_most(v.count)):
                    value = where(v.mask, full(v, 1 - is_upper, target.dtype), is_upper)
                store(v, target, row, col, value)
