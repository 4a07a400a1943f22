"""Loads and stores of the active lanes, along a row of a matrix.

`col` is where a register starts, so it is a whole number of blocks. The stride along the row and the
alignment choose among a plain access, a broadcast, an unaligned one, and a gather or a scatter.
"""

from contextlib import AbstractContextManager

from xdsl.ir import SSAValue

from ptopy.dialects.vpto.gathers import VGather2Op, VScatterOp
from ptopy.dialects.vpto.memory import VLdsOp, VStsOp
from ptopy.dialects.vpto.rearrange import VPackOp, VZunpackOp
from ptopy.dialects.vpto.types import VRegType
from ptopy.dialects.vpto.unaligned import InitAlignOp, UvldOp, VStasOp, VStusOp
from ptopy.passes.vpto.expand.numbers import Number
from ptopy.passes.vpto.expand.registers.conversions import convert
from ptopy.passes.vpto.expand.registers.lanes import WIDEST, Lanes
from ptopy.passes.vpto.expand.registers.matrices import Extent, Matrix
from ptopy.passes.vpto.expand.registers.vectors import Vector, counting
from ptopy.passes.vpto.expand.registers.wide import Wide
from ptopy.target import Space
from ptopy.target.units import BLOCK_BYTES

# By the bytes of an element and of its lane.
_UNPACKING = {(1, 2): "UNPK_B8", (2, 4): "UNPK_B16", (1, 4): "UNPK4"}
_PACKING = {(1, 2): "PK_B16", (2, 4): "PK_B32", (1, 4): "PK4_B32"}
_SHORT_OFFSETS = 1 << 16


def start(v: Lanes, matrix: Matrix) -> SSAValue:
    return v.x.pointer(matrix.address, matrix.dtype, Space.VEC)


def load(v: Lanes, source: Matrix, row: Extent, col: Extent) -> Vector:
    if source.size > WIDEST:
        low, high = (load(v, each, row, col) for each in source.words())
        return Wide.joined(low, high, source.dtype)
    step, type_ = source.strides[1].known, VRegType(source.dtype)
    fields = {"base": start(v, source), "offset": source.offset(row, col), "result": type_}
    if source.repeats:
        if not source.aligns(row):
            raise v.x.refuse("that spreads rows which do not start at a multiple of 32 bytes")
        return _spread(Vector.of(v, v.x.emit(VLdsOp, dist="BRC_BLK", **fields).result))
    if step == 0:
        return Vector.of(v, v.x.emit(VLdsOp, dist=f"BRC_B{8 * source.size}", **fields).result)
    if step != 1:
        return _gathered(v, source, source.offset(row, col), _offsets(v, source))
    if source.aligns(row):
        return Vector.of(v, v.x.emit(VLdsOp, dist=_UNPACKING.get((source.size, v.width)), **fields).result)
    if source.size == v.width:
        return Vector.of(v, v.x.emit(UvldOp, **fields).result)
    with _side_by_side(v, source):
        dense = Vector.of(v, v.x.emit(UvldOp, **fields).result).unsigned.trimmed()
    return _spread(dense).bitcast(source.dtype)


def store(v: Lanes, target: Matrix, row: Extent, col: Extent, value: Vector) -> None:
    x = v.x
    if isinstance(value, Wide):
        for part, word in zip(target.words(), (value.low, value.high), strict=True):
            store(v, part, row, col, word)
        return
    value, offset = value.bitcast(target.dtype), target.offset(row, col)
    if target.strides[1].known != 1:
        _scattered(v, target, offset, _offsets(v, target), value)
    elif target.aligns(row):
        fields = {"mask": v.mask.value, "dist": _PACKING.get((target.size, v.width))}
        x.emit(VStsOp, value=value.value, base=start(v, target), offset=offset, **fields)
    else:
        dense, base = packed(value.trimmed()), x.moved(start(v, target), offset)
        fields = {"value": dense.value, "base": base, "align": x.emit(InitAlignOp).result}
        added = x.emit(VStusOp, offset=_active(v), updated=base.type, **fields)
        x.emit(VStasOp, align=added.next_align, base=added.updated, offset=0)


def store_first(v: Lanes, target: Matrix, row: Extent, col: Extent, value: Vector) -> None:
    """The first lane alone, to any element."""
    if isinstance(value, Wide):
        for part, word in zip(target.words(), (value.low, value.high), strict=True):
            store_first(v, part, row, col, word)
        return
    fields = {"base": start(v, target), "offset": target.offset(row, col), "dist": f"1PT_B{8 * target.size}"}
    with v.first(1, target.size):
        v.x.emit(VStsOp, value=value.bitcast(target.dtype).value, mask=v.mask.value, **fields)


# Elements that are narrower than their lanes


def _active(v: Lanes) -> Number:
    if v.left is None:
        raise v.x.refuse("on rows that do not start at a multiple of 32 bytes")
    return v.left.at_most(v.count)


def _side_by_side(v: Lanes, matrix: Matrix) -> AbstractContextManager[None]:
    return v.first(_active(v), matrix.size)


def _spread(dense: Vector) -> Vector:
    v, value = dense.v, dense
    while value.element.size < v.width:
        wider = VRegType(f"ui{2 * value.element.bits}")
        value = Vector.of(v, v.x.emit(VZunpackOp, input=value.unsigned.value, part=0, result=wider).result)
    return value.bitcast(dense.dtype)


def packed(value: Vector) -> Vector:
    """The elements side by side, at the front of the register."""
    v, dense, width = value.v, value, value.v.width
    while width > value.element.size:
        given, width = dense.bitcast(f"ui{8 * width}").value, width // 2
        dense = Vector.of(
            v, v.x.emit(VPackOp, input=given, part="LOWER", result=VRegType(f"ui{8 * width}")).result
        )
    return dense.bitcast(value.dtype)


# Offsets in a register


def _offsets(v: Lanes, matrix: Matrix) -> Vector:
    step = matrix.strides[1].known
    assert step is not None and v.width > 1
    _check_reach(v, matrix, (v.count - 1) * step + BLOCK_BYTES)
    with v.every():
        return counting(v) * step


def _check_reach(v: Lanes, matrix: Matrix, elements: int) -> None:
    if matrix.size < WIDEST and min(elements, matrix.room // matrix.size) > _SHORT_OFFSETS:
        raise v.x.refuse(
            "on so large a tile, since narrow elements have offsets of 16 bits", "take a part at a time"
        )


def _indexed(v: Lanes, table: Matrix, first: Number, offsets: Vector, count: int | None) -> dict[str, object]:
    """The pointer is moved to the start of a block, and the offsets make up for that."""
    table, dtype = table.as_bits(), "ui32" if table.size == WIDEST else "ui16"
    if not table.is_aligned:
        lead = table.address % BLOCK_BYTES
        table, first = table._replace(address=table.address - lead), first + lead // table.size
    skew, offsets = first % (BLOCK_BYTES // table.size), convert(offsets.unsigned, dtype)
    offsets = offsets if skew.known == 0 else offsets + skew
    if count is not None:
        offsets = offsets.minimum((skew + (count - 1)).at_most((1 << offsets.element.bits) - 1))
    mask = v.mask.at(offsets.element.size)
    return {"base": v.x.moved(start(v, table), first - skew), "offsets": offsets.value, "mask": mask}


def _gathered(v: Lanes, table: Matrix, first: Number, offsets: Vector, count: int | None = None) -> Vector:
    made = VRegType(f"ui{8 * max(table.size, 2)}")
    found = v.x.emit(VGather2Op, result=made, **_indexed(v, table, first, offsets, count))
    return Vector.of(v, found.result).bitcast(table.dtype)


def _scattered(
    v: Lanes, table: Matrix, first: Number, offsets: Vector, value: Vector, count: int | None = None
) -> None:
    v.x.emit(VScatterOp, value=value.unsigned.value, **_indexed(v, table, first, offsets, count))


def gather(v: Lanes, table: Matrix, indices: Vector, count: int) -> Vector:
    """Of the `count` elements from the start of `table`.

    An index beyond them takes the last, so that no other tile is touched, and the checker can see that.
    """
    if table.size > WIDEST:
        doubled = convert(indices.unsigned, "ui32") << 1
        low, high = (gather(v, each, doubled, 2 * count - 1) for each in table.words())
        return Wide.joined(low, high, table.dtype)
    if indices.element.size == WIDEST:
        _check_reach(v, table, count)
    return _gathered(v, table, v.x.number(0), indices, count)


def scatter(v: Lanes, table: Matrix, row: Extent, indices: Vector, value: Vector, count: int) -> None:
    """To the `count` elements from the start of a row, as `gather` reads."""
    if isinstance(value, Wide):
        doubled = convert(indices.unsigned, "ui32") << 1
        for part, word in zip(table.words(), (value.low, value.high), strict=True):
            scatter(v, part, row, doubled, word, 2 * count - 1)
        return
    if indices.element.size == WIDEST:
        _check_reach(v, table, count)
    _scattered(v, table, table.offset(row, 0), indices, value, count)
