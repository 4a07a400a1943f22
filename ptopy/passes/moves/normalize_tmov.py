"""A5 moves a vec tile row by row, so a column-major one has to be seen transposed."""

from __future__ import annotations

from xdsl.ir import SSAValue

from ptopy.dialects.func import Func
from ptopy.dialects.pto.tile_type import COL_MAJOR, ROW_MAJOR, TileType
from ptopy.dialects.pto.tiles import GetValidShape, SetValidShape
from ptopy.ir import Op, insert_before, walk
from ptopy.passes.base import FunctionPass, PassContext
from ptopy.target import Arch, Space


class NormalizeTMov(FunctionPass):
    """On A5, recast a move between column-major vec tiles as one between their row-major transposes."""

    name = "pto-a5-normalize-tmov"

    def run_on(self, function: Func, arch: Arch, ctx: PassContext) -> None:
        if not arch.is_a5:
            return
        for op in walk(function):
            if op.name == "pto.tmov" and all(_is_plain_column_major(tile.type) for tile in op.inputs[:2]):
                op.set_operands(src=_transposed(op.inputs[0], op), dst=_transposed(op.inputs[1], op))


def _is_plain_column_major(tile: TileType) -> bool:
    return tile.space is Space.VEC and tile.blayout == COL_MAJOR and not tile.is_boxed


def _transposed(tile: SSAValue[TileType], move: Op) -> SSAValue:
    from ptopy.dialects.pto.tile_views import TReshape  # most kernels never get here

    old = tile.type
    # A valid shape can be set only as a whole.
    rows, cols = (None, None) if None in old.valid_shape else old.valid_shape
    new = old.replace(rows=old.cols, cols=old.rows, valid_rows=cols, valid_cols=rows, blayout=ROW_MAJOR)
    view = insert_before(move, TReshape.make(src=tile, result=new)).result
    if rows is None:
        valid = insert_before(move, GetValidShape.make(source=tile))
        insert_before(
            move, SetValidShape.make(source=view, valid_row=valid.valid_col, valid_col=valid.valid_row)
        )
    return view
