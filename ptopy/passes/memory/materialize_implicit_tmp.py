"""Supplies the scratch tiles that the input leaves out."""

from __future__ import annotations

from typing import Any

from xdsl.dialects.builtin import UnitAttr
from xdsl.ir import SSAValue

from ptopy.dialects.arith import Constant
from ptopy.dialects.func import Func
from ptopy.dialects.pto.base import TileOp
from ptopy.dialects.pto.tile_type import TileType
from ptopy.dialects.pto.tiles import IMPLICIT_SCRATCH, Allocation, AllocTile, DeclareTile, GetValidShape
from ptopy.ir import INDEX, constant_of, insert_before, set_name, walk
from ptopy.passes.base import FunctionPass, PassContext
from ptopy.target import LIBRARY_SCRATCH, Arch, Space


class MaterializeImplicitTmp(FunctionPass):
    """Give each op that needs a scratch tile, and has none, one of its own.

    The planner places these tiles, at level3 too. Where the library only wants an argument and never
    touches it, the tile gets no storage.
    """

    name = "pto-materialize-implicit-tmp"

    def run_on(self, function: Func, arch: Arch, ctx: PassContext) -> None:
        ops = walk(function)
        needs: list[tuple[TileOp, TileType]] = []
        for op in ops:
            if not isinstance(op, TileOp):
                continue
            if (given := op.scratch) is not None:
                _warn_if_overrun(op, given.type, arch, ctx)
            elif (tile := op.scratch_need(arch)) is not None:
                needs.append((op, tile))
        placed_by_hand = ctx.options.level == 3
        if not placed_by_hand:
            needs = [(op, tile) for op, tile in needs if not op.prefers_own_scratch]
        elif any(op.has_own_scratch for op, _ in needs) and _library_scratch_is_free(ops, arch):
            needs = [(op, tile) for op, tile in needs if not op.has_own_scratch]
        for op, tile in needs:
            if op.uses_scratch(arch):
                rows, cols = _dynamic_extents(op, tile)
                scratch: AllocTile | DeclareTile = AllocTile.make(valid_row=rows, valid_col=cols, result=tile)
                if placed_by_hand:
                    scratch.attributes[IMPLICIT_SCRATCH] = UnitAttr()
            else:
                scratch = DeclareTile.make(result=tile)
            set_name(insert_before(op, scratch).result, "scratch")
            op.set_operands(tmp=scratch.result)


def _warn_if_overrun(op: TileOp, given: TileType, arch: Arch, ctx: PassContext) -> None:
    if (reach := op.scratch_reach(arch)) > given.size:
        ctx.warn(
            op, f"may write {reach} bytes of tmp, which has {given.size}; leave tmp out to get one that fits"
        )


def _library_scratch_is_free(ops: list[Any], arch: Arch) -> bool:
    """Whether nothing is known to lie where the library keeps scratch data of its own."""
    for op in ops:
        if isinstance(op, Allocation) and op.tile.space is Space.VEC:
            size = op.tile.size if isinstance(op, AllocTile) else op.count * op.slot_stride(arch)  # type: ignore[attr-defined]
            end = (constant_of(op.addr) or 0) + size
        elif op.name == "pto.reserve_buffer" and op.space is Space.VEC:
            end = (op.base or 0) + op.size
        else:
            continue
        if end > LIBRARY_SCRATCH[0]:
            return False
    return True


def _dynamic_extents(op: TileOp, tile: TileType) -> list[SSAValue | None]:
    """A scratch tile that copies an operand's type also takes its valid shape."""
    if None not in tile.valid_shape:
        return [None, None]
    twins = [
        value
        for value in op.inputs
        if isinstance(value.type, TileType) and value.type.valid_shape == tile.valid_shape
        if value.type.rows <= tile.rows and value.type.cols <= tile.cols
    ]
    if twins:
        extents = list(insert_before(op, GetValidShape.make(source=twins[0])).results)
    else:
        extents = [insert_before(op, Constant.of(whole, INDEX)).results[0] for whole in tile.shape]
    return [
        value if static is None else None for value, static in zip(extents, tile.valid_shape, strict=True)
    ]
