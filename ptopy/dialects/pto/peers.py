"""Finds the function that a `peer_func` names. The verifier, the passes and the driver all ask here."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation

from ptopy.diagnostics import CompileError
from ptopy.dialects.functions import find_function, functions_named, is_private
from ptopy.dialects.pto.marks import LOGICAL_NAME, text_attribute
from ptopy.dialects.utils.locations import op_error, place_of
from ptopy.dialects.utils.traversal import parent_of


def logical_name(function: FuncOp) -> str:
    """The name that a front end gave the function. Nothing is read into the spelling of its symbol."""
    return text_attribute(function, LOGICAL_NAME) or function.sym_name.data


class PeerChoice:
    """Picks the peer among the container's functions of that name: the only public one."""

    def choose(self, site: Operation, name: str, candidates: Sequence[FuncOp]) -> FuncOp:
        public = [function for function in candidates if not is_private(function)]
        if len(public) == 1:
            return public[0]
        if public:
            raise _listing(
                op_error(site, f"has an ambiguous peer_func: {len(public)} functions are '{name}'"), public
            )
        if candidates:
            problem = op_error(site, f"cannot see the peer_func '{name}': it is private", "make it public")
            raise _listing(problem, candidates)
        raise op_error(site, f"expects 'peer_func' to reference an existing func.func, but none is '{name}'")


def _listing(problem: CompileError, functions: Sequence[FuncOp]) -> CompileError:
    for function in functions:
        problem.note(f"candidate: @{function.sym_name.data}", place_of(function))
    return problem


_choice: ContextVar[PeerChoice | None] = ContextVar("peer_choice", default=None)


@contextmanager
def choosing_peers(choice: PeerChoice) -> Iterator[None]:
    """Every lookup inside the block, the verifier's included, uses this choice."""
    token = _choice.set(choice)
    try:
        yield
    finally:
        _choice.reset(token)


def peer_candidates(home: ModuleOp, name: str) -> list[FuncOp]:
    """The definitions in the container around `home` with this symbol or logical name, in text order."""
    container = parent_of(home, ModuleOp) or home
    return functions_named(container, name, _names_of)


def _names_of(function: FuncOp) -> set[str]:
    return {function.sym_name.data, logical_name(function)}


def find_peer(site: Operation, name: str) -> FuncOp:
    """The definition with this symbol in the module of `site`, or else the chosen candidate."""
    home = parent_of(site, ModuleOp)
    if home is None:
        raise op_error(site, "must stand in a module to name a peer_func")
    local = find_function(home, name)
    if local is not None and not local.is_declaration:
        return local
    return (_choice.get() or PeerChoice()).choose(site, name, peer_candidates(home, name))
