"""What comes of a launch's accesses: races between its threads, and work on the Vector pipe."""

from collections.abc import Sequence

from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Operation, SSAValue

from ptopy.diagnostics import Severity
from ptopy.dialects.utils.traversal import defining_op
from ptopy.sim.dtypes import Array
from ptopy.sim.events import Work
from ptopy.sim.findings import Fault
from ptopy.sim.processor import Processor
from ptopy.sim.simt.memory import SharedMemory
from ptopy.sim.simt.races import Access, Kind, Race, races_among
from ptopy.sim.simt.runs import footprints, merged
from ptopy.sim.values import Memory
from ptopy.target import Pipe


class Ordering:
    """For one launch. `has_fence` says that a thread has passed a fence since the last barrier."""

    def __init__(self, core: Processor, memory: SharedMemory) -> None:
        self._core, self._memory = core, memory
        self.has_fence = False
        self._touched: dict[Kind, dict[Memory, Array]] = {kind: {} for kind in Kind}

    def severity(self, in_checker: Severity = "error") -> Severity:
        """A run goes on, with the result of one order that the hardware allows."""
        return "warning" if self._core.has_data else in_checker

    def barrier(self) -> None:
        log = self._memory.log
        has_updates = any(each.kind is Kind.UPDATES for accesses in log.values() for each in accesses)
        for memory, accesses in log.items():
            for race in races_among(accesses, self._core.machine.spares_equal_stores):
                self._report(race, memory, may_hand_over=self.has_fence and has_updates)
            if self._core.machine.observers:
                self._remember(memory, accesses)
        log.clear()
        self.has_fence = False

    def finish(self, launch: Operation, pipe: Pipe) -> None:
        """Tell the observers. Reads come last, as threads may read what they wrote."""
        self.barrier()
        kinds = [kind for kind in (Kind.WRITES, Kind.UPDATES, Kind.READS) if self._touched[kind]]
        for phase, kind in enumerate(kinds):
            touched = [each for pair in self._touched[kind].items() for each in footprints(*pair)]
            reads, writes = (touched, []) if kind is Kind.READS else ([], touched)
            event = Work(
                self._core, pipe, launch, reads, writes, (), phase=phase, is_atomic=kind is Kind.UPDATES
            )
            for observer in self._core.machine.observers:
                observer.work(event)

    def _remember(self, memory: Memory, accesses: Sequence[Access]) -> None:
        for kind, touched in self._touched.items():
            if runs := [each.offsets[:, None] + [0, each.size] for each in accesses if each.kind is kind]:
                touched[memory] = merged([touched[memory], *runs] if memory in touched else runs)

    def _report(self, race: Race, memory: Memory, may_hand_over: bool) -> None:
        first, second, (one, other), low, high = race
        kinds = [each.kind for each in (first, second)]
        hazard = "WAR" if kinds[0] is Kind.READS else "RAW" if kinds[1] is Kind.READS else "WAW"
        doubts = {
            ", if the indices that they load are equal": any(map(self._is_placed_by_guess, (first, second))),
            ", unless their atomics and fences order them": may_hand_over,
            ", which may give either value": Kind.WRITES not in kinds,
        }
        doubt = next((text for text, holds in doubts.items() if holds), "")
        message = (
            f"{second.kind} bytes {low} to {high} of {memory.name} in thread {other}, "
            f"in a {hazard} race with '{first.op.name}' in thread {one}{doubt}"
        )
        fix = "put pto.syncthreads between the two"
        if first.op is second.op:
            fix = "give each thread elements of its own, or use an atomic"
        details = {"hazard": hazard, "memory": memory.name, "space": str(memory.space), "bytes": [low, high]}
        details |= {"cores": [self._core.name] * 2, "pipes": [str(Pipe.V)] * 2, "threads": [one, other]}
        related = [(first.op, f"{first.kind} them, with no barrier between")]
        severity = self.severity("warning" if doubt else "error")
        self._core.machine.report(Fault("race", second.op, message, severity, related, fix, details))

    def _is_placed_by_guess(self, access: Access) -> bool:
        """Whether its address is computed from data that the checker made up."""
        pending: list[SSAValue] = [
            v for v in access.op.operands if v is not getattr(access.op, "value", None)
        ]
        seen = set(pending)
        for value in pending if self._memory.guessing else ():
            if defining_op(value) in self._memory.guessing:
                return True
            pending += (fresh := [each for each in self._sources(value) if each not in seen])
            seen.update(fresh)
        return False

    def _sources(self, value: SSAValue) -> Sequence[SSAValue]:
        op = defining_op(value) or value.owner.parent_op()
        if op is None or isinstance(op, FuncOp | CallOp):
            return [source] if (source := self._core.sources.get(value)) else []
        ends = [block.last_op for region in op.regions for block in region.blocks]
        return [*op.operands, *(each for end in ends if end for each in end.operands)]
