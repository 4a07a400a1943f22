"""A timeline as plain data. Times are whole numbers of its unit."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from xdsl.ir import Operation

from ptopy.diagnostics import Diagnostic
from ptopy.sim.events import Event

SliceKind = Literal["op", "stall", "sync", "range", "instant"]


@dataclass(slots=True, eq=False)
class Slice:
    """`row` is a pipe, or the group and lane of a marker. `source` is a file and line.

    A modelled slice has its `event`, and as its `cause` the slice that kept it from being earlier.
    """

    kind: SliceKind
    core: str
    row: str
    name: str
    start: int
    end: int
    source: str
    details: dict[str, object] | None = None
    latency: int = 0  # from the end of an op until its result is there
    event: Event | None = field(default=None, repr=False)
    cause: Slice | None = field(default=None, repr=False)


@dataclass(slots=True)
class Arrow:
    name: str
    source: Slice
    target: Slice


@dataclass
class Timeline:
    """`origin` tells a reader where the times come from. `notes` tell what is missing.

    If it `is_cut`, the slices and `last` cover only the start. `totals`, by core, row and kind of slice, and
    the `cycles` of each op always cover the whole.
    """

    origin: Literal["modelled", "measured"]
    unit: str
    length: int = 0
    last: Slice | None = None
    cores: list[str] = field(default_factory=list)
    slices: list[Slice] = field(default_factory=list)
    arrows: list[Arrow] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_cut: bool = False
    totals: Counter[tuple[str, str, SliceKind]] = field(default_factory=Counter)
    cycles: Counter[Operation] = field(default_factory=Counter)

    @property
    def drawn_length(self) -> int:
        return self.last.end if self.is_cut and self.last else self.length

    def warnings(self, where: str | None = None) -> list[Diagnostic]:
        return [Diagnostic("warning", note, where) for note in self.notes]

    def busy(self) -> dict[str, dict[str, int]]:
        """The time that each pipe of each core works, the busiest first."""
        found = {core: Counter[str]() for core in self.cores}
        for (core, row, kind), time in self.totals.items():
            if kind == "op":
                found[core][row] = time
        return {core: dict(pipes.most_common()) for core, pipes in found.items()}

    def critical_path(self) -> list[Slice]:
        """The chain of slices that sets the length, from first to last."""
        path, each = [], self.last
        while each is not None:
            path.append(each)
            each = each.cause
        return path[::-1]

    def rows(self) -> dict[tuple[str, str], list[Slice]]:
        """The slices of each core and row, by their start. A row whose slices cross is dealt into several."""
        found: defaultdict[tuple[str, str], list[Slice]] = defaultdict(list)
        for each in self.slices:
            found[each.core, each.row].append(each)
        places = {core: place for place, core in enumerate(self.cores)}
        return {
            (core, f"{row} ({number + 1})" if number else row): slices
            for core, row in sorted(found, key=lambda key: (places[key[0]], _ROW_ORDER.get(key[1], -1)))
            for number, slices in enumerate(_nesting_rows(found[core, row]))
        }


def kind_named(core: str) -> str:
    """The kind in a core's name, such as `block3.vector1`."""
    return core.rpartition(".")[2].rstrip("01")


# As data flows, below the rows of markers.
_ROW_ORDER = {name: place for place, name in enumerate(["S", "MTE2", "MTE1", "M", "FIX", "V", "MTE3"])}


def _nesting_rows(slices: Iterable[Slice]) -> list[list[Slice]]:
    """In each row, two slices are apart or one holds the other, which is all that viewers can draw."""
    rows: list[tuple[list[Slice], list[int]]] = []
    for each in sorted(slices, key=lambda each: (each.start, -each.end)):
        for _, open_ends in rows:
            while open_ends and open_ends[-1] <= each.start:
                open_ends.pop()
        row = next((row for row in rows if not row[1] or each.end <= row[1][-1]), None)
        if row is None:
            rows.append(row := ([], []))
        row[0].append(each)
        row[1].append(each.end)
    return [members for members, _ in rows]
