"""A translation unit: its includes, its aliases, and its functions with callees first."""

from __future__ import annotations

from ptopy.cpp.names import identifier, is_reserved
from ptopy.dialects.builtin import Module
from ptopy.dialects.func import Call, Func
from ptopy.emit.function import FunctionPrinter
from ptopy.ir import Op

_HEADER = '#include "pto/pto-inst.hpp"\nusing namespace pto;'


def emit_cpp(module: Module) -> str:
    functions = _functions(module)
    preamble: dict[str, str] = {}
    symbols = _symbols(functions)
    printers = {function: FunctionPrinter(function, preamble, symbols) for function in functions}
    declarations = [function for function in functions if function.is_declaration]
    texts = [printers[function].text() for function in (*declarations, *_callees_first(printers))]
    aliases = "\n".join(text for text in preamble.values() if "\n" not in text)
    helpers = [text for text in preamble.values() if "\n" in text]
    return "\n\n".join(filter(None, [_HEADER, aliases, *helpers, *texts])) + "\n"


def _functions(module: Module) -> list[Func]:
    found = []
    for op in module.members:
        if isinstance(op, Module):
            found += _functions(op)
        elif isinstance(op, Func):
            found.append(op)
        else:
            raise op.error("has no C++ form outside a function", "move it into a func.func")
    return found


def _symbols(functions: list[Func]) -> dict[str, str]:
    """Functions keep their names, since other code links to them, unless C++ cannot spell one."""
    symbols: dict[str, str] = {}
    taken = {function.symbol for function in functions}
    defined: dict[str, Op] = {}
    for function in functions:
        if not function.is_declaration and defined.setdefault(function.symbol, function) is not function:
            problem = function.error(f"defines '{function.symbol}' a second time in one translation unit")
            raise problem.note("the first is here", defined[function.symbol].where)
        if function.symbol not in symbols:
            name = identifier(function.symbol)
            while is_reserved(name) or (name != function.symbol and name in taken):
                name += "_"
            symbols[function.symbol] = name
            taken.add(name)
    return symbols


def _callees_first(printers: dict[Func, FunctionPrinter]) -> list[Func]:
    ordered: dict[Func, None] = {}
    for root in printers:
        path = {} if root.is_declaration or root in ordered else {root: iter(printers[root].cpp.ops)}
        while path:
            rest = next(reversed(path.values()))
            call = next((op for op in rest if isinstance(op, Call)), None)
            if call is None:
                ordered[path.popitem()[0]] = None
            elif (callee := call.target()) in path:
                cycle = " -> ".join(f.symbol for f in (*list(path)[list(path).index(callee) :], callee))
                raise call.error(f"closes the cycle {cycle}, and the NPU has no recursive function calls")
            elif not callee.is_declaration and callee not in ordered:
                path[callee] = iter(printers[callee].cpp.ops)
    return list(ordered)
