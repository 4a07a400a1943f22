"""What is asked of functions and calls: their linkage, and how one finds another."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from ptopy.dialects.builtin import Module
from ptopy.dialects.func import Call, Func
from ptopy.ir import Op, parent_of, walk
from ptopy.ir.edit import OpT

ENTRY_MARKERS = ("pto.entry", "pto.kernel", "hacc.entry", "pto.aicore")


def is_entry(function: Func) -> bool:
    return any(marker in function.attributes for marker in ENTRY_MARKERS)


def is_private(function: Func) -> bool:
    return function.visibility == "private"


def callee_of(call: Call) -> Func:
    """The function of the call's own module that it names, which may be a declaration."""
    module = parent_of(call, Module)
    found = module and find_function(module, call.callee)
    if not found:
        raise call.error(f"'{call.callee}' does not reference a valid function", "declare it in this module")
    return found


def functions_in(module: Module) -> list[Func]:
    """The definitions in a module and in the modules nested in it."""
    found: list[Func] = []
    for op in module.members:
        if isinstance(op, Module):
            found += functions_in(op)
        elif isinstance(op, Func) and not op.is_declaration:
            found.append(op)
    return found


def callees_of(function: Func) -> list[Func]:
    """The definition behind each of its calls, in text order."""
    return [definition_of(callee_of(call)) for call in ops_of(function, Call)]


def reachable(start: Func, onward: Callable[[Func], Iterable[Func]]) -> list[Func]:
    """`start`, and then the functions that `onward` leads to from it, nearest first."""
    reached, seen = [start], {start}
    for function in reached:
        for other in onward(function):
            if other not in seen:
                seen.add(other)
                reached.append(other)
    return reached


def owner(op: Op) -> Func:
    """The function that `op` stands in."""
    function = parent_of(op, Func)
    if function is None:
        raise op.error("must stand in a function")
    return function


def ops_of(function: Func, kind: type[OpT]) -> list[OpT]:
    """The function's ops of one kind, in text order."""
    return [op for op in walk(function) if isinstance(op, kind)]


def find_function(module: Module, symbol: str) -> Func | None:
    """The module's own function of this name."""
    table: dict[str, Func] = vars(module).get("_functions", {})
    found = table.get(symbol)
    if found is None or found.enclosing is not module or found.symbol != symbol:  # the table is out of date
        table = vars(module)["_functions"] = {op.symbol: op for op in module.members if isinstance(op, Func)}
        found = table.get(symbol)
    return found


_indexes: ContextVar[dict[Hashable, dict[str, list[Func]]] | None] = ContextVar("indexes", default=None)


@contextmanager
def functions_fixed() -> Iterator[None]:
    """A promise that no function is added, removed or renamed in the block, so look-ups may use an index."""
    token = _indexes.set({})
    try:
        yield
    finally:
        _indexes.reset(token)


def _symbol_of(function: Func) -> Iterable[str]:
    return (function.symbol,)


def functions_named(
    root: Module, name: str, names_of: Callable[[Func], Iterable[str]] = _symbol_of
) -> list[Func]:
    """The definitions under `root` that go by this name, in text order."""
    indexes = _indexes.get()
    if indexes is None:
        return [function for function in functions_in(root) if name in names_of(function)]
    if (root, names_of) not in indexes:
        index = indexes[root, names_of] = {}
        for function in functions_in(root):
            for each in names_of(function):
                index.setdefault(each, []).append(function)
    return indexes[root, names_of].get(name, [])


def definition_of(function: Func) -> Func:
    """The public function of another child that a declaration stands for, or else `function` itself."""
    root = function.get_toplevel_object() if function.is_declaration else None
    if not isinstance(root, Module):
        return function
    return next((f for f in functions_named(root, function.symbol) if not is_private(f)), function)
