"""Finds operands that share bytes, and accumulators that are not their result."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from ptopy.analysis.aliasing import Aliasing
from ptopy.analysis.footprint import ADDRESSED, Extent, any_of, may_overlap
from ptopy.dialects.pto.base import TileOp
from ptopy.dialects.pto.effects import view_source
from ptopy.dialects.pto.extents import as_passed, valid_at
from ptopy.dialects.pto.handles import handles_fixed, moved_handles
from ptopy.dialects.pto.multi_tiles import AllocMultiTileOp, MultiTileGetOp
from ptopy.dialects.pto.tile_type import ROW_MAJOR, TileBufType
from ptopy.dialects.pto.tile_views import SubviewOp
from ptopy.dialects.pto.tiles import VIEW_SEMANTICS, AllocTileOp
from ptopy.dialects.pto.vector.base import VectorOp
from ptopy.dialects.pto.window_copies import WindowCopy
from ptopy.dialects.utils.traversal import constant_of, defining_op
from ptopy.passes.base import FunctionPass, PassContext
from ptopy.target import Arch
from ptopy.target.units import REPEAT_BYTES

Place = tuple[object, int]  # a memory, or a value whose address is not known; and the bytes from its start


class CheckOperandOverlap(FunctionPass):
    """Report operands whose addresses do not suit their instruction."""

    name = "pto-check-operand-overlap"
    keeps_census = True

    @handles_fixed()
    def run_on(self, function: FuncOp, arch: Arch, ctx: PassContext) -> None:
        census = ctx.census(function)
        places = _Places(function, census.ops, arch)
        for op in census.of(TileOp):
            if not _check_apart(op, places, ctx) and isinstance(op, VectorOp):
                _check_in_step(op, places, ctx)
            start: Any = op.accumulated
            if start is not None and places.may_differ(start, result := op.operands[-1]):
                ctx.warn(
                    op, f"expects {_names(op, start, result)} at one address: the NPU adds to what dst holds"
                )


def _check_apart(op: TileOp, places: _Places, ctx: PassContext) -> bool:
    """Whether it has warned."""
    for one, other in op.kept_apart(places.arch):
        if not places.overlap(one, other) or places.window_is_harmless(op):
            continue
        message = f"expects {_names(op, one, other)} to share no byte, but they overlap"
        if op.refuses_overlap():
            raise op.error(message)
        # One address for both is a choice to work in place: real kernels narrow with tcvt that way.
        if places.differ(one, other) or op.scratch in (one, other):
            ctx.warn(op, message)
            return True
        if one is getattr(op, "dst", None) and op.outruns(other):
            ctx.warn(op, f"{message}, and dst takes more bytes for each row or element")
            return True
    return False


def _check_in_step(op: VectorOp, places: _Places, ctx: PassContext) -> None:
    """The Vector unit goes upwards, so a result may lag behind its source, unless it goes in strips."""
    scratch = op.scratch
    *sources, dst = [tile for tile in op.tiles() if tile is not scratch]
    for source in sources:
        if source is dst or not places.overlap(dst, source):
            continue
        start, source_start = places.start(dst)[1], places.start(source)[1]
        ours, theirs = partial(_valid_runs, op, dst, start), partial(_valid_runs, op, source, source_start)
        if start > source_start and op.IN_PLACE:
            is_one_repeat = len(runs := ours()) == 1 and runs[0][1] - start <= REPEAT_BYTES
            if not is_one_repeat and _meet(runs, theirs()):
                lead = f"{start - source_start} bytes into a source"
                ctx.warn(op, f"has a dst that starts {lead}, so it overwrites elements before it reads them")
                return
        if places.arch.is_a5 or (start == source_start and as_passed(dst).has_layout_of(as_passed(source))):
            continue
        strips = op.strip_starts(valid_at(op, dst)[1] or 0)
        if any(_meet(ours(end=col), theirs(first=col)) for col in strips):
            ctx.warn(
                op,
                f"may go in column strips on {places.arch}, so dst overwrites the ends of a source's rows"
                " before it reads them",
            )
            return


def _valid_runs(
    op: Operation, tile: SSAValue[TileBufType], start: int, first: int = 0, end: int | None = None
) -> list[tuple[int, int]]:
    """The bytes of each valid row, or of its columns from `first` to `end`."""
    whole, (rows, cols) = as_passed(tile), valid_at(op, tile)
    if not rows or not cols or first >= cols or whole.blayout != ROW_MAJOR:
        return []
    return [
        (start + whole.offset_of(row, first), start + whole.offset_of(row, end or cols))
        for row in range(rows)
    ]


def _meet(ours: list[tuple[int, int]], theirs: list[tuple[int, int]]) -> bool:
    return any(earlier[1] > later[0] for earlier, later in pairwise(sorted(ours + theirs)))


def _names(op: TileOp, one: SSAValue, other: SSAValue) -> str:
    names = [field.name for field in op.fields.operands if {one, other} & {*field.values(op)}]
    return " and ".join(names[:2])


class _Places:
    """Where tiles are, as far as constants tell."""

    def __init__(self, function: FuncOp, ops: Sequence[Operation], arch: Arch) -> None:
        self.function, self.ops, self.arch = function, ops, arch
        self.moved = moved_handles(ops)
        self._starts: dict[SSAValue, Place] = {}

    @cached_property
    def aliasing(self) -> Aliasing:
        return Aliasing(self.function, self.ops, self.arch)

    def may_differ(self, one: SSAValue, other: SSAValue) -> bool:
        """It follows yields and selects: `one` may start at a known address that `other` never has."""
        if self.start(one)[0] is self.start(other)[0]:
            return self.differ(one, other)
        ours, theirs = (any_of([self.aliasing.footprint(tile)]) for tile in (one, other))
        size = other.type.size  # type: ignore[attr-defined]
        is_known = all(each.root is ADDRESSED and each.length == size for each in (*ours, *theirs))
        return is_known and not {each.low for each in ours} <= {each.low for each in theirs}

    def differ(self, one: SSAValue, other: SSAValue) -> bool:
        (base, start), (other_base, other_start) = self.start(one), self.start(other)
        return base is other_base and start != other_start

    def overlap(self, one: SSAValue[Any], other: SSAValue[Any]) -> bool:
        (base, start), (other_base, other_start) = self.start(one), self.start(other)
        if base is not other_base:
            return False
        if type(defining_op(one)) is AllocTileOp is type(defining_op(other)):  # each is one run
            return bool(start < other_start + other.type.size and other_start < start + one.type.size)
        return _meet(_runs(one, start), _runs(other, other_start))

    def window_is_harmless(self, op: TileOp) -> bool:
        """The window of an extract or an insert is clear of the other tile, or is that tile."""
        if not isinstance(op, WindowCopy):
            return False
        window, part = (self.aliasing.footprint(tile, op) for tile in op.tiles())
        if not (isinstance(window, Extent) and isinstance(part, Extent)):
            return False
        whole, small = (tile.type for tile in op.tiles())
        is_alike = whole.config == small.config and (whole.strides == small.strides or small.rows == 1)
        is_same = is_alike and window.root is part.root and window.start.key == part.start.key
        return is_same or not may_overlap(window, part)

    def start(self, tile: SSAValue) -> Place:
        return self._starts.get(tile) or self._starts.setdefault(tile, self._start(tile))

    def _start(self, tile: SSAValue[Any]) -> Place:
        offset = 0
        while tile not in self.moved:
            op = defining_op(tile)
            if isinstance(op, AllocTileOp):
                known = None if VIEW_SEMANTICS in op.attributes else constant_of(op.addr)
                return (tile, offset) if known is None else (tile.type.space, known + offset)
            if op is None or (source := view_source(op)) is None:
                break
            if isinstance(op, SubviewOp):
                row, col = map(constant_of, op.offsets)
                if row is None or col is None:
                    break
                offset += _laid_out_as(op.source).offset_of(row, col)
            elif isinstance(op, MultiTileGetOp):
                slot, owner = constant_of(op.slot), defining_op(op.source)
                slots = owner.slot_addresses(self.arch) if isinstance(owner, AllocMultiTileOp) else None
                return (
                    (tile, offset) if slot is None or not slots else (tile.type.space, slots[slot] + offset)
                )
            tile = source
        return tile, offset


def _laid_out_as(tile: SSAValue[Any]) -> TileBufType:
    """The type that gives the tile its strides: that of the outermost source, for a subview."""
    while isinstance(op := defining_op(tile), SubviewOp):
        tile = op.operands[0]
    return tile.type  # type: ignore[no-any-return]


def _runs(tile: SSAValue[Any], start: int) -> list[tuple[int, int]]:
    """The runs of bytes in a tile or a window, one for each line of boxes if they are not adjacent."""
    window, whole = tile.type, _laid_out_as(tile)
    if window.strides == whole.strides:
        return [(start, start + window.size)]
    box_rows, box_cols = whole.box
    if whole.blayout == ROW_MAJOR:
        lines, length = (
            [(row, 0) for row in range(0, window.rows, box_rows)],
            whole.span_of(box_rows, window.cols),
        )
    else:
        lines, length = (
            [(0, col) for col in range(0, window.cols, box_cols)],
            whole.span_of(window.rows, box_cols),
        )
    return [(first := start + whole.offset_of(*line), first + length) for line in lines]
