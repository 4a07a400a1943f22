"""The cost of each piece of work in a run."""

from collections.abc import Sequence
from functools import cache, lru_cache
from math import prod, sqrt

from xdsl.ir import Block, Operation

from ptopy.dialects import pto
from ptopy.dialects.pto.effects import pipe_effects
from ptopy.dialects.pto.routines import routine_cost, working_pipe
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.types import BufferType
from ptopy.dialects.vpto import arithmetic, reductions
from ptopy.dialects.vpto.base import MicroOp, RegisterOp, VectorOp
from ptopy.dialects.vpto.types import VRegType
from ptopy.sim.events import Work
from ptopy.sim.values import Footprint
from ptopy.target import Arch, Pipe, Space
from ptopy.target.costs import BOX_WORK, GM_LATENCY, Cost, boxes_cost, copy_cost, scalar_cost
from ptopy.target.vector_costs import (
    THREAD_BYTES_PER_CYCLE,
    Extent,
    Family,
    Step,
    trip_cost,
    vector_cost,
)

_SPECIAL = (pto.VExpOp, pto.VLnOp, pto.VSqrtOp, pto.VDivOp, pto.VExpDifOp)
_BINARY = (arithmetic.Binary, arithmetic.Fused, reductions.Reduction)
_ACC_BYTES = 4


class Pricer:
    """Ask about the work of each core in order, while the op's operands still hold their values."""

    def __init__(self, arch: Arch) -> None:
        self._arch = arch
        self._pipe = cache(lambda op: working_pipe(op, arch))
        self._tiles = cache(lambda op: [each for each in op.operands if isinstance(each.type, TileBufType)])
        self._routine = lru_cache(1 << 12)(self._of_routine)
        self._share = cache(self._share_of_trip)
        self._paid: set[str] = set()  # the cores that have paid for the op that they are executing

    def cost(self, work: Work, sharers: int) -> Cost:
        """A routine of several phases pays for all of them at its first on its working pipe."""
        op, core = work.op, work.core
        if isinstance(op, VectorOp) and op.parent is not None:
            return self._share(op.parent)
        if not work.phase:
            self._paid.discard(core.name)
        whole = self._routine(op, tuple([core.values[tile].shape for tile in self._tiles(op)]), sharers)
        if whole is None:
            return _of_footprints(work, sharers)
        if core.name in self._paid or work.pipe is not self._pipe(op):
            return Cost(0)
        self._paid.add(core.name)
        return whole

    def _of_routine(self, op: Operation, shapes: tuple[tuple[int, int], ...], sharers: int) -> Cost | None:
        if (pipe := self._pipe(op)) is None:
            return None
        shape_of = dict(zip(self._tiles(op), shapes, strict=True)).__getitem__
        return routine_cost(op, self._arch, pipe, shape_of, sharers)

    def _share_of_trip(self, block: Block) -> Cost:
        """Only loads and stores are events, so they divide the cost of all the block's micro-ops."""
        families = [family for op in block.ops if (family := _family(op, self._arch))]
        trip = trip_cost(families)
        accesses = sum(family in (Family.LOAD, Family.STORE) for family in families)
        return trip._replace(body=trip.body / max(accesses, 1))


def is_pipelined(work: Work) -> bool:
    """The Vector unit's micro-ops issue with no help from the scalar unit, several in a cycle."""
    return work.pipe is Pipe.V and isinstance(work.op, MicroOp)


def _family(op: Operation, arch: Arch) -> Family | None:
    if not isinstance(op, VectorOp) or op.regions:
        return None
    if effects := pipe_effects(op, arch):
        return Family.STORE if any(effect.writes for effect in effects) else Family.LOAD
    made = next((each.type for each in op.results if isinstance(each.type, VRegType)), None)
    if isinstance(op, _SPECIAL):
        return Family.SPECIAL_HALVES if made and made.width < 4 else Family.SPECIAL
    if isinstance(op, _BINARY):
        return Family.BINARY
    return Family.SIMPLE if isinstance(op, RegisterOp) and op.operands else None


def _of_footprints(work: Work, sharers: int) -> Cost:
    """For an op that names no tiles, such as a micro-op: what its bytes tell."""
    arch, touched = work.core.arch, (*work.reads, *work.writes, *work.scratch)
    if work.pipe is Pipe.M:
        # The factors and the result hold M x K, K x N and M x N elements, whose product is a square.
        sizes = {each.memory.space: each.pattern.size for each in touched}
        square = prod(sizes.get(space, 0) for space in (Space.LEFT, Space.RIGHT, Space.ACC)) / _ACC_BYTES
        factors = (each.type for each in work.op.operands if isinstance(each.type, BufferType))
        size = next((each.element_size for each in factors if each.space is Space.LEFT), 1)
        return boxes_cost(arch, sqrt(square) / BOX_WORK, size)
    source, target, size = transfer_of(work)
    if work.pipe is Pipe.S:
        return scalar_cost(prod(_largest(touched).shape), bool(work.reads) and source is Space.GM)
    if work.pipe is not Pipe.V:
        pattern = _largest([each for each in touched if each.memory.space is Space.GM] or touched).pattern
        burst = min(pattern.length, size)
        return copy_cost(arch, source, target, size // burst, burst, sharers)
    if work.reads and work.writes and source is target:
        return vector_cost(arch, (Step.SIMPLE,), Extent(1, size, 1))
    return Cost(size / THREAD_BYTES_PER_CYCLE, tail=GM_LATENCY * (Space.GM in (source, target)))


def transfer_of(work: Work) -> tuple[Space, Space, int]:
    """The spaces that the work goes from and to, and the bytes that it moves.

    A gather reads, and a scatter writes, all that it could pick, so the smaller side counts.
    """
    written = work.writes or work.scratch
    source, target = _largest(work.reads or written), _largest(written or work.reads)
    return source.memory.space, target.memory.space, min(source.pattern.size, target.pattern.size)


def _largest(footprints: Sequence[Footprint]) -> Footprint:
    return max(footprints, key=lambda footprint: footprint.pattern.size)
