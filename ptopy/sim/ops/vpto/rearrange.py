"""Moving elements between lanes."""

from __future__ import annotations

import numpy as np

from ptopy.dialects.vpto.rearrange import Unpack, VPack
from ptopy.ir import Op
from ptopy.sim.dtypes import Array
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.vpto.registers import computes, register
from ptopy.sim.processor import Processor


@computes("pto.vpack")
def vpack(op: VPack, lanes: Array) -> Array:
    return lanes if op.part == "LOWER" else np.concatenate([np.zeros_like(lanes), lanes])


@meaning("pto.vsunpack", "pto.vzunpack")
def unpack(core: Processor, op: Unpack) -> None:
    half = np.split(core[op.input], 2)[core.machine.extent(core, "the part", core[op.part], 1)]
    kind = "i" if op.name == "pto.vsunpack" else "u"
    core[op.result] = register(half.view(f"{kind}{half.itemsize}"), op.result.type)


@computes("pto.vintlv")
def vintlv(op: Op, lhs: Array, rhs: Array) -> tuple[Array, ...]:
    return tuple(np.stack([lhs, rhs], axis=1).reshape(2, -1))


@computes("pto.vdintlv")
def vdintlv(op: Op, lhs: Array, rhs: Array) -> tuple[Array, ...]:
    return tuple(np.concatenate([lhs, rhs]).reshape(-1, 2).T)
