"""The form in which every part of a map reaches both the terminal and the page."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple


class Cell(NamedTuple):
    """`share` draws a bar, `depth` indents, and `pipe` gives the colour of a pipe."""

    text: str
    share: float | None = None
    depth: int = 0
    pipe: str = ""
    tone: str = ""  # "faint", "strong", "alert" or "code"


@dataclass
class Table:
    """A column whose name ends in `>` is aligned to the right."""

    title: str
    columns: Sequence[str]
    note: str = ""
    rows: list[list[Cell]] = field(default_factory=list)

    def add(self, *cells: object) -> None:
        self.rows.append([cell if isinstance(cell, Cell) else Cell(str(cell)) for cell in cells])

    @property
    def headings(self) -> list[tuple[str, bool]]:
        """Each name, and whether it is aligned to the right."""
        return [(name.removesuffix(">"), name.endswith(">")) for name in self.columns]


def share_cell(part: int, whole: int, pipe: str = "") -> Cell:
    share = part / whole if whole else 0.0
    return Cell(f"{share:.0%}", min(share, 1), pipe=pipe, tone="alert" if share > 1 else "")


def size_text(size: int) -> str:
    for unit, scale in (("MiB", 1 << 20), ("KiB", 1 << 10)):
        if size >= scale:
            return f"{round(size / scale, 1):g} {unit}"
    return f"{size} B"


def numbers_text(numbers: Iterable[int]) -> str:
    """As in `0-3, 6`."""
    runs = groupby(enumerate(sorted(set(numbers))), lambda pair: pair[1] - pair[0])
    ends = [(run[0], run[-1]) for run in ([number for _, number in pairs] for _, pairs in runs)]
    return ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in ends)
