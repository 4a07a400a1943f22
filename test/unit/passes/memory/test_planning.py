"""Random kernels compute the same before and after planning, in the least memory that the planner accepts."""

from __future__ import annotations

import re

import numpy as np
import pytest
from memory_programs import COLS, ROWS, KernelWriter
from xdsl.dialects.builtin import ModuleOp

import ptopy
from ptopy.passes.base import PassContext
from ptopy.passes.manager import run_steps, steps_named
from ptopy.passes.options import Options
from ptopy.sim import run
from ptopy.target import A3, Space

CAPACITY = A3.memories[Space.VEC].capacity
GRAIN = 256


def planned(text: str, *further: str) -> ModuleOp:
    module = ptopy.parse(text)
    run_steps(steps_named(["pto-plan-memory", *further]), module, PassContext(Options(sync="insert")))
    return module


def in_room_of(kernel: KernelWriter, room: int) -> str:
    """A reservation takes the rest of the memory."""
    fields = f"size = {CAPACITY - room}, location = #pto.address_space<vec>, auto = false, base = {room}"
    return kernel.text(f'%rest = pto.reserve_buffer {{name = "rest", {fields}}} -> i32')


def least_room(kernel: KernelWriter) -> int:
    """From the peak that the refusal states, upwards."""
    with pytest.raises(ptopy.CompileError, match="vec overflow") as refusal:
        planned(in_room_of(kernel, 0))
    peak = int(re.findall(r"(\d+) bytes are live", str(refusal.value))[0]) - CAPACITY
    for room in range(max(peak, 0) // GRAIN * GRAIN, CAPACITY, GRAIN):
        try:
            planned(in_room_of(kernel, room))
        except ptopy.CompileError:
            continue
        return room
    raise AssertionError("no plan")


def output_of(module: ModuleOp, trips: int) -> np.ndarray:
    given = np.random.default_rng(0).integers(-1000, 1000, (ROWS, COLS), np.int32)
    output = np.zeros_like(given)
    run(module, given, output, trips, functions="kernel")
    return output


def bytes_without_reuse(text: str) -> int:
    tiles = re.findall(r"pto.alloc_(multi_)?tile : \S+ (\d+)x", text)
    return sum(int(rows) * COLS * 4 * (2 if multi else 1) for multi, rows in tiles)


@pytest.mark.parametrize("first_seed", range(0, 30, 10))
def test_planning_keeps_what_a_kernel_computes(first_seed: int) -> None:
    reusing = 0
    for seed in range(first_seed, first_seed + 10):
        kernel = KernelWriter(seed)
        room, before = least_room(kernel), ptopy.parse(kernel.text())
        reusing += room < bytes_without_reuse(kernel.text())
        tight = planned(in_room_of(kernel, room), "pto-resolve-buffer-select")
        loose = planned(in_room_of(kernel, room + 2 * GRAIN))
        for trips in (0, 3):
            expected = output_of(before, trips)
            assert (output_of(tight, trips) == expected).all(), (seed, trips)
            assert (output_of(loose, trips) == expected).all(), (seed, trips)
    assert reusing >= 8


def test_a_plan_does_not_depend_on_where_objects_lie() -> None:
    kernel = KernelWriter(3)
    text = in_room_of(kernel, least_room(kernel))
    modules = [planned(text) for _ in range(4)]  # kept alive, so that each has other object ids
    assert len({ptopy.to_mlir(module) for module in modules}) == 1
