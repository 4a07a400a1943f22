"""The decorators, and what a decorated kernel offers."""

import functools
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import ModuleOp

import ptopy
from ptopy import sim
from ptopy.diagnostics import Source, either, issue_warnings
from ptopy.dialects.pto.marks import EMITC, SUBKERNEL_CORES, VPTO
from ptopy.driver.compiler import lower, print_cpp, run_passes
from ptopy.driver.profiling import context_for, profile_module
from ptopy.lang.arguments import given_for, outputs_of, values_for
from ptopy.lang.assembly import Definition, Traced, trace_call, trace_entry
from ptopy.lang.export import write_export
from ptopy.lang.launch import NO_THREADS, Launch, known, unknown_names
from ptopy.lang.places import described, mistake
from ptopy.lang.scalars import static_size
from ptopy.lang.signature import Binding
from ptopy.lang.threads import simt_helper
from ptopy.lang.tracer import is_tracing
from ptopy.map.page import Map
from ptopy.map.survey import Survey
from ptopy.passes.base import PassContext
from ptopy.passes.options import Options
from ptopy.passes.pipeline import lowering
from ptopy.sim.checker.api import MOST_CHECKED_BLOCKS, check_launches
from ptopy.sim.launch import Launch as Execution
from ptopy.sim.launch import named_functions, sampled_blocks
from ptopy.sim.nans import NanStopper
from ptopy.sim.parameters import parameter_name
from ptopy.sim.program import Program
from ptopy.sim.runner import execute
from ptopy.sim.timeline.profile import Profile
from ptopy.syntax import print_ir
from ptopy.target import ARCHS

if TYPE_CHECKING:
    from ptopy.prover import Proof  # it brings the solver

_NAN_BYTE = 0xFF  # what local memory starts full of: NaN in each float, and -1 in each integer
_UNWRITTEN = "unwritten-read"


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
        module, launch, values = self._runnable(arguments, keywords, is_simulated=True)
        program, observers = Program(_lowered(module, self._context())), [NanStopper()] * self._stop_at_nan
        issue_warnings(execute(program, self._execution(program, launch), values, observers, blank=_NAN_BYTE))
        given = dict(zip(self._definition.signature.declared, arguments, strict=False)) | keywords
        return outputs_of(launch, values, given)

    def mlir(self, /, *arguments: object, **keywords: object) -> str:
        """The PTO IR as traced, with each op's Python line, and with no addresses or sync yet."""
        return print_ir(self._traced(arguments, keywords)[0].module, locations=True, names=True)

    def cpp(self, /, *arguments: object, **keywords: object) -> str:
        """The C++ for the PTO-ISA library. `trace=True`, or a number of records, records the ranges."""
        ctx = self._context(self._option("trace", keywords))
        module = self._traced(arguments, keywords)[0].module
        return print_cpp(_lowered(module, ctx), ctx)

    def check(self, /, *arguments: object, **keywords: object) -> sim.Report:
        """Look for races and hangs in the compiled kernel, on the arrays and scalars given, or on any."""
        traced, binding = self._traced(arguments, keywords)
        launch = _whole_launch(traced.launch, binding)
        given = [given_for(each, binding.given) for each in launch.parameters]

        def report_on(module: ModuleOp) -> sim.Report:
            execution = self._execution(program := Program(module), launch)
            execution.executed = sampled_blocks(known(launch._grid), MOST_CHECKED_BLOCKS)
            return check_launches(program, [execution], {}, given)

        unplaced = _unplaced(traced.module.clone()) if traced.has_blanks else None
        report = report_on(_lowered(traced.module, self._context()))
        if unplaced is not None:  # once tiles share bytes, what an earlier one left counts as written
            seen = [each.places for each in report.findings if each.kind == _UNWRITTEN]
            found = [
                it for it in report_on(unplaced).findings if it.kind == _UNWRITTEN and it.places not in seen
            ]
            report.findings[len(report.errors) : len(report.errors)] = found
        return report

    def prove(self, /, *arguments: object, **keywords: object) -> "Proof":
        """Rule out races and hangs in the compiled kernel, for each block and any contents of tensors.

        A dynamic size that is not given may be any.
        """
        traced, binding = self._traced(arguments, keywords)
        launch = traced.launch.at(**binding.dynamic)
        facts = [f"block_idx < block_num == {launch.blocks}"]
        for size in (each for each in launch.parameters if each.role == "size"):
            limits = f"1 <= %{size.name}" + f" <= {size.most}" * bool(size.most)
            facts.append(limits if size.value is None else f"%{size.name} == {size.value}")
        module = _lowered(traced.module, self._context())
        return ptopy.prove(module, functions=self._definition.symbol, assume=facts)

    def profile(self, /, *arguments: object, **keywords: object) -> Profile:
        """Run the kernel as a call does, and time it with the cost model. An input not given is zeros.

        `cores=` is how many blocks run at once.
        """
        cores = self._option("cores", keywords)
        module, launch, values = self._runnable(arguments, keywords, needs_inputs=False)
        given = self._definition.signature.bind(arguments, keywords).given
        is_seen = any(each.role == "out" and each.name in given for each in launch.parameters)
        ctx = context_for(None, "insert", optimize=self._optimize)
        return profile_module(module, ctx, values, self._definition.symbol, _blocks(launch), cores, is_seen)

    def map(self, /, *arguments: object, **keywords: object) -> Map:
        """Where the kernel's time, memory and flags go, on the arguments that `profile` takes."""
        cores = self._option("cores", keywords)
        module, launch, values = self._runnable(arguments, keywords, needs_inputs=False)
        ctx, symbol = context_for(None, "insert", optimize=self._optimize), self._definition.symbol
        source = Source(print_ir(module, locations=True, names=True), "<module>")
        entry = named_functions(Program(source.text), symbol)[0]
        given = {parameter_name(each): value for each, value in zip(entry.args, values, strict=True)}
        return Map(Survey(source, ctx, [symbol], _blocks(launch), given, 0, cores))

    def launch(self, /, *arguments: object, **keywords: object) -> Launch:
        """The number of blocks and the parameters that a host must give the C++."""
        traced, binding = self._traced(arguments, keywords)
        return _launch_for(traced.launch, binding)

    def export(self, folder: str | os.PathLike[str], /, *arguments: object, **keywords: object) -> None:
        """Write the C++, a host launcher, a Python wrapper and a build script. None has met a device."""
        traced, ctx, symbol = self._traced(arguments, keywords)[0], self._context(), self._definition.symbol
        cpp = print_cpp(_lowered(traced.module.clone(), ctx), ctx)
        program = Program(traced.module)
        cores = Execution(program, named_functions(program, symbol)).by_kind
        write_export(os.fspath(folder), symbol, cpp, traced.launch, program.arch, cores)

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

    def _execution(self, program: Program, launch: Launch) -> Execution:
        return Execution(program, named_functions(program, self._definition.symbol), _blocks(launch))

    def _traced(
        self, arguments: tuple[object, ...], keywords: dict[str, object], *, is_simulated: bool = False
    ) -> tuple[Traced, Binding]:
        definition = self._definition
        if definition.role in SUBKERNEL_CORES:
            raise mistake(f"{definition.signature.name} is a subkernel, which only a kernel can call")
        if "threads" in keywords and "threads" not in definition.signature.defaults:
            raise mistake(*NO_THREADS)
        binding = definition.signature.bind(arguments, keywords)
        return trace_entry(definition, binding, may_lead=self._optimize, is_simulated=is_simulated), binding

    def _runnable(
        self,
        arguments: tuple[object, ...],
        keywords: dict[str, object],
        *,
        needs_inputs: bool = True,
        is_simulated: bool = False,
    ) -> tuple[ModuleOp, Launch, list[Any]]:
        traced, binding = self._traced(arguments, keywords, is_simulated=is_simulated)
        launch = _whole_launch(traced.launch, binding)
        return traced.module, launch, values_for(launch, binding.given, needs_inputs)


def _blocks(launch: Launch) -> int:
    return known((launch.blocks,))[0]


def _launch_for(launch: Launch, binding: Binding) -> Launch:
    scalars = {it.name: given_for(it, binding.given) for it in launch.parameters if it.role == "scalar"}
    return launch.at(**{name: n for name, n in scalars.items() if isinstance(n, int)}, **binding.dynamic)


def _whole_launch(launch: Launch, binding: Binding) -> Launch:
    for name in unknown_names(launch := _launch_for(launch, binding)):
        raise binding.missing(name)
    return launch


def _unplaced(module: ModuleOp) -> ModuleOp:
    """As far as it is lowered before tiles get addresses."""
    passes = lowering(Options(sync="none"))
    run_passes(passes[: passes.index("pto-plan-memory")], module, PassContext(Options(sync="none")), ())
    return module


def _lowered(module: ModuleOp, ctx: PassContext) -> ModuleOp:
    lower(module, ctx)
    issue_warnings(ctx.diagnostics)
    return module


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
