"""Delta debugging, arranged to run the test as few times as it can.

A reduction's edits are tried all at once. A chunk that fails is halved, depth first, so that once one half
has been accepted, trying the other gives a text whose verdict is known. An edit that the test has refused by
itself is left out from then on, so it is cheap to start again from the first reduction after every gain.
"""

from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import NamedTuple

from ptopy.dialects.utils.locations import place_of
from ptopy.reducer import fields, ops, regions, values
from ptopy.reducer.candidates import Candidate, edits_in
from ptopy.reducer.edits import Reduction
from ptopy.reducer.verdicts import Verdicts

# Those that can remove the most come first. One that does not sweep leaves new statements, which may hold
# the fault.
REDUCTIONS = (
    Reduction(ops.erase_child, erases=True),
    Reduction(ops.erase_function, erases=True),
    Reduction(ops.erase_statement, erases=True),
    Reduction(ops.erase_handshake, erases=True),
    Reduction(partial(regions.inline_region, 0), sweeps=False),
    Reduction(partial(regions.inline_region, -1), sweeps=False),
    Reduction(partial(regions.take_branch, 0)),
    Reduction(partial(regions.take_branch, -1)),
    Reduction(regions.merge_blocks),
    Reduction(ops.erase_user, sweeps=False),
    Reduction(regions.drop_yielded, sweeps=False),
    Reduction(fields.drop_results, sweeps=False),
    Reduction(values.handle_to_parameter),
    Reduction(partial(values.scalar_to_constant, 0)),
    Reduction(partial(values.scalar_to_constant, 1)),
    Reduction(values.scalar_to_parameter),
    Reduction(values.tile_to_allocation),
    Reduction(partial(regions.shorten_loop, lambda _: 1)),
    Reduction(partial(regions.shorten_loop, lambda _: 2)),
    Reduction(partial(regions.shorten_loop, lambda trips: trips // 2)),
    Reduction(fields.drop_operand),
    Reduction(values.reuse_value),
    Reduction(fields.drop_parameter),
    Reduction(fields.drop_attribute),
)

_Chunk = list[int]  # the numbers of some edits


class _Attempt(NamedTuple):
    chunk: _Chunk
    candidate: Candidate
    rest: list[_Chunk]  # what is left to try if it succeeds


class Search:
    def __init__(self, start: Candidate, verdicts: Verdicts, on_progress: Callable[[str], object]) -> None:
        self.best = start
        self.verdicts = verdicts
        self.on_progress = on_progress
        self.refused: dict[Reduction, set[Hashable]] = {reduction: set() for reduction in REDUCTIONS}

    def run(self) -> str:
        erasing = [reduction for reduction in REDUCTIONS if reduction.erases]
        while True:
            while any(map(self._shrinks, REDUCTIONS)):
                pass
            for reduction in erasing:  # what was needed before the other edits may be spare now
                self.refused[reduction].clear()
            if not any(map(self._shrinks, erasing)):
                return self.best.text

    def _shrinks(self, reduction: Reduction) -> bool:
        base, refused = self.best, self.refused[reduction]
        # An op keeps its place in the input through every copy.
        names = [(str(place_of(op)), op.name, edit.part) for op, edit in edits_in(base.module, reduction)]
        numbers = [number for number, name in enumerate(names) if name not in refused]
        if not reduction.erases:  # one invalid edit would spoil every chunk that it is in
            numbers = [number for number in numbers if self._is_gain(base.edited(reduction, {number}))]
        accepted: set[int] = set()

        def attempts(pending: list[_Chunk]) -> Iterator[_Attempt]:
            """What is tried in turn, for as long as each fails."""
            while pending:
                chunk, *rest = pending
                candidate = base.edited(reduction, accepted.union(chunk))
                if candidate and self._is_gain(candidate):
                    yield _Attempt(chunk, candidate, rest)
                pending = _split(chunk) + rest

        pending = [numbers] if numbers else []
        while pending:
            for attempt in self._tested(attempts(pending)):
                if self.verdicts.of(attempt.candidate.text):
                    accepted.update(attempt.chunk)
                    self.best, pending = attempt.candidate, attempt.rest
                    self.on_progress(self.best.text)
                    break
                if len(attempt.chunk) == 1:
                    refused.add(names[attempt.chunk[0]])
            else:
                break
        return bool(accepted)

    def _is_gain(self, candidate: Candidate | None) -> bool:
        return candidate is not None and candidate.size < self.best.size

    def _tested(self, attempts: Iterator[_Attempt]) -> Iterator[_Attempt]:
        """The same attempts, in order. Spare jobs test ahead, on the guess that those before will fail."""
        batch: list[_Attempt] = []
        for attempt in attempts:
            batch.append(attempt)
            verdicts = [self.verdicts.known(each.candidate.text) for each in batch]
            if verdicts[-1] or verdicts.count(None) in (0, self.verdicts.jobs):
                self.verdicts.learn(each.candidate.text for each in batch)
                yield from batch
                batch = []
        self.verdicts.learn(each.candidate.text for each in batch)
        yield from batch


def _split(chunk: _Chunk) -> list[_Chunk]:
    if len(chunk) > 3:
        return [chunk[: len(chunk) // 2], chunk[len(chunk) // 2 :]]
    return [[number] for number in chunk] if len(chunk) > 1 else []
