"""Multi-buffers: several slots of one tile type, picked by an index."""

from collections.abc import Sequence
from typing import Any, Self

from xdsl.dialects.builtin import DenseArrayBase, i64
from xdsl.ir import SSAValue
from xdsl.irdl import irdl_op_definition, traits_def
from xdsl.parser import AttrParser

from ptopy.dialects.pto.base import TILE, PtoOp
from ptopy.dialects.pto.tile_type import COMPACT_MODES, TileBufType
from ptopy.dialects.pto.tiles import Allocation
from ptopy.dialects.pto.types import BufferType
from ptopy.dialects.utils.attributes import same_type
from ptopy.dialects.utils.constraints import I64, INDEX, Constraint
from ptopy.dialects.utils.fields import SEGMENTED, operand_def, opt_operand_def, result_def
from ptopy.dialects.utils.traits import Removable
from ptopy.dialects.utils.traversal import constant_of
from ptopy.target import Arch

PLANNED_ADDRESSES = "pto.multi_buffer_addrs"
_FEWEST_SLOTS, _MOST_SLOTS = 2, 16


class MultiTileBufType(BufferType):
    name = "pto.multi_tile_buf"

    tile: TileBufType
    count: int

    def __new__(cls, tile: TileBufType, count: int) -> Self:
        return cls.new((tile, count))

    def derive(self) -> dict[str, object]:
        tile, count = self.data
        return {"tile": tile, "count": count, "space": tile.space, "dtype": tile.dtype}

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> tuple[TileBufType, int]:
        """The slot is a whole tile_buf type, or only its fields."""
        parser.parse_characters("<")
        start, extra = parser.pos, {"count": 0}
        tile = parser.parse_optional_type()
        if tile is None:
            tile = TileBufType.new(TileBufType.parse_fields(parser, extra))
        else:
            for token in (",", "count", "="):
                parser.parse_characters(token)
            extra["count"] = parser.parse_integer(allow_boolean=False)
        if not isinstance(tile, TileBufType):
            parser.raise_error(f"expected the slots of a multi_tile_buf to be tile_buf, got {tile}", start)
        if not _FEWEST_SLOTS <= extra["count"] <= _MOST_SLOTS:
            parser.raise_error(f"expected a count of {_FEWEST_SLOTS} to {_MOST_SLOTS} slots", start)
        parser.parse_characters(">")
        return tile, extra["count"]

    def parameter_text(self) -> str:
        return f"<{self.tile}, count={self.count}>"


MULTI_TILE = Constraint.of(MultiTileBufType, "a multi_tile_buf")


@irdl_op_definition
class AllocMultiTileOp(Allocation):
    """Storage for all the slots of a multi-buffer. From `addr` on, they follow each other."""

    name = "pto.alloc_multi_tile"
    addr = opt_operand_def(I64)
    valid_row = opt_operand_def(INDEX)
    valid_col = opt_operand_def(INDEX)
    result = result_def(MULTI_TILE)
    irdl_options = SEGMENTED

    @property
    def tile(self) -> TileBufType:
        return self.result.type.tile

    @property
    def count(self) -> int:
        return self.result.type.count

    @property
    def is_placed(self) -> bool:
        return self.addr is not None or PLANNED_ADDRESSES in self.attributes

    def slot_stride(self, arch: Arch) -> int:
        """The bytes from one slot to the next, where `addr` is given."""
        alignment = arch.memories[self.tile.space].alignment
        return -(-self.tile.size // alignment) * alignment

    def slot_addresses(self, arch: Arch) -> list[int] | None:
        """Where each slot starts. None before planning, or if `addr` is not a constant."""
        if self.addr is None:
            planned: Any = self.attributes.get(PLANNED_ADDRESSES)
            return None if planned is None else list(planned.get_values())
        base = constant_of(self.addr)
        return None if base is None else [base + slot * self.slot_stride(arch) for slot in range(self.count)]

    def set_slot_addresses(self, addresses: Sequence[int]) -> None:
        self.attributes[PLANNED_ADDRESSES] = DenseArrayBase.from_list(i64, addresses)

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        if COMPACT_MODES[self.tile.compact] == "row_plus_one":
            raise self.error("expects slots that are not in the compact mode row_plus_one")
        planned: Any = self.attributes.get(PLANNED_ADDRESSES)
        if planned is not None and not (
            isinstance(planned, DenseArrayBase)
            and same_type(planned.elt_type, i64)
            and len(planned) == self.count
        ):
            raise self.error(f"expects '{PLANNED_ADDRESSES}' to be an array of {self.count} i64")


@irdl_op_definition
class MultiTileGetOp(PtoOp):
    """One slot of a multi-buffer, as a tile."""

    name = "pto.multi_tile_get"
    source = operand_def(MULTI_TILE)
    slot = operand_def(INDEX)
    result = result_def(TILE)

    SYNTAX = " $source[$slot] attr-dict : type(source) -> type(result)"
    traits = traits_def(Removable())

    def verify_op(self, arch: Arch) -> None:
        if self.result.type is not self.source.type.tile:
            raise self.error(f"expects the type of a slot, {self.source.type.tile}, got {self.result.type}")

    def verify_context(self, arch: Arch) -> None:
        slot, count = constant_of(self.slot) or 0, self.source.type.count
        if not 0 <= slot < count:
            raise self.error(f"picks slot {slot}, which is out of range for count={count}")

    def view_source(self) -> SSAValue:
        return self.source
