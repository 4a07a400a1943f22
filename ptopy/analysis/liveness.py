"""When a function needs each unit of local storage, whichever view, pointer or carried value reaches it.

Op number n reads at time 2n and writes at 2n + 1. Only an op that may work in place leaves the other
half of its time free, so that its result can take over from an input that dies there.
"""

from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import product
from math import prod
from typing import Any

from xdsl.dialects.arith import SelectOp
from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Attribute, BlockArgument, Operation, SSAValue

from ptopy.analysis.flow_graph import FlowGraph
from ptopy.analysis.live_ranges import FORGETS, OVERWRITES, READS, WRITES, Event, Run, live_ranges
from ptopy.dialects.pto.base import PtoOp, TileOp
from ptopy.dialects.pto.effects import pipe_effects, pipe_of, view_source
from ptopy.dialects.pto.handles import may_be_resized, moved_handles
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.tiles import VIEW_SEMANTICS, Allocation, AllocTileOp, HandleOp
from ptopy.dialects.pto.types import ViewType
from ptopy.dialects.utils.attributes import dtype_of
from ptopy.dialects.utils.traits import is_terminator
from ptopy.dialects.utils.traversal import constant_of, defining_op
from ptopy.target import Arch, Pipe

Units = frozenset[int]


class Liveness:
    """`owned` gives the units behind each value that is no view. `implied` are what ops touch unnamed.

    `ranges` and `pipes` are by unit. `in_step` pairs an input with a result: if their ranges are apart,
    they may start at one address but not overlap otherwise. `continued` are those of them that should.
    A unit is `read_first` if the text reads it before anything writes or allocates it.
    """

    def __init__(
        self,
        function: FuncOp,
        arch: Arch,
        count: int,
        owned: Mapping[SSAValue, Units],
        implied: Mapping[Operation, Sequence[tuple[int, int]]],
    ) -> None:
        graph = FlowGraph(function)
        self.ops = [op for node in graph.nodes for op in node.ops]
        self.pipes: list[set[Pipe | None]] = [set() for _ in range(count)]
        self.in_step: list[tuple[int, int]] = []
        self.continued: list[tuple[int, int]] = []
        self._arch, self._implied = arch, implied
        self._moved = moved_handles(self.ops)
        self._resized = {tile for tile in owned if may_be_resized(tile)}
        self._units = _units_behind(self.ops, graph.forwarded, owned, implied)
        self._carried = self._behind(t for _, t in graph.forwarded if isinstance(t, BlockArgument))
        self._escaped: set[int] = set()
        self._shared: set[int] = set()

        runs = self._runs(graph)
        self.end = runs[-1].end
        self.ranges = live_ranges(runs, count)
        first_touches = {unit: kind for run in runs[::-1] for unit, kind, _, _ in run.events[::-1]}
        self.read_first = {unit for unit, kind in first_touches.items() if kind == READS}
        for unit in self._shared:  # the text says nothing of when the other core runs
            self.ranges[unit] = [(0, self.end)]

    def op_at(self, time: int) -> Operation:
        return self._timeline[min(time // 2, len(self._timeline) - 1)]

    def _behind(self, values: Iterable[SSAValue]) -> set[int]:
        return {unit for value in values for unit in self._units.get(value, ())}

    def _runs(self, graph: FlowGraph) -> list[Run]:
        position = {node: index for index, node in enumerate(graph.nodes)}
        self._timeline: list[Operation] = []
        runs = []
        for node in graph.nodes:
            start = 2 * len(self._timeline)
            events: list[Event] = []
            for op in node.ops:
                self._add_events(op, 2 * len(self._timeline), events)
                self._timeline.append(op)
            self._timeline.append(self._timeline[-1] if self._timeline else self.ops[0])  # no run is empty
            runs.append(
                Run(start, 2 * len(self._timeline) - 1, events, [position[s] for s in node.successors])
            )
        for run in runs if self._escaped else ():
            run.events = [self._weakened(event) for event in run.events]
        last = runs[-1]
        last.events = [(unit, READS, last.start, last.end) for unit in sorted(self._escaped)]
        return runs

    def _weakened(self, event: Event) -> Event:
        """Whoever holds an escaped address may read it at any time, so its contents never die."""
        unit, _, start, end = event
        return (unit, WRITES, start, end) if unit in self._escaped and event[1] != READS else event

    def _add_events(self, op: Operation, time: int, events: list[Event]) -> None:
        for unit, kind in self._implied.get(op, ()):
            events.append((unit, kind, time, time + 1))
            self.pipes[unit].add(None)
        if isinstance(op, Allocation) and not op.is_placed:
            # A carried tile outlives the next trip's allocation.
            fresh = self._units[op.results[0]] - self._carried
            events += [(unit, FORGETS, time, time) for unit in fresh]
        operands = [value for value in op.operands if value in self._units]
        if not operands or _only_hands_on(op):
            return
        reads, writes = self._effects(op, operands)
        result: Any = getattr(op, "dst", None) if isinstance(op, TileOp) else None
        in_place = self._inputs_in_step(op, reads, result) if result in writes else []
        if isinstance(op, TileOp) and op.accumulated in reads and op.accumulated is not result:
            reads = [value for value in reads if value is not result]
            if self._is_unplaced(op.accumulated) and self._is_unplaced(result):
                in_place = [op.accumulated]
                self.continued += product(self._units[op.accumulated], self._units[result])
        for value in reads:
            events += [(unit, READS, time, time + (value not in in_place)) for unit in self._units[value]]
        for value in writes:
            kind = OVERWRITES if value is result and self._overwrites(op, value) else WRITES
            start = time + (value is result and bool(in_place))
            events += [(unit, kind, start, time + 1) for unit in self._units[value]]
        self.in_step += [(a, b) for a in self._behind(in_place) for b in self._units[result] if a != b]

    def _effects(self, op: Operation, operands: list[SSAValue]) -> tuple[list[SSAValue], list[SSAValue]]:
        """What the op reads and writes. An operand of which it says nothing counts as read."""
        reads: list[SSAValue] = []
        writes: list[SSAValue] = []
        effects = pipe_effects(op, self._arch)
        for effect in effects:
            reads += [value for value in effect.reads if value in self._units]
            writes += [value for value in effect.writes if value in self._units]
            for unit in self._behind((*effect.reads, *effect.writes)):
                self.pipes[unit].add(effect.pipe)
        idle = op.scratch if isinstance(op, TileOp) and not op.uses_scratch(self._arch) else None
        unstated = [v for v in operands if v not in reads and v not in writes and v is not idle]
        for unit in self._behind(unstated):
            self.pipes[unit].add(None)
        if not effects and not isinstance(op, CallOp):  # it may keep the address, as ptrtoint does
            self._escaped |= self._behind(unstated)
        self._note_shared(op, writes)
        return reads + unstated, writes

    def _note_shared(self, op: Operation, writes: list[SSAValue]) -> None:
        """One core writes into the memory of the other."""
        readers = {_core_of(value) for value in op.operands if value not in writes} - {None}
        for value in writes:
            if readers - {_core_of(value)}:
                self._shared |= self._units[value]

    def _own_tile(self, value: SSAValue) -> AllocTileOp | None:
        """The allocation, if the value stands for exactly its bytes."""
        owner = defining_op(value)
        return owner if isinstance(owner, AllocTileOp) and is_whole_tile(owner, self._moved) else None

    def _is_unplaced(self, value: SSAValue) -> bool:
        owner = self._own_tile(value)
        return owner is not None and not owner.is_placed

    def _overwrites(self, op: Any, value: SSAValue[Any]) -> bool:
        """Whether nothing of what the tile held is left after the op."""
        owner = self._own_tile(value)
        return owner is not None and value not in self._resized and overwrites(op, owner)

    def _inputs_in_step(self, op: Any, reads: list[SSAValue], result: SSAValue) -> list[SSAValue]:
        """The inputs whose address the result may take."""
        if not op.IN_PLACE or op.KEEPS_DESTINATION or pipe_of(op, self._arch) is not Pipe.V:
            return []
        layout = _layout_of(result)
        alike = [v for v in reads if self._is_unplaced(v) and _layout_of(v) == layout]
        if not alike or not self._is_unplaced(result):
            return []
        if any(effect.reads and effect.pipe is not Pipe.V for effect in pipe_effects(op, self._arch)):
            return []
        if any(isinstance(v.type, TileBufType) and v not in self._units for v in op.operands):
            return []  # A2/A3 gives wrong values in place when another input is half of a popped tile
        apart = {value for pair in op.kept_apart(self._arch) if result in pair for value in pair}
        return [value for value in alike if value not in apart]


def is_whole_tile(owner: AllocTileOp, moved: Container[SSAValue]) -> bool:
    """Whether its result stands for the same bytes, all its own, for good."""
    is_fixed = owner.addr is None or constant_of(owner.addr) is not None
    return is_fixed and owner.results[0] not in moved and VIEW_SEMANTICS not in owner.attributes


def overwrites(op: TileOp, owner: AllocTileOp) -> bool:
    """Whether the op fills this tile, which is its `dst` and keeps its valid shape."""
    if not op.FILLS_DESTINATION or op.KEEPS_DESTINATION:
        return False
    windows = [source.type.shape for source in op.operands if isinstance(source.type, ViewType)]
    if any(prod(extent or 0 for extent in shape) != prod(owner.tile.shape) for shape in windows):
        return False
    given = (constant_of(owner.valid_row), constant_of(owner.valid_col))
    valid = tuple(g if v is None else v for v, g in zip(owner.tile.valid_shape, given, strict=True))
    return valid == owner.tile.shape


def _layout_of(value: SSAValue) -> object:
    tile = value.type
    return (tile.shape, tile.config, tile.element_size) if isinstance(tile, TileBufType) else None


def _core_of(value: SSAValue) -> object:
    return value.type.space.core if isinstance(value.type, TileBufType) else None


def _only_hands_on(op: Operation) -> bool:
    """Whether the op leaves the bytes alone, and `_units_behind` follows wherever it passes them."""
    if is_terminator(op):
        return not isinstance(op.parent_op(), FuncOp) or bool(op.successors)
    if isinstance(op, TileOp):
        return op.rebound() is not None and op.RUNS_ON is None
    return isinstance(op, HandleOp | SelectOp) or (
        view_source(op) is not None and not dtype_of(op.results[0].type)
    )


def _may_refer(type_: Attribute) -> bool:
    """A scalar or a vector register holds a copy, not an address."""
    return not (dtype_of(type_) or getattr(type_, "is_register", False))


def _units_behind(
    ops: Sequence[Operation],
    forwarded: Sequence[tuple[SSAValue, SSAValue]],
    owned: Mapping[SSAValue, Units],
    implied: Mapping[Operation, Sequence[tuple[int, int]]],
) -> dict[SSAValue, Units]:
    """The units that each value may refer to, at any time."""
    units = dict(owned)
    onward: dict[SSAValue, list[SSAValue]] = {}
    for source, target in forwarded:
        onward.setdefault(source, []).append(target)
    for op in ops:
        handles: list[SSAValue] = [result for result in op.results if _may_refer(result.type)]
        if isinstance(op, CallOp) and op in implied:
            units |= dict.fromkeys(handles, frozenset(unit for unit, _ in implied[op]))
        if isinstance(op, PtoOp) and (moved := op.rebound()) is not None:
            for result in handles:
                onward.setdefault(result, []).append(moved)
            handles.append(moved)
        if handles:
            for value in op.operands:
                onward.setdefault(value, []).extend(handles)
    waiting = list(units)
    while waiting:
        source = waiting.pop()
        for target in onward.get(source, ()):
            known = units.get(target)
            if known is None or not units[source] <= known:
                units[target] = units[source] if known is None else known | units[source]
                waiting.append(target)
    return units
