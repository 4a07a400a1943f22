"""Peer-function lookup: which function's buffer does an import mean?

A FIFO's consumer reserves the slots, and its producer imports their address by naming a `peer_func`, which
may stand in another child of the container. The pass gives both ops one number:

    module { func.func @vector_7f3a() attributes {pto.ptodsl.logical_name = "vector"} {
      %slots = pto.reserve_buffer {name = "c2v", ...} -> i32 } }
    module { func.func @cube() {
      %slots = pto.import_reserved_buffer {name = "c2v", peer_func = @vector} -> i32 } }

becomes

      %slots = pto.reserve_buffer {name = "c2v", ...} {pto.reservation = 0 : i32} -> i32
      %slots = pto.import_reserved_buffer {name = "c2v", ...} {pto.reservation = 0 : i32} -> i32

1. A definition with that symbol in the import's own module is the peer.
2. Otherwise the candidates are the container's definitions with that symbol or logical name. The Vector and
   the Cube half of a function are one, so there the half that has the reservation is the only candidate.
3. Each `PeerPolicy` may pick one of them.
4. If none does, the peer is the only public one. Several, or only private ones, are an error that lists them.

The verifier needs steps 1, 2 and 4 too, so they are `find_peer` in `dialects/pto/peers.py`. The container is
still whole here, so no child is compiled against a guess.
"""

from collections.abc import Sequence
from itertools import count

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Operation

from ptopy.dialects.pto.peers import only_public
from ptopy.dialects.pto.reservations import LINK, ImportReservedBufferOp, ReserveBufferOp
from ptopy.dialects.utils.properties import INT32
from ptopy.dialects.utils.traversal import ops_of
from ptopy.passes.base import Pass, PassContext
from ptopy.passes.policy import Policy


class PeerPolicy(Policy):
    """Steps in before the usual lookup among siblings. Several can be in force, as each may abstain."""

    def choose(self, site: Operation, name: str, candidates: Sequence[FuncOp]) -> FuncOp | None:
        """One of the functions with this symbol or logical name, private ones included; None abstains."""
        return None


def resolve_peers(root: Operation, policies: Sequence[PeerPolicy]) -> None:
    """An import that has its number keeps it."""

    def choose(site: Operation, name: str, candidates: Sequence[FuncOp]) -> FuncOp:
        answers = (policy.choose(site, name, candidates) for policy in policies)
        return next(filter(None, answers), None) or only_public(site, name, candidates)

    for op in ops_of(root, ImportReservedBufferOp):
        if LINK not in op.attributes:
            op.attributes[LINK] = link_of(op.reservation(choose), root)


def link_of(reservation: ReserveBufferOp, root: Operation) -> Attribute:
    """Its number, or else a new one."""
    if LINK not in reservation.attributes:
        taken = {op.attributes.get(LINK) for op in ops_of(root, (ReserveBufferOp, ImportReservedBufferOp))}
        reservation.attributes[LINK] = next(each for each in map(INT32.wrap, count()) if each not in taken)
    return reservation.attributes[LINK]


class ResolvePeers(Pass):
    """Link each import_reserved_buffer to the reserve_buffer of its peer function."""

    name = "pto-resolve-peers"
    keeps_functions = True
    acts_on = (ImportReservedBufferOp,)

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        resolve_peers(module, ctx.options.policies_of(PeerPolicy))
