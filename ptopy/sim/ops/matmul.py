"""Matrix products. M and K are the valid shape of the left factor, and N the valid columns of the right."""

from typing import Any

import numpy as np
from xdsl.ir import SSAValue

from ptopy.dialects import pto
from ptopy.dialects.pto.matmul import Product
from ptopy.dialects.pto.mx import GROUP
from ptopy.sim.dtypes import Array, is_opaque
from ptopy.sim.findings import Fault
from ptopy.sim.meanings import meaning
from ptopy.sim.processor import Processor
from ptopy.sim.values import Memory
from ptopy.target import Pipe

_ONE_ROW = (pto.TGemvOp, pto.TGemvAccOp, pto.TGemvBiasOp, pto.TGemvMxOp, pto.TGemvMxAccOp, pto.TGemvMxBiasOp)
_SCALE_ADDRESS_SHIFT = 4


def _operand(op: Product, *names: str) -> Any:
    return next((getattr(op, name) for name in names if hasattr(op, name)), None)


def _factor(core: Processor, op: Product, value: SSAValue, shape: tuple[int, int]) -> Array:
    content, dtype = core.read(value, shape), core.tile(value).dtype
    if core.has_data and is_opaque(dtype):
        raise op.error(f"has no defined result for {dtype}")
    return content


def _scales(core: Processor, value: SSAValue, shape: tuple[int, int], axis: int) -> Array:
    """One for each element of a factor whose K runs along `axis`."""
    groups = -(-shape[axis] // GROUP)
    scales = core.read(value, (shape[0], groups) if axis else (groups, shape[1]))
    return np.repeat(scales.astype(np.float64), GROUP, axis)[: shape[0], : shape[1]]


def _accumulated(core: Processor, op: Any, earlier: SSAValue, shape: tuple[int, int]) -> Array:
    if core.tile(earlier).pointer() != core.tile(op.dst).pointer():
        message = "is given an accumulator apart from dst, but the NPU adds to what dst holds"
        core.machine.report(Fault("accumulator-apart", op, message, "warning"))
    return core.read(earlier, shape)


@meaning(Product, pipe=Pipe.M)
def product(core: Processor, op: Any) -> None:
    lhs, rhs = _operand(op, "lhs", "a"), _operand(op, "rhs", "b")
    (m, k), n = core.tile(lhs).shape, core.tile(rhs).shape[1]
    if isinstance(op, _ONE_ROW):
        m, k = min(m, 1), core.tile(rhs).shape[0]
    left, right = _factor(core, op, lhs, (m, k)), _factor(core, op, rhs, (k, n))
    if hasattr(op, "a_scale"):
        left = left.astype(np.float64) * _scales(core, op.a_scale, (m, k), 1)
        right = right.astype(np.float64) * _scales(core, op.b_scale, (k, n), 0)
    total: Any = 0
    if core.has_data:
        # A double holds every sum of 8-bit products exactly.
        wide = np.float64 if left.dtype in (np.int8, np.float64) else np.float32
        total = left.astype(wide) @ right.astype(wide)
        total = total.astype(np.int32 if left.dtype == np.int8 else np.float32)
    if (earlier := _operand(op, "acc_in", "c_in")) is not None:
        total = total + _accumulated(core, op, earlier, (m, n))
    elif hasattr(op, "bias"):
        total = total + core.read(op.bias, (1, n))
    core.write(core.tile(op.dst).window(0, 0, m, n), total)


@meaning(pto.TGetScaleAddrOp)
def tget_scale_addr(core: Processor, op: pto.TGetScaleAddrOp) -> None:
    """L0A and L0B each have a buffer of scales beside them, a sixteenth of their size."""
    matrix, scales = core.tile(op.src), core[op.dst]
    beside = matrix.memory
    assert beside is not None
    if (key := ("scales", beside)) not in core.state:
        size = max((beside.size or 0) >> _SCALE_ADDRESS_SHIFT, scales.type.size)
        memory = Memory(f"the scales of {beside.name}", scales.space, size)
        core.state[key] = memory.allocate() if core.has_data else memory
    scales.memory, scales.address = core.state[key], matrix.address >> _SCALE_ADDRESS_SHIFT
