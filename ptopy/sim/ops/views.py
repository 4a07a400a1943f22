"""Pointers, views of GM, and scalar loads and stores."""

from xdsl.ir import Operation

from ptopy.dialects import pto
from ptopy.dialects.pto.types import PtrType
from ptopy.dialects.pto.view_layouts import inferred_layout
from ptopy.dialects.utils.properties import unwrap
from ptopy.sim.in_flight import note_scalar
from ptopy.sim.meanings import meaning
from ptopy.sim.processor import Processor
from ptopy.sim.values import Pointer, Tile, View
from ptopy.target import Pipe


def pointer_to(content: Pointer | View | Tile) -> Pointer:
    if isinstance(content, Tile):
        return content.pointer()
    return Pointer(content.memory, content.offset, content.dtype)


@meaning(pto.AddPtrOp)
def addptr(core: Processor, op: pto.AddPtrOp) -> None:
    core[op.result] = core[op.ptr].moved(core[op.offset])


@meaning(pto.CastPtrOp, pto.IntToPtrOp, pto.PtrToIntOp)
def cast_pointer(core: Processor, op: Operation) -> None:
    source, type_ = core[op.operands[0]], op.results[0].type
    if not isinstance(type_, PtrType):
        start = pointer_to(source)
        core[op.results[0]] = core.machine.address_of(start.memory) + start.offset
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


@meaning(pto.MakeTensorViewOp)
def make_tensor_view(core: Processor, op: pto.MakeTensorViewOp) -> None:
    start = core[op.ptr]
    shape = tuple([core.machine.extent(core, "each extent", core[extent]) for extent in op.shape])
    strides = tuple([core[stride] for stride in op.strides])
    layout = (
        inferred_layout(op) if len(shape) > 2 else unwrap(op.layout) or "nd"
    )  # a matrix reads the same in all
    core[op.result] = View(start.memory, start.offset, start.dtype, shape, strides, layout)


@meaning(pto.PartitionViewOp)
def partition_view(core: Processor, op: pto.PartitionViewOp) -> None:
    values, shape = core.values, op.stated_shape
    if None in shape:
        shape = tuple([core.machine.extent(core, "each size", values[size]) for size in op.sizes])
    starts = tuple([values[offset] for offset in op.offsets])
    values[op.result] = core.view(op.source).window(starts, shape)  # type: ignore[arg-type]


@meaning(pto.GetTensorViewDimOp, pto.GetTensorViewStrideOp)
def view_query(core: Processor, op: pto.GetTensorViewDimOp | pto.GetTensorViewStrideOp) -> None:
    view = core.view(op.operands[0])
    axis = core.machine.extent(core, "the axis", core[op.operands[1]], len(view.shape) - 1)
    core[op.results[0]] = (view.shape if type(op) is pto.GetTensorViewDimOp else view.strides)[axis]
