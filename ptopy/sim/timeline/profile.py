"""The modelled time of one run, as the library shows it."""

from collections import Counter
from functools import cached_property

from ptopy.sim.timeline.model import Timeline, kind_named
from ptopy.sim.timeline.perfetto import perfetto_json
from ptopy.sim.timeline.waves import Modeller


class Profile:
    """`cycles` is the length of the run, and `busy[core][pipe]` the cycles that a pipe spent working."""

    def __init__(self, modeller: Modeller) -> None:
        self._modeller = modeller
        self.cycles = modeller.length
        self.busy = modeller.busy

    @property
    def summary(self) -> dict[str, dict[str, int]]:
        """For "cube" and "vector", each pipe's cycles on the core of that kind where it is busiest."""
        found: dict[str, Counter[str]] = {}
        for core, pipes in self.busy.items():
            kind = found.setdefault(kind_named(core), Counter())
            kind |= Counter(pipes)
        return {kind: dict(pipes.most_common()) for kind, pipes in found.items()}

    @cached_property
    def _timeline(self) -> Timeline:
        return self._modeller.timeline()

    def perfetto(self) -> str:
        """The timeline, as JSON for ui.perfetto.dev."""
        return perfetto_json(self._timeline)

    def __repr__(self) -> str:
        return f"Profile(cycles={self.cycles}, summary={self.summary})"
