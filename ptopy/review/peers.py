"""`peer-lookup-unique` and `private-peer-fallback`: which sibling function a `peer_func` names."""

from collections.abc import Sequence

from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation

from ptopy.dialects.pto.functions import is_private
from ptopy.dialects.utils.locations import op_error
from ptopy.passes.peer_lookup import PeerPolicy


def _public(candidates: Sequence[FuncOp]) -> list[FuncOp]:
    return [function for function in candidates if not is_private(function)]


def _not_found(site: Operation) -> Exception:
    return op_error(site, "expects 'peer_func' to reference an existing func.func")


class TakeFirstSymbol(PeerPolicy):
    """The first public function with that symbol wins, so the order of the children decides."""

    def choose(self, site: Operation, name: str, candidates: Sequence[FuncOp]) -> FuncOp | None:
        return next((function for function in _public(candidates) if function.sym_name.data == name), None)


class DemandOneMatch(PeerPolicy):
    """Several matches are refused, with the message for none."""

    def choose(self, site: Operation, name: str, candidates: Sequence[FuncOp]) -> None:
        if len(_public(candidates)) > 1:
            raise _not_found(site)


class FallBackToPrivate(PeerPolicy):
    """With no public match, a sibling's private function with that symbol is taken."""

    def choose(self, site: Operation, name: str, candidates: Sequence[FuncOp]) -> FuncOp | None:
        return None if _public(candidates) else next((f for f in candidates if f.sym_name.data == name), None)


class IgnorePrivate(PeerPolicy):
    """Private siblings are refused, with the message for no match."""

    def choose(self, site: Operation, name: str, candidates: Sequence[FuncOp]) -> None:
        if not _public(candidates):
            raise _not_found(site)
