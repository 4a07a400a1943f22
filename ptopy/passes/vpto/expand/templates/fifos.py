"""FIFOs between the cores, with the flags, slots and batches of a5/TPush.hpp.

Each entry is announced, and slots come back in batches. The library also starts with a batch of credits
that no slot stands behind, and frees a tile from GM twice. Both let the producer overrun, so neither is done.
"""

from collections.abc import Iterator

from xdsl.dialects import arith, scf
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Block, Operation, Region, SSAValue

from ptopy.dialects.pto.cross_core import SetIntraBlockOp, WaitIntraBlockOp
from ptopy.dialects.pto.epilogue import LAYOUTS
from ptopy.dialects.pto.fifo import BOTH, C2V, FIRST_ODD_SPLIT, V2C
from ptopy.dialects.pto.functions import owner
from ptopy.dialects.pto.launch import GetSubblockIdxOp
from ptopy.dialects.pto.pipes import InternalInit, InternalTransfer, TAllocOp, TFreeOp, TPopOp, TPushOp
from ptopy.dialects.pto.push_epilogue import SetQuantScalarOp, SetQuantVectorOp
from ptopy.dialects.pto.sections import Section, is_for_first_core, running_core
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.types import PtrType, ViewType
from ptopy.dialects.scalars import make_constant
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.attributes import scalar_type, text_of
from ptopy.dialects.utils.editing import insert_before, move_before
from ptopy.dialects.utils.locations import op_error
from ptopy.dialects.utils.properties import unwrap
from ptopy.dialects.utils.traversal import ops_in, ops_of, walk
from ptopy.passes.vpto.expand.expansion import Expansion, template
from ptopy.passes.vpto.expand.handles import Pair, Tile, View
from ptopy.passes.vpto.expand.numbers import Number
from ptopy.passes.vpto.expand.templates import fixpipe, transfers
from ptopy.passes.vpto.expand.templates.from_vec import copy_from_vec
from ptopy.passes.vpto.expand.variables import START
from ptopy.target import CROSS_CORE_IDS, Core, Space

_SIGNED = 1 << 46  # in the word of a scale
_SPLIT_MODES = {None: None, 0: "dual_mode_split_m", 1: "dual_mode_split_n"}
_I64 = scalar_type("i64")


class _End:
    """This core's end of one direction, as an op uses it. It counts the entries that it has taken."""

    def __init__(self, x: Expansion, op: InternalTransfer) -> None:
        self.x, self.op, self.init = x, op, op.init
        self.depth, self.slot_size = self.init.depth, self.init.slot_size.value.data
        self.batch = self.depth if self.depth <= 2 else self.depth // 2
        self.is_second = self.init.dir_mask.value.data == BOTH and op.direction == V2C
        self.ready = (unwrap(self.init.flag_base) or 0) + 2 * self.is_second
        self.free = self.ready + 1
        self.is_vector = op.core(x.arch) is Core.VECTOR
        self.axis = (op.split.value.data - 1) % 2 if op.split.value.data else None  # the one that is halved

    @property
    def taken(self) -> Number:
        return self.x.variables.read((self.op.handle, self.op.direction), 1)[0]

    @property
    def lane(self) -> Number:
        return self.x.number(self.op.subblock or self.x.emit(GetSubblockIdxOp).result)

    def flag(self, cls: type[SetIntraBlockOp | WaitIntraBlockOp], number: int) -> None:
        """The Cube core names the second Vector core's flags after the first's."""
        for lane in range(1 if self.is_vector or self.axis is None else 2):
            self.x.emit(cls, queue=self.op.pipe(self.x.arch), event_id=number + lane * CROSS_CORE_IDS)

    def take(self) -> Number:
        """Wait for the next slot or entry, and give its number."""
        x, number = self.x, self.taken
        if self.op.PRODUCES:
            for _ in x.when(x.both(number.reaches(self.depth), (number % self.batch).equals(0))):
                self.flag(WaitIntraBlockOp, self.free)
        else:
            self.flag(WaitIntraBlockOp, self.ready)
        x.variables.write((self.op.handle, self.op.direction), [number + 1])
        return number

    def release(self) -> None:
        for _ in self.x.when((self.taken % self.batch).equals(0)):
            self.flag(SetIntraBlockOp, self.free)

    def drain(self) -> None:
        """Take the credits that are still to come, so that no flag stays raised."""
        waited = (self.taken.units(self.batch) - -(-self.depth // self.batch)).at_least(0)
        for _ in self.x.range(self.taken // self.batch - waited):
            self.flag(WaitIntraBlockOp, self.free)

    def local_slot(self, slot: Number, size: int = 0) -> Number:
        buffer = self.init.consumer_buffer(self.op.direction)
        assert buffer is not None
        return self.x.number(buffer) + slot * (size or self.slot_size)

    def ring_slot(self, slot: Number, dtype: str, skipped: Number) -> SSAValue:
        x, ring = self.x, self.init.gm_ring
        if ring is None or not isinstance(ring.type, ViewType | PtrType):
            raise x.refuse("with a ring that is neither a view nor a pointer")
        start = x.view(ring).pointer if isinstance(ring.type, ViewType) else ring
        return x.moved(x.retyped(x.moved(x.retyped(start, "ui8"), slot * self.slot_size), dtype), skipped)

    def staged_part(self, number: Number, dtype: str, shape: Pair) -> View:
        """This core's part of a tile in GM. The entry is dense, and the odd half is the first core's."""
        (rows, cols), odd = shape, int(self.op.split.value.data >= FIRST_ODD_SPLIT)
        pitch, skipped = cols, self.x.number(0)
        if self.is_vector and self.axis == 0:
            skipped = self.lane * (rows + odd) * cols
        elif self.is_vector and self.axis == 1:
            lane = self.lane
            pitch, skipped = cols * 2 + (lane * 2 - 1) * odd, lane * (cols + odd)
        start = self.ring_slot(number % self.depth + self.depth * self.is_second, dtype, skipped)
        return View(start, dtype, shape, (pitch, self.x.number(1)))

    def bind_entry(self, entry: SSAValue[ViewType], number: Number) -> None:
        """Point a view at a slot. It has the strides of the ring's view."""
        assert self.init.gm_ring is not None
        x, model = self.x, self.x.view(self.init.gm_ring)
        shape = tuple(
            own if n is None else x.number(n) for own, n in zip(model.shape, entry.type.shape, strict=True)
        )
        rows, cols = (x.number(1), x.number(1), *shape)[-2:]
        is_halved = self.is_vector and self.axis is not None
        skipped = self.lane * (cols if self.axis else rows * cols) if is_halved else x.number(0)
        x.define(
            entry,
            model._replace(pointer=self.ring_slot(number % self.depth, model.dtype, skipped), shape=shape),
        )


@template(InternalInit)
def _initialize(x: Expansion, op: InternalInit) -> None:
    if not x.arch.is_a5:
        raise x.refuse(f"for {x.arch}, but only for A5")
    if op.flag_base is None:
        raise x.refuse("while it has no flag_base", "run pto-resolve-reserved-buffers first")
    if ops_of(owner(op), Section):
        raise x.refuse("in a function with sections", "run vpto-split-cv-module first")
    assert op.parent is not None and op.parent.parent is not None
    if len(op.parent.parent.blocks) > 1 and not (
        op.parent.prev_block is None and isinstance(op.parent_op(), FuncOp)
    ):
        raise x.refuse("among blocks that branch", "move it to the start of the function")
    for direction in dict.fromkeys(step.direction for step in op.transfers()):
        x.variables.write((op.results[0], direction), [x.number(0)])


def _ending_at(last: Operation) -> Iterator[InternalInit]:
    """The FIFOs of the block that ends here, which for a return is the function's first."""
    region = last.parent_region()
    if region is not None and (isinstance(last, ReturnOp) or len(region.blocks) == 1):
        yield from (op for op in ops_in(region.blocks[0]) if isinstance(op, InternalInit))


def finish_fifos(x: Expansion, last: Operation) -> None:
    for init in _ending_at(last):
        pushes = [op for op in init.transfers() if isinstance(op, TPushOp)]
        if len({bool(op.split.value.data) for op in pushes}) > 1:
            raise init.error("has no expansion into micro-ops with pushes that are both split and whole")
        for push in pushes[:1]:
            _End(x, push).drain()


def keep_to_first_core(function: FuncOp) -> None:
    """Keep the second Vector core out of a function whose FIFO serves the first alone."""
    if running_core(function) is not Core.VECTOR or not is_for_first_core(arch_of(function), walk(function)):
        return
    if len(function.body.blocks) > 1 or function.function_type.outputs:
        note = "guard its work with pto.get_subblock_idx"
        raise op_error(function, "has a FIFO for one Vector core, and branches or results for both", note)
    body, end = ops_in(function.body.block)[:-1], scf.YieldOp()
    lane, zero = GetSubblockIdxOp(), make_constant(0, _I64)
    is_first = arith.CmpiOp(lane, zero, "eq")
    for made in (lane, zero, is_first, scf.IfOp(is_first, [], Region(Block([end])))):
        insert_before(body[0], made)
    for op in body:
        move_before(end, op)


@template(SetQuantScalarOp)
def _set_quant_scalar(x: Expansion, op: SetQuantScalarOp) -> None:
    """The scale goes with each push, as a word that also says whether the result has a sign."""
    if op.out_type is None:
        raise x.refuse("while it has no element type", "run pto-rematerialize-fixpipe-vector-quant first")
    word = x.insert(arith.ExtUIOp(x.insert(arith.BitcastOp(op.scale, scalar_type("i32"))), _I64)).result
    is_signed = text_of(op.out_type) != "ui8"
    x.notes["scale", op.id.value.data] = (x.number(word) + _SIGNED * is_signed).value(_I64)


@template(SetQuantVectorOp)
def _set_quant_vector(x: Expansion, op: SetQuantVectorOp) -> None:
    x.notes["scale", op.id.value.data] = x.start(x.tile(op.scaling_tile), "f32")


def _push_from_acc(x: Expansion, end: _End, tile: Tile, number: Number) -> None:
    epilogue, is_staged = end.init.acc_push_epilogue, end.init.gm_ring is not None
    dtype = tile.type.dtype if epilogue is None or epilogue.quant == "no_convert" else epilogue.targets[0]
    blayout, slayout = LAYOUTS["nz2nd" if epilogue is None else epilogue.layout]
    rows, cols = (extent // 2 if axis == end.axis else extent for axis, extent in enumerate(tile.type.shape))
    type_ = TileBufType(Space.VEC, dtype, rows, cols, blayout=blayout, slayout=slayout)
    drain = fixpipe.whole(x, tile, tile.is_compact if is_staged else fixpipe.is_moved_packed(tile, type_))
    if epilogue is not None:
        scale = x.notes["scale", end.init.pipe_id or 0] if epilogue.is_scaled else None
        drain = drain._replace(scale=scale, relu=epilogue.relu)
    if is_staged:
        transfers.store_from_acc(x, tile, drain, end.staged_part(number, dtype, tile.shape))
    else:
        slot = Tile(type_, end.local_slot(number % end.depth), tile.shape)
        fixpipe.to_tile(x, drain, slot, _SPLIT_MODES[end.axis])


def _push_from_vec(x: Expansion, end: _End, tile: Tile, number: Number) -> None:
    if end.init.gm_ring is not None:
        transfers.store(x, tile, end.staged_part(number, tile.type.dtype, tile.shape))
        return
    rows, cols = (extent * 2 if axis == end.axis else extent for axis, extent in enumerate(tile.type.shape))
    row, col = (end.lane * n if axis == end.axis else x.number(0) for axis, n in enumerate(tile.shape))
    type_ = TileBufType(
        Space.MAT, tile.type.dtype, rows, cols, blayout=tile.type.blayout, slayout=tile.type.slayout
    )
    copy_from_vec(
        x,
        tile,
        Tile(type_, end.local_slot(number % end.depth), tile.shape),
        tile.shape,
        dst_corner=(row, col),
    )


@template(TAllocOp)
def _talloc(x: Expansion, op: TAllocOp) -> None:
    end = _End(x, op)
    end.bind_entry(op.entry, end.take())


@template(TPushOp)
def _tpush(x: Expansion, op: TPushOp) -> None:
    end = _End(x, op)
    if op.is_on_tile:
        (_push_from_acc if op.direction == C2V else _push_from_vec)(x, end, x.tile(op.tile), end.take())
    end.flag(SetIntraBlockOp, end.ready)


@template(TPopOp)
def _tpop(x: Expansion, op: TPopOp) -> None:
    end = _End(x, op)
    number = end.take()
    if not op.is_on_tile:
        end.bind_entry(op.tile, number)
        return
    tile, is_staged = x.tile(op.tile), end.init.gm_ring is not None
    # From GM, the library steps through the local slots by the tile's size.
    tile = tile._replace(address=end.local_slot(number % end.init.local_depth, tile.type.size * is_staged))
    x.define(op.tile, tile, [START])
    if is_staged:
        transfers.load(x, tile, end.staged_part(number, tile.type.dtype, tile.shape))
        end.release()


@template(TFreeOp)
def _tfree(x: Expansion, op: TFreeOp) -> None:
    pops = [each for each in op.init.transfers() if isinstance(each, TPopOp)]
    is_released = op.is_on_tile or (op.payload is None and all(each.is_on_tile for each in pops))
    if op.init.gm_ring is None or not is_released:
        _End(x, op).release()
