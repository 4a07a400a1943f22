"""What each unit offers to the others and asks of them, and the checks that a linker could not make."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.dialects.builtin import SymbolRefAttr
from xdsl.ir import Region

from ptopy.diagnostics import CompileError
from ptopy.dialects.builtin import Module
from ptopy.dialects.func import Call, Func, Return
from ptopy.dialects.functions import ENTRY_MARKERS, callee_of, is_entry, is_private
from ptopy.dialects.pto.marks import LOGICAL_NAME, VISIBILITY, text_attribute
from ptopy.dialects.pto.sections import own_kind, running_core
from ptopy.ir import STRING, append, insert_before, name_of, new_block, set_name, text_of, walk
from ptopy.target import Core


def members_of(unit: Module) -> list[Func]:
    return [op for op in unit.members if isinstance(op, Func)]


def is_exported(function: Func) -> bool:
    """Whether other objects can link to it by its name."""
    is_external = not is_private(function) and text_attribute(function, VISIBILITY) == "external"
    return not function.is_declaration and (is_entry(function) or is_external)


def imports_of(unit: Module) -> list[Func]:
    """The declarations that the unit calls."""
    called = dict.fromkeys(callee_of(op) for op in walk(unit) if isinstance(op, Call))
    return [function for function in called if function.is_declaration]


def fresh_symbol(wanted: str, taken: set[str]) -> str:
    """A symbol that is not taken, and now is."""
    symbol, suffix = wanted, 0
    while symbol in taken:
        suffix += 1
        symbol = f"{wanted}_{suffix}"
    taken.add(symbol)
    return symbol


def rename(unit: Module, symbols: dict[str, str]) -> None:
    """Give functions new symbols, and have the ops that name them follow."""
    for op in walk(unit) if symbols else ():
        for key, stored in list(op.properties.items()):
            if isinstance(stored, SymbolRefAttr) and stored.root_reference.data in symbols:
                op.properties[key] = SymbolRefAttr(symbols[stored.root_reference.data])
        if isinstance(op, Func) and op.symbol in symbols:
            op.properties["sym_name"] = STRING.wrap(symbols[op.symbol])


def make_local(function: Func) -> None:
    function.properties["sym_visibility"] = STRING.wrap("private")
    for mark in (*ENTRY_MARKERS, VISIBILITY, LOGICAL_NAME):
        function.attributes.pop(mark, None)


def forwarder(like: Func, callees: Sequence[str]) -> Func:
    """A function with the symbol and marks of `like`, which calls these and returns what the last gives."""
    block = new_block(like.input_types)
    for argument, original in zip(block.args, like.entry_block.args, strict=True):
        set_name(argument, name_of(original))
    calls = [
        Call.make(arguments=list(block.args), outputs=list(like.output_types), callee=c) for c in callees
    ]
    for op in (*calls, Return.make(values=list(calls[-1].results))):
        append(block, op.located_at(like))
    made = Func.create(properties=like.properties, attributes=like.attributes, regions=[Region(block)])
    return made.located_at(like)


def add_logical_wrappers(unit: Module) -> None:
    """Move each body under its logical name, and leave a call to it under the symbol."""
    functions = members_of(unit)
    taken = {function.symbol for function in functions}
    owners: dict[str, Func] = {}
    for function in functions:
        logical = text_attribute(function, LOGICAL_NAME)
        if logical is None or function.is_declaration or is_private(function) or own_kind(function):
            continue
        if owners.setdefault(logical, function) is not function:
            problem = function.error(f"makes an ambiguous in-child logical reference '@{logical}'")
            raise problem.note("this function has the same logical name", owners[logical].where)
        if logical != function.symbol:
            symbol = fresh_symbol(logical, taken)
            insert_before(function, forwarder(function, [symbol]))
            function.properties["sym_name"] = STRING.wrap(symbol)
            make_local(function)


def check_exports(units: Sequence[Module]) -> None:
    """A name is exported once, or once for each kind of core as the two halves of a kernel."""
    exported: dict[str, list[Func]] = {}
    for function in filter(is_exported, (each for unit in units for each in members_of(unit))):
        for other in exported.setdefault(function.symbol, []):
            if {running_core(function), running_core(other)} != set(Core):
                problem = function.error(f"exports '{function.symbol}', which another child exports too")
                raise problem.note("the other is here", other.where)
            if function.function_type != other.function_type or is_entry(function) != is_entry(other):
                problem = function.error(
                    f"and the other half of '{function.symbol}' disagree on host stub signature"
                )
                raise problem.note("the other half is here", other.where)
        exported[function.symbol].append(function)


def check_imports(units: Sequence[Module], *, whole_program: bool) -> None:
    named: dict[str, list[Func]] = {}
    for function in (each for unit in units for each in members_of(unit)):
        named.setdefault(function.symbol, []).append(function)
    for declaration in (each for unit in units for each in imports_of(unit)):
        namesakes = named[declaration.symbol]
        for other in namesakes:
            if not is_private(other) or other.is_declaration or is_entry(other):
                _check_agreement(declaration, other)
        definitions = [each for each in namesakes if not each.is_declaration]
        public = [each for each in definitions if not is_private(each)]
        if len(public) > 1:  # the caller was planned and synchronised around one of them
            problem = declaration.error(
                f"is an ambiguous cross-child function reference to '{declaration.symbol}'"
            )
            for each in public:
                problem.note("a child defines it here", each.where)
            raise problem
        if any(map(is_exported, definitions)):
            continue
        if whole_program:
            raise _unresolved(declaration, definitions)
        for definition in public:  # one job compiles both sides, so the call can be made to link
            definition.attributes[VISIBILITY] = STRING.wrap("external")


def _check_agreement(declaration: Func, other: Func) -> None:
    if is_entry(other):
        problem = declaration.error(f"declares the entry '{other.symbol}', which only the host can call")
        raise problem.note("it is defined here", other.where)
    if other.function_type != declaration.function_type:
        ours, theirs = text_of(declaration.function_type), text_of(other.function_type)
        problem = declaration.error(
            f"declares '{other.symbol}' as {ours}, but another child has it as {theirs}"
        )
        raise problem.note("the other is here", other.where)


def _unresolved(declaration: Func, definitions: Sequence[Func]) -> CompileError:
    problem = declaration.error(
        f"is an unresolved cross-child function reference: no child exports '{declaration.symbol}'"
    )
    for each in definitions:
        mend = "make it public and " * is_private(each) + f'mark it {VISIBILITY} = "external"'
        problem.note(f"this one is not visible outside its child: {mend}", each.where)
    return problem
