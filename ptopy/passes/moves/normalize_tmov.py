"""A5 moves a vec tile row by row, so a column-major one has to be seen transposed."""

from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from ptopy.dialects.pto.moves import TMovOp
from ptopy.dialects.pto.tile_type import COL_MAJOR, ROW_MAJOR, TileBufType
from ptopy.dialects.pto.tile_views import TReshapeOp
from ptopy.dialects.pto.tiles import GetValidShapeOp, SetValidShapeOp
from ptopy.dialects.utils.editing import insert_before
from ptopy.passes.base import FunctionPass, PassContext
from ptopy.target import Arch, Space


class NormalizeTMov(FunctionPass):
    """On A5, recast a move between column-major vec tiles as one between their row-major transposes."""

    name = "pto-a5-normalize-tmov"
    keeps_census = True

    def run_on(self, function: FuncOp, arch: Arch, ctx: PassContext) -> None:
        if not arch.is_a5:
            return
        for op in ctx.census(function).of(TMovOp):
            if all(_is_plain_column_major(tile.type) for tile in op.operands[:2]):
                op.set_operands(src=_transposed(op.operands[0], op), dst=_transposed(op.operands[1], op))
                ctx.censuses.forget()


def _is_plain_column_major(tile: TileBufType) -> bool:
    return tile.space is Space.VEC and tile.blayout == COL_MAJOR and not tile.is_boxed


def _transposed(tile: SSAValue[TileBufType], move: Operation) -> SSAValue:
    old = tile.type
    # A valid shape can be set only as a whole.
    rows, cols = (None, None) if None in old.valid_shape else old.valid_shape
    new = old.replace(rows=old.cols, cols=old.rows, valid_rows=cols, valid_cols=rows, blayout=ROW_MAJOR)
    view = insert_before(move, TReshapeOp(src=tile, result=new)).result
    if rows is None:
        valid = insert_before(move, GetValidShapeOp(source=tile))
        insert_before(
            move, SetValidShapeOp(source=view, valid_row=valid.valid_col, valid_col=valid.valid_row)
        )
    return view
