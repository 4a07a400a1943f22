"""A translation unit: its includes, its aliases, and its functions with callees first."""

from collections.abc import Iterator

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import CallOp, FuncOp

from ptopy.backend.cpp.function import FunctionPrinter
from ptopy.backend.cpp.line_directives import LocatedWriter
from ptopy.backend.cpp.symbols import symbol_names
from ptopy.backend.cpp.writer import Writer
from ptopy.dialects.pto.functions import callee_of
from ptopy.dialects.pto.handles import handles_fixed
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.by_class import among
from ptopy.dialects.utils.locations import op_error
from ptopy.dialects.utils.traversal import ops_in

_HEADER = '#include "pto/pto-inst.hpp"\nusing namespace pto;'


@handles_fixed()
def emit_cpp(module: ModuleOp, line_directives: bool = False) -> str:
    functions = _functions(module)
    preamble: dict[str, str] = {}
    symbols = symbol_names(functions)
    writer = LocatedWriter if line_directives else Writer
    printers = {
        function: FunctionPrinter(function, writer(function, arch_of(function), preamble, symbols))
        for function in functions
    }
    declarations = [function for function in functions if function.is_declaration]
    texts = [printers[function].text() for function in (*declarations, *_callees_first(printers))]
    aliases = "\n".join(text for text in preamble.values() if "\n" not in text)
    helpers = [text for text in preamble.values() if "\n" in text]
    return "\n\n".join(filter(None, [_HEADER, aliases, *helpers, *texts])) + "\n"


def _functions(module: ModuleOp) -> list[FuncOp]:
    found = []
    for op in ops_in(module.body.block):
        if isinstance(op, ModuleOp):
            found += _functions(op)
        elif isinstance(op, FuncOp):
            found.append(op)
        else:
            raise op_error(op, "has no C++ form outside a function", "move it into a func.func")
    return found


def _callees_first(printers: dict[FuncOp, FunctionPrinter]) -> list[FuncOp]:
    def calls_in(function: FuncOp) -> Iterator[CallOp]:
        return iter(among(printers[function].cpp.ops, CallOp))

    ordered: dict[FuncOp, None] = {}
    for root in printers:
        path = {} if root.is_declaration or root in ordered else {root: calls_in(root)}
        while path:
            call = next(next(reversed(path.values())), None)
            if call is None:
                ordered[path.popitem()[0]] = None
            elif (callee := callee_of(call)) in path:
                cycle = " -> ".join(
                    f.sym_name.data for f in (*list(path)[list(path).index(callee) :], callee)
                )
                raise op_error(call, f"closes the cycle {cycle}, and the NPU has no recursive function calls")
            elif not callee.is_declaration and callee not in ordered:
                path[callee] = calls_in(callee)
    return list(ordered)
