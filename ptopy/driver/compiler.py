"""One compile, from a source to C++, to a folder of units, or to lowered IR."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib import import_module

from xdsl.dialects.builtin import ModuleOp

from ptopy.backend.cpp.symbols import spelling_of
from ptopy.backend.cpp.unit import emit_cpp
from ptopy.diagnostics import Source, error
from ptopy.dialects.pto.functions import children_of, functions_in
from ptopy.dialects.pto.marks import BACKEND, VPTO, own_backend
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.properties import STRING
from ptopy.dialects.utils.traversal import ops_in
from ptopy.driver.ir_outputs import IR_OUTPUTS
from ptopy.driver.observers import PLAIN, Style
from ptopy.driver.units import folder_of, named_units, translation_unit
from ptopy.passes import pipeline
from ptopy.passes.base import PassContext
from ptopy.passes.manager import Observer, PipelineStep, run_steps, steps_named
from ptopy.passes.peer_lookup import PeerPolicy, resolve_peers
from ptopy.passes.split_containers.backends import common_backend
from ptopy.passes.split_containers.symbols import is_exported
from ptopy.syntax import parse_source

Files = dict[str, str]  # the text of each file of a folder, by its name
_LLVM_IR = "ptopy.driver.llvm_ir"  # it brings every micro-op


@contextmanager
def stage(name: str, observers: Sequence[Observer]) -> Iterator[None]:
    """Tell the observers of a stage that is not a pass."""
    for observer in observers:
        observer.before(name, None)
    yield
    for observer in reversed(observers):
        observer.after(name, None)


def read_module(source: Source, ctx: PassContext, observers: Sequence[Observer] = ()) -> ModuleOp:
    with stage("parse and verify", observers):
        policies = ctx.options.policies_of(PeerPolicy)  # they may accept a peer that the verifier would not
        return parse_source(
            source,
            ctx.options.arch,
            link=partial(resolve_peers, policies=policies) if policies else None,
            waived=ctx.options.waived,
            allow_unregistered=ctx.options.allow_unregistered,
        )


def compile_source(source: Source, ctx: PassContext, observers: Sequence[Observer] = ()) -> str:
    """One translation unit."""
    return print_cpp(_lowered(source, ctx, observers), ctx, observers)


def compile_units(source: Source, ctx: PassContext, observers: Sequence[Observer] = ()) -> str | Files:
    """The files of a folder, or one translation unit for a module that is plain C++."""
    module = _lowered(source, ctx, observers)
    if not children_of(module) and (ctx.options.backend or own_backend(module)) != VPTO:
        return print_cpp(module, ctx, observers)
    run_steps(steps_named(pipeline.splitting(module, ctx.options)), module, ctx, observers)
    units, expanded, llvm_ir = named_units(module), {}, {}
    if any(own_backend(unit) == VPTO and arch_of(unit).is_a5 for unit in units.values()):
        with stage("emit LLVM IR", observers):
            expanded, llvm_ir = import_module("ptopy.driver.vpto_units").finish(module, units, ctx)
    with stage("emit C++", observers):
        return folder_of(units, expanded, llvm_ir, ctx.options.line_directives)


def print_cpp(module: ModuleOp, ctx: PassContext, observers: Sequence[Observer] = ()) -> str:
    """A lowered module as one translation unit."""
    split = pipeline.splitting(module, ctx.options)
    run_steps(steps_named(split), module, ctx, observers)
    for function in functions_in(module, declarations=True):
        name = function.sym_name.data
        if (is_exported(function) or function.is_declaration) and spelling_of(name) != name:
            ctx.warn(
                function, f"is linked by the name '{name}', but C++ has to call it '{spelling_of(name)}'"
            )
    with stage("emit C++", observers):
        return (translation_unit if split else emit_cpp)(module, ctx.options.line_directives)


def _lowered(source: Source, ctx: PassContext, observers: Sequence[Observer]) -> ModuleOp:
    module = read_module(source, ctx, observers)
    lower(module, ctx, observers)
    return module


def lower(module: ModuleOp, ctx: PassContext, observers: Sequence[Observer] = ()) -> None:
    """The whole pipeline, in place, on a module that has been verified."""
    run_passes([*pipeline.lowering(ctx.options), *pipeline.finishing(ctx.options)], module, ctx, observers)


def compile_to_ir(
    source: Source, ctx: PassContext, flag: str, observers: Sequence[Observer] = (), *, style: Style = PLAIN
) -> str:
    """What one of `IR_OUTPUTS` prints. A container stays whole."""
    module = read_module(source, ctx, observers)
    run_passes([*pipeline.lowering(ctx.options), *_passes_for(flag, module, ctx)], module, ctx, observers)
    if (form := IR_OUTPUTS[flag].llvm) is None:
        return style.text(module)
    with stage("emit LLVM IR", observers):
        llvm = import_module(_LLVM_IR)
        return (
            str(llvm.llvm_ir(module, ctx)) if form == "text" else style.text(llvm.llvm_dialect(module, ctx))
        )


def _passes_for(flag: str, module: ModuleOp, ctx: PassContext) -> Sequence[str]:
    """Check that the backend can give this output, and write the backend on the module."""
    output, backend = IR_OUTPUTS[flag], common_backend(module, ctx.options)
    if output.is_for_vpto and backend != VPTO:
        found = f"the backend is {backend}" if backend else "the children's backends differ"
        problem = error(f"{flag} is one of the VPTO-specific flags, but {found}")
        raise problem.note("choose the backend with --pto-backend=vpto")
    if output.passes is None:
        problem = error(f"{flag} asks for {output.meaning}, which only PTOAS can make")
        raise problem.note("--out-dir writes units that PTOAS can compile")
    if backend is not None:
        overridden = [op for op in ops_in(module.body.block) if isinstance(op, ModuleOp) and own_backend(op)]
        for each in (module, *overridden) if output.is_for_vpto else (module,):
            each.attributes[BACKEND] = STRING.wrap(backend)
    return output.passes


def run_pipeline(
    steps: Sequence[PipelineStep], module: ModuleOp, ctx: PassContext, observers: Sequence[Observer]
) -> None:
    """What `--optimize` makes is proved, once it has its sync."""
    is_proved = ctx.options.optimize and any(step.pass_.name in pipeline.SYNC_PASSES for step in steps)
    run = import_module("ptopy.driver.optimizing").run_proved if is_proved else run_steps  # with the solver
    run(steps, module, ctx, observers)


def run_passes(passes: list[str], module: ModuleOp, ctx: PassContext, observers: Sequence[Observer]) -> None:
    passes = pipeline.needed(pipeline.arranged(passes, ctx.options), module)
    run_pipeline(steps_named(passes, ctx.options), module, ctx, observers)
    if ctx.options.verify_sync:
        with stage("verify sync", observers):
            import_module("ptopy.driver.verify_sync").verify_sync(module, ctx)  # it brings NumPy
    if ctx.options.prove_sync:
        with stage("prove sync", observers):
            import_module("ptopy.driver.prove_sync").prove_sync(module, ctx)  # it brings the solver
