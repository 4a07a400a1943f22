"""Reductions of each valid row or column of `src`, to a value or to its position."""

from __future__ import annotations

from typing import Any

import numpy as np

from ptopy.sim.dtypes import Array, widened
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.vector.arithmetic import Function, spoil_a3_scratch
from ptopy.sim.processor import Processor
from ptopy.target import Pipe

_FUNCTIONS: dict[str, Function] = {
    "sum": np.sum,
    "prod": np.prod,
    "max": np.max,
    "min": np.min,
    "argmax": np.argmax,
    "argmin": np.argmin,
}
_REDUCTIONS = {
    f"pto.t{line}{name}": (function, axis)
    for name, function in _FUNCTIONS.items()
    for line, axis in (("row", 1), ("col", 0))
}


@meaning(*_REDUCTIONS, pipe=Pipe.V)
def reduction(core: Processor, op: Any) -> None:
    """Narrow floats are accumulated in f32."""
    dst = core.tile(op.dst)
    if 0 in core.tile(op.src).shape or 0 in dst.shape:
        return
    function, axis = _REDUCTIONS[op.name]
    result: Array = function(widened(core.read(op.src)), axis=axis, keepdims=True)
    if op.name == "pto.tcolsum":
        core.scratch(op.tmp)
    else:
        spoil_a3_scratch(core, op)
    core.write(dst.window(0, 0, *result.shape), result)
