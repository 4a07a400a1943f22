"""Memrefs, which run as views."""

from xdsl.dialects import memref
from xdsl.dialects.memref import CastOp, ReinterpretCastOp, SubviewOp

from ptopy.dialects.memref_layout import layout_of, mixed, whole_buffer
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.views import pointer_to
from ptopy.sim.processor import Processor


def _numbers(core: Processor, extents: list[object]) -> tuple[int, ...]:
    return tuple(extent if isinstance(extent, int) else core[extent] for extent in extents)  # type: ignore[index]


@meaning(memref.CastOp)
def cast(core: Processor, op: CastOp) -> None:
    core[op.dest] = core[op.source]


@meaning(memref.ReinterpretCastOp)
def reinterpret_cast(core: Processor, op: ReinterpretCastOp) -> None:
    offsets, sizes, strides = (_numbers(core, [*mixed(op, name)]) for name in ("offsets", "sizes", "strides"))
    core[op.result] = pointer_to(core[whole_buffer(op.source)]).moved(offsets[0]).view(sizes, strides)


@meaning(memref.SubviewOp)
def subview(core: Processor, op: SubviewOp) -> None:
    offsets, sizes, strides = (
        _numbers(core, [*part]) for part in (mixed(op, "offsets"), *layout_of(op.result, op))
    )
    core[op.result] = pointer_to(core[op.source]).view(sizes, strides).window(offsets, sizes)
