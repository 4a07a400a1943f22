"""How a `peer_func` finds its function. `passes/peer_lookup` tells the whole rule."""

from collections.abc import Callable, Sequence

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation

from ptopy.dialects.pto.functions import find_function, functions_named, is_private
from ptopy.dialects.pto.sections import running_core
from ptopy.dialects.utils.locations import op_error, place_of
from ptopy.dialects.utils.traversal import parent_of
from ptopy.target import Core

Choice = Callable[[Operation, str, Sequence[FuncOp]], FuncOp]


def only_public(site: Operation, name: str, candidates: Sequence[FuncOp]) -> FuncOp:
    public = [function for function in candidates if not is_private(function)]
    if len(public) == 1:
        return public[0]
    if public:
        problem = op_error(site, f"has an ambiguous peer_func: {len(public)} functions are '{name}'")
    elif candidates:
        problem = op_error(site, f"cannot see the peer_func '{name}': it is private", "make it public")
    else:
        problem = op_error(
            site, f"expects 'peer_func' to reference an existing func.func, but none is '{name}'"
        )
    for function in public or candidates:
        problem.note(f"candidate: @{function.sym_name.data}", place_of(function))
    raise problem


def find_peer(site: Operation, name: str, choose: Choice, reserves: Callable[[FuncOp], bool]) -> FuncOp:
    """The definition with this symbol in the module of `site`, or else the one chosen in its container.

    Of the two halves of a function, it is the one that `reserves` the buffer.
    """
    home = parent_of(site, ModuleOp)
    if home is None:
        raise op_error(site, "must stand in a module to name a peer_func")
    local = find_function(home, name)
    local = None if local is None or local.is_declaration else local
    if local and reserves(local):
        return local
    candidates = functions_named(parent_of(home, ModuleOp) or home, name)
    are_halves = len(candidates) == 2 and set(map(running_core, candidates)) == set(Core)
    if are_halves and len(reserving := list(filter(reserves, candidates))) == 1:
        return choose(site, name, reserving)
    return local or choose(site, name, candidates)
