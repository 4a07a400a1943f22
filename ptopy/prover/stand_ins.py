"""One run of an op's meaning on concrete operands, with its footprints put back in terms of the real ones."""

from collections.abc import Hashable, Sequence
from typing import Any

from xdsl.ir import SSAValue

from ptopy.dialects.utils.attributes import dtype_of
from ptopy.prover import events as symbolic
from ptopy.prover.events import Access, Bytes, CannotFollow
from ptopy.prover.scope import Scope
from ptopy.prover.terms import Term, term
from ptopy.prover.values import TileValue, ViewValue, bytes_of
from ptopy.sim.checker import conflicts
from ptopy.sim.events import Barrier, Observer, Signal, Wait, Work
from ptopy.sim.launch import Start
from ptopy.sim.machine import Machine
from ptopy.sim.processor import Processor
from ptopy.sim.values import Footprint, Memory, Pointer, Tile, View
from ptopy.target import Space

Sizes = dict[Term, int]

_ANYWHERE = 1 << 70
_LARGE = 1 << 12  # stands for an extent of a view that nothing bounds, unless a tile is longer


def sizes_to_try(operands: Sequence[object]) -> list[Sizes]:
    """Values for the extents that are not constant, the largest first. The route may depend on them."""
    tiles = [
        each
        for operand in operands
        if isinstance(operand, TileValue)
        for each in (operand.rows, operand.cols)
    ]
    views = [each for operand in operands if isinstance(operand, ViewValue) for each in operand.shape]
    most = max([_LARGE, *(max(each.type.shape) for each in operands if isinstance(each, TileValue))])
    largest = {each: max(min(each.high, most), each.low) for each in (*tiles, *views) if each.value is None}
    found = [largest]
    for moving in [largest, *([each] for each in largest if len(largest) > 1)] if largest else ():
        for size in (lambda most: most - 1, lambda most: most // 2, lambda most: 1, lambda most: 0):
            found.append(largest | {each: max(size(largest[each]), each.low) for each in moving})
    return [each for index, each in enumerate(found) if each not in found[:index]]


class _Bench(Machine[Processor]):
    has_data = False
    has_guessed = True

    def is_guessed(self, core: Processor, values: Sequence[SSAValue]) -> bool:
        return True

    def loaded(self, core: Processor, pointer: Pointer) -> int:
        return 0


def _bench_core(scope: Scope) -> Processor:
    """One serves all the ops of a scope, as the checker's rules ask whether two accesses are of one core."""
    launch, kind = scope.shared.launch, scope.kind
    machine = _Bench(scope.program, launch)
    machine.cores = [Processor(machine, Start(launch.by_kind[kind], kind, 0, 0, str(kind)))]
    return machine.cores[0]


class _Boxes(dict[tuple[Memory, int], Any]):
    """Stands in for the unit flags, and notes which the op asks about."""

    def get(self, key: tuple[Memory, int], default: object = None) -> None:
        self[key] = None


class Trace(Observer):
    """`events` are what the op does at these sizes. If it `is_indexed`, it may touch any part of a tile.

    The operand `in_place` is taken to lie at the address of `dst`.
    """

    def __init__(
        self,
        scope: Scope,
        op: Any,
        sizes: Sizes,
        is_exact: bool,
        is_indexed: bool,
        in_place: SSAValue | None = None,
    ) -> None:
        self._scope, self._op, self._sizes, self._in_place = scope, op, sizes, in_place
        self._is_exact, self._is_indexed = is_exact, is_indexed
        self.events: list[symbolic.Event] = []
        self._origins: dict[Memory, tuple[Hashable, Term]] = {}
        self._operands: list[tuple[Footprint, TileValue | ViewValue]] = []
        self._boxes, self._awaits_boxes = _Boxes(), True
        core: Processor = scope.values.get(_Bench) or scope.values.setdefault(_Bench, _bench_core(scope))
        machine = core.machine
        machine.observers, machine.faults, core.state = [self], {}, {"unit flags": self._boxes}
        core.values = {value: self._stand_in(value) for value in op.operands}
        step = scope.program.step(op)
        core.op, core.pipe = op, step.pipe
        try:
            for _ in step.execute(core, op) or ():
                raise CannotFollow(op, "waits for another core in a way that the prover does not follow")
        finally:
            core.flush()  # which tells of the last accesses
        if any(fault.kind == "unknown-code" for fault in machine.faults.values()):
            raise CannotFollow(op, "is C++, which may do anything")

    # Operands

    def _memory(self, root: Hashable, space: Space, address: Term) -> tuple[Memory, int]:
        """Addresses that differ by a constant share a memory."""
        base = address - address.constant
        memory = self._scope.values.setdefault((root, base), Memory(str(root), space, None))
        self._origins[memory] = root, base
        return memory, address.constant

    def _stand_in(self, value: SSAValue) -> object:
        content, sizes = self._scope[value], self._sizes
        made: Tile | View
        shape: tuple[int, ...]
        if isinstance(content, TileValue):
            if value is self._in_place:
                content = content._replace(address=self._scope[self._op.dst].address, limit=None)
            rows, cols = (sizes.get(each, each.low) for each in (content.rows, content.cols))
            memory, address = self._memory(content.type.space, content.type.space, content.address)
            made = Tile(content.type, memory, address, (rows, cols), content.frame)
            self._operands.append((made.whole().footprint, content))
        elif isinstance(content, ViewValue):
            memory, offset = self._memory(content.root, content.space, content.offset)
            if not hasattr(value.type, "shape"):
                return Pointer(memory, offset, content.dtype)
            shape = tuple(sizes.get(each, each.low) for each in content.shape)
            if content.dtype.startswith("!pto.f4") and all(each.value != 1 for each in content.strides[-2:]):
                raise CannotFollow(self._op, "has FP4 values that pair up along an axis that is not known")
            # A stride that is not known leaves gaps, so that an op that ignores it shows.
            spread = (2 * (2 * max([_LARGE, *shape])) ** axis for axis in reversed(range(len(shape))))
            strides = tuple(
                own if each.value is None else each.low
                for each, own in zip(content.strides, spread, strict=True)
            )
            made = View(memory, offset, content.dtype, shape, strides, content.layout)
            self._operands.append((made.footprint, content))
        elif isinstance(content, Term):
            return min(max(0, content.low), content.high)
        elif dtype_of(value.type) is None and content is not None:
            raise CannotFollow(self._op, "has an operand that the prover does not follow")
        else:
            return 1.0
        return made

    def _bytes(self, footprint: Footprint) -> list[Bytes]:
        memory = footprint.memory
        root, base = self._origins.get(memory) or (memory.space, term(0))  # or else the library's own scratch
        exact = bytes_of(root, memory.space, base, footprint)
        owners = [
            (whole, content)
            for whole, content in self._operands
            if whole.memory is memory
            and (not _is_true_to_size(content) or (whole.low < footprint.high and footprint.low < whole.high))
        ]
        found = []
        for whole, content in owners:
            if isinstance(content, TileValue):
                widened = bytes_of(root, memory.space, base, whole)
                found += [
                    each._replace(limit=content.limit) for each in [exact, widened][: 1 + self._is_indexed]
                ]
            elif _is_true_to_size(content):
                found += [exact, content.whole()][: 1 + self._is_indexed]
            elif (
                whole.low <= footprint.low
                and footprint.high <= whole.high
                and footprint.pattern.length <= whole.pattern.length
                and not content.dtype.startswith("!pto.f4")
            ):
                found.append(content.whole())
            else:
                found.append(Bytes(root, memory.space, term(-_ANYWHERE), term(2 * _ANYWHERE)))
        return list(dict.fromkeys(found)) or [exact]

    # Events

    def _add(self, kind: type[symbolic.Event], *details: Any) -> None:
        self.events.append(kind(self._op, self._scope.place, *details))

    def work(self, event: Work) -> None:
        accesses, is_atomic = [], conflicts.is_atomic(event)
        for footprints, writes in ((event.reads, False), ((*event.writes, *event.scratch), True)):
            for footprint in dict.fromkeys(footprints):
                sample = conflicts.Access(event, footprint, writes) if self._is_exact else None
                accesses += [
                    Access(self._op, event.pipe, writes, each, self._scope.place, sample, is_atomic)
                    for each in self._bytes(footprint)
                ]
        self._add(symbolic.Work, accesses)

    def barrier(self, event: Barrier) -> None:
        self._add(symbolic.Barrier, event.pipe)

    def signal(self, event: Signal) -> None:
        if event.channel == ("unit",):
            self._unit_flags(event, changes=True)

    def wait(self, event: Wait) -> None:
        if self._boxes and self._awaits_boxes:
            self._awaits_boxes = False
            self._unit_flags(event, changes=False)
        for signal in event.signals:
            if signal.channel == ("macro",):
                self._add(symbolic.Handover, signal.pipe, event.pipe)

    def _unit_flags(self, event: Signal | Wait, changes: bool) -> None:
        if not self._is_exact or any(self._origins[memory][1].parts for memory, _ in self._boxes):
            raise CannotFollow(self._op, "uses the unit flags of boxes that depend on its inputs")
        self._add(symbolic.UnitFlags, event.pipe, [box for _, box in self._boxes], changes)

    # Other sizes

    def outline(self) -> tuple[object, ...]:
        """Its events without their bytes."""
        return tuple(
            (
                each.accesses[0].pipe
                if isinstance(each, symbolic.Work)
                else (type(each), *list(vars(each).values())[2:]).__repr__()
            )
            for each in self.events
        )

    def shrinks_from(self, largest: "Trace") -> bool:
        """Whether it touches only bytes that the largest sizes touch."""
        return all(any(_covers(old, new) for old in largest._accesses()) for new in self._accesses())

    def _accesses(self) -> list[Access]:
        return [access for each in self.events if isinstance(each, symbolic.Work) for access in each.accesses]

    def include(self, other: "Trace") -> None:
        """Add the bytes that a trace of the same outline has beyond its own."""
        for mine, theirs in zip(self.events, other.events, strict=True):
            if isinstance(mine, symbolic.Work) and isinstance(theirs, symbolic.Work):
                mine.accesses += [
                    new for new in theirs.accesses if not any(_covers(old, new) for old in mine.accesses)
                ]

    def widen_to(self, largest: "Trace") -> None:
        """Sizes that were not tried may take this route too, so it gets the bytes of the largest."""
        widest = largest._accesses()
        for work in self.events if self is not largest else ():
            for access in list(getattr(work, "accesses", ())):
                alike = (
                    each
                    for each in widest
                    if each.writes == access.writes and _meet(each.bytes_, access.bytes_)
                )
                wider = (
                    Access(
                        self._op,
                        access.pipe,
                        access.writes,
                        each.bytes_,
                        access.place,
                        None,
                        access.is_atomic,
                    )
                    for each in alike
                )
                work.accesses += wider  # type: ignore[attr-defined]


def _is_true_to_size(content: TileValue | ViewValue) -> bool:
    """Whether its stand-in has its very layout."""
    return isinstance(content, TileValue) or all(
        each.value is not None for each in (*content.shape, *content.strides)
    )


def _gap(first: Bytes, second: Bytes) -> int | None:
    is_comparable = first.root == second.root and first.pattern and second.pattern
    return (second.start - first.start).value if is_comparable else None


def _meet(first: Bytes, second: Bytes) -> bool:
    if (gap := _gap(first, second)) is None or not first.pattern or not second.pattern:
        return first == second
    return second.pattern.low - second.pattern.high < gap < first.pattern.high - first.pattern.low


def _covers(old: Access, new: Access) -> bool:
    """Whether the new bytes are the old ones cut short."""
    first, second = old.bytes_.pattern, new.bytes_.pattern
    if old.writes < new.writes or old.bytes_ == new.bytes_:
        return old.writes >= new.writes
    if (gap := _gap(old.bytes_, new.bytes_)) is None or not first or not second or gap < 0:
        return False
    if not first.axes:
        return gap + second.high - second.low <= first.length
    counts = {step: count for count, step in first.axes}
    return gap + second.length <= first.length and all(
        count <= counts.get(step, 0) for count, step in second.axes
    )
