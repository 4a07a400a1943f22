"""What the ops around a tile tell of it, beyond its type: its strides, and its valid shape at run time."""

from typing import cast

from xdsl.dialects.arith import SelectOp
from xdsl.dialects.scf import ForOp, IfOp
from xdsl.ir import BlockArgument, Operation, OpResult, SSAValue

from ptopy.dialects.pto.effects import view_source
from ptopy.dialects.pto.handles import answers_to, changes_of
from ptopy.dialects.pto.multi_tiles import MultiTileGetOp
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.tile_views import BitcastOp, SubviewOp
from ptopy.dialects.pto.tiles import VIEW_SEMANTICS, Allocation, SetValidShapeOp
from ptopy.dialects.utils.traversal import constant_of, defining_op

_LOOKBACK = 256  # ops from a use back to its `set_validshape`


def as_passed(value: SSAValue[TileBufType]) -> TileBufType:
    """The type that the library will see. A window has the shape of its source, which gives the strides."""
    tile = value.type
    if (source := _outer(value)) is None:
        return tile
    wholes: dict[SSAValue, TileBufType] = answers_to(as_passed)
    path, outermost = [], value
    while outermost not in wholes and source is not None and isinstance(source.type, TileBufType):
        if source.type.element_size != tile.element_size:
            break
        path.append(outermost)
        outermost, source = cast("SSAValue[TileBufType]", source), _outer(source)
    whole = wholes.get(outermost, outermost.type)
    wholes |= dict.fromkeys(path, whole)
    return tile if whole.strides == tile.strides else tile.replace(rows=whole.rows, cols=whole.cols)


def _outer(value: SSAValue) -> SSAValue | None:
    """A tile with the same strides. Of those that a value may be, any will do."""
    op = defining_op(value)
    if isinstance(op, Allocation):
        return None
    op = value.block.parent_op() if isinstance(value, BlockArgument) else op
    if isinstance(op, SubviewOp | BitcastOp):
        return op.operands[0]
    if isinstance(op, SelectOp):
        return op.lhs
    if isinstance(op, ForOp) and isinstance(value, BlockArgument | OpResult):
        return op.iter_args[value.index - isinstance(value, BlockArgument)]
    if isinstance(op, IfOp) and isinstance(value, OpResult) and (end := op.true_region.block.last_op):
        return end.operands[value.index]
    return None


def has_lowered_subview(op: Operation) -> bool:
    """Whether an operand was a subview. It may now have the shape of its source, which tells only strides."""
    return any(isinstance(each.type, TileBufType) and _is_lowered_subview(each) for each in op.operands)


def _is_lowered_subview(value: SSAValue | None) -> bool:
    known: dict[SSAValue, bool] = answers_to(_is_lowered_subview)
    path = []
    while value is not None and value not in known:
        op = defining_op(value)
        if op is not None and VIEW_SEMANTICS in op.attributes:
            known[value] = True
        else:
            path.append(value)
            value = _outer(value) or (view_source(op) if op else None)
    answer = value is not None and known[value]
    known |= dict.fromkeys(path, answer)
    return answer


def valid_at(op: Operation, value: SSAValue[TileBufType]) -> tuple[int | None, int | None]:
    """The valid shape that the tile surely has when `op` runs."""
    rows, cols = value.type.valid_shape
    if (
        (rows is not None and cols is not None)
        or (changes := changes_of(value)).is_moved
        or changes.is_shared
    ):
        return rows, cols
    return valid_from(_last_sizer(op, value) if changes.is_resized else defining_op(value), value)


def valid_from(sizer: Operation | None, value: SSAValue[TileBufType]) -> tuple[int | None, int | None]:
    """The valid shape that this op gives the tile, as it makes or resizes it."""
    rows, cols = value.type.valid_shape
    if isinstance(sizer, MultiTileGetOp):
        sizer = defining_op(sizer.source)
    if not isinstance(sizer, (Allocation, SubviewOp, SetValidShapeOp)):
        return rows, cols
    return (
        constant_of(sizer.valid_row) if rows is None else rows,
        constant_of(sizer.valid_col) if cols is None else cols,
    )


def most_valid_at(op: Operation, value: SSAValue[TileBufType]) -> tuple[int, int]:
    rows, cols = valid_at(op, value)
    return value.type.rows if rows is None else rows, value.type.cols if cols is None else cols


def _last_sizer(op: Operation, value: SSAValue) -> Operation | None:
    """The op that makes or resizes the tile, if straight code leads from there to `op`."""
    for _ in range(_LOOKBACK):
        if (before := op.prev_op) is None or before.regions:
            break
        op = before
        if op is value.owner or (isinstance(op, SetValidShapeOp) and op.source is value):
            return op
    return None
