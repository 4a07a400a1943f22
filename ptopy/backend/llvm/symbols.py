"""The symbols of the functions that one kind of core runs, which are all linked together."""

from collections.abc import Sequence
from itertools import count

from xdsl.dialects.func import FuncOp

from ptopy.dialects.pto.functions import is_entry, is_private
from ptopy.dialects.utils.locations import op_error, place_of
from ptopy.target import Core

_ENTRY_SUFFIXES = {Core.VECTOR: "_mix_aiv", Core.CUBE: "_mix_aic"}


def is_local(function: FuncOp) -> bool:
    return is_private(function) and not function.is_declaration and not is_entry(function)


def symbols_of(functions: Sequence[FuncOp], core: Core) -> dict[FuncOp, str]:
    """A private function gives way to any other of its name, since the linker would merge two SIMT bodies."""
    symbols: dict[FuncOp, str] = {}
    owners: dict[str, FuncOp] = {}
    for function in sorted(functions, key=lambda each: (is_local(each), each.is_declaration)):
        name = function.sym_name.data + _ENTRY_SUFFIXES[core] * is_entry(function)
        if not name or "\0" in name or name.startswith("llvm."):
            raise op_error(function, "has a name that LLVM reserves or cannot hold", "rename it")
        if is_local(function) and name in owners:
            name = next(fresh for number in count(1) if (fresh := f"{name}.{number}") not in owners)
        _check_namesake(function, owners.setdefault(name, function), name)
        symbols[function] = name
    return symbols


def _check_namesake(function: FuncOp, owner: FuncOp, name: str) -> None:
    if owner is function:
        return
    if not function.is_declaration:
        problem = op_error(function, f"defines '{name}' a second time for one core, so the two cannot link")
        raise problem.note("the first is here", place_of(owner))
    if function.function_type != owner.function_type:
        problem = op_error(function, f"declares '{name}' with another type than it has elsewhere")
        raise problem.note("the other is here", place_of(owner))
