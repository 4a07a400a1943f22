"""From FIFOs named by `id` to FIFOs named by a handle."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import DenseArrayBase
from xdsl.ir import Block, SSAValue

from ptopy.dialects.pto.fifo import C2V, V2C, PipeInit
from ptopy.dialects.pto.frontend_pipes import (
    FrontendAlloc,
    FrontendInit,
    FrontendPop,
    FrontendPush,
    FrontendTransfer,
)
from ptopy.dialects.pto.pipes import (
    DeclareGlobal,
    InitializeL2G2LPipe,
    InitializeL2LPipe,
    TAlloc,
    TFree,
    TPop,
    TPush,
)
from ptopy.dialects.pto.tile_type import TileType
from ptopy.dialects.pto.tiles import DeclareTile, SetValidShape
from ptopy.dialects.pto.views import MakeTensorView
from ptopy.ir import I64, Op, constant_of, defining_op, erase, insert_before, name_of, replace_uses, set_name
from ptopy.ir.dominance import dominator_tree
from ptopy.ir.verifier import arch_of


def lower(ops: Sequence[Op]) -> None:
    """`ops` are the frontend ops, in text order."""
    position = {op: index for index, op in enumerate(ops)}
    inits = [op for op in ops if isinstance(op, FrontendInit)]
    for each in inits:
        each.check_unique()  # inlining may have brought two together since they were verified
    transfers = [(op, op.init) for op in ops if isinstance(op, FrontendTransfer)]
    for op, init in transfers:
        if init not in position or not _reaches(init, op, comes_first=position[init] < position[op]):
            problem = op.error(f"expects a frontend init with id = {op.id} to run before it on every path")
            raise problem.note("the init is here", init.where)
    handles: dict[PipeInit, SSAValue] = {init: _replace(init, _lower_init(init)).results[0] for init in inits}
    for op, init in transfers:
        _replace(op, _lower_transfer(op, init, handles[init]))
    for old in ops:
        erase(old)


def _reaches(init: Op, op: Op | None, *, comes_first: bool) -> bool:
    home = init.parent
    assert home is not None
    while op is not None and op.parent is not None:
        if op.parent.parent is home.parent:
            return comes_first if op.parent is home else op.parent in _dominated_by(home)
        op = op.enclosing
    return False


def _dominated_by(block: Block) -> list[Block]:
    assert block.parent is not None
    tree, found = dominator_tree(block.parent), [block]
    for each in found:
        found += tree.get(each, ())
    return found


def _replace(old: Op, new: Op) -> Op:
    new.attributes.update(old.attributes)
    return insert_before(old, new)


def _lower_init(op: FrontendInit) -> Op:
    arch = arch_of(op)
    buffers = [buffer for way in (C2V, V2C) if (buffer := op.consumer_buffer(way)) is not None]
    fields: dict[str, Any] = dict(zip(("local_addr", "peer_local_addr"), buffers, strict=False)) | {
        "dir_mask": op.dir_mask,
        "slot_size": op.slot_size,
        "slot_num": op.depth,
        "nosplit": op.nosplit,
        "acc_push_epilogue": op.acc_push_epilogue,
        "frontend_id": op.id,
    }
    if not op.stages_in_gm(arch):
        return InitializeL2LPipe.make(**fields)
    if op.gm_ring is None:
        raise op.error(f"requires 'gm_slot_buffer' on {arch}, where every entry passes through a ring in GM")
    local_slots = op.local_depth if buffers else None
    return InitializeL2G2LPipe.make(gm_addr=op.gm_ring, local_slot_num=local_slots, **fields)


def _lower_transfer(op: FrontendTransfer, init: PipeInit, handle: SSAValue) -> Op:
    if isinstance(op, FrontendAlloc):
        return TAlloc.make(entry=_declare(op, init), pipe_handle=handle, split=op.split)
    if isinstance(op, FrontendPush):
        return TPush.make(tile=op.payload, pipe_handle=handle, aiv_subblockid=op.subblock, split=op.split)
    if not isinstance(op, FrontendPop):
        return TFree.make(entry=op.payload, pipe_handle=handle, split=op.split)
    tile = _declare(op, init)
    if op.valid_row is not None:  # before the pop, which loads only the valid part
        sizing = insert_before(
            op, SetValidShape.make(source=tile, valid_row=op.valid_row, valid_col=op.valid_col)
        )
        sizing.check_context(arch_of(op))
    return TPop.make(tile=tile, pipe_handle=handle, aiv_subblockid=op.subblock, split=op.split)


def _declare(op: FrontendTransfer, init: PipeInit) -> SSAValue:
    """An unbound tile or view, which takes the place of the op's result."""
    (old,) = op.results
    declaration: Op
    if isinstance(old.type, TileType):
        declaration = DeclareTile.make(result=old.type)
    else:
        declaration = DeclareGlobal.make(entry=old.type, strides=_static_strides(init.gm_ring))
    (new,) = insert_before(op, declaration).results
    set_name(new, name_of(old))
    replace_uses(old, new)
    return new


def _static_strides(ring: SSAValue | None) -> DenseArrayBase | None:
    source = None if ring is None else defining_op(ring)
    if not isinstance(source, MakeTensorView):
        return None
    known = [step for stride in source.strides if (step := constant_of(stride)) is not None]
    return DenseArrayBase.from_list(I64, known) if len(known) == len(source.strides) else None
