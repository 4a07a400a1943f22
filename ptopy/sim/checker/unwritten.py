"""Finds reads of local bytes that nothing wrote. Where a guess or a shortcut leaves doubt, it is silent."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import numpy as np
from xdsl.ir import Operation, SSAValue

from ptopy.dialects import pto
from ptopy.dialects.pto.base import pointer_type
from ptopy.dialects.pto.functions import is_entry, is_private
from ptopy.dialects.pto.tiles import VIEW_SEMANTICS
from ptopy.dialects.utils.attributes import dtype_of
from ptopy.dialects.utils.traversal import defining_op
from ptopy.sim.dtypes import Array
from ptopy.sim.events import CoreState, Observer, Work
from ptopy.sim.findings import Fault, unwritten_read
from ptopy.sim.launch import Launch
from ptopy.sim.processor import Processor
from ptopy.sim.program import Program
from ptopy.sim.values import Footprint, Memory, Tile
from ptopy.target import Space

Inputs = dict[str, float]

# With no data, these read all that they could pick.
_PICKING_OPS = (pto.TGatherOp, pto.TGatherBOp, pto.TScatterOp)


class UnwrittenReads(Observer):
    """Watches all trials of a search, each between `start` and `finish`."""

    def __init__(self, program: Program, launch: Launch) -> None:
        self._program, self._launch = program, launch
        self._has_neighbours = _has_neighbours(program, launch)
        self._follows_guess: dict[Hashable, bool] = {}
        self._writers: set[Operation] = set()
        self._certain: dict[Operation, tuple[Fault, Inputs]] = {}  # seen before any guess
        self._suspected: dict[Operation, tuple[Fault, Inputs]] = {}
        self._excused: set[Operation] = set()  # some trial executed them and found nothing
        self._unjudged: dict[Hashable, set[Operation]] = {}  # by trial, those after a blind spot
        self._confirmed: set[Operation] = set()  # found when such a trial was made again, whole
        self.start()

    def start(self) -> None:
        self._written: dict[Memory, Array] = {}
        self._seen: set[Hashable] = set()
        self._readers: set[Operation] = set()
        self._blind_readers: set[Operation] = set()
        self._found: dict[Operation, tuple[Fault, bool]] = {}

    def finish(self, trial: Hashable, inputs: Inputs) -> None:
        self._excused |= self._readers - self._blind_readers - self._found.keys()
        unjudged = self._unjudged.setdefault(trial, set())
        self._confirmed |= unjudged & self._found.keys()
        unjudged |= self._blind_readers - self._found.keys()
        for op, (fault, has_guessed) in self._found.items():
            (self._suspected if has_guessed else self._certain).setdefault(op, (fault, inputs))

    def faults(self) -> Iterator[tuple[Fault, Inputs]]:
        """A kernel may rule out some inputs, so a read counts only if it is wrong on all that were tried."""
        yield from self._certain.values()
        excused = self._excused | set().union(*self._unjudged.values()) - self._confirmed
        suspected = [each for op, each in self._suspected.items() if op not in excused]
        if suspected and not self._has_idle_writer():
            yield from suspected

    def _has_idle_writer(self) -> bool:
        """Whether an op that may fill a tile wrote nothing in any trial."""
        return any(
            op not in self._writers and any(map(_is_local, op.operands)) and self._program.step(op).pipe
            for function in self._launch.functions
            for op in self._program.ops_under(function)
        )

    def received(self, core: CoreState, tile: Tile) -> None:
        self._fill(tile.whole().footprint)

    def work(self, event: Work) -> None:
        core: Any = event.core
        op = event.op
        for footprint in self._fresh(op, "uses", event.scratch):
            self._fill(footprint)
        for footprint in self._fresh(op, "reads", event.reads):
            self._readers.add(op)
            if core.machine.has_blind_spot and not self._bytes(footprint).all():
                self._blind_readers.add(op)
            elif op not in self._found and self._holds_nothing(core, op, footprint):
                self._found[op] = unwritten_read(op, footprint.memory.name), core.machine.has_guessed
        if event.writes or op.results:  # a scalar load fills nothing on any input
            self._writers.add(op)
        for footprint in self._fresh(op, "writes", event.writes):
            if (reach := self._reach(core, op, footprint)) is None:
                self._marks(footprint.memory).fill(True)
            for part in reach or ():
                self._fill(part)

    def _fresh(self, op: Operation, verb: str, footprints: Sequence[Footprint]) -> Iterator[Footprint]:
        """Bytes stay written, so an access that is repeated tells nothing new. Arguments have no size."""
        for footprint in footprints:
            if footprint.memory.size is not None and (key := (op, verb, footprint)) not in self._seen:
                self._seen.add(key)
                yield footprint

    def _holds_nothing(self, core: Processor, op: Operation, read: Footprint) -> bool:
        machine, marks = core.machine, self._bytes(read)
        if marks.all() or (self._has_neighbours and machine.is_placed(read.memory)):
            return False
        reach = self._reach(core, op, read)
        if reach == [read] and _is_exact(core, op, read):
            return True
        return reach is not None and not any(self._bytes(part).any() for part in reach)

    def _reach(self, core: Processor, op: Operation, access: Footprint) -> list[Footprint] | None:
        """What the access may touch on other inputs. None stands for the whole of its memory."""
        steering = [each for each in op.operands if _is_local(each) or _is_integer(each)]
        if not self._is_guessed(core, steering):
            return [access]
        buffers = [each for each in steering if getattr(core[each], "memory", None) is access.memory]
        if buffers and all(self._stays_put(core, each) for each in buffers):
            wholes = [core.tile(each).whole().footprint for each in buffers]
            return [access, *(each for each in wholes if each.low <= access.low < each.high)]
        return None

    def _stays_put(self, core: Processor, value: SSAValue) -> bool:
        op = defining_op(value)
        return (
            isinstance(op, pto.AllocTileOp)
            and VIEW_SEMANTICS not in op.attributes
            and (op.addr is None or not self._is_guessed(core, [op.addr]))
        )

    def _is_guessed(self, core: Processor, values: list[SSAValue]) -> bool:
        key = (core.machine.has_guessed, core.calls, *values)
        if key not in self._follows_guess:
            self._follows_guess[key] = core.machine.is_guessed(core, values)
        return self._follows_guess[key]

    def _fill(self, footprint: Footprint) -> None:
        if footprint.memory.size is not None:
            self._bytes(footprint).fill(True)

    def _marks(self, memory: Memory) -> Array:
        if memory not in self._written:
            self._written[memory] = np.zeros(memory.size or 0, bool)
        return self._written[memory]

    def _bytes(self, footprint: Footprint) -> Array:
        """The marks of these bytes. The whole of a tile may reach beyond its memory."""
        marks, pattern = self._marks(footprint.memory), footprint.pattern
        if not pattern.axes or footprint.low < 0 or footprint.high > len(marks):
            return marks[max(footprint.low, 0) : footprint.high]
        counts, steps = zip(*pattern.axes, strict=True)
        return np.ndarray((*counts, pattern.length), bool, marks, footprint.low, (*steps, 1))


def _is_local(value: SSAValue) -> bool:
    return getattr(pointer_type(value.type) or value.type, "space", Space.GM) is not Space.GM


def _is_integer(value: SSAValue) -> bool:
    return (dtype := dtype_of(value.type)) is not None and not dtype.is_float


def _is_exact(core: Processor, op: Operation, read: Footprint) -> bool:
    """Whether the op needs each byte. Boxes and vector registers take padding along."""
    buffers = [core[each] for each in op.operands if getattr(core[each], "memory", None) is read.memory]
    is_plain = all(type(each) is Tile and not each.frame.is_boxed for each in buffers)
    return is_plain and read.memory.space is Space.VEC and not isinstance(op, _PICKING_OPS)


def _has_neighbours(program: Program, launch: Launch) -> bool:
    """Whether a caller or a core that is not part of the launch may fill bytes at addresses that it knows."""
    return any(
        (is_private(function) and not is_entry(function))
        or any(map(_is_local, function.args))
        or (len(launch.by_kind) == 1 and program.crosses_cores(function))
        for function in launch.functions
    )
