"""Traces an entry and its callees, and puts their functions together as a module or a container."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import zip_longest
from types import SimpleNamespace
from typing import Any, NamedTuple

from xdsl.dialects.builtin import ModuleOp, StringAttr, UnitAttr
from xdsl.dialects.func import CallOp, FuncOp

from ptopy.backend.cpp.names import identifier
from ptopy.dialects.pto.launch import GetSubblockIdxOp
from ptopy.dialects.pto.marks import BACKEND, EMITC, SUBKERNEL, SUBKERNEL_CORES, VISIBILITY, set_grid
from ptopy.dialects.pto.multi_tiles import MultiTileBufType
from ptopy.dialects.pto.reservations import ImportReservedBufferOp
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.utils.arch import ARCH_ATTRIBUTE
from ptopy.dialects.utils.locations import located_at, op_error
from ptopy.dialects.utils.properties import STRING
from ptopy.dialects.utils.traits import is_removable
from ptopy.dialects.utils.traversal import ops_of, walk
from ptopy.dialects.verifier import verify
from ptopy.lang.allocation import poison_blanks
from ptopy.lang.channels import Channels
from ptopy.lang.control import Unentered
from ptopy.lang.copies import Loads
from ptopy.lang.cores import Work, tidy
from ptopy.lang.handover import Handovers
from ptopy.lang.indexing import most
from ptopy.lang.lanes import lanes
from ptopy.lang.launch import Launch, Requests, known
from ptopy.lang.parameters import parameters_of
from ptopy.lang.placement import Choices, Retrace, unsteady
from ptopy.lang.places import Place, at_place, described, mistake
from ptopy.lang.products import Products
from ptopy.lang.python_state import rebinding_of
from ptopy.lang.scalars import Scalar
from ptopy.lang.signature import Binding, In, Out, Signature
from ptopy.lang.tensors import Tensor, Written
from ptopy.lang.tiles import Array, Blanks, current, on_vector
from ptopy.lang.tracer import Body, Tracer, Value, add, scope, tracer
from ptopy.target import ARCHS, Core

_MOST_TRACES = 64


class Definition:
    """A decorated Python function. `role` is "entry", "module" or a key of `SUBKERNEL_CORES`."""

    def __init__(
        self, function: Callable[..., Any], role: str, target: str | None, backend: str | None
    ) -> None:
        if not hasattr(function, "__code__"):
            raise mistake(
                f"expected a function to decorate, got {described(function)}", "options go by keyword"
            )
        self.function = function
        self.role = role
        self.target = target
        self.backend = backend
        self.place = Place(function.__code__.co_filename, function.__code__.co_firstlineno)
        self.signature = Signature(function, self.place, needs_types=role == "entry")
        self.symbol = identifier(function.__name__)
        self.around: Callable[[], AbstractContextManager[object]] = nullcontext

    def run(self, arguments: Sequence[object], keywords: Mapping[str, object]) -> None:
        with self.around():
            result = self.function(*arguments, **keywords)
        if result is not None:
            mend = (
                "write results into a pto.Out tensor"
                if self.role == "entry"
                else "pass it what to write into"
            )
            raise mistake(f"{self.function.__name__} is a kernel, so it returns nothing", mend, self.place)


class Symbols:
    """The functions of one trace: their names, their cores, and the unit that each belongs to."""

    def __init__(self) -> None:
        self.cores: dict[str, set[Core]] = {}
        self.units: dict[Body, list[FuncOp]] = {}
        self.open: list[Definition] = []

    def fresh(self, wanted: str) -> str:
        symbol, count = wanted, 1
        while symbol in self.cores:
            symbol, count = f"{wanted}_{count}", count + 1
        self.cores[symbol] = set()
        return symbol

    def finish(self, body: Body) -> None:
        function, home = body.function, body
        tracer().part(Products).remove_repeated(function)
        if tracer().is_simulated:
            poison_blanks(function)
        work = Work(function, tracer().arch, self.cores)
        self.cores[function.sym_name.data] = work.all
        if body.role in SUBKERNEL_CORES:
            self._finish_subkernel(body, work)
            halves = []
        else:
            is_unshared = body.role == "entry" and len(work.all) > 1 and lanes().is_unshared
            if is_unshared:
                lanes().warn_of_meetings()
            names = {core: self.fresh(f"{function.sym_name.data}_{core}") for core in Core}
            halves = work.settle(names, has_one_lane=is_unshared)
        while home.role in SUBKERNEL_CORES and home.caller is not None:
            home = home.caller
        self.units.setdefault(home, []).extend([*halves, function])

    def _finish_subkernel(self, body: Body, work: Work) -> None:
        core = SUBKERNEL_CORES[body.role]
        for op in walk(body.function):
            if (needed := work.core_of(op)) not in (None, core) and not is_removable(op):
                raise op_error(op, f"is {needed} work, which a {body.role} subkernel cannot hold")
        self.cores[body.function.sym_name.data] = {core}
        body.function.sym_visibility = StringAttr("private")
        body.function.attributes[SUBKERNEL] = STRING.wrap(body.role)
        tidy(body.function)


def trace_call(callee: Definition, arguments: Sequence[object], keywords: Mapping[str, object]) -> None:
    """A call from one kernel to a module or a subkernel, which is traced anew for these arguments."""
    trace, symbols, signature = tracer(), tracer().part(Symbols), callee.signature
    caller = trace.scope.body
    if callee.role == "entry":
        raise mistake(f"{signature.name} is an entry, which only the host can start", "give it entry=False")
    if callee in symbols.open:
        raise mistake(f"{signature.name} calls itself, and a kernel cannot recurse")
    if callee.target is not None and ARCHS[callee.target] is not trace.arch:
        raise mistake(f"{signature.name} is for {callee.target}, but its caller is for {trace.arch.name}")
    if callee.role == "module" and caller.role in SUBKERNEL_CORES:
        raise mistake(f"a {caller.role} subkernel cannot call a kernel module")
    arguments = [_passed(each, callee) for each in arguments]
    keywords = {name: _passed(each, callee) for name, each in keywords.items()}
    try:
        passed = signature.python.bind(*arguments, **keywords).arguments
    except TypeError as problem:
        raise mistake(f"cannot call {signature.name}: {problem}") from None
    if any(isinstance(each, In) for each in signature.declared.values()):
        largest = {name: _largest(value, signature, name) for name, value in passed.items()}
        keywords = {**keywords, **signature.bind((), largest).constants}
    body = Body(
        symbols.fresh(callee.symbol), callee.place, caller, callee.role, callee.backend or caller.backend
    )
    symbols.open.append(callee)
    with scope("call", body.function.body.blocks[0], body):
        with lanes().in_step(0):
            for value in passed.values():  # so that the parameters keep their order
                if isinstance(value, Tensor | Value):
                    (value.pointer if isinstance(value, Tensor) else value).ir()
        callee.run(arguments, keywords)
    body.complete(callee.place)
    symbols.open.pop()
    if callee.role == "module" and any(
        isinstance(value.type, TileBufType | MultiTileBufType) for value in body.captured
    ):
        raise mistake(
            f"{signature.name} is a kernel module, so it cannot use its caller's tiles",
            "a plain function or a pto.subkernel can",
        )
    symbols.finish(body)
    add(CallOp(body.function.sym_name.data, list(body.captured), ()))


def _passed(argument: object, callee: Definition) -> object:
    if isinstance(argument, Scalar):
        return argument.now()
    return on_vector(argument) if SUBKERNEL_CORES.get(callee.role) is Core.VECTOR else current(argument)


def _largest(argument: object, signature: Signature, name: str) -> Any:
    """An annotation is held against the most that a clipped slice can be. A dynamic size takes any."""
    if not isinstance(argument, Tensor | Array) or not isinstance(
        declared := signature.declared.get(name), In
    ):
        return argument
    shape = [
        None if size in signature.dynamic else max(most(extent), 1)
        for size, extent in zip_longest(declared.shape[: len(argument.shape)], argument.shape)
    ]
    return SimpleNamespace(dtype=argument.dtype, shape=shape)


def _check_outputs(kernel: Definition) -> None:
    for name, declared in kernel.signature.declared.items():
        is_unwritten = isinstance(declared, Out) and name not in tracer().part(Written)
        if is_unwritten and (place := rebinding_of(kernel.function.__code__, name)):
            raise mistake(
                f"this rebinds the name '{name}', and the tensor is never written",
                f"to store a tile, write {name}[...] = tile",
                place,
            )


class Traced(NamedTuple):
    module: ModuleOp
    launch: Launch
    has_blanks: bool  # a tile starts with no contents


def _run(kernel: Definition, binding: Binding) -> None:
    trace = tracer()
    trace.part(Symbols).fresh(kernel.symbol)
    trace.part(Symbols).open.append(kernel)
    kernel.run(parameters_of(kernel.signature, binding, kernel.place), binding.constants)
    with at_place(kernel.place):
        trace.part(Requests).open_loops.close()
        trace.part(Handovers).finish()
    trace.close(trace.root)
    trace.part(Unentered).check()
    _check_outputs(kernel)
    if choices := trace.part(Loads).choices():
        raise Retrace(choices)
    for problem in lanes().problems:
        raise problem


def _settled(kernel: Definition, binding: Binding, may_lead: bool, is_simulated: bool) -> Tracer:
    """A trace that shows no better place for a tile, and that has followed the plan which it calls for."""
    choices, plan = Choices(), None
    for _ in range(_MOST_TRACES):
        entry = Body(kernel.symbol, kernel.place, None, kernel.role, kernel.backend or EMITC)
        trace = Tracer(ARCHS[kernel.target or "a3"], entry, is_simulated=is_simulated)
        with trace.active():
            trace.part(Choices).update(choices)
            if plan is not None:
                trace.part(Handovers).follow(plan)
            try:
                _run(kernel, binding)
            except Retrace as again:
                choices.update(again.choices)
                plan = None
                continue
            if (wanted := trace.part(Handovers).plan(may_lead=may_lead)) == plan:
                entry.complete(kernel.place)
                if kernel.role == "entry":
                    entry.function.attributes["pto.entry"] = UnitAttr()
                trace.part(Symbols).finish(entry)
                return trace
        if plan is not None:
            break
        plan = wanted
    raise unsteady(kernel.place)


def trace_entry(kernel: Definition, binding: Binding, *, may_lead: bool, is_simulated: bool) -> Traced:
    """`may_lead`: the optimiser will run. `is_simulated`: the IR is only for a run."""
    trace = _settled(kernel, binding, may_lead, is_simulated)
    symbols = trace.part(Symbols)
    functions = [function for unit in symbols.units.values() for function in unit]
    if kernel.role == "entry" and Core.CUBE not in symbols.cores[kernel.symbol]:
        for op in (op for function in functions for op in walk(function) if isinstance(op, GetSubblockIdxOp)):
            raise op_error(
                op,
                "asks for the lane, but a kernel with no Cube work has one Vector core in a block",
                "share the work out with pto.grid",
            )
    requests: Requests = trace.part(Requests)
    if isinstance(requests.blocks, int) and requests.blocks > 1:
        set_grid(trace.entry.function, known(requests.grid))
    for queue in trace.part(Channels).fifos:
        queue.connect(functions)
    module = _module_of(symbols.units, {function.sym_name.data: function for function in functions})
    module.attributes[ARCH_ATTRIBUTE] = STRING.wrap(kernel.target or "a3")
    kernel.place.mark(module)
    verify(module)
    return Traced(module, requests.launch(), bool(trace.part(Blanks)))


def _module_of(units: Mapping[Body, list[FuncOp]], functions: Mapping[str, FuncOp]) -> ModuleOp:
    """One module, or a container with a child for the entry and for each kernel module."""
    children = []
    peers = {
        op.peer_func.root_reference.data
        for each in functions.values()
        for op in ops_of(each, ImportReservedBufferOp)
    }
    for body, members in units.items():
        called = dict.fromkeys(
            op.callee.root_reference.data for each in members for op in walk(each) if isinstance(op, CallOp)
        )
        imports = [
            located_at(
                FuncOp.external(symbol, functions[symbol].function_type.inputs.data, ()), functions[symbol]
            )
            for symbol in called
            if functions[symbol] not in members
        ]
        child = located_at(ModuleOp([*imports, *members]), body.function)
        if body.role == "module":
            body.function.attributes[VISIBILITY] = STRING.wrap("external")
        if len(units) > 1 or body.backend != EMITC:
            child.attributes[BACKEND] = STRING.wrap(body.backend)
        for function in members if len(units) > 1 else ():
            if function.sym_name.data in peers:  # a sibling finds only public functions
                function.sym_visibility = None
        children.append(child)
    return children[0] if len(children) == 1 else ModuleOp(children)
