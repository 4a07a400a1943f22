"""Says which pointers stay in their tiles, while it can still be told who chose the addresses.

Where the planner places tiles, nothing is known of what lies beside one, so no pointer can be meant to leave
it. An author who gives addresses may reach the neighbours on purpose.
"""

from xdsl.dialects.builtin import ModuleOp, UnitAttr

from ptopy.dialects.pto.multi_tiles import AllocMultiTileOp
from ptopy.dialects.pto.tiles import IN_BOUNDS, AllocTileOp, TAssignOp, TileBufAddrOp
from ptopy.dialects.utils.traversal import ops_of, walk
from ptopy.passes.base import Pass, PassContext


class ConfineTilePointers(Pass):
    """Mark each pto.tile_buf_addr with pto.in_bounds, unless the input gives a tile an address."""

    name = "pto-confine-tile-pointers"

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        for op in walk(module):
            if isinstance(op, TAssignOp) or (isinstance(op, AllocTileOp | AllocMultiTileOp) and op.is_placed):
                return
        for op in ops_of(module, TileBufAddrOp):
            op.attributes[IN_BOUNDS] = UnitAttr()
