"""Located errors, warnings and remarks, and how they print."""

from __future__ import annotations

import warnings
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Literal

Severity = Literal["error", "warning", "remark", "note"]

_SHOWN_COLUMNS = 240


class Source:
    """An input text. `first_line` is above 1 for a later part of a split file."""

    __slots__ = ("_line_starts", "first_line", "name", "text")

    def __init__(self, text: str, name: str = "<string>", first_line: int = 1) -> None:
        # A carriage return alone ends a line too, and with it a comment.
        self.text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
        self.name = name
        self.first_line = first_line
        self._line_starts: list[int] = []

    def position(self, offset: int) -> tuple[int, int]:
        """The line and the column."""
        starts = self._line_starts
        if not starts:
            starts = self._line_starts = [0, *accumulate([len(line) + 1 for line in self.text.split("\n")])]
        index = bisect_right(starts, offset) - 1
        return self.first_line + index, offset - starts[index] + 1


class Location:
    """A place in a source. It is kept as an offset, since lines are rarely asked for."""

    __slots__ = ("offset", "source")

    def __init__(self, source: Source, offset: int) -> None:
        self.source = source
        self.offset = offset

    @property
    def line(self) -> int:
        return self.source.position(self.offset)[0]

    @property
    def column(self) -> int:
        return self.source.position(self.offset)[1]

    @property
    def line_text(self) -> str:
        text = self.source.text
        end = text.find("\n", self.offset)
        return text[self.offset - self.column + 1 : len(text) if end < 0 else end]

    def excerpt(self) -> str:
        """The line, cut to a window if it is very long, and a caret under the place."""
        first = max(0, self.column - 1 - _SHOWN_COLUMNS // 2)
        shown = self.line_text[first : first + _SHOWN_COLUMNS].replace("\t", " ")
        shown = "".join(char if char.isprintable() else "?" for char in shown)
        return f"{shown}\n{' ' * (self.column - 1 - first)}^"

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}"


class Diagnostic:
    """One message. `location` is a string where only a name is known, such as a file's."""

    def __init__(
        self,
        severity: Severity,
        message: str,
        location: Location | str | None = None,
        notes: Sequence[Diagnostic] = (),
    ) -> None:
        self.severity = severity
        self.message = message
        self.location = location
        self.notes = list(notes)

    def __str__(self) -> str:
        where = f"{self.location}: " if self.location else ""
        lines = [f"{where}{self.severity}: {self.message}"]
        if isinstance(self.location, Location):
            lines.append(self.location.excerpt())
        return "\n".join([*lines, *map(str, self.notes)])


class CompileError(Exception):
    """A mistake in the input or the options. `str()` gives the text that the commands print."""

    def __init__(self, *diagnostics: Diagnostic | str) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = [
            Diagnostic("error", each) if isinstance(each, str) else each for each in diagnostics
        ]

    def note(self, message: str, location: Location | str | None = None) -> CompileError:
        """Add a note to the last diagnostic."""
        self.diagnostics[-1].notes.append(Diagnostic("note", message, location))
        return self

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


def error(message: str, location: Location | str | None = None) -> CompileError:
    """An error that belongs to no op."""
    return CompileError(Diagnostic("error", message, location))


def internal_error(fault: Exception, location: str | None = None) -> CompileError:
    """A fault of ptopy's own, in place of a traceback."""
    if isinstance(fault, MemoryError):
        return error("out of memory", location)
    frame = fault.__traceback__
    while frame is not None and frame.tb_next is not None:
        frame = frame.tb_next
    place = (
        f"{frame.tb_frame.f_globals.get('__name__')}, line {frame.tb_lineno}" if frame else "an unknown place"
    )
    return error(f"internal error: {fault!r} in {place}", location).note(
        "this is a bug in ptopy; please report it"
    )


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def either(choices: Sequence[object]) -> str:
    """`a, b or c`, for a message that says what is allowed."""
    *most, last = map(str, choices)
    return f"{', '.join(most)} or {last}" if most else last


def issue_warnings(diagnostics: Iterable[Diagnostic]) -> None:
    """Hand the warnings to Python's `warnings`, on the line that called the caller."""
    for diagnostic in diagnostics:
        if diagnostic.severity == "warning":
            warnings.warn(str(diagnostic), stacklevel=3)
