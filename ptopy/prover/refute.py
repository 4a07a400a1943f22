"""Turns an alarm into inputs, and replays them in the checker. Only a fault that shows there is reported."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from xdsl.dialects.scf import ForOp
from xdsl.ir import Operation

from ptopy.prover.flow import Alarm
from ptopy.prover.scope import Shared
from ptopy.prover.solver import Solver
from ptopy.prover.terms import Term, at_most, equal
from ptopy.sim.checker.explorer import Explorer, Trial
from ptopy.sim.checker.search import Search
from ptopy.sim.findings import Fault
from ptopy.sim.processor import Processor
from ptopy.target import DTYPES, Space

SYNC_FAULTS = (
    "race",
    "hang",
    "double-set",
    "leftover-flag",
    "id-range",
    "lock-misuse",
    "library-flag",
    "divergent-barrier",
)

_BOUNDS = (4, 300, 10_000, None)  # on inputs and trips; a small example is quick to replay
_REPLAY_STEPS = 400_000
_MOST_STEPS = 900_000
_ALARMS_TRIED = 4


class Witness(NamedTuple):
    """`trips` are the loops that were running, each with the number of its trip from 0."""

    fault: Fault
    inputs: dict[str, float]
    trips: list[tuple[Operation, int]]


def is_between_cores(fault: Fault) -> bool:
    cores = set(fault.details.get("cores", ()))
    is_remote_flag = (
        fault.kind != "race"
        and not fault.details.keys() & {"pipes", "id"}
        and "unit flag" not in fault.message
    )
    return (
        len(cores) > 1
        or "cycle" in fault.details
        or "cross-core" in fault.message
        or (is_remote_flag and fault.kind != "library-flag")
    )


class Replay(Explorer):
    """Runs every trip, and stops at the first fault that `wanted` accepts."""

    def __init__(self, shared: Shared, inputs: Mapping[str, float], between_cores: bool) -> None:
        super().__init__(
            shared.program, shared.launch, {name.removeprefix("%"): n for name, n in inputs.items()}
        )
        self._between_cores = between_cores
        self._trips: dict[Processor, dict[Operation, int]] = {}
        self.found: tuple[Fault, list[tuple[Operation, int]]] | None = None

    def trips(self, core: Processor, loop: ForOp, indices: range, carried: list[object]) -> Iterable[int]:
        running = self._trips.setdefault(core, {})
        for running[loop], index in enumerate(indices):
            yield index
        running.pop(loop, None)

    def branch(self, core: Processor, op: Operation, taken: bool) -> None:
        """A replay looks for no other inputs."""

    def report(self, fault: Fault) -> None:
        super().report(fault)
        if self.found is None and is_wanted(fault, self._between_cores):
            self.found, self._limit = (fault, list(self._trips.get(self._active, {}).items())), 0


def is_wanted(fault: Fault, between_cores: bool) -> bool:
    if is_between_cores(fault):
        # A core that does not wait for its own pipe before it hands a tile over is at fault itself.
        is_handover = fault.kind == "race" and fault.details["space"] != Space.GM
        is_sync = fault.kind in (*SYNC_FAULTS, "fifo-overrun", "fifo-misuse", "counter-overflow")
        return fault.severity == "error" and is_sync and (between_cores or is_handover)
    return not between_cores and fault.kind in SYNC_FAULTS


class Refuter:
    def __init__(self, shared: Shared, solver: Solver, between_cores: bool = False) -> None:
        self._shared, self._solver, self._between_cores = shared, solver, between_cores
        self._tried: list[Mapping[str, float]] = []
        self._steps = 0

    def from_alarms(self, alarms: Sequence[Alarm]) -> Witness | None:
        examples = (
            inputs for alarm in alarms[:_ALARMS_TRIED] for inputs in self._examples(alarm.constraints)
        )
        return next(filter(None, map(self.replay, examples)), None)

    def by_search(self) -> Witness | None:
        """The checker's own search finds paths that an alarm says nothing of, such as skipped loops."""
        search = Search(self._shared.program, self._shared.launch, {})
        search.run()
        seen = [each for each in search.found.values() if is_wanted(each.fault, self._between_cores)]
        return next(filter(None, (self.replay(each.inputs) for each in seen)), None)

    def replay(self, inputs: Mapping[str, float]) -> Witness | None:
        if inputs in self._tried or self._steps > _MOST_STEPS:
            return None
        self._tried.append(inputs)
        machine = Replay(self._shared, inputs, self._between_cores)
        outcome = machine.attempt(Trial(0), _REPLAY_STEPS, shorten=False)
        self._steps += machine.steps
        given = [
            equal(each.term, int(outcome.inputs[name]))
            for name, each in self._shared.inputs.items()
            if name in outcome.inputs
        ]
        is_allowed = not self._solver.assumed or self._solver.values((), [*given, *self._solver.assumed])
        return (
            Witness(machine.found[0], outcome.inputs, machine.found[1])
            if machine.found and is_allowed
            else None
        )

    def _examples(self, constraints: list[Term]) -> Iterator[dict[str, float]]:
        variables = sorted(
            {v for each in (*constraints, *self._solver.assumed) for v in each.variables},
            key=lambda v: v.number,
        )
        named = [each for each in variables if each.name]
        loaded = [(each, self._shared.loads[each]) for each in variables if each in self._shared.loads]
        asked = [
            *(each.term for each in named),
            *(part for each, at in loaded for part in (each.term, at.offset)),
        ]
        small = [each.term for each in variables if each.name or each.loops or each in self._shared.loads]
        for bound in _BOUNDS:
            limits = (
                [part for each in small for part in (at_most(0, each), at_most(each, bound))] if bound else []
            )
            if found := self._solver.values(asked, [*constraints, *limits], enough=1):
                values = iter(found[0])
                inputs: dict[str, float] = {each.name: next(values) for each in named}
                for (_, at), value, offset in zip(loaded, values, values, strict=False):
                    inputs[f"{at.root}[{offset // DTYPES[at.dtype].size}]"] = value
                yield inputs
                return
