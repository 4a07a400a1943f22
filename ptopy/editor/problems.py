"""The compiler's diagnostics for one module, each with the stretch of text that it is about."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ptopy.diagnostics import CompileError, Diagnostic, Location, Severity, Source, internal_error
from ptopy.driver.compiler import read_module
from ptopy.passes.base import PassContext
from ptopy.passes.manager import run_steps
from ptopy.passes.options import Options
from ptopy.passes.pipeline import LOWER
from ptopy.passes.spec import parse_steps
from ptopy.syntax.sources import check_size

_WORD = re.compile(r'"[^"\n]*"|[%^@!#]?[\w$.]+|.?')


@dataclass(frozen=True)
class Span:
    """A part of one line. Lines and columns count from 1, in characters; `end_column` is just behind it."""

    line: int
    column: int
    end_column: int


@dataclass(frozen=True)
class Problem:
    """A diagnostic. A note that names no place has that of its problem."""

    severity: Severity
    message: str
    span: Span
    notes: tuple["Problem", ...] = ()


def span_at(source: Source, offset: int) -> Span:
    """The word that starts here."""
    line, column = source.position(offset)
    word = _WORD.match(source.text, offset)
    return Span(line, column, column + len(word[0] if word else ""))


def find_problems(source: Source, options: Options) -> Iterator[list[Problem]]:
    """What is known so far, after parsing and after each pass, so that the caller can pause or give up."""
    ctx = PassContext(options)

    def so_far() -> list[Problem]:
        whole = Span(source.first_line, 1, 1)
        return list(
            dict.fromkeys(_problem(each, source, whole) for each in ctx.diagnostics)
        )  # inlining repeats some

    try:
        check_size(len(source.text), source.name)
        module = read_module(source, ctx)
        for step in parse_steps(LOWER, options):
            yield so_far()
            run_steps([step], module, ctx)
    except CompileError as problem:
        ctx.diagnostics += problem.diagnostics
    except Exception as fault:
        ctx.diagnostics += internal_error(fault).diagnostics
    yield so_far()


def _problem(diagnostic: Diagnostic, source: Source, otherwise: Span) -> Problem:
    place = diagnostic.location
    span = span_at(place.source, place.offset) if isinstance(place, Location) else otherwise
    notes = tuple(_problem(note, source, span) for note in diagnostic.notes)
    elsewhere = f"{place}: " if isinstance(place, str) and place != source.name else ""  # as in a plugin
    return Problem(diagnostic.severity, elsewhere + diagnostic.message, span, notes)
