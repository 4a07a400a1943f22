"""Reductions of each valid row or column of `src`, to a value or to its position."""

from typing import Any

import numpy as np

from ptopy.dialects import pto
from ptopy.dialects.pto.vector.arg_reductions import RowArgReduction
from ptopy.dialects.pto.vector.reductions import RowReduction
from ptopy.sim.dtypes import Array, widened
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.vector.arithmetic import by_class, spoil_a3_scratch
from ptopy.sim.processor import Processor
from ptopy.target import Pipe

_REDUCTIONS = by_class(
    (np.sum, pto.TRowSumOp, pto.TColSumOp),
    (np.prod, pto.TRowProdOp, pto.TColProdOp),
    (np.max, pto.TRowMaxOp, pto.TColMaxOp),
    (np.min, pto.TRowMinOp, pto.TColMinOp),
    (np.argmax, pto.TRowArgMaxOp, pto.TColArgMaxOp),
    (np.argmin, pto.TRowArgMinOp, pto.TColArgMinOp),
)


@meaning(*_REDUCTIONS, pipe=Pipe.V)
def reduction(core: Processor, op: Any) -> None:
    """Narrow floats are accumulated in f32."""
    dst = core.tile(op.dst)
    if 0 in core.tile(op.src).shape or 0 in dst.shape:
        return
    function, axis = _REDUCTIONS[type(op)], int(isinstance(op, RowReduction | RowArgReduction))
    result: Array = function(widened(core.read(op.src)), axis=axis, keepdims=True)
    if type(op) is pto.TColSumOp:
        core.scratch(op.tmp)
    else:
        spoil_a3_scratch(core, op)
    core.write(dst.window(0, 0, *result.shape), result)
