"""The frontend FIFO ops, which name their FIFO by an `id` and read the same on every architecture."""

from __future__ import annotations

from typing import Any, ClassVar

from xdsl.ir import SSAValue
from xdsl.irdl import irdl_op_definition
from xdsl.printer import Printer

from ptopy.diagnostics import either
from ptopy.dialects.pto.base import TENSOR_VIEW
from ptopy.dialects.pto.epilogue_contract import check_frontend_end
from ptopy.dialects.pto.fifo import (
    BOTH,
    C2V,
    ENTRY,
    FIRST_ODD_SPLIT,
    GM_BUFFER,
    V2C,
    PipeInit,
    Transfer,
    init_with_id,
)
from ptopy.dialects.pto.functions import owner
from ptopy.dialects.pto.push_epilogue import check_converted, check_epilogue
from ptopy.dialects.pto.sections import check_placed_on
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.utils.constraints import I32, INDEX, INTEGER
from ptopy.dialects.utils.fields import (
    FIELDS,
    SEGMENTED,
    operand_def,
    opt_operand_def,
    opt_prop_def,
    prop_def,
    result_def,
)
from ptopy.dialects.utils.format import Parsed, write
from ptopy.dialects.utils.locations import place_of
from ptopy.dialects.utils.properties import INT32
from ptopy.dialects.utils.traversal import ops_of
from ptopy.target import Arch, Core

_DEFAULT_SLOTS = 8  # shared between the directions
_BUFFER_NAMES = {C2V: "c2v_consumer_buf", V2C: "v2c_consumer_buf"}


class FrontendInit(PipeInit):
    """`gm_slot_buffer` is the ring of a tile FIFO on A2/A3. `gm_slot_tensor` describes one slot of a ring."""

    gm_slot_buffer = opt_operand_def(GM_BUFFER)
    gm_slot_tensor = opt_operand_def(TENSOR_VIEW)
    c2v_consumer_buf = opt_operand_def(I32)
    v2c_consumer_buf = opt_operand_def(I32)
    irdl_options = SEGMENTED
    id = prop_def(INT32, 0)
    slot_num = opt_prop_def(INT32)
    local_slot_num = opt_prop_def(INT32)

    SIDE: ClassVar[Core]
    SYNTAX = " props(id, dir_mask, slot_size, slot_num, local_slot_num, nosplit, acc_push_epilogue)"

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parser, names = parsed.parser, [field.name for field in FIELDS[cls].operands]

        def operand() -> None:
            start, name = parser.pos, parser.parse_identifier()
            if name not in names or name in parsed.operands:
                parser.raise_error(f"'{cls.name}' op takes {either(names)} once each, got '{name}'", start)
            parsed.read(f"= ${name} : type({name})")

        parsed.read(cls.SYNTAX)
        parser.parse_comma_separated_list(parser.Delimiter.PAREN, operand)
        parsed.read("attr-dict")

    def print(self, printer: Printer) -> None:
        given = [field.name for field in self.fields.operands if field.values(self)]
        operands = ", ".join(f"{name} = ${name} : type({name})" for name in given)
        write(printer, self, f"{self.SYNTAX}({operands})attr-dict")

    @property
    def pipe_id(self) -> int:
        return self.id.value.data

    @property
    def depth(self) -> int:
        default = _DEFAULT_SLOTS // 2 if self.dir_mask.value.data == BOTH else _DEFAULT_SLOTS
        return default if self.slot_num is None else self.slot_num.value.data

    @property
    def local_depth(self) -> int:
        return self.depth if self.local_slot_num is None else self.local_slot_num.value.data

    @property
    def gm_ring(self) -> SSAValue | None:
        return self.gm_slot_tensor or self.gm_slot_buffer

    def stages_in_gm(self, arch: Arch) -> bool:
        return self.gm_slot_tensor is not None or not arch.is_a5

    def consumer_buffer(self, direction: int) -> SSAValue | None:
        return getattr(self, _BUFFER_NAMES[direction]) if self.dir_mask.value.data & direction else None

    def transfers(self) -> list[FrontendTransfer]:
        return [op for op in ops_of(owner(self), FrontendTransfer) if op.id.value.data == self.id.value.data]

    def core(self, arch: Arch) -> Core:
        return self.SIDE

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        if self.id.value.data < 0:
            raise self.error(f"expects 'id' to be at least 0, got {self.id.value.data}")
        if self.local_slot_num is not None and arch.is_a5:
            raise self.error("takes 'local_slot_num' only on A2/A3; on A5 every slot is local")
        if self.gm_slot_tensor is not None:
            self._check_with_tensor()
            return
        for direction, name in _BUFFER_NAMES.items():
            if self.dir_mask.value.data & direction and self.consumer_buffer(direction) is None:
                raise self.error(
                    f"expects '{name}' for dir_mask = {self.dir_mask.value.data}, or else 'gm_slot_tensor'"
                )

    def _check_with_tensor(self) -> None:
        if self.gm_slot_buffer is not None:
            raise self.error("expects 'gm_slot_buffer' or 'gm_slot_tensor', not both")
        if self.c2v_consumer_buf is None and self.v2c_consumer_buf is None:
            if self.local_slot_num is not None:
                raise self.error("expects 'local_slot_num' only with a consumer buffer")
        elif self.dir_mask.value.data != C2V or self.c2v_consumer_buf is None:
            raise self.error("takes 'gm_slot_tensor' with a consumer buffer only on a one-way C2V FIFO")

    def verify_context(self, arch: Arch) -> None:
        check_placed_on(self, self.SIDE)
        check_epilogue(self, arch)
        self.check_unique()
        if self.acc_push_epilogue is not None:
            check_frontend_end(self)

    def check_unique(self) -> None:
        for other in ops_of(owner(self), FrontendInit):
            if other is self:
                break
            if other.SIDE is not self.SIDE:
                problem = self.error(
                    f"cannot mix with '{other.name}' in one function", "give each core its own"
                )
            elif other.id.value.data == self.id.value.data:
                problem = self.error(
                    f"expects 'id' to be unique in the function, got {self.id.value.data} again"
                )
            else:
                continue
            raise problem.note("the other is here", place_of(other))


@irdl_op_definition
class AicInitializePipeOp(FrontendInit):
    """Open the Cube end of the FIFO `id`."""

    name = "pto.aic_initialize_pipe"
    SIDE = Core.CUBE


@irdl_op_definition
class AivInitializePipeOp(FrontendInit):
    """Open the Vector end of the FIFO `id`."""

    name = "pto.aiv_initialize_pipe"
    SIDE = Core.VECTOR


_SETTINGS = " {[?id = $id,?] split = $split}"
_SUBBLOCK = "[? aiv_subblockid($aiv_subblockid)?]"


class FrontendTransfer(Transfer):
    """The last word of the name is the other core: `*_to_aiv` and `*_from_aiv` run on Cube."""

    id = prop_def(INT32, 0)
    DIRECTION: ClassVar[int]

    @property
    def init(self) -> PipeInit:
        return init_with_id(self, self.id.value.data)

    @property
    def direction(self) -> int:
        return self.DIRECTION

    @property
    def payload(self) -> SSAValue[Any] | None:
        return next(iter(self.results or self.operands), None)

    def verify_context(self, arch: Arch) -> None:
        check_placed_on(self, self.core(arch))
        check_converted(self)
        super().verify_context(arch)


class FrontendAlloc(FrontendTransfer):
    entry = result_def(TENSOR_VIEW)

    SYNTAX = _SETTINGS.lstrip() + "attr-dict -> type(entry)"
    PRODUCES = True


class FrontendPush(FrontendTransfer):
    PRODUCES = HANDS_OVER = True


class FrontendPop(FrontendTransfer):
    valid_row = opt_operand_def(INDEX)
    valid_col = opt_operand_def(INDEX)
    tile = result_def(ENTRY)
    irdl_options = SEGMENTED

    PRODUCES, HANDS_OVER = False, True

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        tile = self.tile.type
        if (self.valid_row is None) != (self.valid_col is None):
            raise self.error("expects both valid_row and valid_col, or neither")
        if self.valid_row is not None and not (
            isinstance(tile, TileBufType) and tile.valid_shape == (None, None)
        ):
            raise self.error(
                f"expects a tile with valid=?x? when valid_row and valid_col are given, got {tile}"
            )
        if self.valid_row is None and self.split.value.data >= FIRST_ODD_SPLIT:
            raise self.error(
                f"expects valid_row and valid_col for split = {self.split.value.data}: the halves differ"
            )


class FrontendFree(FrontendTransfer):
    entry = opt_operand_def(ENTRY)

    SYNTAX = "[?($entry : type(entry))?]" + _SETTINGS + "attr-dict"
    PRODUCES = False


@irdl_op_definition
class TAllocToAivOp(FrontendAlloc):
    """On Cube, wait for a free slot in GM and give a view of it."""

    name = "pto.talloc_to_aiv"
    DIRECTION = C2V


@irdl_op_definition
class TAllocToAicOp(FrontendAlloc):
    """On Vector, wait for a free slot in GM and give a view of it."""

    name = "pto.talloc_to_aic"
    DIRECTION = V2C


@irdl_op_definition
class TPushToAivOp(FrontendPush):
    """Send an acc tile, or a slot that has been written, to the Vector cores."""

    name = "pto.tpush_to_aiv"
    DIRECTION = C2V
    tile = operand_def(ENTRY)

    SYNTAX = "($tile : type(tile))" + _SETTINGS + "attr-dict"


@irdl_op_definition
class TPushToAicOp(FrontendPush):
    """Send a vec tile, or a slot that has been written, to the Cube core."""

    name = "pto.tpush_to_aic"
    DIRECTION = V2C
    tile = operand_def(ENTRY)
    aiv_subblockid = opt_operand_def(INTEGER)

    SYNTAX = "($tile : type(tile))" + _SETTINGS + _SUBBLOCK + "attr-dict"


@irdl_op_definition
class TPopFromAicOp(FrontendPop):
    """On Vector, wait for the Cube core's next entry."""

    name = "pto.tpop_from_aic"
    DIRECTION = C2V
    valid_row = opt_operand_def(INDEX)
    valid_col = opt_operand_def(INDEX)
    aiv_subblockid = opt_operand_def(INTEGER)

    SYNTAX = "[?($valid_row, $valid_col)?]" + _SETTINGS + _SUBBLOCK + "attr-dict -> type(tile)"


@irdl_op_definition
class TPopFromAivOp(FrontendPop):
    """On Cube, wait for the Vector cores' next entry."""

    name = "pto.tpop_from_aiv"
    DIRECTION = V2C

    SYNTAX = "[?($valid_row, $valid_col)?]" + _SETTINGS + "attr-dict -> type(tile)"


@irdl_op_definition
class TFreeFromAicOp(FrontendFree):
    """On Vector, give the oldest popped slot back to the Cube core."""

    name = "pto.tfree_from_aic"
    DIRECTION = C2V


@irdl_op_definition
class TFreeFromAivOp(FrontendFree):
    """On Cube, give the oldest popped slot back to the Vector cores."""

    name = "pto.tfree_from_aiv"
    DIRECTION = V2C
