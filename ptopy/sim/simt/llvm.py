"""The ops of the `llvm` dialect. `meanings.py` loads this when it first meets one."""

import numpy as np
from xdsl.dialects import llvm
from xdsl.ir import Operation

from ptopy.dialects.vpto.simt.llvm import ExtractElementOp, PoisonOp, size_of, steps_of
from ptopy.sim.dtypes import Array
from ptopy.sim.meanings import meaning
from ptopy.sim.processor import UnfitValues
from ptopy.sim.simt.launch import on_scalar_unit
from ptopy.sim.simt.ops.arith import bitcast, constant
from ptopy.sim.simt.ops.memory import cast_pointer
from ptopy.sim.simt.rows import from_bytes, row_size, signed
from ptopy.sim.simt.threads import Threads, computes, on_threads

meaning(
    *(llvm.AllocaOp, llvm.GEPOp, llvm.LoadOp, llvm.StoreOp, llvm.IntToPtrOp, llvm.PtrToIntOp, llvm.BitcastOp),
    *(llvm.InsertElementOp, ExtractElementOp, llvm.UndefOp, PoisonOp, llvm.ConstantOp),
)(on_scalar_unit)
on_threads(llvm.ConstantOp)(constant)
computes(llvm.BitcastOp)(bitcast)
computes(llvm.IntToPtrOp, llvm.PtrToIntOp)(cast_pointer)


@on_threads(llvm.UndefOp, PoisonOp)
def undefined(threads: Threads, op: Operation) -> None:
    """As floats, these bits are not numbers."""
    (result,) = op.results
    threads[result] = from_bytes(
        np.full((len(threads.numbers), row_size(result.type)), 0xFF, np.uint8), result.type
    )


@on_threads(llvm.AllocaOp)
def alloca(threads: Threads, op: llvm.AllocaOp) -> None:
    size = int(threads[op.size][threads.active].max()) * size_of(op.elem_type)
    threads[op.res] = threads.spread(threads.stack.allocate(op, size, threads.running), op.res.type)


@computes(llvm.GEPOp)
def element_pointer(op: llvm.GEPOp, addresses: Array, *given: Array) -> Array:
    dynamic = iter(given)
    for index, step in zip(op.rawConstantIndices.get_values(), steps_of(op), strict=True):
        addresses = addresses + (signed(next(dynamic)) if index == llvm.GEP_USE_SSA_VAL else index) * step
    return addresses


@on_threads(llvm.LoadOp)
def load(threads: Threads, op: llvm.LoadOp) -> None:
    threads.load(op.ptr.type, threads[op.ptr], op.dereferenced_value)


@on_threads(llvm.StoreOp)
def store(threads: Threads, op: llvm.StoreOp) -> None:
    threads.store(op.ptr.type, threads[op.ptr], op.value)


@on_threads(llvm.InsertElementOp, ExtractElementOp)
def one_lane(threads: Threads, op: llvm.InsertElementOp | ExtractElementOp) -> None:
    rows, lanes = threads[op.vector], np.where(threads.active, threads[op.index], 0)
    if (outside := lanes[(lanes < 0) | (lanes >= rows.shape[1])]).size:
        raise UnfitValues(op, f"expects a lane from 0 to {rows.shape[1] - 1}, got {outside[0]}", op.index)
    if isinstance(op, ExtractElementOp):
        threads[op.res] = rows[threads.numbers, lanes]
    else:
        threads[op.res] = changed = rows.copy()
        changed[threads.numbers, lanes] = threads[op.value]
