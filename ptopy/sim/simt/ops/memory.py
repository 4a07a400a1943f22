"""Pointers, loads, stores and atomics, and arrays and structs on the stack."""

from collections.abc import Callable
from math import prod
from typing import Any

import numpy as np
from xdsl.ir import Operation

from ptopy.dialects import pto
from ptopy.dialects.pto.arrays import ArrayAccess, DeclareOnStack
from ptopy.dialects.pto.pointer_casts import PointerCast
from ptopy.dialects.pto.pointers import ScalarLoad, ScalarStore
from ptopy.dialects.pto.structs import StructAccess, StructType
from ptopy.dialects.vpto.simt.atomics import AtomicOp
from ptopy.sim.dtypes import Array
from ptopy.sim.processor import UnfitValues
from ptopy.sim.simt.races import Kind
from ptopy.sim.simt.rows import as_bytes, from_bytes, signed, unsigned
from ptopy.sim.simt.threads import Threads, computes, on_threads

_CELL = 8  # bytes of the stack for each element of an array and each field of a struct


@computes(pto.AddPtrOp)
def addptr(op: pto.AddPtrOp, addresses: Array, offsets: Array) -> Any:
    return addresses + signed(offsets) * op.ptr.type.element_size


@computes(PointerCast)
def cast_pointer(op: Operation, addresses: Array) -> Array:
    return unsigned(addresses)


def _elements(threads: Threads, op: Any) -> Any:
    return threads[op.ptr] + signed(threads[op.offset]) * op.ptr.type.element_size


@on_threads(ScalarLoad, pto.LdgOp)
def load(threads: Threads, op: ScalarLoad | pto.LdgOp) -> None:
    threads.load(op.ptr.type, _elements(threads, op), op.value)


@on_threads(ScalarStore, pto.StgOp)
def store(threads: Threads, op: ScalarStore | pto.StgOp) -> None:
    threads.store(op.ptr.type, _elements(threads, op), op.value)


# Atomics

# Each takes a table with a row for each address, of what it held and then of the threads' values in turn.
_UPDATES: dict[type[Operation], Callable[..., Array]] = {
    pto.AtomicExchOp: lambda table, axis: table,
    pto.AtomicAddOp: np.add.accumulate,
    pto.AtomicSubOp: np.subtract.accumulate,
    pto.AtomicMinOp: np.fmin.accumulate,
    pto.AtomicMaxOp: np.fmax.accumulate,
    pto.AtomicAndOp: np.bitwise_and.accumulate,
    pto.AtomicOrOp: np.bitwise_or.accumulate,
    pto.AtomicXorOp: np.bitwise_xor.accumulate,
}


@on_threads(AtomicOp)
def atomic(threads: Threads, op: AtomicOp) -> None:
    """Threads that share an address go in the order of their numbers."""
    running, space, type_ = threads.running, op.ptr.type.space, op.value.type
    addresses, values = threads[op.ptr][running], threads[op.value][running]
    before = from_bytes(threads.memory.load(space, running, addresses, type_, Kind.UPDATES), type_)
    _, firsts, row, counts = np.unique(addresses, True, True, True)
    turn = np.empty_like(row)
    turn[np.argsort(row, kind="stable")] = np.arange(len(row)) - (counts.cumsum() - counts).repeat(counts)

    table = np.zeros((len(counts), counts.max() + 1, *values.shape[1:]), values.dtype)
    table[:, 0], table[row, turn + 1] = before[firsts], values
    if isinstance(op, pto.AtomicCasOp):
        expected = np.zeros_like(table)
        expected[row, turn] = threads[op.compare][running]
        _swap_in_turn(table, expected)
    else:
        numbers = table.view(f"u{table.itemsize}") if op.is_unsigned else table
        table = _UPDATES[type(op)](numbers, axis=1).astype(table.dtype)

    after = as_bytes(table[np.arange(len(counts)), counts])
    threads.memory.store(space, running[firsts], addresses[firsts], after, Kind.UPDATES)
    old = np.zeros_like(threads[op.value])
    old[running] = table[row, turn]
    threads[op.old] = old


def _swap_in_turn(table: Array, expected: Array) -> None:
    """Where the bits before a turn are not those expected, they stay."""
    word = f"u{table[0, :1].nbytes}"
    words, wanted = (as_bytes(each).view(word) for each in (table, expected))
    for turn in range(words.shape[1] - 1):
        np.copyto(words[:, turn + 1], words[:, turn], where=words[:, turn] != wanted[:, turn])


# Arrays and structs


def _cells(type_: Any) -> int:
    if isinstance(type_, StructType):
        return sum(map(_cells, type_.fields))
    return 1 if isinstance(type_, str) else prod(type_.shape)


@on_threads(DeclareOnStack)
def declare(threads: Threads, op: DeclareOnStack) -> None:
    (result,) = op.results
    address = threads.stack.allocate(op, _cells(result.type) * _CELL, threads.running)
    threads[result] = threads.spread(address, result.type)


def _cell_of(threads: Threads, op: ArrayAccess | StructAccess) -> Any:
    type_: Any = op.operands[0].type
    cell: Any = 0
    if isinstance(op, StructAccess):
        for index in op.path.get_values():
            cell, type_ = cell + sum(map(_cells, type_.fields[:index])), type_.fields[index]
        return cell
    for subscript, extent in zip(op.subscripts, type_.shape, strict=True):
        indices = threads[subscript]
        if (outside := indices[threads.active & ((indices < 0) | (indices >= extent))]).size:
            raise UnfitValues(
                op, f"expects each index to be from 0 to {extent - 1}, got {outside[0]}", subscript
            )
        cell = cell * extent + indices
    return cell


@on_threads(ArrayAccess, StructAccess)
def access_cell(threads: Threads, op: ArrayAccess | StructAccess) -> None:
    storage = op.operands[0]
    addresses = threads[storage] + _cell_of(threads, op) * _CELL
    if op.results:
        threads.load(storage.type, addresses, op.results[0])
    else:
        threads.store(storage.type, addresses, op.operands[-1])
