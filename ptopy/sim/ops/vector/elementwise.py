"""Ops that combine tiles element by element, over the valid shape of `dst`."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ptopy.dialects.pto.vector.elementwise import Binary
from ptopy.sim.dtypes import Array, widened
from ptopy.sim.meanings import meaning
from ptopy.sim.processor import Processor
from ptopy.target import Pipe

_BINARY: dict[str, Callable[[Array, Array], Array]] = {
    "pto.tadd": np.add,
    "pto.tsub": np.subtract,
    "pto.tmul": np.multiply,
}


@meaning(*_BINARY, pipe=Pipe.V)
def binary(core: Processor, op: Binary) -> None:
    shape = core.tile(op.dst).shape
    lhs, rhs = (widened(core.read(source, shape)) for source in (op.src0, op.src1))
    core.write(op.dst, _BINARY[op.name](lhs, rhs))
