"""Conversion between element types."""

from ptopy.dialects import pto
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.vector.arithmetic import spoil_a3_scratch
from ptopy.sim.ops.vector.rounding import converted
from ptopy.sim.processor import Processor
from ptopy.target import Pipe

_NARROWED_IN_SCRATCH = {"f32": ("i16", "si16"), "f16": ("i16", "si16", "i8", "si8")}


@meaning(pto.TCvtOp, pipe=Pipe.V)
def tcvt(core: Processor, op: pto.TCvtOp) -> None:
    source, target = op.src.type.dtype, op.dst.type.dtype
    rows, cols = core.tile(op.dst).shape
    values = cols * (2 if target.endswith("x2") else 1)
    content = core.read(op.src, (rows, -(-values // 2) if source.endswith("x2") else values))
    saturates = op.sat_mode.data == "ON"
    if not saturates and target in _NARROWED_IN_SCRATCH.get(source, ()):
        spoil_a3_scratch(core, op)
    core.write(
        op.dst, converted(content, source, target, op.rmode.data, saturates)[:, :cols] if core.has_data else 0
    )
