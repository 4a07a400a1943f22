"""Traces an entry and its callees, and puts their functions together as a module or a container."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from types import SimpleNamespace
from typing import Any

from xdsl.dialects.builtin import ModuleOp, StringAttr, UnitAttr
from xdsl.dialects.func import CallOp, FuncOp

from ptopy.backend.cpp.names import identifier
from ptopy.dialects.pto.launch import GetSubblockIdxOp
from ptopy.dialects.pto.marks import BACKEND, EMITC, SUBKERNEL, SUBKERNEL_CORES, VISIBILITY, set_grid
from ptopy.dialects.pto.multi_tiles import MultiTileBufType
from ptopy.dialects.pto.reservations import ImportReservedBufferOp
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.utils.arch import ARCH_ATTRIBUTE
from ptopy.dialects.utils.attributes import scalar_type
from ptopy.dialects.utils.locations import located_at, op_error
from ptopy.dialects.utils.properties import STRING
from ptopy.dialects.utils.traits import is_removable
from ptopy.dialects.utils.traversal import ops_of, walk
from ptopy.dialects.verifier import verify
from ptopy.lang import scalars
from ptopy.lang.channels import Channels
from ptopy.lang.control import Unentered
from ptopy.lang.cores import Work, remove_unused
from ptopy.lang.indexing import most
from ptopy.lang.launch import Launch, Parameter, Requests
from ptopy.lang.places import Place, described, mistake
from ptopy.lang.python_state import rebinding_of
from ptopy.lang.signature import Binding, In, Out, Signature
from ptopy.lang.tensors import Tensor, Written
from ptopy.lang.tiles import Tile
from ptopy.lang.tracer import Body, DeviceValue, Tracer, Value, add, scope, tracer
from ptopy.sim.dtypes import numpy_dtype
from ptopy.target import ARCHS, Core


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
        work = Work(function, tracer().arch, self.cores)
        self.cores[function.sym_name.data] = work.all
        if body.role in SUBKERNEL_CORES:
            self._finish_subkernel(body, work)
            halves = []
        else:
            halves = work.settle({core: self.fresh(f"{function.sym_name.data}_{core}") for core in Core})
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
        remove_unused(body.function)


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
    try:
        passed = signature.python.bind(*arguments, **keywords).arguments
    except TypeError as problem:
        raise mistake(f"cannot call {signature.name}: {problem}") from None
    if any(isinstance(each, In) for each in signature.declared.values()):
        largest = {name: _largest(value) for name, value in passed.items()}
        keywords = {**keywords, **signature.bind((), largest).constants}
    body = Body(
        symbols.fresh(callee.symbol), callee.place, caller, callee.role, callee.backend or caller.backend
    )
    symbols.open.append(callee)
    with scope("call", body.function.body.blocks[0], body):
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


def _largest(argument: object) -> Any:
    """An annotation is held against the most that a clipped slice can be."""
    if not isinstance(argument, Tensor | Tile):
        return argument
    return SimpleNamespace(dtype=argument.dtype, shape=[max(most(extent), 1) for extent in argument.shape])


def _parameter(name: str, declared: Any, binding: Binding) -> DeviceValue:
    requests = tracer().part(Requests)
    if isinstance(declared, In):
        pointer = requests.pointer(name, declared.role, declared.dtype, binding.shapes[name])
        return Tensor(pointer, name, binding.shapes[name], writable=declared.role == "out")
    if declared is None:
        raise mistake(f"'{name}' has no annotation, so this kernel module compiles only where it is called")
    requests.parameters.append(Parameter(name, "scalar", numpy_dtype(declared), ()))
    return scalars.wrap(tracer().entry.parameter(scalar_type(declared), name))


def _check_outputs(kernel: Definition) -> None:
    for name, declared in kernel.signature.declared.items():
        is_unwritten = isinstance(declared, Out) and name not in tracer().part(Written)
        if is_unwritten and (place := rebinding_of(kernel.function.__code__, name)):
            raise mistake(
                f"this rebinds the name '{name}', and the tensor is never written",
                f"to store a tile, write {name}[...] = tile",
                place,
            )


def trace_entry(kernel: Definition, binding: Binding) -> tuple[ModuleOp, Launch]:
    target = kernel.target or "a3"
    entry = Body(kernel.symbol, kernel.place, None, kernel.role, kernel.backend or EMITC)
    trace = Tracer(ARCHS[target], entry)
    symbols, requests = trace.part(Symbols), trace.part(Requests)
    with trace.active():
        symbols.fresh(kernel.symbol)
        symbols.open.append(kernel)
        kernel.run(
            [_parameter(*each, binding) for each in kernel.signature.declared.items()], binding.constants
        )
        trace.close(trace.root)
        trace.part(Unentered).check()
        _check_outputs(kernel)
        entry.complete(kernel.place)
        if kernel.role == "entry":
            entry.function.attributes["pto.entry"] = UnitAttr()
        symbols.finish(entry)
    functions = [function for unit in symbols.units.values() for function in unit]
    if kernel.role == "entry" and Core.CUBE not in symbols.cores[kernel.symbol]:
        for op in (op for function in functions for op in walk(function) if isinstance(op, GetSubblockIdxOp)):
            raise op_error(
                op,
                "asks for the lane, but a kernel with no Cube work has one Vector core in a block",
                "share the work out with pto.grid",
            )
    if requests.blocks > 1:
        set_grid(entry.function, requests.grid)
    for queue in trace.part(Channels).fifos:
        queue.connect(functions)
    module = _module_of(symbols.units, {function.sym_name.data: function for function in functions})
    module.attributes[ARCH_ATTRIBUTE] = STRING.wrap(target)
    kernel.place.mark(module)
    verify(module)
    return module, requests.launch()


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
