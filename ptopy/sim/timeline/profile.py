"""The modelled time of one run, as the library shows it."""

from ptopy.sim.timeline.model import Timeline
from ptopy.sim.timeline.perfetto import perfetto_json


class Profile:
    """`cycles` is the length of the run, and `busy[core][pipe]` the cycles that a pipe spent working."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self.cycles = timeline.length
        self.busy = timeline.busy()

    def perfetto(self) -> str:
        """The timeline, as JSON for ui.perfetto.dev."""
        return perfetto_json(self._timeline)

    def __repr__(self) -> str:
        return f"Profile(cycles={self.cycles}, busy={self.busy})"
