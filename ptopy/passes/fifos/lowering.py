"""From FIFOs named by `id` to FIFOs named by a handle."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import DenseArrayBase, i64
from xdsl.ir import Block, Operation, SSAValue

from ptopy.dialects.pto.fifo import C2V, V2C, PipeInit
from ptopy.dialects.pto.frontend_pipes import (
    FrontendAlloc,
    FrontendInit,
    FrontendPop,
    FrontendPush,
    FrontendTransfer,
)
from ptopy.dialects.pto.pipes import (
    DeclareGlobalOp,
    InitializeL2G2LPipeOp,
    InitializeL2LPipeOp,
    TAllocOp,
    TFreeOp,
    TPopOp,
    TPushOp,
)
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.tiles import DeclareTileOp, SetValidShapeOp
from ptopy.dialects.pto.views import MakeTensorViewOp
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.dominance import dominator_tree
from ptopy.dialects.utils.editing import erase, insert_before, replace_uses
from ptopy.dialects.utils.locations import place_of
from ptopy.dialects.utils.properties import unwrap
from ptopy.dialects.utils.traversal import constant_of, defining_op


def lower(ops: Sequence[Operation]) -> None:
    """`ops` are the frontend ops, in text order."""
    position = {op: index for index, op in enumerate(ops)}
    inits = [op for op in ops if isinstance(op, FrontendInit)]
    for each in inits:
        each.check_unique()  # inlining may have brought two together since they were verified
    transfers = [(op, op.init) for op in ops if isinstance(op, FrontendTransfer)]
    for op, init in transfers:
        if init not in position or not _reaches(init, op, comes_first=position[init] < position[op]):
            problem = op.error(
                f"expects a frontend init with id = {op.id.value.data} to run before it on every path"
            )
            raise problem.note("the init is here", place_of(init))
    handles: dict[PipeInit, SSAValue] = {init: _replace(init, _lower_init(init)).results[0] for init in inits}
    for op, init in transfers:
        _replace(op, _lower_transfer(op, init, handles[init]))
    for old in ops:
        erase(old)


def _reaches(init: Operation, op: Operation | None, *, comes_first: bool) -> bool:
    home = init.parent
    assert home is not None
    while op is not None and op.parent is not None:
        if op.parent.parent is home.parent:
            return comes_first if op.parent is home else op.parent in _dominated_by(home)
        op = op.parent_op()
    return False


def _dominated_by(block: Block) -> list[Block]:
    assert block.parent is not None
    tree, found = dominator_tree(block.parent), [block]
    for each in found:
        found += tree.get(each, ())
    return found


def _replace(old: Operation, new: Operation) -> Operation:
    new.attributes.update(old.attributes)
    return insert_before(old, new)


def _lower_init(op: FrontendInit) -> Operation:
    arch = arch_of(op)
    buffers = [buffer for way in (C2V, V2C) if (buffer := op.consumer_buffer(way)) is not None]
    fields: dict[str, Any] = dict(zip(("local_addr", "peer_local_addr"), buffers, strict=False)) | {
        "dir_mask": op.dir_mask.value.data,
        "slot_size": op.slot_size.value.data,
        "slot_num": op.depth,
        "nosplit": unwrap(op.nosplit),
        "acc_push_epilogue": op.acc_push_epilogue,
        "frontend_id": op.id.value.data,
    }
    if not op.stages_in_gm(arch):
        return InitializeL2LPipeOp(**fields)
    if op.gm_ring is None:
        raise op.error(f"requires 'gm_slot_buffer' on {arch}, where every entry passes through a ring in GM")
    local_slots = op.local_depth if buffers else None
    return InitializeL2G2LPipeOp(gm_addr=op.gm_ring, local_slot_num=local_slots, **fields)


def _lower_transfer(op: FrontendTransfer, init: PipeInit, handle: SSAValue) -> Operation:
    if isinstance(op, FrontendAlloc):
        return TAllocOp(entry=_declare(op, init), pipe_handle=handle, split=op.split.value.data)
    if isinstance(op, FrontendPush):
        return TPushOp(
            tile=op.payload, pipe_handle=handle, aiv_subblockid=op.subblock, split=op.split.value.data
        )
    if not isinstance(op, FrontendPop):
        return TFreeOp(entry=op.payload, pipe_handle=handle, split=op.split.value.data)
    tile = _declare(op, init)
    if op.valid_row is not None:  # before the pop, which loads only the valid part
        sizing = insert_before(
            op, SetValidShapeOp(source=tile, valid_row=op.valid_row, valid_col=op.valid_col)
        )
        sizing.verify_context(arch_of(op))
    return TPopOp(tile=tile, pipe_handle=handle, aiv_subblockid=op.subblock, split=op.split.value.data)


def _declare(op: FrontendTransfer, init: PipeInit) -> SSAValue:
    """An unbound tile or view, which takes the place of the op's result."""
    (old,) = op.results
    declaration: Operation
    if isinstance(old.type, TileBufType):
        declaration = DeclareTileOp(result=old.type)
    else:
        declaration = DeclareGlobalOp(entry=old.type, strides=_static_strides(init.gm_ring))
    (new,) = insert_before(op, declaration).results
    new.name_hint = old.name_hint
    replace_uses(old, new)
    return new


def _static_strides(ring: SSAValue | None) -> DenseArrayBase | None:
    source = None if ring is None else defining_op(ring)
    if not isinstance(source, MakeTensorViewOp):
        return None
    known = [step for stride in source.strides if (step := constant_of(stride)) is not None]
    return DenseArrayBase.from_list(i64, known) if len(known) == len(source.strides) else None
