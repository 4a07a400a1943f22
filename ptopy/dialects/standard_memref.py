"""The `memref` ops that the NPU can run. Few kernels have one, and xDSL takes long to define them."""

from __future__ import annotations

from xdsl.dialects import memref
from xdsl.dialects.builtin import MemRefType
from xdsl.ir import Operation

from ptopy.dialects.memref_layout import layout_of, mixed
from ptopy.dialects.pto.base import MEMREF, pointer_type
from ptopy.dialects.standard import support
from ptopy.dialects.utils.attributes import dtype_of
from ptopy.dialects.utils.locations import op_error


def _static_alloc(op: memref.AllocOp) -> None:
    if op.operands:
        raise op_error(op, "expects a memref of static sizes, and no operands")


def _same_memory(op: Operation) -> None:
    source, result = op.operands[0].type, op.results[0].type
    if pointer_type(source) is not pointer_type(result):
        raise op_error(op, f"expects one element type and space, got {source} to {result}")


def _element(op: memref.LoadOp | memref.StoreOp) -> None:
    type_, value = op.memref.type, op.res if isinstance(op, memref.LoadOp) else op.value
    assert isinstance(type_, MemRefType)
    if len(op.indices) != type_.get_num_dims():
        raise op_error(op, f"expects an index for each axis of {type_}, got {len(op.indices)}")
    if dtype_of(value.type) != dtype_of(type_.element_type):
        raise op_error(op, f"expects an element of {type_}, got {value.type}")


def _window(op: memref.SubviewOp | memref.ReinterpretCastOp) -> None:
    if {len(part) for part in layout_of(op.result, op)} != {op.result.type.get_num_dims()}:
        raise op_error(op, f"expects a size and a stride for each axis of {op.result.type}")
    if isinstance(op, memref.ReinterpretCastOp) and len(mixed(op, "offsets")) != 1:
        raise op_error(op, "expects one offset")


support(memref.AllocOp, rule=_static_alloc, memref=MEMREF)
support(memref.CastOp, rule=_same_memory, source=MEMREF, dest=MEMREF)
support(memref.LoadOp, memref.StoreOp, rule=_element, memref=MEMREF)
support(
    memref.SubviewOp,
    memref.ReinterpretCastOp,
    rule=_same_memory,
    context=_window,
    source=MEMREF,
    result=MEMREF,
)
