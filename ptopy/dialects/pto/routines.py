"""What a tile op asks of the hardware, in the terms of the target's cost tables.

Whoever asks says what valid shape each tile has: the optimiser from the types, and the simulator from a run.
"""

from collections.abc import Callable
from functools import cache
from typing import TypeGuard

from xdsl.ir import Operation, SSAValue

from ptopy.dialects import pto
from ptopy.dialects.pto.base import TileOp
from ptopy.dialects.pto.comm import StagedOp
from ptopy.dialects.pto.effects import pipe_effects
from ptopy.dialects.pto.extents import as_passed
from ptopy.dialects.pto.fixpipe import Copy
from ptopy.dialects.pto.matmul import Product
from ptopy.dialects.pto.pipes import InternalTransfer
from ptopy.dialects.pto.table_transfers import TableTransfer
from ptopy.dialects.pto.tile_type import ROW_MAJOR, TileBufType
from ptopy.dialects.pto.vector import arg_reductions, broadcasts, compound, elementwise, powers, reductions
from ptopy.dialects.pto.vector.base import HIGH_PRECISION
from ptopy.dialects.utils.properties import unwrap
from ptopy.target import DTYPES, Arch, Pipe, Space
from ptopy.target.costs import Cost, copy_cost, product_cost, scalar_cost
from ptopy.target.vector_costs import Extent, Step, vector_cost

Tile = SSAValue[TileBufType]
ShapeOf = Callable[[Tile], tuple[int, int]]
Steps = tuple[Step, ...]

_SIMPLE, _BINARY, _DIVIDE, _FUNCTION = Step.SIMPLE, Step.BINARY, Step.DIVIDE, Step.FUNCTION
_REMAINDER = (_DIVIDE, Step.CONVERT, _BINARY, _BINARY)
# The nearest base class counts. An op that has none here is one binary step.
_STEPS: dict[type[Operation], Steps] = {
    **dict.fromkeys(
        [elementwise.ByScalar, pto.TAbsOp, pto.TReluOp, pto.TExpandSOp, pto.TFillPadOp, Copy], (_SIMPLE,)
    ),
    pto.TDivOp: (_DIVIDE,),
    **dict.fromkeys([pto.TDivSOp, pto.TRecipOp], (Step.DIVIDE_SCALAR,)),
    **dict.fromkeys([pto.TExpOp, pto.TLogOp, pto.TSqrtOp], (_FUNCTION,)),
    pto.TRsqrtOp: (Step.RSQRT,),
    **dict.fromkeys(
        [compound.ThenAdd, pto.TTransOp, pto.TPartArgMaxOp, pto.TPartArgMinOp], (_BINARY, _BINARY)
    ),
    **dict.fromkeys([pto.TXorOp, pto.TXorSOp, pto.TPReluOp], (_BINARY,) * 4),
    **dict.fromkeys([powers.Remainder, pto.TFmodOp, pto.TFmodSOp], _REMAINDER),
    powers.Power: (_FUNCTION, _BINARY, _FUNCTION),
    **dict.fromkeys([pto.TQuantOp, pto.TDequantOp], (Step.SPREAD_COLUMN, _BINARY, Step.CONVERT)),
    pto.TQuantMxOp: (Step.ROW_REDUCTION, Step.SPREAD_COLUMN, _BINARY, Step.CONVERT),
    reductions.RowReduction: (Step.ROW_REDUCTION,),
    **dict.fromkeys([pto.TRowProdOp, arg_reductions.RowArgReduction, pto.THistogramOp], (Step.ROW_FOLD,)),
    reductions.ColumnReduction: (Step.COLUMN_REDUCTION,),
    arg_reductions.ColumnArgReduction: (Step.COLUMN_SEARCH,),
    pto.TRowExpandOp: (Step.ROW_BROADCAST,),
    pto.TColExpandOp: (Step.SPREAD_ROW, _SIMPLE),
    broadcasts.RowCombine: (Step.SPREAD_COLUMN, _BINARY),
    pto.TRowExpandDivOp: (Step.SPREAD_COLUMN, _DIVIDE),
    pto.TRowExpandExpDifOp: (Step.SPREAD_COLUMN, _BINARY, _FUNCTION),
    broadcasts.ColumnCombine: (Step.SPREAD_ROW, _BINARY),
    pto.TColExpandDivOp: (Step.SPREAD_ROW, _DIVIDE),
    pto.TColExpandExpDifOp: (Step.SPREAD_ROW, _BINARY, _FUNCTION),
    **dict.fromkeys([pto.TGatherOp, TableTransfer], (Step.GATHER,)),
    pto.TScatterOp: (Step.SCATTER,),
    pto.TSort32Op: (Step.SORT,),
    pto.TMrgSortOp: (Step.MERGE,),
}
_CONVERSIONS = {4: Step.NARROW_TO_QUARTER, 0.25: Step.WIDEN_FROM_QUARTER}


@cache
def _steps_of_class(cls: type[Operation]) -> Steps:
    return next((_STEPS[base] for base in cls.__mro__ if base in _STEPS), (_BINARY,))


def _bits(tile: TileBufType) -> int:
    return 4 if tile.dtype.startswith("!pto.f4") else DTYPES[tile.dtype].bits


def _steps(op: Operation) -> Steps:
    match op:
        case pto.TCvtOp():
            return (_CONVERSIONS.get(_bits(op.src.type) / _bits(op.dst.type), Step.CONVERT),)
        case pto.TSelOp() | pto.TSelSOp():
            return (Step.SELECT_WORDS if op.dst.type.element_size >= 4 else Step.SELECT,)
        case pto.TGatherOp(indices=None) | pto.TScatterOp(indexes=None):
            return (Step.GATHER_MASKED,)
        case pto.TColSumOp() if op.is_binary and op.tmp is not None:
            return (Step.SPREAD_ROW, _BINARY, _BINARY)
        case reductions.RowReduction() if not DTYPES[op.src.type.dtype].is_float:
            return (Step.ROW_FOLD,)
    return _steps_of_class(type(op))


def _is_tile(value: SSAValue) -> TypeGuard[Tile]:
    return isinstance(value.type, TileBufType)


def _tiles(op: Operation) -> list[Tile]:
    """Those whose valid shapes say how much work there is. A table, or what holds a window, does not."""
    match op:
        case pto.TExtractOp() | pto.TGatherBOp() | pto.MGatherOp():
            return [op.dst]
        case pto.TGatherOp() if op.indices is not None:
            return [op.dst]
        case Copy() | pto.MScatterOp() | pto.TScatterOp():
            return [op.src]
    scratch = op.scratch if isinstance(op, TileOp) else None
    return [each for each in op.operands if _is_tile(each) and each is not scratch]


def _extent(tile: Tile, shape_of: ShapeOf) -> Extent:
    """The rows of a tile that is stored by columns are its columns."""
    type_, (rows, cols), whole = tile.type, shape_of(tile), as_passed(tile)
    if (type_.slayout if type_.is_boxed else type_.blayout) == ROW_MAJOR:
        width = whole.cols
    else:
        rows, cols, width = cols, rows, whole.rows
    bits = 8 * type_.element_size if type_.space is Space.VEC else _bits(type_)  # vec counts FP4 in pairs
    return Extent(rows, -(-cols * bits // 8), type_.element_size, rows > 1 and cols < width)


def _route(op: Operation, arch: Arch, near: Space) -> tuple[Space, Space]:
    if isinstance(op, InternalTransfer):
        far = Space.GM if op.init.stages_in_gm(arch) else Space.MAT if near is Space.VEC else Space.VEC
        return (near, far) if op.PRODUCES else (far, near)
    if isinstance(op, Copy):
        return op.src.type.space, op.dst.type.space
    if isinstance(op, pto.MScatterOp):
        return near, Space.GM
    return (Space.GM if isinstance(op, pto.TLoadOp | pto.TPrefetchOp | pto.MGatherOp) else near), near


def working_pipe(op: Operation, arch: Arch) -> Pipe | None:
    """The pipe that pays for the op. The scalar unit does only if it works alone."""
    pipes = [effect.pipe for effect in pipe_effects(op, arch) if not effect.signal]
    return min(pipes, key=lambda pipe: pipe is Pipe.S, default=None)


def routine_cost(op: Operation, arch: Arch, pipe: Pipe, shape_of: ShapeOf, sharers: int = 1) -> Cost | None:
    """The cost on its working pipe, if its tiles tell. `sharers` cores divide GM's bandwidth."""
    if isinstance(op, StagedOp) or not (tiles := _tiles(op)):  # the first takes many turns with its tiles
        return None
    if isinstance(op, Product):
        left, right = (next(t for t in tiles if t.type.space is side) for side in (Space.LEFT, Space.RIGHT))
        (m, k), (depth, n) = shape_of(left), shape_of(right)
        return product_cost(arch, m, min(k, depth), n, left.type.element_size)
    extents = (_extent(tile, shape_of) for tile in tiles)
    extent = max(extents, key=lambda extent: extent.rows * extent.row_bytes)
    if pipe is Pipe.V:
        is_precise = unwrap(getattr(op, "precision_type", None)) == HIGH_PRECISION
        return vector_cost(arch, _steps(op), extent, is_precise)
    source, target = _route(op, arch, tiles[0].type.space)
    if pipe is Pipe.S:
        is_one = isinstance(op, pto.TGetValOp | pto.TSetValOp)
        elements = 1 if is_one else extent.rows * extent.row_bytes // extent.element_size
        return scalar_cost(elements, source is Space.GM)
    kept = (
        op.dst.type.element_size / extent.element_size if isinstance(op, Copy) and source is Space.ACC else 1
    )
    return copy_cost(arch, source, target, extent.rows, extent.row_bytes, sharers, kept)
