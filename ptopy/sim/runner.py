"""`run`: execute a kernel on NumPy arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.dialects.func import FuncOp
from xdsl.ir import SSAValue

from ptopy.diagnostics import CompileError, Diagnostic, either, error, issue_warnings
from ptopy.dialects.pto.functions import is_entry, is_private
from ptopy.dialects.pto.types import BufferType, ViewType
from ptopy.dialects.utils.attributes import dtype_of
from ptopy.dialects.utils.locations import op_error, place_of
from ptopy.sim.dtypes import is_opaque, numpy_dtype
from ptopy.sim.events import Observer
from ptopy.sim.launch import LANE_QUERY, LANES, Launch, kernels, named_functions
from ptopy.sim.machine import Machine
from ptopy.sim.nans import NanStopper
from ptopy.sim.ops.launch import answer
from ptopy.sim.parameters import buffer_type, buffer_value, parameter_name, scalar_value
from ptopy.sim.processor import Processor
from ptopy.sim.program import Input, Program
from ptopy.sim.scheduler import run_launch
from ptopy.sim.values import Memory
from ptopy.target import DTYPES


def run(
    source: Input,
    *arguments: object,
    functions: str | Sequence[str] | None = None,
    arch: str | None = None,
    blocks: int | None = None,
    stop_at_nan: bool = False,
) -> None:
    """Execute a kernel from a path, text or module, and update the arrays among `arguments` in place.

    `functions` names the kernel, or a Cube and a Vector function that share the arguments. `blocks` is by
    default the IR's grid, or 1. Faults raise `CompileError`, and warnings go to `warnings`.
    """
    program = Program(source, arch)
    launch = choose_launch(program, functions, blocks)
    issue_warnings(execute(program, launch, arguments, [NanStopper()] * stop_at_nan))


def choose_launch(program: Program, names: str | Sequence[str] | None, blocks: int | None) -> Launch:
    if names is not None:
        return Launch(program, named_functions(program, names), blocks)
    found = kernels(program)
    found = [group for group in found if any(is_entry(function) for function in group)] or found
    found = [group for group in found if not all(is_private(function) for function in group)] or found
    if len(found) != 1:
        choices = either(
            [" with ".join(f"@{function.sym_name.data}" for function in g) for g in found] or ["none"]
        )
        raise error(f"expected one kernel to run, found {choices}", place_of(program.module)).note(
            "name the function to run"
        )
    return Launch(program, found[0], blocks)


def execute(
    program: Program,
    launch: Launch,
    arguments: Sequence[object],
    observers: Sequence[Observer] = (),
    blank: int = 0,
) -> list[Diagnostic]:
    """Run a launch, telling the observers of each event. The result is the warnings.

    Local memory starts full of the byte `blank`.
    """
    filled = {function: launch.filled(function, len(arguments)) for function in launch.functions}
    longest = max(len(function.function_type.inputs.data) for function in filled)
    for function, queries in filled.items():
        count = len(function.function_type.inputs.data)
        least, most = count - len(queries), longest if any(map(launch.queries, filled)) else count
        if not least <= len(arguments) <= most:
            raise op_error(function, f"takes {count} arguments, got {len(arguments)}")
        if LANE_QUERY in queries.values():
            launch.lanes = LANES
    memories: dict[int, Memory] = {}

    def values_for(core: Processor, function: FuncOp) -> list[Any]:
        answers = {position: answer(core, query) for position, query in filled[function].items()}
        given = dict(enumerate(arguments)) | answers
        return [
            _argument(function, each, given[each.index], memories) for each in function.body.blocks[0].args
        ]

    machine = Machine[Processor](program, launch, observers)
    machine.blank = blank
    run_launch(machine, values_for)
    faults = list(machine.faults.values())
    if errors := [fault.diagnostic() for fault in faults if fault.severity == "error"]:
        raise CompileError(*errors)
    return [fault.diagnostic() for fault in faults]


def _argument(function: FuncOp, parameter: SSAValue, given: Any, memories: dict[int, Memory]) -> Any:
    name, type_ = parameter_name(parameter), parameter.type
    if dtype := dtype_of(type_):
        return scalar_value(function, name, dtype, given)
    buffer = buffer_type(function, parameter)
    _check_array(function, name, buffer, given)
    data = given.reshape(-1).view(np.uint8)
    memory = memories.setdefault(id(given), Memory(name, buffer.space, data.size, data))
    if isinstance(buffer, ViewType) and None in buffer.shape and given.ndim != len(buffer.shape):
        raise op_error(function, f"expects an array of {len(buffer.shape)} axes for {name}, got {given.ndim}")
    return buffer_value(buffer, memory, given.shape)


def _check_array(function: FuncOp, name: str, type_: BufferType, given: object) -> None:
    wanted = numpy_dtype(type_.dtype)
    if not isinstance(given, np.ndarray):
        raise op_error(function, f"expects a NumPy array of {wanted} for {name}, got {type(given).__name__}")
    # Signless integers take either sign, and types that NumPy lacks are given as their bits.
    are_bits = given.dtype.kind in "iu" and (wanted.kind in "iu" or is_opaque(type_.dtype))
    lane = DTYPES[type_.dtype].lane  # packed elements may also come as their lanes, or as bytes
    if given.dtype not in ((wanted, numpy_dtype(lane), np.uint8) if lane else (wanted,)) and not (
        are_bits and given.itemsize == wanted.itemsize and given.dtype.isnative
    ):
        raise op_error(function, f"expects an array of {wanted} for {name}, got {given.dtype}")
    if not given.flags.c_contiguous:
        raise op_error(function, f"expects a contiguous array for {name}", "pass np.ascontiguousarray of it")
