"""Runs a kernel on named arguments, and makes up those that are not given."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from xdsl.dialects.func import FuncOp
from xdsl.ir import SSAValue

from ptopy.diagnostics import Diagnostic, either, error
from ptopy.dialects.pto.types import ViewType
from ptopy.dialects.utils.attributes import dtype_of
from ptopy.dialects.utils.locations import op_error
from ptopy.sim.dtypes import Array, is_opaque, numpy_dtype
from ptopy.sim.events import Observer, Work
from ptopy.sim.launch import Launch
from ptopy.sim.parameters import buffer_type, parameter_name
from ptopy.sim.processor import OutOfBounds
from ptopy.sim.program import Program
from ptopy.sim.runner import execute
from ptopy.target import DTYPES

_FIRST_BYTES = 1 << 20
_MOST_BYTES = 1 << 31
_INDEX_VALUES = 4  # wide integers are mostly positions and counts, so they are kept small


class Result(NamedTuple):
    """The arguments after the run, by name. An array that was made up ends at the last byte used."""

    arguments: dict[str, Any]
    written: set[str]
    warnings: list[Diagnostic]


class _Usage(Observer):
    def __init__(self) -> None:
        self.ends: dict[str, int] = {}
        self.written: set[str] = set()

    def work(self, event: Work) -> None:
        for footprint in (*event.reads, *event.writes, *event.scratch):
            name = footprint.memory.name
            self.ends[name] = max(self.ends.get(name, 0), footprint.high)
        self.written.update(footprint.memory.name for footprint in event.writes)


def random_array(dtype: str, size: int, seed: Sequence[int], span: int = _INDEX_VALUES) -> Array:
    """At least `size` bytes. A longer array from the same seed starts with the same elements."""
    dtype = DTYPES[dtype].lane or dtype
    element, generator = DTYPES[dtype], np.random.default_rng(seed)
    numbers = generator.random(-(-size // element.size), np.float32)
    if element.is_float and not is_opaque(dtype):
        numbers *= 2
        numbers -= 1
        return numbers.astype(numpy_dtype(dtype), copy=False)
    span = 2 if element.bits == 1 else 1 << element.bits if element.size == 1 else span
    return (numbers * span).astype(np.uint8).astype(numpy_dtype(dtype))


def lead_of(functions: Sequence[FuncOp]) -> FuncOp:
    """The one whose parameters name the arguments: the other has the same, and maybe a sub-block index."""
    return min(functions, key=lambda function: len(function.function_type.inputs.data))


def run_named(
    program: Program,
    launch: Launch,
    given: Mapping[str, object],
    seed: int,
    observers: Callable[[], Sequence[Observer]] = tuple,
    *,
    make: Callable[[SSAValue, int], Array] | None = None,
    count: int | None = None,
    blank: int = 0,
) -> Result:
    """A scalar that is not given is 0, or 1.0 for a float, and an array is random.

    The run starts again whenever a random array proves too short, with new `observers()`. `make` gives a
    parameter's array of at least some bytes instead. Parameters after `count` are left to the launch.
    """
    lead = lead_of(launch.functions)
    parameters = {parameter_name(value): value for value in lead.body.blocks[0].args[:count]}
    if unknown := [name for name in given if name not in parameters]:
        allowed = f"; expected {either(list(parameters))}" if parameters else ""
        raise op_error(lead, f"has no parameter {unknown[0]}{allowed}")
    sizes = {
        name: _FIRST_BYTES for name, v in parameters.items() if name not in given and not dtype_of(v.type)
    }
    while True:
        usage = _Usage()
        arguments = {
            name: make(value, sizes[name])
            if make and name in sizes
            else _argument(lead, value, given.get(name), sizes.get(name, 0), [seed, position])
            for position, (name, value) in enumerate(parameters.items())
        }
        try:
            warnings = execute(program, launch, list(arguments.values()), [usage, *observers()], blank)
            break
        except OutOfBounds as problem:
            name, low, high = problem.footprint.memory.name, problem.footprint.low, problem.footprint.high
            if name not in sizes or low < 0 or high > _MOST_BYTES:
                raise
            sizes[name] = min(max(4 * sizes[name], 2 * high), _MOST_BYTES)
            problem.footprint.memory.data = None
            arguments.clear()  # before longer ones are made
    for name in sizes:
        arguments[name] = arguments[name][: -(-usage.ends.get(name, 0) // arguments[name].itemsize)]
    return Result(arguments, usage.written, warnings)


def _argument(function: FuncOp, parameter: SSAValue, given: object, size: int, seed: list[int]) -> Any:
    if scalar := dtype_of(parameter.type):
        return (1.0 if scalar.is_float else 0) if given is None else given
    type_ = buffer_type(function, parameter)
    if given is None and isinstance(type_, ViewType) and None in type_.shape:
        raise error(f"give an array for {parameter_name(parameter)}, whose type leaves its shape open")
    if given is None:
        return random_array(type_.dtype, size, seed)
    if not isinstance(given, np.ndarray):
        return given
    wanted = numpy_dtype(type_.dtype)
    is_raw = given.dtype == np.dtype((np.void, wanted.itemsize))  # as files hold bf16 and fp8
    return np.array(given.view(wanted) if is_raw else given, order="C")
