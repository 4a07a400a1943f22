"""A function as steps, each with the bytes and the other state that it reads and writes, as bit masks.

Local memory is cut at both ends of every run of bytes, and each piece has a bit. A parameter in GM, a FIFO
and a handle whose valid shape changes have one bit each.
"""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from xdsl.dialects.func import FuncOp
from xdsl.dialects.scf import ForOp, IfOp, YieldOp
from xdsl.ir import Operation, SSAValue

from ptopy.analysis.aliasing import Aliasing
from ptopy.analysis.footprint import ADDRESSED, any_of
from ptopy.dialects.pto.base import TileOp
from ptopy.dialects.pto.comm import StagedOp
from ptopy.dialects.pto.effects import pipe_effects, view_source
from ptopy.dialects.pto.extents import as_passed
from ptopy.dialects.pto.fifo import C2V, V2C
from ptopy.dialects.pto.handles import moved_handles
from ptopy.dialects.pto.pipes import InternalInit, InternalTransfer, TPopOp
from ptopy.dialects.pto.pointers import ScalarAccess
from ptopy.dialects.pto.reservations import ReserveBufferOp
from ptopy.dialects.pto.sections import Section
from ptopy.dialects.pto.tile_type import ROW_MAJOR, TileBufType
from ptopy.dialects.pto.tile_views import Reinterpretation, SubviewOp
from ptopy.dialects.pto.tiles import VIEW_SEMANTICS, AllocTileOp, HandleOp, SetValidShapeOp
from ptopy.dialects.pto.types import BufferType
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.traits import is_pure, is_removable
from ptopy.dialects.utils.traversal import constant_of, defining_op, ops_in, ops_under, walk
from ptopy.passes.memory.inventory import claims_of, raw_pointer_claims
from ptopy.passes.optimize.storage.shapes import Shape, read_shape, written_shape
from ptopy.passes.optimize.surroundings import Surroundings
from ptopy.target import Pipe, Space

FOLLOWED = (ForOp, IfOp, Section)  # the ops whose regions are looked into

_END = 1 << 32  # beyond every local address
_SPACE_STARTS = {space: 2 * _END * number for number, space in enumerate(Space)}


class Runs(NamedTuple):
    space: Space
    start: int
    length: int
    number: int = 1
    pitch: int = 0

    def spans(self) -> list[tuple[int, int]]:
        first = _SPACE_STARTS[self.space] + self.start
        return [(first + n * self.pitch, first + n * self.pitch + self.length) for n in range(self.number)]


@dataclass(eq=False, slots=True)
class Use:
    """One op's use of one local buffer. Without a `root`, the bytes are not ours to move."""

    op: Operation
    value: SSAValue[Any]
    root: AllocTileOp | None = None
    start: int | None = None  # its first byte, if that is known
    pipes: set[Pipe] = field(default_factory=set)
    reads: int = 0
    may_write: int = 0
    writes: int = 0  # surely


@dataclass(eq=False, slots=True)
class Step:
    """`reads` and `writes` are of all but local memory. Nothing moves across a fence."""

    uses: list[Use]
    is_fence: bool
    reads: int = 0
    writes: int = 0


class Body:
    """An op that is in no step only makes a scalar or a handle, or is a loop, a branch or a section.

    `claims` are bytes that are taken for the whole function, and `claimed` is their mask.
    """

    def __init__(self, function: FuncOp, around: Surroundings) -> None:
        self.function, self.around, self.arch, self.ops = function, around, arch_of(function), walk(function)
        self.aliasing = Aliasing(function, self.ops, self.arch, around.entangled)
        self.steps: dict[Operation, Step] = {}
        self.claims = {Runs(space, 0, _END) for space in around.frozen}
        self._moved = moved_handles(self.ops)
        self._bits: dict[Hashable, int] = {each: 2 << each.index for each in function.args} | {None: 1}
        self._all_gm = (1 << len(self._bits)) - 1
        self._runs: list[tuple[Use, str, Runs]] = []
        self._roots: dict[SSAValue, tuple[AllocTileOp | None, int | None]] = {}
        self.resized = {self._located(op.source)[0] for op in self.ops if isinstance(op, SetValidShapeOp)} - {
            None
        }
        self._read_block(ops_in(function.body.blocks[0]))
        self._number_bytes()

    def trips(self, loop: ForOp) -> tuple[int, int]:
        return self.aliasing.integers.trips(loop)

    def is_followed(self, op: Operation) -> bool:
        """Whether the ops in its regions have steps of their own."""
        around: Operation | None = op
        while isinstance(around, FOLLOWED):
            around = around.parent_op()
        return around is self.function

    def _read_block(self, ops: Iterable[Operation]) -> None:
        for op in ops:
            if not isinstance(op, AllocTileOp):
                self._claim(op)
            if isinstance(op, FOLLOWED):
                self._read_block(ops_under(op))
            if op.regions and not isinstance(op, FOLLOWED):
                inside = [op, *walk(op)]
                for each in inside:
                    self._claim(each)
                self.steps[op] = Step([use for each in inside for use in self._escapes(each, op)], True)
            elif (step := self._step(op)) is not None:
                self.steps[op] = step

    def _claim(self, op: Operation) -> None:
        if isinstance(op, TileOp | ReserveBufferOp):
            claims = claims_of(op, self.arch, self.aliasing.integers)
        else:
            claims = raw_pointer_claims(op, self.arch)
        self.claims.update(Runs(each.space, each.span[0], each.span[1] - each.span[0]) for each in claims)
        rings = [op.slots(C2V), op.slots(V2C)] if isinstance(op, InternalInit) else []
        for slots in filter(None, rings):
            base = constant_of(slots.base)
            self.claims.add(Runs(slots.space, base or 0, _END if base is None else slots.count * slots.size))

    # Steps

    def _step(self, op: Operation) -> Step | None:
        if isinstance(op, SubviewOp | Reinterpretation):
            return self._view(op)
        if isinstance(op, HandleOp) and op.rebound() is None:
            return self._on_handle(op)
        is_transfer = isinstance(op, InternalTransfer) and (op.payload is None or op.is_on_tile)
        if is_transfer or isinstance(op, ScalarAccess) or (isinstance(op, TileOp) and op.rebound() is None):
            return self._work(op)
        makes_handle = bool(op.results) and isinstance(op.results[0].type, BufferType)
        is_inert = is_pure(op) or (is_removable(op) and makes_handle) or isinstance(op, (*FOLLOWED, YieldOp))
        is_inert = is_inert and self._moved.isdisjoint(op.operands)
        uses = [] if view_source(op) and is_inert and self._is_foreign(op) else self._escapes(op, op)
        return Step(uses, not is_inert or not makes_handle) if uses or not is_inert else None

    def _is_foreign(self, view: Operation) -> bool:
        return not isinstance(view.operands[0].type, TileBufType)

    def _view(self, op: Operation) -> Step | None:
        """It copies a handle, so it must see that as it was."""
        root = self._located(op.operands[0])[0]
        if root is None:
            return Step([self._foreign(op, op.operands[0], reads=True, writes=False)], False)
        return Step([], False, self._bit(root)) if root in self.resized else None

    def _on_handle(self, op: Operation) -> Step:
        tile, changes = op.operands[0], isinstance(op, SetValidShapeOp)
        root = self._located(tile)[0]
        if root is None:
            return Step([self._foreign(op, tile, reads=True, writes=changes)], False)
        return Step([Use(op, tile, root)], False, self._bit(root), self._bit(root) * changes)

    def _work(self, op: Any) -> Step:
        effects = pipe_effects(op, self.arch)
        is_phased = isinstance(op, TileOp) and bool(op.has_unit_flag() or getattr(op, "phase", None))
        step = Step([], is_phased or isinstance(op, StagedOp) or op.ONLY_OBSERVES or not effects)
        reads = [value for effect in effects for value in effect.reads]
        writes = [value for effect in effects for value in effect.writes]
        if isinstance(op, InternalTransfer):
            step.is_fence = False
            step.writes = self._bit((op.handle, op.direction)) | self._all_gm * self.around.hands_over_in_gm
            step.writes |= 0 if op.init.gm_ring is None else self._gm(op.init.gm_ring)
            writes += [op.tile] if isinstance(op, TPopOp) else []
        elif isinstance(op, TileOp) and not writes and not op.results:
            step.is_fence = True  # it has an effect that memory does not show
        scratch = op.scratch if isinstance(op, TileOp) else None
        for value in dict.fromkeys([*op.operands, *reads, *writes]):
            if not isinstance(value.type, BufferType):
                continue
            is_stated = value in reads or value in writes or value is scratch
            is_read, is_written = value in reads or not is_stated, value in writes or value not in reads
            if value.type.space is Space.GM:
                step.reads |= self._gm(value) * is_read
                step.writes |= self._gm(value) * is_written
                continue
            root, start = self._located(value)
            if root is None or (is_phased and value.type.space is Space.ACC):
                use = self._foreign(op, value, reads=is_read, writes=is_written)
            else:
                use = Use(op, value, root, start)
                self._own(use, reads=is_read, writes=is_written)
                step.reads |= self._bit(root) if root in self.resized else 0
            use.pipes = {each.pipe for each in effects if value in each.reads or value in each.writes}
            step.uses.append(use)
        if isinstance(op, TileOp) and op.uses_library_scratch(self.arch):
            step.writes |= self._bit("library scratch")
        return step

    def _escapes(self, op: Operation, holder: Operation) -> list[Use]:
        local = (each for each in op.operands if getattr(each.type, "space", Space.GM) is not Space.GM)
        return [self._foreign(holder, each, reads=True, writes=True) for each in dict.fromkeys(local)]

    def _bit(self, key: Hashable) -> int:
        return self._bits.setdefault(key, 1 << len(self._bits))

    def _gm(self, value: SSAValue) -> int:
        parameter = self.aliasing.parameter_behind(value)
        return self._all_gm if parameter is None else self._bits[parameter]

    # Bytes

    def _located(self, value: SSAValue) -> tuple[AllocTileOp | None, int | None]:
        """The allocation at a constant address that a tile is a view of, and where the view starts."""
        if value not in self._roots:
            op, root, start = defining_op(value), None, None
            if isinstance(op, SubviewOp | Reinterpretation):
                root, start = self._located(op.operands[0])
            elif isinstance(op, AllocTileOp) and VIEW_SEMANTICS not in op.attributes:
                start = constant_of(op.addr)
                root = None if start is None else op
            if isinstance(op, SubviewOp) and start is not None:
                row, col = map(constant_of, op.offsets)
                start = (
                    None if row is None or col is None else start + as_passed(op.source).offset_of(row, col)
                )
            elif isinstance(op, Reinterpretation) and as_passed(op.src) is not op.src.type:
                start = None  # a window with gaps keeps them under any type
            self._roots[value] = (None, None) if value in self._moved else (root, start)
        return self._roots[value]

    def _own(self, use: Use, *, reads: bool, writes: bool) -> None:
        op, root = use.op, use.root
        assert root is not None
        whole = Runs(root.tile.space, constant_of(root.addr) or 0, root.tile.size)
        if reads:
            shape = read_shape(op, use.value) if isinstance(op, TileOp) else None
            self._runs.append((use, "reads", (shape and _part(use, shape)) or whole))
        if writes:
            self._runs.append((use, "may_write", whole))
            is_result = use.value is getattr(op, "dst", None)
            if isinstance(op, TileOp) and is_result and (part := _part(use, written_shape(op))):
                self._runs.append((use, "writes", part))

    def _foreign(self, op: Operation, value: SSAValue[Any], *, reads: bool, writes: bool) -> Use:
        use = Use(op, value)
        for extent in any_of([self.aliasing.footprint(value)]):
            low, high = (
                (max(extent.low, 0), min(extent.high, _END)) if extent.root is ADDRESSED else (0, _END)
            )
            self.claims.add(runs := Runs(extent.space, low, max(high - low, 0)))
            self._runs += [
                (use, name, runs) for name, is_so in (("reads", reads), ("may_write", writes)) if is_so
            ]
        return use

    def _number_bytes(self) -> None:
        spans = {runs: runs.spans() for runs in {*self.claims, *(runs for *_, runs in self._runs)}}
        ends = sorted({end for each in spans.values() for span in each for end in span})
        bits = {end: 1 << number for number, end in enumerate(ends, len(self._bits))}
        masks = {runs: sum(bits[high] - bits[low] for low, high in each) for runs, each in spans.items()}
        for use, name, runs in self._runs:
            setattr(use, name, getattr(use, name) | masks[runs])
        self.claimed = 0
        for runs in self.claims:
            self.claimed |= masks[runs]
        self.bit_count = len(self._bits) + len(ends)


def _part(use: Use, shape: Shape) -> Runs | None:
    """Exactly the bytes of a corner of the tile, where its layout is simple enough to tell."""
    tile, frame = use.value.type, as_passed(use.value)
    if use.start is None or tile.compact or tile.dtype.startswith("!pto.f4") or 0 in shape:
        return None
    if shape == tile.shape and frame is tile:
        return Runs(tile.space, use.start, tile.size)
    if tile.is_boxed or shape[0] > tile.rows or shape[1] > tile.cols:
        return None
    (lines, length), pitch = (shape, frame.cols) if tile.blayout == ROW_MAJOR else (shape[::-1], frame.rows)
    if length == pitch:
        lines, length = 1, lines * length
    return Runs(tile.space, use.start, length * tile.element_size, lines, pitch * tile.element_size)
