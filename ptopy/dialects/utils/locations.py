"""Where an op stood in the input, and diagnostics that point there."""

from functools import lru_cache
from typing import TypeVar

from xdsl.dialects.builtin import (
    CallSiteLoc,
    FileLineColLoc,
    FusedLoc,
    IntAttr,
    LocationAttr,
    NameLoc,
    StringAttr,
    UnknownLoc,
)
from xdsl.ir import Attribute, Operation

from ptopy.diagnostics import CompileError, Diagnostic, Location, Severity, Source

OpT = TypeVar("OpT", bound=Operation)

# A location remembers the text that it was read from, beside its parameters. So the line can be shown
# however the op was cloned or moved, and an op that has its own `loc(...)` has both places.
_SOURCE, _OFFSET = "source", "offset"
_number, _string = lru_cache(1 << 16)(IntAttr), lru_cache(256)(StringAttr)


def file_location(
    name: str, line: int, column: int, source: Source | None = None, offset: int = 0
) -> FileLineColLoc:
    """Every op gets one, and the constructor would take longer than the rest of parsing the op."""
    made = object.__new__(FileLineColLoc)
    fields = made.__dict__
    fields["filename"], fields["line"], fields["column"] = _string(name), _number(line), _number(column)
    fields[_SOURCE], fields[_OFFSET] = source, offset
    return made


def with_origin(location: LocationAttr, source: Source, offset: int) -> LocationAttr:
    made = object.__new__(type(location))
    vars(made).update(vars(location), source=source, offset=offset)
    return made


def has_location(op: Operation) -> bool:
    return type(op.location) is not UnknownLoc or hasattr(op.location, _SOURCE)


def located_at(op: OpT, other: Operation) -> OpT:
    op.location = other.location
    return op


def file_location_in(location: Attribute) -> FileLineColLoc | None:
    """The first inside a `loc(...)`."""
    if isinstance(location, FileLineColLoc):
        return location
    if isinstance(location, NameLoc):
        return file_location_in(location.location)
    if isinstance(location, CallSiteLoc):
        return file_location_in(location.callee)
    if isinstance(location, FusedLoc):
        return next(filter(None, map(file_location_in, location.locations.data)), None)  # type: ignore[attr-defined]
    return None


def file_position(location: Attribute) -> str | None:
    """The first `file:line:column` inside a `loc(...)`."""
    found = file_location_in(location)
    return f"{found.filename.data}:{found.line.data}:{found.column.data}" if found else None


def place_of(op: Operation) -> Location | str | None:
    """The op's place in the input, or else the place that its `loc(...)` names."""
    source = getattr(op.location, _SOURCE, None)
    return file_position(op.location) if source is None else Location(source, getattr(op.location, _OFFSET))


def op_diagnostic(op: Operation, severity: Severity, message: str) -> Diagnostic:
    place, named = place_of(op), file_position(op.location)
    suffix = "" if named in (None, str(place)) else f" (from {named})"
    return Diagnostic(severity, f"'{op.name}' op {message}{suffix}", place)


def op_error(op: Operation, message: str, note: str = "") -> CompileError:
    """An error to raise. `note` says how to mend it."""
    made = CompileError(op_diagnostic(op, "error", message))
    return made.note(note) if note else made
