"""The allocation behind each tile of a function, and which handles change after they are made."""

from collections.abc import Sequence
from typing import Any

from xdsl.ir import Operation, SSAValue

from ptopy.dialects.pto.extents import as_passed, valid_at, valid_from
from ptopy.dialects.pto.handles import changed_handles, moved_handles
from ptopy.dialects.pto.regions import YieldOp as FusionYieldOp
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.tile_views import Reinterpretation, SubviewOp
from ptopy.dialects.pto.tiles import VIEW_SEMANTICS, AllocTileOp, DeclareTileOp, SetValidShapeOp
from ptopy.dialects.utils.traversal import constant_of, defining_op
from ptopy.passes.optimize.storage.shapes import Valid


class Handles:
    """A tile's *root* is the allocation at a constant address that it is a view of.

    One that is `moved` has none. `resized` are the roots of the tiles whose valid shape is set.
    """

    def __init__(self, ops: Sequence[Operation]) -> None:
        # A handle that a fusion region yields can be changed under its other name.
        yielded = (each for op in ops if isinstance(op, FusionYieldOp) for each in op.operands)
        self.moved = moved_handles(ops).union(each for each in yielded if isinstance(each.type, TileBufType))
        self._changed = changed_handles(list(ops)) | self.moved
        self.roots: dict[SSAValue, AllocTileOp] = {}
        self.starts: dict[SSAValue, int | None] = {}  # the first byte of a tile with a root, if it is known
        for op in ops:
            if isinstance(op, AllocTileOp | SubviewOp | Reinterpretation) and op.result not in self.moved:
                self._locate(op)
        resized = (self.roots.get(op.source) for op in ops if isinstance(op, SetValidShapeOp))
        self.resized = set(filter(None, resized))

    def has_no_storage(self, tile: SSAValue) -> bool:
        return isinstance(defining_op(tile), DeclareTileOp) and tile not in self.moved

    def valid_shapes(self, op: Operation) -> Valid:
        """`valid_at` looks through all of a tile's users, which is slow for one that has thousands."""
        tiles: list[SSAValue[Any]] = [each for each in op.operands if isinstance(each.type, TileBufType)]
        return {
            tile: valid_at(op, tile) if tile in self._changed else valid_from(defining_op(tile), tile)
            for tile in tiles
        }

    def _locate(self, op: AllocTileOp | SubviewOp | Reinterpretation) -> None:
        if isinstance(op, AllocTileOp):
            if (start := constant_of(op.addr)) is not None and VIEW_SEMANTICS not in op.attributes:
                self.roots[op.result], self.starts[op.result] = op, start
        elif (source := op.view_source()) in self.roots:
            start, offset = self.starts[source], _offset_of(op)
            self.roots[op.result] = self.roots[source]
            self.starts[op.result] = None if start is None or offset is None else start + offset


def _offset_of(view: SubviewOp | Reinterpretation) -> int | None:
    if isinstance(view, Reinterpretation):  # a window with gaps keeps them under any type
        return 0 if as_passed(view.src) is view.src.type else None
    row, col = map(constant_of, view.offsets)
    return None if row is None or col is None else as_passed(view.source).offset_of(row, col)
