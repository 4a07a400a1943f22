"""Joins the units of a container into one translation unit."""

from collections import Counter
from collections.abc import Sequence

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp

from ptopy.dialects.pto.functions import is_private
from ptopy.dialects.pto.sections import KIND_ATTRIBUTE, own_kind
from ptopy.dialects.utils.editing import append, detach, erase
from ptopy.dialects.utils.locations import op_error, place_of
from ptopy.dialects.utils.properties import STRING
from ptopy.dialects.utils.traversal import ops_in
from ptopy.passes.split_containers import RETARGETED
from ptopy.passes.split_containers.symbols import (
    forwarder,
    fresh_symbol,
    is_exported,
    make_local,
    members_of,
    rename,
)


def merge_units(units: Sequence[ModuleOp]) -> ModuleOp:
    if len(units) == 1:
        return units[0]
    counts = Counter(function.sym_name.data for unit in units for function in members_of(unit))
    taken = set(counts)
    for unit in units:
        clashing = [
            f.sym_name.data for f in members_of(unit) if counts[f.sym_name.data] > 1 and _is_local(f, unit)
        ]
        rename(unit, {symbol: fresh_symbol(symbol, taken) for symbol in clashing})
    merged = ModuleOp([detach(op) for unit in units for op in ops_in(unit.body.block)])
    merged.attributes = {key: value for key, value in units[0].attributes.items() if key != KIND_ATTRIBUTE}
    namesakes: dict[str, list[FuncOp]] = {}
    for function in members_of(merged):
        namesakes.setdefault(function.sym_name.data, []).append(function)
    for functions in namesakes.values():
        definitions = [function for function in functions if not function.is_declaration]
        for declaration in [function for function in functions if function.is_declaration][not definitions :]:
            erase(declaration)
        if len(definitions) > 1 and all(map(is_exported, definitions)):
            append(merged.body.block, _join_halves(definitions, taken))
    return merged


def _is_local(function: FuncOp, unit: ModuleOp) -> bool:
    """VPTO gives internal linkage to all that is not exported."""
    is_hidden = is_private(function) or RETARGETED in unit.attributes
    return is_hidden and not function.is_declaration and not is_exported(function)


def _join_halves(halves: Sequence[FuncOp], taken: set[str]) -> FuncOp:
    """One function that calls the Vector and the Cube half, each of which guards itself."""
    if halves[0].function_type.outputs.data:
        problem = op_error(
            halves[1], f"is a half of '{halves[1].sym_name.data}', and halves with results cannot be joined"
        )
        raise problem.note("the other half is here", place_of(halves[0]))
    symbols = [fresh_symbol(f"{half.sym_name.data}_{own_kind(half)}", taken) for half in halves]
    whole = forwarder(halves[0], symbols)
    del whole.attributes[KIND_ATTRIBUTE]
    for half, symbol in zip(halves, symbols, strict=True):
        half.properties["sym_name"] = STRING.wrap(symbol)
        make_local(half)
    return whole
