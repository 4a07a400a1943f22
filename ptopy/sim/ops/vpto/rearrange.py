"""Moving elements between lanes."""

import numpy as np
from xdsl.ir import Operation

from ptopy.dialects import pto
from ptopy.dialects.vpto.rearrange import Unpack
from ptopy.sim.dtypes import Array
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.vpto.registers import computes, register
from ptopy.sim.processor import Processor


@computes(pto.VPackOp)
def vpack(op: pto.VPackOp, lanes: Array) -> Array:
    return lanes if op.part.data == "LOWER" else np.concatenate([np.zeros_like(lanes), lanes])


@meaning(pto.VSunpackOp, pto.VZunpackOp)
def unpack(core: Processor, op: Unpack) -> None:
    half = np.split(core[op.input], 2)[core.machine.extent(core, "the part", core[op.part], 1)]
    kind = "i" if type(op) is pto.VSunpackOp else "u"
    core[op.result] = register(half.view(f"{kind}{half.itemsize}"), op.result.type)


@computes(pto.VIntlvOp)
def vintlv(op: Operation, lhs: Array, rhs: Array) -> tuple[Array, ...]:
    return tuple(np.stack([lhs, rhs], axis=1).reshape(2, -1))


@computes(pto.VDintlvOp)
def vdintlv(op: Operation, lhs: Array, rhs: Array) -> tuple[Array, ...]:
    return tuple(np.concatenate([lhs, rhs]).reshape(-1, 2).T)
