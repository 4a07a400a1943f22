"""Joins the units of a container into one translation unit."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from ptopy.dialects.builtin import Module
from ptopy.dialects.func import Func
from ptopy.dialects.functions import is_private
from ptopy.dialects.pto.sections import KIND_ATTRIBUTE, own_kind
from ptopy.ir import STRING, append, detach, erase
from ptopy.passes.split_containers import RETARGETED
from ptopy.passes.split_containers.symbols import (
    forwarder,
    fresh_symbol,
    is_exported,
    make_local,
    members_of,
    rename,
)


def merge_units(units: Sequence[Module]) -> Module:
    if len(units) == 1:
        return units[0]
    counts = Counter(function.symbol for unit in units for function in members_of(unit))
    taken = set(counts)
    for unit in units:
        clashing = [f.symbol for f in members_of(unit) if counts[f.symbol] > 1 and _is_local(f, unit)]
        rename(unit, {symbol: fresh_symbol(symbol, taken) for symbol in clashing})
    merged = Module.around([detach(op) for unit in units for op in unit.members])
    merged.attributes = {key: value for key, value in units[0].attributes.items() if key != KIND_ATTRIBUTE}
    namesakes: dict[str, list[Func]] = {}
    for function in members_of(merged):
        namesakes.setdefault(function.symbol, []).append(function)
    for functions in namesakes.values():
        definitions = [function for function in functions if not function.is_declaration]
        for declaration in [function for function in functions if function.is_declaration][not definitions :]:
            erase(declaration)
        if len(definitions) > 1 and all(map(is_exported, definitions)):
            append(merged.block, _join_halves(definitions, taken))
    return merged


def _is_local(function: Func, unit: Module) -> bool:
    """VPTO gives internal linkage to all that is not exported."""
    is_hidden = is_private(function) or RETARGETED in unit.attributes
    return is_hidden and not function.is_declaration and not is_exported(function)


def _join_halves(halves: Sequence[Func], taken: set[str]) -> Func:
    """One function that calls the Vector and the Cube half, each of which guards itself."""
    if halves[0].output_types:
        problem = halves[1].error(
            f"is a half of '{halves[1].symbol}', and halves with results cannot be joined"
        )
        raise problem.note("the other half is here", halves[0].where)
    symbols = [fresh_symbol(f"{half.symbol}_{own_kind(half)}", taken) for half in halves]
    whole = forwarder(halves[0], symbols)
    del whole.attributes[KIND_ATTRIBUTE]
    for half, symbol in zip(halves, symbols, strict=True):
        half.properties["sym_name"] = STRING.wrap(symbol)
        make_local(half)
    return whole
