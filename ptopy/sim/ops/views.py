"""Pointers, views of GM, and scalar loads and stores."""

from xdsl.ir import Operation, SSAValue

from ptopy.dialects import pto
from ptopy.dialects.pto.types import PtrType
from ptopy.dialects.pto.view_layouts import inferred_layout
from ptopy.dialects.utils.properties import unwrap
from ptopy.dialects.utils.traversal import users
from ptopy.sim.in_flight import note_scalar
from ptopy.sim.meanings import Function, meaning, prepared_meaning
from ptopy.sim.processor import Processor
from ptopy.sim.values import Memory, Pointer, Tile, View
from ptopy.target import Pipe, Space


def pointer_to(content: Pointer | View | Tile) -> Pointer:
    if isinstance(content, Tile):
        return content.pointer()
    return Pointer(content.memory, content.offset, content.dtype)


@prepared_meaning(pto.AddPtrOp)
def addptr(op: pto.AddPtrOp) -> Function:
    result, ptr, offset = op.result, op.ptr, op.offset

    def execute(core: Processor, op: Operation) -> None:
        core.values[result] = core.values[ptr].moved(core.values[offset])

    return execute


def _is_only_flushed(pointer: SSAValue) -> bool:
    """A flush of the whole cache takes a pointer, which may be null."""
    return all(isinstance(user, pto.DcciOp) for user in users(pointer))


@meaning(pto.CastPtrOp, pto.IntToPtrOp, pto.PtrToIntOp)
def cast_pointer(core: Processor, op: Operation) -> None:
    source, type_ = core[op.operands[0]], op.results[0].type
    if not isinstance(type_, PtrType):
        start = pointer_to(source)
        core[op.results[0]] = core.machine.address_of(start.memory) + start.offset
    elif source == 0 and type_.space is Space.GM and _is_only_flushed(op.results[0]):
        core[op.results[0]] = Pointer(Memory("null", Space.GM, 0), 0, type_.dtype)
    elif isinstance(source, int):
        core[op.results[0]] = Pointer(*core.machine.locate(core, type_.space, source), type_.dtype)
    else:
        core[op.results[0]] = pointer_to(source)._replace(dtype=type_.dtype)


@meaning(pto.LoadScalarOp, pto.LoadOp, pipe=Pipe.S)
def load_scalar(core: Processor, op: pto.LoadScalarOp) -> None:
    note_scalar(core, "LD", element := pointer_to(core[op.ptr]).moved(core[op.offset]))
    core[op.value] = core.load(element)


@meaning(pto.StoreScalarOp, pto.StoreOp, pipe=Pipe.S)
def store_scalar(core: Processor, op: pto.StoreScalarOp) -> None:
    note_scalar(core, "ST", element := pointer_to(core[op.ptr]).moved(core[op.offset]))
    core.store(element, core[op.value])


@prepared_meaning(pto.MakeTensorViewOp)
def make_tensor_view(op: pto.MakeTensorViewOp) -> Function:
    result, ptr, extents, steps = op.result, op.ptr, op.shape, op.strides
    # A matrix reads the same in all layouts.
    layout = inferred_layout(op) if len(extents) > 2 else unwrap(op.layout) or "nd"

    def execute(core: Processor, op: Operation) -> None:
        values = core.values
        shape = tuple([core.machine.extent(core, "each extent", values[extent]) for extent in extents])
        start, strides = values[ptr], tuple([values[step] for step in steps])
        values[result] = View(start.memory, start.offset, start.dtype, shape, strides, layout)

    return execute


@prepared_meaning(pto.PartitionViewOp)
def partition_view(op: pto.PartitionViewOp) -> Function:
    result, source, offsets, sizes, stated = op.result, op.source, op.offsets, op.sizes, op.stated_shape

    def execute(core: Processor, op: Operation) -> None:
        values, shape = core.values, stated
        if None in shape:
            shape = tuple([core.machine.extent(core, "each size", values[size]) for size in sizes])
        starts = tuple([values[offset] for offset in offsets])
        values[result] = core.view(source).window(starts, shape)  # type: ignore[arg-type]

    return execute


@meaning(pto.GetTensorViewDimOp, pto.GetTensorViewStrideOp)
def view_query(core: Processor, op: pto.GetTensorViewDimOp | pto.GetTensorViewStrideOp) -> None:
    view = core.view(op.operands[0])
    axis = core.machine.extent(core, "the axis", core[op.operands[1]], len(view.shape) - 1)
    core[op.results[0]] = (view.shape if type(op) is pto.GetTensorViewDimOp else view.strides)[axis]
