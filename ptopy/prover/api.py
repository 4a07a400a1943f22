"""`prove`: a verdict on each core of each kernel, and one on what holds between them."""

from collections.abc import Sequence
from math import prod

import numpy as np

from ptopy.diagnostics import error
from ptopy.dialects.utils.locations import place_of
from ptopy.prover.assumptions import UnknownInput, assumption
from ptopy.prover.between_cores import between_cores
from ptopy.prover.events import CannotFollow, Event
from ptopy.prover.exhaustion import by_exhaustion
from ptopy.prover.proof import Proof, Reason, doubt, refutation
from ptopy.prover.reader import declare_queries, events_of
from ptopy.prover.refinement import Refinement
from ptopy.prover.refute import Refuter, Witness
from ptopy.prover.scope import Shared
from ptopy.prover.solver import OutOfQueries, Solver
from ptopy.sim.launch import Launch, declared_grid, kernels, named_functions
from ptopy.sim.program import Input, Program

_ALWAYS_ASSUMED = (
    "index and i64 do not overflow, and nothing divides by zero",
    "different blocks touch different bytes of GM, or only read them",
)


def prove(
    source: Input,
    *,
    functions: str | Sequence[str] | None = None,
    arch: str | None = None,
    assume: str | Sequence[str] = (),
) -> Proof:
    """Prove each kernel in a path, text or module, or only the one that `functions` names.

    `assume` narrows the inputs, as in `"%n <= 4096"`. It holds for each kernel that has those inputs.
    """
    program, texts = Program(source, arch), [assume] if isinstance(assume, str) else list(assume)
    program.leans_on_library = False  # a proof should outlast this version of the library
    groups = kernels(program) if functions is None else [named_functions(program, functions)]
    if not groups:
        raise error("there is no function to prove", place_of(program.module))
    proofs = [_KernelProof(Shared(program, Launch(program, group)), texts) for group in groups]
    for text in texts:
        if all(text in each.unused for each in proofs):
            raise error(f"in the assumption {text!r}, {proofs[0].unused[text]}", place_of(program.module))
    own, between = [each.within_cores() for each in proofs], [each.between_cores() for each in proofs]
    assumed = dict.fromkeys(
        [*texts, *_ALWAYS_ASSUMED, *(text for each in proofs for text in each.shared.assumptions)]
    )
    names = [[function.sym_name.data for function in group] for group in groups]
    return Proof([each for each in own if each], [each for each in between if each], list(assumed), names)


class _KernelProof:
    def __init__(self, shared: Shared, texts: Sequence[str]) -> None:
        self.shared, self.unused = shared, dict[str, UnknownInput]()
        declare_queries(shared)
        self._cores: list[list[Event]] = []
        self._doubts: list[Reason] = []
        for kind in sorted(shared.launch.by_kind):
            try:
                with np.errstate(all="ignore"):  # the ops' meanings compute on zeros
                    self._cores.append(events_of(shared, kind))
            except CannotFollow as limit:
                self._doubts.append(doubt(limit.op, limit.reason))
        self._is_read, self._assumed = not self._doubts, []
        if grid := declared_grid(shared.launch.functions):
            texts = [*texts, own := f"block_idx < block_num == {prod(grid)}"]
            shared.assumptions[own] = None
        for text in texts:
            try:
                self._assumed.append(assumption(text, shared.inputs))
            except UnknownInput as problem:
                self.unused[text] = problem
        if not Solver().may_hold(self._assumed):
            raise error("no input meets the assumptions")

    def within_cores(self) -> Reason | None:
        refuter = Refuter(self.shared, Solver(self._assumed))
        for events in self._cores:
            if isinstance(found := self._settle(events, refuter), Witness):
                return refutation(found)
            self._doubts += [found] if found else []
        if not self._doubts:
            return None
        stands = self.shared.launch.functions[0], ""
        if (tried := by_exhaustion(self.shared, Solver(self._assumed), False, stands)) is None:
            return None
        witness = tried if isinstance(tried, Witness) else refuter.by_search()
        return refutation(witness) if witness else self._doubts[0]

    def _settle(self, events: list[Event], refuter: Refuter) -> Witness | Reason | None:
        left: Reason | None = None
        try:
            for alarms in Refinement(events, Solver(self._assumed), self.shared.program.arch).rounds():
                if not alarms:
                    return None
                if witness := refuter.from_alarms(alarms):
                    return witness
                left = doubt(alarms[0].op, f"{alarms[0].message}, though no replay shows it", alarms[0].other)
        except CannotFollow as limit:
            return left or doubt(limit.op, limit.reason)
        except OutOfQueries:
            return left or doubt(self.shared.launch.functions[0], "needs more queries than the prover allows")
        return left

    def between_cores(self) -> Reason | None:
        found = between_cores(self.shared, Solver(self._assumed), self._cores if self._is_read else None)
        return refutation(found) if isinstance(found, Witness) else found and doubt(*found)
