"""FIFOs between the cores."""

from math import prod
from typing import Any

from xdsl.ir import SSAValue

from ptopy.backend.cpp.expr import Expr, cast, index_literal
from ptopy.backend.cpp.ops.tile_op import instruction
from ptopy.backend.cpp.types import View, camel, padded, view_spelling
from ptopy.backend.cpp.writer import FORMS, Writer
from ptopy.dialects.pto.fifo import C2V, DIRECTION_NAMES, SPLITS, V2C
from ptopy.dialects.pto.pipes import DeclareGlobalOp, InternalInit, InternalTransfer, TFreeOp, TPushOp
from ptopy.dialects.pto.push_epilogue import SetQuantScalarOp, SetQuantVectorOp
from ptopy.dialects.pto.types import VIEW_RANK, ViewType
from ptopy.dialects.utils.traversal import defining_op, users

_UNUSED_LOCAL_SLOTS = 2  # the library's default for a template argument that a direct FIFO ignores
_QUANT_MODES = {
    "no_convert": "NoQuant",
    "f32_f16": "F322F16",
    "f32_bf16": "F322BF16",
    "req8_scalar": "REQ8",
    "req8_vec": "VREQ8",
    "deqf16_scalar": "DEQF16",
    "deqf16_vec": "VDEQF16",
    "qf322b8_pre_scalar": "QF322B8_PRE",
    "qf322b8_pre_vec": "VQF322B8_PRE",
    "qf322f16_pre_scalar": "QF322F16_PRE",
    "qf322bf16_pre_scalar": "QF322BF16_PRE",
    "qs322bf16_pre_scalar": "QS322BF16_PRE",
    "qs322bf16_pre_vec": "VQS322BF16_PRE",
    "qf322hif8_pre_scalar": "QF322HIF8_PRE",
    "qf322fp8_pre_scalar": "QF322FP8_PRE",
}


@FORMS.of(InternalInit)
def _internal_init(cpp: Writer, op: InternalInit) -> None:
    if op.flag_base is None:
        raise op.error("has no flag_base yet", "run pto-resolve-reserved-buffers first")
    ring, handle = op.gm_ring, op.results[0]
    direction = DIRECTION_NAMES[op.dir_mask.value.data] + (
        "_GM" if ring is not None and cpp.arch.is_a5 else ""
    )
    local_slots = _UNUSED_LOCAL_SLOTS if ring is None else op.local_depth
    cpp.types[handle] = spelled = (
        f"TPipe<{op.flag_base.value.data}, Direction::DIR_{direction}, "
        f"{op.slot_size.value.data}, {op.depth}, "
        f"{local_slots}, {'true' if op.nosplit else 'false'}>"
    )
    buffers = [op.consumer_buffer(each) or "0" for each in (C2V, V2C)]
    arguments = cpp.arguments(["nullptr" if ring is None else _start_of(cpp, ring), *buffers])
    cpp.line(f"{spelled} {cpp.variable(handle, 'fifo')}({arguments});")


def _start_of(cpp: Writer, ring: SSAValue[Any]) -> Expr:
    if ring not in cpp.views and not isinstance(ring.type, ViewType):
        return cpp[ring]
    view = cpp.views.get(ring) or cpp.view(ring)
    return view.base + view.offset


@FORMS.of(InternalTransfer)
def _internal_transfer(cpp: Writer, op: InternalTransfer) -> None:
    # The library's TFREE takes a view of GM, but no tile.
    payload, subblock = None if isinstance(op, TFreeOp) and op.is_on_tile else op.payload, op.subblock
    types = [cpp.type_of(value) for value in (op.handle, payload) if value is not None]
    index = None if subblock is None else cast("int32_t", cpp[subblock])
    cpp.call(instruction(op), op.handle, payload, index, template=[*types, _setting(op)])


def _setting(op: InternalTransfer) -> str:
    """The last template argument."""
    epilogue = op.init.acc_push_epilogue
    if epilogue is None or not isinstance(op, TPushOp):
        return f"TileSplitAxis::TILE_{SPLITS[op.split.value.data]}"
    layout, mode, relu = epilogue.layout.upper(), _QUANT_MODES[epilogue.quant], camel(epilogue.relu)
    return f"FixpipeParams<LayoutMode_t::{layout}, QuantMode_t::{mode}, ReluPreMode::{relu}>"


@FORMS.of(DeclareGlobalOp)
def _declare_global(cpp: Writer, op: DeclareGlobalOp) -> None:
    entry, ring = op.entry.type, _ring(op)
    slot = None
    if ring is not None and (ring in cpp.views or defining_op(ring) is None):
        slot = cpp.view(ring)
    if slot is None and None in entry.shape:
        raise op.error("needs static extents, since it does not follow a ring that has them")
    if slot is None and ring is not None and op.strides is None:
        raise op.error("must come after the view that is its FIFO's ring, to take its strides")
    view = _described(op, slot)
    shape, strides = padded(view)
    steps = [None] * VIEW_RANK if op.strides is None else [step.integer for step in strides]
    extents = (1,) * (VIEW_RANK - len(entry.shape)) + entry.shape
    cpp.types[op.entry] = spelled = view_spelling(entry.dtype, extents, steps, view.layout)
    sizes = f", {{{', '.join(map(str, shape))}}}" if None in extents else ""
    cpp.line(f"{spelled} {cpp.variable(op.entry, 'slot')}(nullptr{sizes});")
    view.base = cpp.member(op.entry, "data()")
    cpp.views[op.entry] = view


def _ring(op: DeclareGlobalOp) -> SSAValue[Any] | None:
    steps = (op for op in users(op.entry) if isinstance(op, InternalTransfer))
    return next((op.init.gm_ring for op in steps), None)


def _described(op: DeclareGlobalOp, slot: View | None) -> View:
    """Without a ring, the entry is dense."""
    declared: Any = op.entry.type.shape
    if slot is None:
        shape = list(map(index_literal, declared))
        dense = [index_literal(prod(declared[axis + 1 :])) for axis in range(len(declared))]
        slot = View(Expr("nullptr"), index_literal(0), shape, dense, "nd")
    shape = [slot.shape[axis] if n is None else index_literal(n) for axis, n in enumerate(declared)]
    strides = slot.strides if op.strides is None else list(map(index_literal, op.strides.get_values()))
    return View(slot.base, index_literal(0), shape, strides, slot.layout)


@FORMS.of(SetQuantScalarOp)
def _set_quant_scalar(cpp: Writer, op: SetQuantScalarOp) -> None:
    if op.out_type is None:
        raise op.error("has no element type yet", "run pto-rematerialize-fixpipe-vector-quant first")
    cpp.call("SET_QUANT_SCALAR", op.scale, template=[cpp.type(op.out_type)])


@FORMS.of(SetQuantVectorOp)
def _set_quant_vector(cpp: Writer, op: SetQuantVectorOp) -> None:
    cpp.call("SET_QUANT_VECTOR", op.scaling_tile)
