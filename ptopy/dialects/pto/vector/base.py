"""What the Vector families share: the base class, sets of element types and scratch tiles."""

from collections.abc import Sequence
from typing import ClassVar

from xdsl.ir import SSAValue

from ptopy.dialects.pto.base import PipeEffects, Rule, TileOp
from ptopy.dialects.pto.effects import view_source
from ptopy.dialects.pto.enums import Enum, EnumAttr
from ptopy.dialects.pto.extents import as_passed, has_lowered_subview, most_valid_at
from ptopy.dialects.pto.handles import is_moved
from ptopy.dialects.pto.rules import dtypes
from ptopy.dialects.pto.tile_type import ROW_MAJOR, TileBufType, largest_valid_shape
from ptopy.dialects.pto.tiles import AllocTileOp
from ptopy.dialects.pto.types import shape_text
from ptopy.dialects.utils.fields import prop_def
from ptopy.dialects.utils.format import Parsed
from ptopy.dialects.utils.traversal import constant_of, defining_op
from ptopy.target import DTYPES, Arch, Pipe, Space
from ptopy.target.units import BLOCK_BYTES, MOST_REPEATS, REPEAT_BYTES, round_up

FLOATS = "f16 f32"
NUMBERS = "i16 i32 f16 f32"
INTEGERS = "i8 ui8 i16 ui16 i32 ui32"
MOVABLE = f"{INTEGERS} f16 bf16 f32"
WIDE = "i64 ui64"
A5_NUMBERS = f"i8 ui8 ui16 ui32 {WIDE} bf16"

VECTOR_AND_SCALAR = ((Pipe.V, Pipe.S, 0), (Pipe.S, Pipe.V, 0))

HIGH_PRECISION = "high_precision"


class VectorOp(TileOp):
    """`types` are the element types of the operand named by `typed`; A5 has `a5_types` as well.

    `SHAPE_RULES` ask of whole shapes what the library does not need, so they spare a lowered subview.
    """

    SHAPE_RULES: ClassVar[Sequence[Rule]] = ()
    TYPED: ClassVar[str] = "dst"
    TYPES: ClassVar[str] = NUMBERS
    A5_TYPES: ClassVar[str] = A5_NUMBERS
    SPACES: ClassVar[Sequence[Space]] = (Space.VEC,)
    A3_EVENTS: ClassVar[Sequence[tuple[Pipe, Pipe, int]]] = ()  # the flags inside its library code

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parsed.read(cls.syntax())
        if cls.ATTRIBUTES_INSIDE:
            parsed.read("attr-dict")

    def verify_op(self, arch: Arch) -> None:
        for field in self.fields.operands:
            for value in field.values(self):
                if isinstance(value.type, TileBufType):
                    self._check_tile(field.name, value.type)
        if self.TYPES:
            dtypes(self.TYPED, self.TYPES, a5=self.A5_TYPES)(self, arch)
        super().verify_op(arch)

    def verify_context(self, arch: Arch) -> None:
        if self.SHAPE_RULES and not has_lowered_subview(self):
            for rule in self.SHAPE_RULES:
                rule(self, arch)

    def _check_tile(self, name: str, tile: TileBufType) -> None:
        if tile.space not in self.SPACES:
            raise self.error(f"expects {name} to be in {' or '.join(self.SPACES)}, got {tile.space}")
        if (tile.valid_rows or 0) > tile.rows or (tile.valid_cols or 0) > tile.cols:
            valid, whole = shape_text(tile.valid_shape), shape_text(tile.shape)
            raise self.error(f"expects the valid shape of {name} to fit in {whole}, got {valid}")

    def tiles(self) -> list[SSAValue[TileBufType]]:
        return [value for value in self.operand_values if isinstance(value.type, TileBufType)]

    def scalar_effects(self, arch: Arch) -> PipeEffects | None:
        """What the scalar unit does, unless the library both waits for V before it and hands back to V."""
        return None

    def pipe_effects(self, arch: Arch) -> Sequence[PipeEffects]:
        effects, scalar = super().pipe_effects(arch), self.scalar_effects(arch)
        return effects if scalar is None else (*effects, scalar)

    def reserved_events(self, arch: Arch) -> Sequence[tuple[Pipe, Pipe, int]]:
        return () if arch.is_a5 else self.A3_EVENTS

    def kept_apart(self, arch: Arch) -> list[tuple[SSAValue, SSAValue]]:
        """Working in place also needs each element to lie where its result will."""
        pairs = super().kept_apart(arch)
        if self.IN_PLACE:
            dst = getattr(self, self.OUTS)
            scratch, is_alike = self.scratch, dst.type.has_layout_of
            pairs += [(dst, tile) for tile in self.tiles() if not (tile is scratch or is_alike(tile.type))]
        return pairs

    def outruns(self, source: SSAValue) -> bool:
        dst = getattr(self, self.OUTS.split()[0])
        return any(outruns(self, dst, tile) for tile in self.tiles() if tile is source)

    def strip_starts(self, cols: int) -> Sequence[int]:
        """The columns at which A2/A3 may go back to the first row, when all rows are done up to there."""
        return ()

    def passed_dst(self, arch: Arch) -> TileBufType | None:
        """Another type to pass `dst` as, where its own would send the library down a faulty path."""
        return None


def outruns(op: TileOp, dst: SSAValue[TileBufType], source: SSAValue[TileBufType]) -> bool:
    """For an op that goes from the first element to the last, and reads a repeat before it writes it."""
    ours, theirs = as_passed(dst), as_passed(source)
    (rows, cols), source_rows = most_valid_at(op, dst), most_valid_at(op, source)[0]
    if ours.blayout != ROW_MAJOR or not rows or not cols:
        return False
    widens = ours.element_size > theirs.element_size and cols * ours.element_size > REPEAT_BYTES
    return widens or (min(rows, source_rows) > 1 and ours.offset_of(1, 0) > theirs.offset_of(1, 0))


def has_long_rows(tile: TileBufType) -> bool:
    """Whether A2/A3 cannot step from row to row within one instruction."""
    return tile.cols * tile.element_size > MOST_REPEATS * BLOCK_BYTES


def lanes_of(tile: TileBufType) -> int:
    return REPEAT_BYTES // tile.element_size


def with_dynamic_shape(tile: TileBufType) -> TileBufType:
    return tile.replace(valid_rows=None, valid_cols=None)


def filled_row_by_row(tile: TileBufType, arch: Arch) -> TileBufType | None:
    """a2a3/TExpandS.hpp takes any static valid width for whole rows, and fills one run."""
    is_narrow = tile.valid_cols not in (None, 0, tile.cols) and largest_valid_shape(tile)[0] > 1
    return with_dynamic_shape(tile) if is_narrow and not arch.is_a5 and tile.space is Space.VEC else None


def precision(function: str) -> EnumAttr[str]:
    """The property `precision_type`, which picks the library's algorithm for this function."""
    return prop_def(Enum[str](f"{function}_precision"), "default", prop_name="precisionType")


def scratch_row(dtype: str, size: int = BLOCK_BYTES) -> TileBufType:
    """One row of `size` bytes. The default serves where the library takes a tile that it never touches."""
    return TileBufType(Space.VEC, dtype, 1, round_up(size, BLOCK_BYTES) // DTYPES[dtype].size)


def scratch_like(tile: TileBufType) -> TileBufType:
    cols = round_up(tile.cols * tile.element_size, BLOCK_BYTES) // tile.element_size
    return TileBufType(
        Space.VEC, tile.dtype, tile.rows, cols, valid_rows=tile.valid_rows, valid_cols=tile.valid_cols
    )


def same_start(one: SSAValue, other: SSAValue) -> bool:
    """Whether two tiles of one space are known to start at one address."""
    if one is other:
        return True
    (start, handles), (other_start, other_handles) = _start_of(one), _start_of(other)
    return start == other_start and not any(map(is_moved, handles + other_handles))


def _start_of(tile: SSAValue) -> tuple[object, list[SSAValue]]:
    """The address, or else the value that stands for it; and the handles that lead there."""
    handles, op = [tile], defining_op(tile)
    while op is not None and len(op.operands) == 1 and (source := view_source(op)) is not None:
        handles.append(source)
        op = defining_op(source)
    address = op.addr if isinstance(op, AllocTileOp) else None
    known = constant_of(address)
    return (address or handles[-1]) if known is None else known, handles
