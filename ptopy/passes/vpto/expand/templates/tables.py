"""`mgather` and `mscatter`, which A5 gives to threads (a5/MGather.hpp, a5/MScatter.hpp)."""

from collections.abc import Iterator
from contextlib import nullcontext
from math import prod
from typing import NamedTuple

from xdsl.dialects import arith
from xdsl.ir import Block, Region, SSAValue

from ptopy.dialects.pto.pointers import LoadOp, StoreOp
from ptopy.dialects.pto.table_transfers import MGatherOp, MScatterOp
from ptopy.dialects.pto.tile_type import ROW_MAJOR
from ptopy.dialects.utils.attributes import scalar_type
from ptopy.dialects.utils.properties import unwrap
from ptopy.dialects.vpto.simt.atomics import AtomicAddOp, AtomicMaxOp, AtomicMinOp
from ptopy.dialects.vpto.simt.launch import SectionSimtOp
from ptopy.dialects.vpto.simt.queries import GetTidXOp, GetTidYOp
from ptopy.passes.vpto.expand.expansion import Expansion, template
from ptopy.passes.vpto.expand.numbers import Condition, Number
from ptopy.passes.vpto.expand.registers.matrices import matrix
from ptopy.target import DTYPES, Space

_ATOMICS = {"add": AtomicAddOp, "max": AtomicMaxOp, "min": AtomicMinOp}
_THREADS = 32  # along each axis


class _Element(NamedTuple):
    """Where one element is in the tile and in the table, if it is in the table."""

    in_tile: dict[str, object]
    in_table: tuple[SSAValue, Number]
    is_inside: Condition


def _elements(
    x: Expansion, op: MGatherOp | MScatterOp, dtype: str, policy: str, *, in_order: bool = False
) -> Iterator[_Element]:
    """The body runs for each valid element. With `in_order`, one thread has all those that may collide."""
    tile, indices, view = matrix(x, op.tile), matrix(x, op.idx), x.view(op.mem)
    (rows, cols), table = tile.shape, x.retyped(view.pointer, dtype)
    count = prod(view.shape[:-1] if op.by_rows else view.shape, start=x.number(1))
    pitch = view.strides[-2] if len(view.shape) > 1 else view.shape[-1]
    if op.by_rows:
        indices = (indices.transposed() if op.idx.type.blayout == ROW_MAJOR else indices).every(1, 0)
    elements, places = x.pointer(tile.address, dtype, Space.VEC), x.pointer(indices.address, "i32", Space.VEC)
    down, across = (1 if in_order else _THREADS), (1 if in_order and not op.by_rows else _THREADS)
    threads = SectionSimtOp(x=across, y=down, z=1, body=Region(Block()))
    with (
        x.between_flags(op.reserved_events(x.arch)),
        nullcontext() if op.is_one_element else x.inside(threads),
    ):
        first_row, first_col = (
            0 if op.is_one_element else x.number(x.emit(cls).results[0]) for cls in (GetTidYOp, GetTidXOp)
        )
        for row in x.range(rows, down, start=first_row):
            for col in x.range(cols, across, start=first_col):
                word = x.emit(LoadOp, ptr=places, offset=indices.offset(row, col), value=scalar_type("i32"))
                index = x.number(x.insert(arith.ExtUIOp(word.value, scalar_type("i64"))).result)
                index = (
                    index.at_most(count - 1)
                    if policy == "clamp"
                    else index % count
                    if policy == "wrap"
                    else index
                )
                yield _Element(
                    {"ptr": elements, "offset": tile.offset(row, col)},
                    (table, index * pitch + col if op.by_rows else index),
                    policy in ("clamp", "wrap") or (count - 1).reaches(index),
                )


@template(MGatherOp)
def _mgather(x: Expansion, op: MGatherOp) -> None:
    if op.dst.type.space is not Space.VEC:
        raise x.refuse(f"into {op.dst.type.space}")
    bits = f"i{8 * op.dst.type.element_size}"
    for in_tile, (table, offset), is_inside in _elements(x, op, bits, op.gather_oob.data):
        for _ in x.when(is_inside):
            x.emit(
                StoreOp,
                value=x.emit(LoadOp, ptr=table, offset=offset, value=scalar_type(bits)).value,
                **in_tile,
            )
        for _ in x.when(x.negated(is_inside)):
            x.emit(StoreOp, value=x.constant(0, scalar_type(bits)), **in_tile)


@template(MScatterOp)
def _mscatter(x: Expansion, op: MScatterOp) -> None:
    """Of several rows for one place the last wins, and of several elements if the op asks for that."""
    atomic, element = _ATOMICS.get(op.scatter_atomic_op.data), DTYPES[op.src.type.dtype]
    dtype = element.name if atomic and element.is_float else f"i{element.bits}"
    in_order = not atomic and (op.by_rows or unwrap(op.scatter_conflict) == "last")
    for in_tile, (table, offset), is_inside in _elements(
        x, op, dtype, op.scatter_oob.data, in_order=in_order
    ):
        for _ in x.when(is_inside):
            value = x.emit(LoadOp, value=scalar_type(dtype), **in_tile).value
            if atomic:
                sign = {"signedness": "unsigned"} if element.unsigned else {}
                x.emit(atomic, ptr=x.moved(table, offset), value=value, **sign)
            else:
                x.emit(StoreOp, ptr=table, offset=offset, value=value)
