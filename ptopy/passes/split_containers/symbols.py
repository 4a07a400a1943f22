"""What each unit offers to the others and asks of them, and the checks that a linker could not make."""

from collections.abc import Sequence

from xdsl.dialects.builtin import ModuleOp, SymbolRefAttr
from xdsl.dialects.func import CallOp, FuncOp, ReturnOp
from xdsl.ir import Block, Region

from ptopy.diagnostics import CompileError
from ptopy.dialects.pto.functions import ENTRY_MARKERS, callee_of, halves_of, is_entry, is_private
from ptopy.dialects.pto.marks import LOGICAL_NAME, VISIBILITY, is_simt_entry, text_attribute
from ptopy.dialects.pto.sections import own_kind, running_core
from ptopy.dialects.utils.attributes import text_of
from ptopy.dialects.utils.editing import append, insert_before
from ptopy.dialects.utils.locations import located_at, op_error, place_of
from ptopy.dialects.utils.properties import STRING
from ptopy.dialects.utils.traversal import ops_in, walk
from ptopy.syntax.internals import set_name
from ptopy.target import Core


def members_of(unit: ModuleOp) -> list[FuncOp]:
    return [op for op in ops_in(unit.body.block) if isinstance(op, FuncOp)]


def is_exported(function: FuncOp) -> bool:
    """Whether other objects can link to it by its name."""
    is_external = not is_private(function) and text_attribute(function, VISIBILITY) == "external"
    return not function.is_declaration and (is_entry(function) or is_external)


def imports_of(unit: ModuleOp) -> list[FuncOp]:
    """The declarations that the unit calls."""
    called = dict.fromkeys(callee_of(op) for op in walk(unit) if isinstance(op, CallOp))
    return [function for function in called if function.is_declaration]


def fresh_symbol(wanted: str, taken: set[str]) -> str:
    """A symbol that is not taken, and now is."""
    symbol, suffix = wanted, 0
    while symbol in taken:
        suffix += 1
        symbol = f"{wanted}_{suffix}"
    taken.add(symbol)
    return symbol


def rename(unit: ModuleOp, symbols: dict[str, str]) -> None:
    """Give functions new symbols, and have the ops that name them follow."""
    for op in walk(unit) if symbols else ():
        for key, stored in list(op.properties.items()):
            if isinstance(stored, SymbolRefAttr) and stored.root_reference.data in symbols:
                op.properties[key] = SymbolRefAttr(symbols[stored.root_reference.data])
        if isinstance(op, FuncOp) and op.sym_name.data in symbols:
            op.properties["sym_name"] = STRING.wrap(symbols[op.sym_name.data])


def make_local(function: FuncOp) -> None:
    function.properties["sym_visibility"] = STRING.wrap("private")
    for mark in (*ENTRY_MARKERS, VISIBILITY, LOGICAL_NAME):
        function.attributes.pop(mark, None)


def forwarder(like: FuncOp, callees: Sequence[str]) -> FuncOp:
    """A function with the symbol and marks of `like`, which calls these and returns what the last gives."""
    block = Block(arg_types=like.function_type.inputs.data)
    for argument, original in zip(block.args, like.body.blocks[0].args, strict=True):
        set_name(argument, original.name_hint)
    calls = [CallOp(c, block.args, like.function_type.outputs.data) for c in callees]
    for op in (*calls, ReturnOp(*calls[-1].results)):
        append(block, located_at(op, like))
    made = FuncOp.create(properties=like.properties, attributes=like.attributes, regions=[Region(block)])
    return located_at(made, like)


def add_logical_wrappers(unit: ModuleOp) -> None:
    """Move each body under its logical name, and leave a call to it under the symbol."""
    functions = members_of(unit)
    taken = {function.sym_name.data for function in functions}
    owners: dict[str, FuncOp] = {}
    for function in functions:
        logical = text_attribute(function, LOGICAL_NAME)
        if logical is None or function.is_declaration or is_private(function) or own_kind(function):
            continue
        if owners.setdefault(logical, function) is not function:
            problem = op_error(function, f"makes an ambiguous in-child logical reference '@{logical}'")
            raise problem.note("this function has the same logical name", place_of(owners[logical]))
        if logical != function.sym_name.data:
            symbol = fresh_symbol(logical, taken)
            insert_before(function, forwarder(function, [symbol]))
            function.properties["sym_name"] = STRING.wrap(symbol)
            make_local(function)


def check_exports(units: Sequence[ModuleOp]) -> None:
    """A name is exported once, or once for each kind of core as the two halves of a kernel."""
    exported: dict[str, list[FuncOp]] = {}
    for function in filter(is_exported, (each for unit in units for each in members_of(unit))):
        for other in exported.setdefault(function.sym_name.data, []):
            if {running_core(function), running_core(other)} != set(Core):
                problem = op_error(
                    function, f"exports '{function.sym_name.data}', which another child exports too"
                )
                raise problem.note("the other is here", place_of(other))
            if function.function_type != other.function_type or is_entry(function) != is_entry(other):
                problem = op_error(
                    function,
                    f"and the other half of '{function.sym_name.data}' disagree on host stub signature",
                )
                raise problem.note("the other half is here", place_of(other))
        exported[function.sym_name.data].append(function)


def check_imports(units: Sequence[ModuleOp], *, whole_program: bool) -> None:
    named: dict[str, list[FuncOp]] = {}
    for function in (each for unit in units for each in members_of(unit)):
        named.setdefault(function.sym_name.data, []).append(function)
    for declaration in (each for unit in units for each in imports_of(unit)):
        namesakes = named[declaration.sym_name.data]
        for other in namesakes:
            if not is_private(other) or other.is_declaration or is_entry(other):
                _check_agreement(declaration, other)
        definitions = [each for each in namesakes if not each.is_declaration]
        public = [each for each in definitions if not is_private(each)]
        picks_a_half = (
            len(public) == 2 and len(halves_of(public[0])) == 2 and running_core(declaration.parent_op())
        )
        if len(public) > 1 and not picks_a_half:  # the caller was planned and synchronised around one of them
            problem = op_error(
                declaration,
                f"is an ambiguous cross-child function reference to '{declaration.sym_name.data}'",
            )
            for each in public:
                problem.note("a child defines it here", place_of(each))
            raise problem
        if any(map(is_exported, definitions)):
            continue
        if whole_program:
            raise _unresolved(declaration, definitions)
        for definition in public:  # one job compiles both sides, so the call can be made to link
            definition.attributes[VISIBILITY] = STRING.wrap("external")


def _check_agreement(declaration: FuncOp, other: FuncOp) -> None:
    if is_simt_entry(other):
        problem = op_error(
            declaration, f"declares '{other.sym_name.data}', which only its own child can launch"
        )
        raise problem.note("export a function that launches it", place_of(other))
    if is_entry(other):
        problem = op_error(
            declaration, f"declares the entry '{other.sym_name.data}', which only the host can call"
        )
        raise problem.note("it is defined here", place_of(other))
    if other.function_type != declaration.function_type:
        ours, theirs = text_of(declaration.function_type), text_of(other.function_type)
        problem = op_error(
            declaration, f"declares '{other.sym_name.data}' as {ours}, but another child has it as {theirs}"
        )
        raise problem.note("the other is here", place_of(other))


def _unresolved(declaration: FuncOp, definitions: Sequence[FuncOp]) -> CompileError:
    problem = op_error(
        declaration,
        f"is an unresolved cross-child function reference: no child exports '{declaration.sym_name.data}'",
    )
    for each in definitions:
        mend = "make it public and " * is_private(each) + f'mark it {VISIBILITY} = "external"'
        problem.note(f"this one is not visible outside its child: {mend}", place_of(each))
    return problem
