"""The modelled time of one run, as the library shows it."""

from functools import cached_property

from ptopy.sim.timeline.model import Timeline
from ptopy.sim.timeline.perfetto import perfetto_json
from ptopy.sim.timeline.waves import Modeller


class Profile:
    """`cycles` is the length of the run, and `busy[core][pipe]` the cycles that a pipe spent working."""

    def __init__(self, modeller: Modeller) -> None:
        self._modeller = modeller
        self.cycles = modeller.length
        self.busy = modeller.busy

    @cached_property
    def _timeline(self) -> Timeline:
        return self._modeller.timeline()

    def perfetto(self) -> str:
        """The timeline, as JSON for ui.perfetto.dev."""
        return perfetto_json(self._timeline)

    def __repr__(self) -> str:
        return f"Profile(cycles={self.cycles}, busy={self.busy})"
