"""The decorators, and what a decorated kernel offers."""

import functools
import warnings
from collections.abc import Callable
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np
from xdsl.dialects.builtin import ModuleOp

import ptopy
from ptopy import sim
from ptopy.diagnostics import Source, either
from ptopy.dialects.pto.marks import EMITC, SUBKERNEL_CORES, VPTO
from ptopy.driver.compiler import lower, print_cpp
from ptopy.driver.profiling import context_for, profile
from ptopy.lang.assembly import Definition, trace_call, trace_entry
from ptopy.lang.foreign import like
from ptopy.lang.launch import NO_THREADS, Launch, Parameter, sampled_blocks
from ptopy.lang.places import described, mistake
from ptopy.lang.scalars import static_size
from ptopy.lang.signature import Binding
from ptopy.lang.threads import simt_helper
from ptopy.lang.tracer import is_tracing
from ptopy.map.page import Map
from ptopy.map.survey import Survey
from ptopy.passes.base import PassContext
from ptopy.passes.options import Options
from ptopy.sim.checker.api import MOST_CHECKED_BLOCKS, check_launches
from ptopy.sim.launch import Launch as Execution
from ptopy.sim.launch import named_functions
from ptopy.sim.parameters import parameter_name
from ptopy.sim.program import Program
from ptopy.sim.timeline.profile import Profile
from ptopy.syntax import print_ir
from ptopy.target import ARCHS

if TYPE_CHECKING:
    from ptopy.prover import Proof  # it brings the solver


class Kernel:
    """A Python function that is compiled anew for the shapes and the compile-time values of each use.

    The methods take what a call takes. Instead of an array they also take its sizes, by name.
    """

    def __init__(self, definition: Definition, optimize: bool = False, stop_at_nan: bool = False) -> None:
        self._definition, self._optimize, self._stop_at_nan = definition, optimize, stop_at_nan
        functools.update_wrapper(self, definition.function)

    def __call__(self, /, *arguments: object, **keywords: object) -> Any:
        """Compile the kernel and run it in the simulator. The result is its output, or a tuple of them."""
        if is_tracing():
            return trace_call(self._definition, arguments, keywords)
        module, launch, values = self._runnable(arguments, keywords)
        sim.run(
            _lowered(module, self._context()),
            *values,
            functions=self._definition.symbol,
            blocks=launch.blocks,
            stop_at_nan=self._stop_at_nan,
        )
        given = dict(zip(self._definition.signature.declared, arguments, strict=False)) | keywords
        for place, each in enumerate(launch.parameters):
            if each.role == "out":
                own = given.get(each.name)
                values[place] = like(values[place], given.values()) if own is None else own
        return outputs_of(launch, values)

    def mlir(self, /, *arguments: object, **keywords: object) -> str:
        """The PTO IR as traced, with each op's Python line, and with no addresses or sync yet."""
        return print_ir(self._traced(arguments, keywords)[0], locations=True, names=True)

    def cpp(self, /, *arguments: object, **keywords: object) -> str:
        """The C++ for the PTO-ISA library. `trace=True`, or a number of records, records the ranges."""
        ctx = self._context(self._option("trace", keywords))
        module = self._traced(arguments, keywords)[0]
        return print_cpp(_lowered(module, ctx), ctx)

    def check(self, /, *arguments: object, **keywords: object) -> sim.Report:
        """Look for races and hangs in the compiled kernel, on the arrays and scalars given, or on any."""
        module, launch, binding = self._traced(arguments, keywords)
        given = [
            binding.given.get(p.name) if p.role in ("in", "out", "scalar") else None
            for p in launch.parameters
        ]
        for parameter, value in zip(launch.parameters, given, strict=True):
            if parameter.role == "scalar" and value is not None:
                _check_scalar(parameter, value)
        program = Program(_lowered(module, self._context()))
        functions = named_functions(program, self._definition.symbol)
        sample = sampled_blocks(launch, MOST_CHECKED_BLOCKS)
        return check_launches(program, [Execution(program, functions, launch.blocks, sample)], {}, given)

    def prove(self, /, *arguments: object, **keywords: object) -> "Proof":
        """Rule out races and hangs in the compiled kernel, for each block and any contents of tensors."""
        module, launch, _ = self._traced(arguments, keywords)
        grid = f"block_idx < block_num == {launch.blocks}"
        return ptopy.prove(_lowered(module, self._context()), functions=self._definition.symbol, assume=grid)

    def profile(self, /, *arguments: object, **keywords: object) -> Profile:
        """Run the kernel as a call does, and time it with the cost model. An input not given is zeros.

        `cores=` is how many blocks run at once.
        """
        cores = self._option("cores", keywords)
        module, launch, values = self._runnable(arguments, keywords, needs_inputs=False)
        given = self._definition.signature.bind(arguments, keywords).given
        is_seen = any(each.role == "out" and each.name in given for each in launch.parameters)
        symbol = self._definition.symbol
        return profile(
            module,
            *values,
            functions=symbol,
            blocks=launch.blocks,
            cores=cores,
            outputs=is_seen,
            optimize=self._optimize,
        )

    def map(self, /, *arguments: object, **keywords: object) -> Map:
        """Where the kernel's time, memory and flags go, on the arguments that `profile` takes."""
        cores = self._option("cores", keywords)
        module, launch, values = self._runnable(arguments, keywords, needs_inputs=False)
        ctx, symbol = context_for(None, "insert", optimize=self._optimize), self._definition.symbol
        source = Source(print_ir(module, locations=True, names=True), "<module>")
        entry = named_functions(Program(source.text), symbol)[0]
        given = {parameter_name(each): value for each, value in zip(entry.args, values, strict=True)}
        return Map(Survey(source, ctx, [symbol], launch.blocks, given, 0, cores))

    def launch(self, /, *arguments: object, **keywords: object) -> Launch:
        """The number of blocks and the parameters that a host must give the C++."""
        return self._traced(arguments, keywords)[1]

    def _option(self, name: str, keywords: dict[str, object]) -> Any:
        """Takes out a method's own keyword, unless the kernel has a parameter or a size of that name."""
        signature = self._definition.signature
        is_own = name in (*signature.declared, *signature.defaults, *signature.sizes)
        return None if is_own else keywords.pop(name, None)

    def _context(self, trace: object = None) -> PassContext:
        options = Options(sync="insert", optimize=self._optimize, trace="emit" if trace else "strip")
        if trace and trace is not True:
            options = options.replace(trace_capacity=static_size(trace, "the records of a trace"))
        return PassContext(options)

    def _traced(
        self, arguments: tuple[object, ...], keywords: dict[str, object]
    ) -> tuple[ModuleOp, Launch, Binding]:
        definition = self._definition
        if definition.role in SUBKERNEL_CORES:
            raise mistake(f"{definition.signature.name} is a subkernel, which only a kernel can call")
        if "threads" in keywords and "threads" not in definition.signature.defaults:
            raise mistake(*NO_THREADS)
        binding = definition.signature.bind(arguments, keywords)
        return *trace_entry(definition, binding), binding

    def _runnable(
        self, arguments: tuple[object, ...], keywords: dict[str, object], needs_inputs: bool = True
    ) -> tuple[ModuleOp, Launch, list[Any]]:
        module, launch, binding = self._traced(arguments, keywords)
        values = [_argument(each, binding, needs_inputs) for each in launch.parameters]
        arrays = [pair for pair in zip(launch.parameters, values, strict=True) if pair[0].shape]
        for (one, first), (other, second) in combinations(arrays, 2):
            if "out" in (one.role, other.role) and np.shares_memory(first, second):
                raise mistake(
                    f"'{one.name}' and '{other.name}' share memory, but the compiler takes them to be apart",
                    "to work in place, read and write one pto.Out",
                )
        return module, launch, values


def outputs_of(launch: Launch, values: list[object]) -> Any:
    outputs = [value for each, value in zip(launch.parameters, values, strict=True) if each.role == "out"]
    return outputs[0] if len(outputs) == 1 else tuple(outputs) or None


def _lowered(module: ModuleOp, ctx: PassContext) -> ModuleOp:
    lower(module, ctx)
    for diagnostic in ctx.diagnostics:
        if diagnostic.severity == "warning":
            warnings.warn(str(diagnostic), stacklevel=3)
    return module


def _argument(parameter: Parameter, binding: Binding, needs_inputs: bool) -> Any:
    given = binding.given.get(parameter.name) if parameter.role in ("in", "out", "scalar") else None
    if given is None and parameter.role == "in" and not needs_inputs:
        return np.zeros(parameter.shape, parameter.dtype)
    if given is None and parameter.role in ("in", "scalar"):
        raise mistake(f"the argument '{parameter.name}' is missing")
    if given is None:  # all bits set is NaN or -1, which shows what the kernel leaves unwritten
        size = int(np.prod(parameter.shape)) * parameter.dtype.itemsize
        return np.full(size, 255, np.uint8).view(parameter.dtype).reshape(parameter.shape)
    if parameter.role == "scalar":
        _check_scalar(parameter, given)
    if parameter.role == "out" and not (isinstance(given, np.ndarray) and given.flags.carray):
        raise mistake(f"expected a contiguous array that can be written for '{parameter.name}'")
    return np.ascontiguousarray(given) if parameter.role == "in" else given


def _check_scalar(parameter: Parameter, given: Any) -> None:
    number = given.item() if isinstance(given, np.ndarray | np.generic) and given.size == 1 else given
    if parameter.dtype.kind in "iu":
        limits = np.iinfo(parameter.dtype)
        fits = isinstance(number, int) and limits.min <= number <= limits.max
    else:
        fits = isinstance(number, int | float)
    if not fits:
        raise mistake(
            f"expected a number that {parameter.dtype} holds for '{parameter.name}', got {described(given)}"
        )


def _check_choice(what: str, given: Any, choices: Any) -> None:
    if not isinstance(given, str) or given not in choices:
        raise mistake(f"expected {what} to be {either(list(map(repr, choices)))}, got {described(given)}")


def jit(
    function: Callable[..., object] | None = None,
    /,
    *,
    target: str | None = None,
    backend: str = EMITC,
    entry: bool = True,
    threads: object = None,
    optimize: bool = False,
    stop_at_nan: bool = False,
) -> Any:
    """Make a kernel of a function. With `entry=False` it is a kernel module, which other kernels call.

    `target` is "a3" or "a5". An entry's default is "a3", and a module's is its caller's. `optimize`, on an
    entry, compiles it and its modules as `--optimize` does. With `stop_at_nan`, a call ends at the
    first line that makes a NaN.
    """
    if threads is not None:
        raise mistake(*NO_THREADS)
    if target is not None:
        _check_choice("target", target, ARCHS)
    _check_choice("backend", backend, (EMITC, VPTO))

    def decorate(function: Callable[..., object]) -> Kernel:
        return Kernel(
            Definition(function, "entry" if entry else "module", target, backend), optimize, stop_at_nan
        )

    return decorate if function is None else decorate(function)


def subkernel(role: str, threads: object = None) -> Callable[[Callable[..., Any]], Kernel]:
    """Make a "simd", "simt" or "cube" helper: a function of the IR, on one core, that may take tiles.

    With `threads`, the body of a "simt" helper is a `pto.simt` block.
    """
    _check_choice("the role", role, SUBKERNEL_CORES)
    if threads is not None and role != "simt":
        raise mistake(f'only a "simt" subkernel has threads, but this one is "{role}"')

    def decorate(function: Callable[..., Any]) -> Kernel:
        definition = Definition(function, role, None, None)
        if role == "simt":
            definition.around = simt_helper(threads)
        return Kernel(definition)

    return decorate
