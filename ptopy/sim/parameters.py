"""The values that a kernel's parameters start with."""

from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from xdsl.dialects.builtin import DYNAMIC_INDEX
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from ptopy.dialects.pto.base import pointer_type
from ptopy.dialects.pto.multi_tiles import MultiTileBufType
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.types import BufferType, PtrType, TensorViewType, ViewType
from ptopy.dialects.utils.locations import op_error
from ptopy.sim.dtypes import held
from ptopy.sim.launch import Launch
from ptopy.sim.values import Memory, Pointer, Tile
from ptopy.target import DType


def parameter_name(parameter: Any) -> str:
    return f"%{parameter.name_hint or f'arg{parameter.index}'}"


def input_name(launch: Launch, function: FuncOp, position: int) -> str:
    """Functions that run together share the arguments on which their signatures agree."""
    types = {
        each: [value.type for value in each.args if value.index not in queries]
        for each in launch.functions
        for queries in [launch.queries(each)]
    }
    lead = min(types, key=lambda each: len(types[each]))
    if types[function][: len(types[lead])] == types[lead] and position < len(lead.args):
        return parameter_name(lead.args[position])
    return f"@{function.sym_name.data}:{parameter_name(function.args[position])}"


def scalar_value(user: Operation, name: str, dtype: DType, given: object) -> int | float:
    """A signless integer takes either sign."""
    number: Any = given.item() if isinstance(given, np.ndarray | np.generic) and given.size == 1 else given
    if not issubclass(type(number), Real if dtype.is_float else Integral):
        wanted = "a number" if dtype.is_float else "an integer"
        raise op_error(user, f"expects {wanted} for {name}, got {type(number).__name__}")
    if not dtype.is_float and not -(1 << dtype.bits - 1) <= int(number) < 1 << dtype.bits:
        raise op_error(user, f"expects {name} to fit in {dtype.name}, got {number}")
    return held(number, dtype)


def buffer_type(user: Operation, parameter: SSAValue[Any]) -> BufferType:
    """A memref is taken as a dense view."""
    type_ = parameter.type
    if (pointer := pointer_type(type_)) is not None:
        shape = tuple(None if extent == DYNAMIC_INDEX else extent for extent in type_.get_shape())
        return TensorViewType(pointer.dtype, shape)
    if not isinstance(type_, PtrType | ViewType | TileBufType | MultiTileBufType):
        raise op_error(
            user, f"needs a value of the type {type_}, which cannot come from outside the simulator"
        )
    return type_


def _whole_tile(type_: TileBufType, memory: Memory, address: int) -> Tile:
    rows, cols = (whole if n is None else n for n, whole in zip(type_.valid_shape, type_.shape, strict=True))
    return Tile(type_, memory, address, (rows, cols))


def buffer_value(type_: BufferType, memory: Memory, extents: Sequence[int]) -> Any:
    """It starts at the first byte of `memory`. `extents` stand for those that a view's type leaves open."""
    if isinstance(type_, TileBufType):
        return _whole_tile(type_, memory, 0)
    if isinstance(type_, MultiTileBufType):
        return [_whole_tile(type_.tile, memory, slot * type_.tile.size) for slot in range(type_.count)]
    pointer = Pointer(memory, 0, type_.dtype)
    if not isinstance(type_, ViewType):
        return pointer
    return pointer.view(tuple(extents[axis] if n is None else n for axis, n in enumerate(type_.shape)))
