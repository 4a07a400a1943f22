"""What the frontend and the internal FIFO ops share: one end of a FIFO, and one step on it."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import Any, ClassVar

from xdsl.ir import Attribute, Operation, SSAValue

from ptopy.dialects.pto.base import TENSOR_VIEW, TILE, PtoOp, pointer_type
from ptopy.dialects.pto.epilogue import AccPushEpilogueAttr
from ptopy.dialects.pto.functions import owner
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.types import BufferType, ViewType, shape_text
from ptopy.dialects.utils.constraints import Constraint
from ptopy.dialects.utils.fields import opt_prop_def, prop_def
from ptopy.dialects.utils.locations import op_error, place_of
from ptopy.dialects.utils.properties import BOOL, INT8, INT32, Kind
from ptopy.dialects.utils.traversal import ops_of
from ptopy.target import Arch, Core, Space

C2V, V2C, BOTH = 1, 2, 3  # the values of `dir_mask`; the first two are the directions
DIRECTION_NAMES = {C2V: "C2V", V2C: "V2C", BOTH: "BOTH"}
PUSHED_FROM = {C2V: Space.ACC, V2C: Space.VEC}
POPPED_INTO = {C2V: Space.VEC, V2C: Space.MAT}

# By the value of `split`. The last two halve an odd extent.
SPLITS = ("NO_SPLIT", "UP_DOWN", "LEFT_RIGHT", "UP_DOWN_ODD", "LEFT_RIGHT_ODD")
FIRST_ODD_SPLIT = 3

ENTRY = TILE | TENSOR_VIEW

# Settings of the library's fixpipe that the IR cannot express. To ignore one would change the result.
_UNSUPPORTED_SETTINGS = "stphase atomictype subblockid cliprelu cliprelumode channelsplit ischannelsplit"


def _is_in_gm(type_: Attribute) -> bool:
    if isinstance(type_, BufferType):
        return type_.space is Space.GM
    pointer = pointer_type(type_)
    return pointer is not None and pointer.space is Space.GM


GM_BUFFER: Constraint[Any] = Constraint("a pointer, view or memref in GM", _is_in_gm)


_EPILOGUE = Kind.of(AccPushEpilogueAttr, "a #pto.acc_push_epilogue attribute")


def no_unsupported_settings(op: PtoOp, arch: Arch) -> None:
    for key in op.attributes:
        if key.lower().replace("_", "") in _UNSUPPORTED_SETTINGS.split():
            raise op.error(
                f"does not take the fixpipe setting '{key}'",
                "acc_push_epilogue offers layout, quant and relu; the rest keep the library's defaults",
            )


class PipeInit(PtoOp):
    """One end of a FIFO between the Cube core and the Vector cores."""

    dir_mask = prop_def(INT8)
    slot_size = prop_def(INT32)
    nosplit = opt_prop_def(BOOL)
    acc_push_epilogue = opt_prop_def(_EPILOGUE)

    RULES = [no_unsupported_settings]

    @property
    def pipe_id(self) -> int | None:
        """The `id` by which frontend ops name it."""
        raise NotImplementedError

    @property
    def depth(self) -> int:
        """The slots of each direction."""
        raise NotImplementedError

    @property
    def local_depth(self) -> int:
        """The slots in the consumer's own memory."""
        return self.depth

    def frees_before(self, entry: int) -> int:
        """How many entries must be freed before this one, counted from 0, is pushed. They come in batches."""
        batch = self.depth if self.depth <= 2 else self.depth // 2
        return max(entry // batch - (self.depth - 1) // batch, 0) * batch

    @property
    def gm_ring(self) -> SSAValue | None:
        """The GM that is given for entries to pass through."""
        return None

    def stages_in_gm(self, arch: Arch) -> bool:
        """Whether entries pass through GM. If not, the producer writes into the consumer's memory."""
        return self.gm_ring is not None

    def consumer_buffer(self, direction: int) -> SSAValue | None:
        """The address of the consumer's slots; None if the FIFO has none in this direction."""
        raise NotImplementedError

    def transfers(self) -> Sequence[Transfer]:
        raise NotImplementedError

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        if self.dir_mask.value.data not in DIRECTION_NAMES:
            raise self.error(
                f"expects 'dir_mask' to be 1 (C2V), 2 (V2C) or 3 (both), got {self.dir_mask.value.data}"
            )
        sizes = {
            "slot_size": self.slot_size.value.data,
            "slot_num": self.depth,
            "local_slot_num": self.local_depth,
        }
        for key, size in sizes.items():
            if size <= 0:
                raise self.error(f"expects '{key}' to be greater than 0, got {size}")
        if self.local_depth > self.depth:
            raise self.error(
                f"expects 'local_slot_num' to be at most slot_num, {self.depth}, got {self.local_depth}"
            )


def init_with_id(site: Operation, pipe_id: int) -> PipeInit:
    """The first init in the function around `site` that has this id."""
    function = owner(site)
    found: PipeInit | None = vars(function).get("_pipe_inits", {}).get(pipe_id)
    if found is None or found.pipe_id != pipe_id or not function.is_ancestor(found):  # out of date
        table = vars(function)["_pipe_inits"] = {op.pipe_id: op for op in ops_of(function, PipeInit)[::-1]}
        found = table.get(pipe_id)
    if found is None:
        raise op_error(site, f"expects 'id' = {pipe_id} to match an initialize_pipe op in the same function")
    return found


class Transfer(PtoOp):
    """One step of a FIFO's protocol. The producer allocates and pushes; the consumer pops and frees."""

    split = prop_def(INT8)

    PRODUCES: ClassVar[bool]
    HANDS_OVER: ClassVar[bool] = False  # a push or a pop, which every entry goes through

    RULES = [no_unsupported_settings]

    @property
    def init(self) -> PipeInit:
        raise NotImplementedError

    @property
    def direction(self) -> int:
        raise NotImplementedError

    @property
    def payload(self) -> SSAValue[Any] | None:
        """The tile or the GM view that it is about, if it names one."""
        raise NotImplementedError

    @property
    def subblock(self) -> SSAValue | None:
        return getattr(self, "aiv_subblockid", None)

    def core(self, arch: Arch) -> Core:
        return Core.CUBE if (self.direction == C2V) == self.PRODUCES else Core.VECTOR

    def uses_one_subblock(self, arch: Arch) -> bool:
        return arch.is_a5 and self.split.value.data == 0

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        if not 0 <= self.split.value.data < len(SPLITS):
            raise self.error(f"expects 'split' to be 0, 1, 2, 3 or 4, got {self.split.value.data}")
        if self.subblock is not None and (self.split.value.data == 0 or self._is_on_view()):
            raise self.error("expects 'aiv_subblockid' only for a tile whose 'split' is 1, 2, 3 or 4")

    def _is_on_view(self) -> bool:
        return self.payload is not None and isinstance(self.payload.type, ViewType)

    def verify_context(self, arch: Arch) -> None:
        init, payload = self.init, self.payload
        if not init.dir_mask.value.data & self.direction:
            problem = self.error(
                f"needs a {DIRECTION_NAMES[self.direction]} FIFO, "
                f"but its init has dir_mask = {init.dir_mask.value.data}"
            )
            raise problem.note("the init is here", place_of(init))
        if self.subblock is not None and self.core(arch) is Core.CUBE:
            raise self.error("expects 'aiv_subblockid' only on the Vector side")
        if self.split.value.data >= FIRST_ODD_SPLIT:
            self._check_odd_split(init, arch)
        if payload is None:
            return
        if isinstance(payload.type, TileBufType):
            self._check_tile(init, payload.type)
        else:
            self._check_view(init, payload.type)

    def _check_odd_split(self, init: PipeInit, arch: Arch) -> None:
        staged = init.stages_in_gm(arch) and init.consumer_buffer(C2V) is not None
        if init.dir_mask.value.data != C2V or not staged or self._is_on_view():
            raise self.error(
                f"supports split = {self.split.value.data} only for tiles on a one-way C2V FIFO "
                "that has both a GM ring and a consumer buffer"
            )
        if self.PRODUCES and self.payload is not None:
            axis = self.split.value.data - FIRST_ODD_SPLIT
            extent = self.payload.type.valid_shape[axis]
            if extent is not None and extent % 2 == 0:
                what = ("rows", "columns")[axis]
                raise self.error(
                    f"expects an odd number of valid {what} for split = {self.split.value.data}, got {extent}"
                )

    def _check_tile(self, init: PipeInit, tile: TileBufType) -> None:
        wanted = (PUSHED_FROM if self.PRODUCES else POPPED_INTO)[self.direction]
        if tile.space is not wanted:
            raise self.error(
                f"expects a tile in {wanted} on a {DIRECTION_NAMES[self.direction]} FIFO, got {tile.space}"
            )
        if not self.PRODUCES and init.consumer_buffer(self.direction) is None:
            raise self.error("expects a tensor_view, since the FIFO has no consumer buffer to hold a tile")

    def _check_view(self, init: PipeInit, entry: ViewType) -> None:
        slot = None if init.gm_ring is None else init.gm_ring.type
        if not isinstance(slot, ViewType):
            raise self.error("expects a tile, since the FIFO's ring is not given as a tensor_view")
        fits = len(entry.shape) == len(slot.shape) and all(
            None in pair or pair[0] == pair[1] for pair in zip(entry.shape, slot.shape, strict=True)
        )
        if not fits or entry.dtype != slot.dtype:
            raise self.error(f"expects the entry to match the FIFO's slot, {slot}, got {entry}")
        if (
            size := prod(extent or 1 for extent in entry.shape) * entry.element_size
        ) > init.slot_size.value.data:
            raise self.error(
                f"expects an entry of at most slot_size, {init.slot_size.value.data} bytes, "
                f"but {shape_text(entry.shape)} takes {size}"
            )
