"""What is asked of functions and calls: their linkage, and how one finds another."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Operation

from ptopy.dialects.pto.marks import LOGICAL_NAME, text_attribute
from ptopy.dialects.pto.sections import running_core
from ptopy.dialects.utils.locations import op_error
from ptopy.dialects.utils.properties import unwrap
from ptopy.dialects.utils.traversal import ops_in, ops_of, ops_under, parent_of
from ptopy.target import Core

ENTRY_MARKERS = ("pto.entry", "pto.kernel", "hacc.entry", "pto.aicore")


def is_entry(function: FuncOp) -> bool:
    return any(marker in function.attributes for marker in ENTRY_MARKERS)


def is_private(function: FuncOp) -> bool:
    return unwrap(function.sym_visibility) == "private"


def callee_of(call: CallOp) -> FuncOp:
    """The function of the call's own module that it names, which may be a declaration."""
    module = parent_of(call, ModuleOp)
    found = module and find_function(module, call.callee.root_reference.data)
    if not found:
        raise op_error(
            call,
            f"'{call.callee.root_reference.data}' does not reference a valid function",
            "declare it in this module",
        )
    return found


def children_of(module: ModuleOp) -> list[ModuleOp]:
    return [op for op in ops_under(module) if type(op) is ModuleOp]


def functions_in(module: ModuleOp, *, declarations: bool = False) -> list[FuncOp]:
    """The definitions in a module and in the modules nested in it."""
    found: list[FuncOp] = []
    for op in ops_under(module):
        if isinstance(op, FuncOp):
            if declarations or op.regions[0].first_block is not None:
                found.append(op)
        elif isinstance(op, ModuleOp):
            found += functions_in(op, declarations=declarations)
    return found


def callees_of(function: FuncOp) -> list[FuncOp]:
    """The definition behind each of its calls, in text order."""
    return [definition_of(callee_of(call)) for call in ops_of(function, CallOp)]


def reachable(start: FuncOp, onward: Callable[[FuncOp], Iterable[FuncOp]]) -> list[FuncOp]:
    """`start`, and then the functions that `onward` leads to from it, nearest first."""
    reached, seen = [start], {start}
    for function in reached:
        for other in onward(function):
            if other not in seen:
                seen.add(other)
                reached.append(other)
    return reached


def owner(op: Operation) -> FuncOp:
    """The function that `op` stands in."""
    function = parent_of(op, FuncOp)
    if function is None:
        raise op_error(op, "must stand in a function")
    return function


def find_function(module: ModuleOp, symbol: str) -> FuncOp | None:
    """The module's own function of this name."""
    table: dict[str, FuncOp] = vars(module).get("_functions", {})
    found = table.get(symbol)
    if (
        found is None or found.parent_op() is not module or found.sym_name.data != symbol
    ):  # the table is out of date
        table = vars(module)["_functions"] = {
            op.sym_name.data: op for op in ops_in(module.body.block) if isinstance(op, FuncOp)
        }
        found = table.get(symbol)
    return found


_indexes: ContextVar[dict[ModuleOp, dict[str, list[FuncOp]]] | None] = ContextVar("indexes", default=None)


@contextmanager
def functions_fixed() -> Iterator[None]:
    """A promise that no function is added, removed or renamed in the block, so look-ups may use an index."""
    token = _indexes.set({})
    try:
        yield
    finally:
        _indexes.reset(token)


def functions_named(root: ModuleOp, name: str) -> list[FuncOp]:
    """The definitions under `root` with this symbol or logical name, in text order."""
    indexes = _indexes.get()
    indexes = {} if indexes is None else indexes
    if root not in indexes:
        indexes[root] = functions_by_name(root)
    return indexes[root].get(name, [])


def functions_by_name(root: ModuleOp) -> dict[str, list[FuncOp]]:
    index: dict[str, list[FuncOp]] = {}
    for function in functions_in(root):
        # A front end gives the logical name. Nothing is read into the spelling of a symbol.
        symbol = function.sym_name.data
        for each in {symbol, text_attribute(function, LOGICAL_NAME) or symbol}:
            index.setdefault(each, []).append(function)
    return index


def definition_of(function: FuncOp) -> FuncOp:
    """The public function of another child that a declaration stands for, or else `function` itself."""
    root = function.get_toplevel_object() if function.is_declaration else None
    if not isinstance(root, ModuleOp):
        return function
    public = _public_namesakes(root, function)
    core = running_core(function.parent_op()) if len(public) > 1 else None
    return next((half for half in public if running_core(half) is core), public[0] if public else function)


def _public_namesakes(root: ModuleOp, function: FuncOp) -> list[FuncOp]:
    namesakes = functions_named(root, function.sym_name.data)
    return [each for each in namesakes if each.sym_name == function.sym_name and not is_private(each)]


def halves_of(function: FuncOp) -> list[FuncOp]:
    """It and its other half, if a Vector and a Cube child both define it in public. Or else it alone."""
    root = function.get_toplevel_object()
    public = _public_namesakes(root, function) if isinstance(root, ModuleOp) else []
    is_split = len(public) == 2 and function in public and set(map(running_core, public)) == set(Core)
    return public if is_split else [function]
