"""Supplies the scratch tiles that the input leaves out."""

from xdsl.dialects.builtin import UnitAttr
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from ptopy.dialects.pto.base import TileOp
from ptopy.dialects.pto.multi_tiles import AllocMultiTileOp
from ptopy.dialects.pto.reservations import ReserveBufferOp
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.tiles import IMPLICIT_SCRATCH, Allocation, AllocTileOp, DeclareTileOp, GetValidShapeOp
from ptopy.dialects.scalars import make_constant
from ptopy.dialects.utils.editing import insert_before
from ptopy.dialects.utils.properties import unwrap
from ptopy.dialects.utils.traversal import constant_of
from ptopy.passes.base import FunctionPass, PassContext
from ptopy.target import LIBRARY_SCRATCH, Arch, Space


class MaterializeImplicitTmp(FunctionPass):
    """Give each op that needs a scratch tile, and has none, one of its own.

    The planner places these tiles, at level3 too. Where the library only wants an argument and never
    touches it, the tile gets no storage.
    """

    name = "pto-materialize-implicit-tmp"
    keeps_census = True

    def run_on(self, function: FuncOp, arch: Arch, ctx: PassContext) -> None:
        census = ctx.census(function)
        needs: list[tuple[TileOp, TileBufType]] = []
        for op in census.of(TileOp):
            if (given := op.scratch) is not None:
                _warn_if_overrun(op, given.type, arch, ctx)
            elif (tile := op.scratch_need(arch)) is not None:
                needs.append((op, tile))
        placed_by_hand = ctx.options.level == 3
        if not placed_by_hand:
            needs = [(op, tile) for op, tile in needs if not op.PREFERS_OWN_SCRATCH]
        elif any(op.HAS_OWN_SCRATCH for op, _ in needs) and _library_scratch_is_free(census.ops, arch):
            needs = [(op, tile) for op, tile in needs if not op.HAS_OWN_SCRATCH]
        for op, tile in needs:
            if op.uses_scratch(arch):
                rows, cols = _dynamic_extents(op, tile)
                scratch: AllocTileOp | DeclareTileOp = AllocTileOp(
                    valid_row=rows, valid_col=cols, result=tile
                )
                if placed_by_hand:
                    scratch.attributes[IMPLICIT_SCRATCH] = UnitAttr()
            else:
                scratch = DeclareTileOp(result=tile)
            insert_before(op, scratch).result.name_hint = "scratch"
            op.set_operands(tmp=scratch.result)
            ctx.censuses.forget()


def _warn_if_overrun(op: TileOp, given: TileBufType, arch: Arch, ctx: PassContext) -> None:
    if (reach := op.scratch_reach(arch)) > given.size:
        remedy = "leave tmp out to get one that fits" if op.scratch_need(arch) else "make its rows longer"
        ctx.warn(op, f"may write {reach} bytes of tmp, which has {given.size}; {remedy}")


def _library_scratch_is_free(ops: list[Operation], arch: Arch) -> bool:
    """Whether nothing is known to lie where the library keeps scratch data of its own."""
    for op in ops:
        if isinstance(op, Allocation) and op.tile.space is Space.VEC:
            size = op.count * op.slot_stride(arch) if isinstance(op, AllocMultiTileOp) else op.tile.size
            end = (constant_of(op.addr) or 0) + size
        elif isinstance(op, ReserveBufferOp) and op.space.data is Space.VEC:
            end = (unwrap(op.base) or 0) + op.size.value.data
        else:
            continue
        if end > LIBRARY_SCRATCH[0]:
            return False
    return True


def _dynamic_extents(op: TileOp, tile: TileBufType) -> list[SSAValue | None]:
    """A scratch tile that copies an operand's type also takes its valid shape."""
    if None not in tile.valid_shape:
        return [None, None]
    twins = [
        value
        for value in op.operands
        if isinstance(value.type, TileBufType) and tile.valid_shape in (value.type.valid_shape, (None, None))
        if value.type.rows <= tile.rows and value.type.cols <= tile.cols
    ]
    if twins:
        twin = min(twins, key=lambda each: each.type.valid_shape != tile.valid_shape)
        extents = list(insert_before(op, GetValidShapeOp(source=twin)).results)
    else:
        extents = [insert_before(op, make_constant(whole)).results[0] for whole in tile.shape]
    return [
        value if static is None else None for value, static in zip(extents, tile.valid_shape, strict=True)
    ]
