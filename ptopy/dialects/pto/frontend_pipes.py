"""The frontend FIFO ops, which name their FIFO by an `id` and read the same on every architecture."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar

from xdsl.ir import SSAValue

from ptopy.diagnostics import either
from ptopy.dialects.constraints import I32, INDEX, INTEGER
from ptopy.dialects.func import Func
from ptopy.dialects.functions import ops_of, owner
from ptopy.dialects.pto.base import TENSOR_VIEW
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
from ptopy.dialects.pto.sections import Section, own_kind
from ptopy.dialects.pto.tile_type import TileType
from ptopy.ir import INT32, Op, Operand, OptionalOperand, OptionalProp, Prop, Result, parent_of
from ptopy.ir.format import Parsed, write
from ptopy.target import Arch, Core

if TYPE_CHECKING:
    from xdsl.printer import Printer

_DEFAULT_SLOTS = 8  # shared between the directions
_BUFFER_NAMES = {C2V: "c2v_consumer_buf", V2C: "v2c_consumer_buf"}


def check_placed_on(op: Op, core: Core) -> None:
    """A kind on the module does not count: it makes no guard, so the other core would run the op too."""
    around = parent_of(op, (Section, Func))
    if around is None or (around.kind if isinstance(around, Section) else own_kind(around)) is not core:
        raise op.error(
            f"must be inside a {core} kernel function or section",
            f"wrap it in pto.section.{core}, or give the function pto.kernel_kind = #pto.kernel_kind<{core}>",
        )


class FrontendInit(PipeInit):
    """`gm_slot_buffer` is the ring of a tile FIFO on A2/A3. `gm_slot_tensor` describes one slot of a ring."""

    gm_slot_buffer = OptionalOperand(GM_BUFFER)
    gm_slot_tensor = OptionalOperand(TENSOR_VIEW)
    c2v_consumer_buf = OptionalOperand(I32)
    v2c_consumer_buf = OptionalOperand(I32)
    id = Prop(INT32, 0)
    slot_num = OptionalProp(INT32)
    local_slot_num = OptionalProp(INT32)

    side: ClassVar[Core]
    syntax = " props(id, dir_mask, slot_size, slot_num, local_slot_num, nosplit, acc_push_epilogue)"

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parser, names = parsed.parser, [field.name for field in cls.operand_fields]

        def operand() -> None:
            start, name = parser.pos, parser.parse_identifier()
            if name not in names or name in parsed.operands:
                parser.raise_error(f"'{cls.name}' op takes {either(names)} once each, got '{name}'", start)
            parsed.read(f"= ${name} : type({name})")

        parsed.read(cls.syntax)
        parser.parse_comma_separated_list(parser.Delimiter.PAREN, operand)
        parsed.read("attr-dict")

    def print(self, printer: Printer) -> None:
        given = [field.name for field in self.operand_fields if field.values(self)]
        operands = ", ".join(f"{name} = ${name} : type({name})" for name in given)
        write(printer, self, f"{self.syntax}({operands})attr-dict")

    @property
    def pipe_id(self) -> int:
        return self.id

    @property
    def depth(self) -> int:
        default = _DEFAULT_SLOTS // 2 if self.dir_mask == BOTH else _DEFAULT_SLOTS
        return default if self.slot_num is None else self.slot_num

    @property
    def local_depth(self) -> int:
        return self.depth if self.local_slot_num is None else self.local_slot_num

    @property
    def gm_ring(self) -> SSAValue[Any] | None:
        return self.gm_slot_tensor or self.gm_slot_buffer

    def stages_in_gm(self, arch: Arch) -> bool:
        return self.gm_slot_tensor is not None or not arch.is_a5

    def consumer_buffer(self, direction: int) -> SSAValue | None:
        return getattr(self, _BUFFER_NAMES[direction]) if self.dir_mask & direction else None

    def transfers(self) -> list[FrontendTransfer]:
        return [op for op in ops_of(owner(self), FrontendTransfer) if op.id == self.id]

    def core(self, arch: Arch) -> Core:
        return self.side

    def check(self, arch: Arch) -> None:
        super().check(arch)
        if self.id < 0:
            raise self.error(f"expects 'id' to be at least 0, got {self.id}")
        if self.local_slot_num is not None and arch.is_a5:
            raise self.error("takes 'local_slot_num' only on A2/A3; on A5 every slot is local")
        if self.gm_slot_tensor is not None:
            self._check_with_tensor()
            return
        for direction, name in _BUFFER_NAMES.items():
            if self.dir_mask & direction and self.consumer_buffer(direction) is None:
                raise self.error(f"expects '{name}' for dir_mask = {self.dir_mask}, or else 'gm_slot_tensor'")

    def _check_with_tensor(self) -> None:
        if self.gm_slot_buffer is not None:
            raise self.error("expects 'gm_slot_buffer' or 'gm_slot_tensor', not both")
        if self.c2v_consumer_buf is None and self.v2c_consumer_buf is None:
            if self.local_slot_num is not None:
                raise self.error("expects 'local_slot_num' only with a consumer buffer")
        elif self.dir_mask != C2V or self.c2v_consumer_buf is None:
            raise self.error("takes 'gm_slot_tensor' with a consumer buffer only on a one-way C2V FIFO")

    def check_context(self, arch: Arch) -> None:
        check_placed_on(self, self.side)
        super().check_context(arch)
        self.check_unique()
        if self.acc_push_epilogue is not None:
            from ptopy.dialects.pto.epilogue_contract import check_frontend_end

            check_frontend_end(self)

    def check_unique(self) -> None:
        for other in ops_of(owner(self), FrontendInit):
            if other is self:
                break
            if other.side is not self.side:
                problem = self.error(
                    f"cannot mix with '{other.name}' in one function", "give each core its own"
                )
            elif other.id == self.id:
                problem = self.error(f"expects 'id' to be unique in the function, got {self.id} again")
            else:
                continue
            raise problem.note("the other is here", other.where)


class AicInitializePipe(FrontendInit):
    """Open the Cube end of the FIFO `id`."""

    name = "pto.aic_initialize_pipe"
    side = Core.CUBE


class AivInitializePipe(FrontendInit):
    """Open the Vector end of the FIFO `id`."""

    name = "pto.aiv_initialize_pipe"
    side = Core.VECTOR


_SETTINGS = " {[?id = $id,?] split = $split}"
_SUBBLOCK = "[? aiv_subblockid($aiv_subblockid)?]"


class FrontendTransfer(Transfer):
    """The last word of the name is the other core: `*_to_aiv` and `*_from_aiv` run on Cube."""

    id = Prop(INT32, 0)

    @property
    def init(self) -> PipeInit:
        return init_with_id(self, self.id)

    @property
    def direction(self) -> int:
        return C2V if self.produces == self.name.endswith("aiv") else V2C

    @property
    def payload(self) -> SSAValue[Any] | None:
        return next(iter(self.results or self.inputs), None)

    def check_context(self, arch: Arch) -> None:
        check_placed_on(self, self.core(arch))
        super().check_context(arch)


class FrontendAlloc(FrontendTransfer):
    entry = Result(TENSOR_VIEW)

    syntax = _SETTINGS.lstrip() + "attr-dict -> type(entry)"
    produces = True


class FrontendPush(FrontendTransfer):
    produces = hands_over = True


class FrontendPop(FrontendTransfer):
    valid_row = OptionalOperand(INDEX)
    valid_col = OptionalOperand(INDEX)
    tile = Result(ENTRY)

    produces, hands_over = False, True

    def check(self, arch: Arch) -> None:
        super().check(arch)
        tile = self.tile.type
        if (self.valid_row is None) != (self.valid_col is None):
            raise self.error("expects both valid_row and valid_col, or neither")
        if self.valid_row is not None and not (
            isinstance(tile, TileType) and tile.valid_shape == (None, None)
        ):
            raise self.error(
                f"expects a tile with valid=?x? when valid_row and valid_col are given, got {tile}"
            )
        if self.valid_row is None and self.split >= FIRST_ODD_SPLIT:
            raise self.error(f"expects valid_row and valid_col for split = {self.split}: the halves differ")


class FrontendFree(FrontendTransfer):
    entry = OptionalOperand(ENTRY)

    syntax = "[?($entry : type(entry))?]" + _SETTINGS + "attr-dict"
    produces = False


class TAllocToAiv(FrontendAlloc):
    """On Cube, wait for a free slot in GM and give a view of it."""

    name = "pto.talloc_to_aiv"


class TAllocToAic(FrontendAlloc):
    """On Vector, wait for a free slot in GM and give a view of it."""

    name = "pto.talloc_to_aic"


class TPushToAiv(FrontendPush):
    """Send an acc tile, or a slot that has been written, to the Vector cores."""

    name = "pto.tpush_to_aiv"
    tile = Operand(ENTRY)

    syntax = "($tile : type(tile))" + _SETTINGS + "attr-dict"


class TPushToAic(FrontendPush):
    """Send a vec tile, or a slot that has been written, to the Cube core."""

    name = "pto.tpush_to_aic"
    tile = Operand(ENTRY)
    aiv_subblockid = OptionalOperand(INTEGER)

    syntax = "($tile : type(tile))" + _SETTINGS + _SUBBLOCK + "attr-dict"


class TPopFromAic(FrontendPop):
    """On Vector, wait for the Cube core's next entry."""

    name = "pto.tpop_from_aic"
    valid_row = OptionalOperand(INDEX)
    valid_col = OptionalOperand(INDEX)
    aiv_subblockid = OptionalOperand(INTEGER)

    syntax = "[?($valid_row, $valid_col)?]" + _SETTINGS + _SUBBLOCK + "attr-dict -> type(tile)"


class TPopFromAiv(FrontendPop):
    """On Cube, wait for the Vector cores' next entry."""

    name = "pto.tpop_from_aiv"

    syntax = "[?($valid_row, $valid_col)?]" + _SETTINGS + "attr-dict -> type(tile)"


class TFreeFromAic(FrontendFree):
    """On Vector, give the oldest popped slot back to the Cube core."""

    name = "pto.tfree_from_aic"


class TFreeFromAiv(FrontendFree):
    """On Cube, give the oldest popped slot back to the Vector cores."""

    name = "pto.tfree_from_aiv"
