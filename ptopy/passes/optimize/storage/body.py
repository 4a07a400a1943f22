"""A function as steps, each with the bytes and the other state that it reads and writes, as bit masks.

A parameter in GM, a FIFO and a handle whose valid shape changes have one bit each, and the bits of local
memory follow. A use is *own* if its tile has a root (see `handles.py`). Any other is *foreign*, and claims
all the bytes that it might touch, so that nothing there moves.
"""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from functools import reduce
from operator import or_
from typing import Any

from xdsl.dialects.func import FuncOp
from xdsl.dialects.scf import ForOp, IfOp, YieldOp
from xdsl.ir import Operation, SSAValue

from ptopy.analysis.aliasing import Aliasing
from ptopy.analysis.footprint import ADDRESSED, any_of
from ptopy.dialects.pto.base import TileOp
from ptopy.dialects.pto.comm import StagedOp
from ptopy.dialects.pto.effects import pipe_effects, view_source
from ptopy.dialects.pto.fifo import C2V, V2C
from ptopy.dialects.pto.pipes import InternalInit, InternalTransfer, TPopOp, TPushOp
from ptopy.dialects.pto.pointers import ScalarAccess
from ptopy.dialects.pto.quantization_mx import TQuantMxOp
from ptopy.dialects.pto.reservations import ReserveBufferOp
from ptopy.dialects.pto.sections import Section
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.tile_views import Reinterpretation, SubviewOp
from ptopy.dialects.pto.tiles import AllocTileOp, HandleOp, SetValidShapeOp
from ptopy.dialects.pto.types import BufferType
from ptopy.dialects.pto.verbatim import VerbatimOp
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.traits import is_pure, is_removable
from ptopy.dialects.utils.traversal import constant_of, ops_in, ops_under, walk
from ptopy.passes.memory.inventory import claims_of, raw_pointer_claims
from ptopy.passes.optimize.storage.handles import Handles
from ptopy.passes.optimize.storage.runs import END, Runs, corner_of, masks_of, reach_of, whole_of
from ptopy.passes.optimize.storage.shapes import NOTHING, read_shape, written_shape
from ptopy.passes.optimize.surroundings import Surroundings
from ptopy.target import LIBRARY_SCRATCH, Pipe, Space

FOLLOWED = (ForOp, IfOp, Section)  # the ops whose regions are looked into

_LIBRARY_RUNS = Runs(Space.VEC, LIBRARY_SCRATCH[0], LIBRARY_SCRATCH[1] - LIBRARY_SCRATCH[0])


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
    holds: int = 0  # all the bytes of its root, which move with it


@dataclass(eq=False, slots=True)
class Step:
    """`reads` and `writes` are of all that is no tile of its own. Nothing moves across a fence."""

    uses: list[Use]
    is_fence: bool
    reads: int = 0
    writes: int = 0


class Body:
    """An op that is in no step only makes a scalar or a handle, or is a loop, a branch or a section.

    `claims` are bytes that are taken for the whole function, and `claimed` is their mask. `runs` says what
    each mask of a use or a step was made from.
    """

    def __init__(self, function: FuncOp, around: Surroundings) -> None:
        self.function, self.around, self.arch, self.ops = function, around, arch_of(function), walk(function)
        self.aliasing = Aliasing(function, self.ops, self.arch, around.entangled)
        self.steps: dict[Operation, Step] = {}
        self.claims = {Runs(space, 0, END) for space in around.frozen}
        self.handles = Handles(self.ops)
        self._bits: dict[Hashable, int] = {each: 2 << each.index for each in function.args} | {None: 1}
        self._all_gm = (1 << len(self._bits)) - 1
        self.runs: list[tuple[Use | Step, str, Runs]] = []
        self._read_block(ops_in(function.body.blocks[0]))
        masks, self.bit_count = masks_of({*self.claims, *(runs for *_, runs in self.runs)}, len(self._bits))
        for holder, name, runs in self.runs:
            setattr(holder, name, getattr(holder, name) | masks[runs])
        self.claimed = reduce(or_, map(masks.__getitem__, self.claims), 0)

    def trips(self, loop: ForOp) -> tuple[int, int]:
        return self.aliasing.integers.trips(loop)

    def is_followed(self, op: Operation) -> bool:
        """Whether the ops in its regions have steps of their own."""
        around: Operation | None = op
        while isinstance(around, FOLLOWED):
            around = around.parent_op()
        return around is self.function

    def _read_block(self, ops: Iterable[Operation]) -> None:
        is_marked = False  # a front end looks for the op that follows its comment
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
                step.is_fence |= is_marked
                is_marked = isinstance(op, VerbatimOp)

    def _claim(self, op: Operation) -> None:
        if isinstance(op, TileOp | ReserveBufferOp):
            claims = claims_of(op, self.arch, self.aliasing.integers)
        else:
            claims = raw_pointer_claims(op, self.arch)
        self.claims.update(Runs(each.space, each.span[0], each.span[1] - each.span[0]) for each in claims)
        rings = [op.slots(C2V), op.slots(V2C)] if isinstance(op, InternalInit) else []
        for slots in filter(None, rings):
            base = constant_of(slots.base)
            self.claims.add(Runs(slots.space, base or 0, END if base is None else slots.count * slots.size))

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
        is_inert = is_inert and self.handles.moved.isdisjoint(op.operands)
        is_plain_view = is_inert and view_source(op) and not isinstance(op.operands[0].type, TileBufType)
        uses = [] if is_plain_view else self._escapes(op, op)
        copies_resized = any(self.handles.roots.get(use.value) in self.handles.resized for use in uses)
        is_fence = not is_inert or not makes_handle or copies_resized
        return Step(uses, is_fence) if uses or not is_inert else None

    def _view(self, op: Operation) -> Step | None:
        """It copies a handle, so it must see that as it was."""
        root = self.handles.roots.get(op.operands[0])
        if root is None:
            return Step([self._foreign(op, op.operands[0], reads=True, writes=False)], False)
        return Step([], False, self._bit(root)) if root in self.handles.resized else None

    def _on_handle(self, op: Operation) -> Step:
        tile, changes = op.operands[0], isinstance(op, SetValidShapeOp)
        root = self.handles.roots.get(tile)
        if root is None:
            return Step([self._foreign(op, tile, reads=True, writes=changes)], False)
        use, bit = self._own(Use(op, tile, root), reads=False, writes=False), self._bit(root)
        return Step([use], False, bit, bit * changes)

    def _work(self, op: Any) -> Step:
        effects = pipe_effects(op, self.arch)
        is_phased = isinstance(op, TileOp) and bool(op.has_unit_flag() or getattr(op, "phase", None))
        step = Step([], is_phased or isinstance(op, StagedOp) or op.ONLY_OBSERVES or not effects)
        reads = [value for effect in effects for value in effect.reads]
        writes = [value for effect in effects for value in effect.writes]
        if isinstance(op, InternalTransfer):
            # Any scaled copy would replace the scale that the fixpipe holds for such a push.
            epilogue = op.init.acc_push_epilogue
            step.is_fence = isinstance(op, TPushOp) and epilogue is not None and epilogue.is_scaled
            step.writes = self._bit((op.handle, op.direction)) | self._all_gm * self.around.hands_over_in_gm
            step.writes |= 0 if op.init.gm_ring is None else self._gm(op.init.gm_ring)
            writes += [op.tile] if isinstance(op, TPopOp) else []
        elif isinstance(op, TQuantMxOp) or (isinstance(op, TileOp) and not writes and not op.results):
            step.is_fence = True  # memory does not show all that it does: a5/TQuant.hpp leaves CTRL changed
        scratch = op.scratch if isinstance(op, TileOp) else None
        for value in dict.fromkeys([*op.operands, *reads, *writes]):
            if not isinstance(value.type, BufferType):
                continue
            is_touched, is_scratch = value in reads or value in writes, value is scratch
            if is_scratch and not is_touched and self.handles.has_no_storage(value):
                continue
            is_stated = is_touched or is_scratch
            is_read, is_written = value in reads or not is_stated, value in writes or value not in reads
            if value.type.space is Space.GM:
                step.reads |= self._gm(value) * is_read
                step.writes |= self._gm(value) * is_written
                continue
            root = self.handles.roots.get(value)
            if root is None or (is_phased and value.type.space is Space.ACC):
                use = self._foreign(op, value, reads=is_read, writes=is_written)
            else:
                use = self._own(
                    Use(op, value, root, self.handles.starts[value]), reads=is_read, writes=is_written
                )
                step.reads |= self._bit(root) if root in self.handles.resized else 0
            use.pipes = {each.pipe for each in effects if value in each.reads or value in each.writes}
            step.uses.append(use)
        if isinstance(op, TileOp) and op.uses_library_scratch(self.arch):
            self.runs.append((step, "writes", _LIBRARY_RUNS))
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

    def _own(self, use: Use, *, reads: bool, writes: bool) -> Use:
        op, root = use.op, use.root
        assert root is not None
        self.runs.append((use, "holds", whole := whole_of(root)))
        if not isinstance(op, TileOp):
            read, written = None, NOTHING
        else:
            valid = self.handles.valid_shapes(op)
            read = read_shape(op, valid, use.value) if reads else None
            written = (
                written_shape(op, valid) if writes and use.value is getattr(op, "dst", None) else NOTHING
            )
        if reads:
            self.runs.append((use, "reads", (read and corner_of(use.value, use.start, read)) or whole))
        if writes:
            self.runs.append((use, "may_write", whole))
        if part := corner_of(use.value, use.start, written):
            self.runs.append((use, "writes", part))
        return use

    def _foreign(self, op: Operation, value: SSAValue[Any], *, reads: bool, writes: bool) -> Use:
        use = Use(op, value)
        beyond = reach_of(value.type) - value.type.size if isinstance(value.type, TileBufType) else 0
        for extent in any_of([self.aliasing.footprint(value)]):
            is_known = extent.root is ADDRESSED
            low, high = (max(extent.low, 0), min(extent.high + beyond, END)) if is_known else (0, END)
            self.claims.add(runs := Runs(extent.space, low, max(high - low, 0)))
            self.runs += [
                (use, name, runs) for name, is_so in (("reads", reads), ("may_write", writes)) if is_so
            ]
        return use
