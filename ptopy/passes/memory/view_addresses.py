"""Works out the address and the physical type of each view of a tile."""

from __future__ import annotations

from xdsl.dialects.arith import AddiOp, CmpiOp, ConstantOp, IndexCastOp, MuliOp, SelectOp
from xdsl.dialects.builtin import StringAttr, i64
from xdsl.ir import Attribute, Operation, SSAValue

from ptopy.dialects.pto.handles import moved_handles
from ptopy.dialects.pto.multi_tiles import AllocMultiTileOp, MultiTileGetOp
from ptopy.dialects.pto.pointer_casts import PtrToIntOp
from ptopy.dialects.pto.tile_views import Reinterpretation, SubviewOp
from ptopy.dialects.pto.tiles import VIEW_SEMANTICS, AllocTileOp, TileBufAddrOp
from ptopy.dialects.pto.types import PtrType
from ptopy.dialects.scalars import make_constant
from ptopy.dialects.utils.attributes import int_attr
from ptopy.dialects.utils.by_class import among
from ptopy.dialects.utils.dominance import dominator_tree
from ptopy.dialects.utils.editing import erase, insert_before, replace_uses
from ptopy.dialects.utils.locations import op_error
from ptopy.dialects.utils.traversal import constant_of, defining_op, users
from ptopy.passes.base import PassContext
from ptopy.passes.memory.window_strides import WidenedTiles, physical_type
from ptopy.syntax.internals import block_ops, created
from ptopy.target import Arch

Address = int | SSAValue

_PICK_FIRST = "pick a slot with pto.multi_tile_get next to the allocation, and pass that tile on"


def resolve_views(function: Operation, arch: Arch, ctx: PassContext) -> None:
    ops = _definitions_first(function, [])
    moved = moved_handles(ops)
    widened = WidenedTiles(ctx)
    for op in ops:
        if isinstance(op, MultiTileGetOp):
            _replace(op, _slot_tile(op, arch), moved)
        elif isinstance(op, SubviewOp):
            tile = _window_tile(op, moved)
            widened.note(tile.result, op.result.type)
            _replace(op, tile, moved)
        else:
            widened.pass_through(op)
    for ring in among(ops, AllocMultiTileOp):
        if others := users(ring.result):
            raise op_error(others[0], "cannot take a whole multi-buffer", _PICK_FIRST)
        erase(ring)


def _definitions_first(parent: Operation, ops: list[Operation]) -> list[Operation]:
    """A view takes its strides from its resolved source, whose block may stand later in the text."""
    for region in parent.regions:
        for block in dominator_tree(region) | dict.fromkeys(region.blocks):
            for op in block_ops(block):
                ops.append(op)
                if op.regions:
                    _definitions_first(op, ops)
    return ops


def _replace(op: Operation, tile: AllocTileOp, moved: set[SSAValue]) -> None:
    old = op.results[0]
    if old in moved:
        moved.add(tile.result)
    insert_before(op, tile).result.name_hint = old.name_hint
    replace_uses(old, tile.result)
    erase(op)


def _slot_tile(pick: MultiTileGetOp, arch: Arch) -> AllocTileOp:
    owner, build = defining_op(pick.source), _Arithmetic(pick)
    if not isinstance(owner, AllocMultiTileOp):
        raise pick.error("expects a source that comes straight from pto.alloc_multi_tile", _PICK_FIRST)
    known = owner.slot_addresses(arch)
    if known is None and owner.addr is None:
        raise pick.error("picks from a multi-buffer that has no address yet", "run pto-plan-memory first")

    def start(slot: int) -> SSAValue:
        if known is not None:
            return build.value(known[slot])
        assert owner.addr is not None
        return build.value(build.add(owner.addr, slot * owner.slot_stride(arch)))

    slot = constant_of(pick.slot)
    address = start(slot if slot is not None and 0 <= slot < owner.count else 0)
    if slot is None:  # an index out of range picks slot 0, and so stays inside the buffer
        for other in range(1, owner.count):
            chosen = build.insert(CmpiOp(pick.slot, build.insert(make_constant(other)), "eq"))
            address = build.insert(SelectOp(chosen, start(other), address))
    return AllocTileOp(addr=address, valid_row=owner.valid_row, valid_col=owner.valid_col, result=owner.tile)


def _window_tile(view: SubviewOp, moved: set[SSAValue]) -> AllocTileOp:
    source, build = view.source.type, _Arithmetic(view)
    row, col = view.offsets
    offset = build.add(build.scaled(row, source.offset_of(1, 0)), build.scaled(col, source.offset_of(0, 1)))
    valid_rows, valid_cols = view.result.type.valid_shape
    tile = AllocTileOp(
        addr=build.value(build.add(_start_of(view, moved, build), offset)),
        valid_row=view.valid_row if valid_rows is None else None,
        valid_col=view.valid_col if valid_cols is None else None,
        result=physical_type(view),
    )
    tile.attributes[VIEW_SEMANTICS] = StringAttr("subview")
    return tile


def _start_of(view: SubviewOp, moved: set[SSAValue], build: _Arithmetic) -> Address:
    """The source's address: that of its allocation, or else the one that its handle has at run time."""
    tile: SSAValue = view.source
    while isinstance(owner := defining_op(tile), Reinterpretation) and tile not in moved:
        tile = owner.src
    if isinstance(owner, AllocTileOp) and tile not in moved:
        if owner.addr is None:
            raise view.error("looks at a tile that has no address yet", "run pto-plan-memory first")
        return owner.addr if (known := constant_of(owner.addr)) is None else known
    pointer = PtrType(view.source.type.dtype, view.source.type.space)
    return build.insert(PtrToIntOp(ptr=build.insert(TileBufAddrOp(src=view.source, result=pointer))))


class _Arithmetic:
    """Builds i64 addresses in front of an op, and folds what is constant."""

    def __init__(self, anchor: Operation) -> None:
        self.anchor = anchor

    def insert(self, op: Operation) -> SSAValue:
        (result,) = insert_before(self.anchor, op).results
        return result

    def _made(self, cls: type[Operation], *operands: SSAValue, **properties: Attribute) -> SSAValue:
        return self.insert(created(cls, operands, [i64], properties, {}, ()))

    def value(self, address: Address) -> SSAValue:
        return self._made(ConstantOp, value=int_attr(address, "i64")) if isinstance(address, int) else address

    def add(self, left: Address, right: Address) -> Address:
        if isinstance(left, int) and isinstance(right, int):
            return left + right
        if left == 0 or right == 0:
            return right if left == 0 else left
        return self._made(AddiOp, self.value(left), self.value(right))

    def scaled(self, index: SSAValue, factor: int) -> Address:
        if (known := constant_of(index)) is not None:
            return known * factor
        return self._made(MuliOp, self._made(IndexCastOp, index), self.value(factor))
