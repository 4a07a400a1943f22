"""Where the user's Python is while a kernel is traced, and errors that point there."""

from __future__ import annotations

import linecache
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from itertools import accumulate
from types import CodeType, FrameType

from xdsl.ir import Operation

from ptopy.diagnostics import CompileError, Location, Source, error
from ptopy.dialects.utils.locations import file_location

_GO_BETWEENS = ("ptopy", "numpy", "contextlib", "copy")
_FIXED: ContextVar[Place | None] = ContextVar("place", default=None)


@lru_cache(64)
def _source(name: str, lines: tuple[str, ...]) -> tuple[Source, list[int]]:
    return Source("".join(lines), name), [0, *accumulate(map(len, lines))]


@lru_cache(256)
def _positions(code: CodeType) -> list[tuple[int | None, ...]]:
    return list(code.co_positions())


class Place:
    """A line of Python. `column` counts UTF-8 bytes from 0, as code objects do."""

    def __init__(self, file: str, line: int, column: int = 0) -> None:
        self.file = file
        self.line = line
        self.column = column

    @classmethod
    def of(cls, frame: FrameType) -> Place:
        line, _, column, _ = _positions(frame.f_code)[frame.f_lasti // 2]
        return cls(frame.f_code.co_filename, line or frame.f_lineno, column or 0)

    @property
    def where(self) -> Location | str:
        """A location can show the line. Code that has no file gets a name alone."""
        lines = linecache.getlines(self.file)
        if self.line > len(lines):
            return f"{self.file}:{self.line}:{self.column + 1}"
        source, starts = _source(self.file, tuple(lines))
        before = lines[self.line - 1].encode()[: self.column].decode(errors="ignore")
        return Location(source, starts[self.line - 1] + len(before))

    def mark(self, op: Operation) -> None:
        where = self.where
        origin = (where.source, where.offset) if isinstance(where, Location) else (None, 0)
        op.location = file_location(self.file, self.line, self.column + 1, *origin)


def span_of(frame: FrameType) -> tuple[object, ...]:
    """Equal for frames that are in the same expression."""
    return frame.f_code, _positions(frame.f_code)[frame.f_lasti // 2]


def user_frames() -> Iterator[FrameType]:
    """The callers that are the user's own, from the innermost."""
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        if frame.f_globals.get("__name__", "").partition(".")[0] not in _GO_BETWEENS:
            yield frame
        frame = frame.f_back


@contextmanager
def at_place(place: Place) -> Iterator[None]:
    """For what is traced before or after the kernel's own Python."""
    token = _FIXED.set(place)
    try:
        yield
    finally:
        _FIXED.reset(token)


def here() -> Place:
    return _FIXED.get() or next(map(Place.of, user_frames()), Place("<unknown>", 1))


def mistake(message: str, mend: str = "", place: Place | None = None) -> CompileError:
    """An error to raise, at the user's current line unless `place` names another."""
    made = error(message, (place or here()).where)
    return made.note(mend) if mend else made


def described(value: object) -> str:
    """A value as a message names it."""
    text = repr(value)
    return text if len(text) <= 60 and "\n" not in text else f"a {type(value).__name__}"
