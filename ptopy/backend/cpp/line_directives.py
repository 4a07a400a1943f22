"""`#line` directives, by which a C++ compiler or a debugger names the source of each statement."""

from collections.abc import Sequence

from xdsl.ir import Operation

from ptopy.backend.cpp.expr import string_literal
from ptopy.backend.cpp.names import Symbols
from ptopy.backend.cpp.writer import Writer
from ptopy.diagnostics import Location
from ptopy.dialects.utils.locations import file_location_in, place_of
from ptopy.target import Arch

_LINES = range(1, 1 << 31)  # those that `#line` accepts

Place = tuple[str, int]  # a file and a line


class LocatedWriter(Writer):
    """A line belongs to the innermost op that has a place."""

    def __init__(self, function: Operation, arch: Arch, preamble: dict[str, str], symbols: Symbols) -> None:
        super().__init__(function, arch, preamble, symbols)
        self._own_place = _place(function)
        self._places: dict[int, Place] = {}  # by position in `lines`

    def emit(self, ops: Sequence[Operation]) -> None:
        for op in ops:
            start = len(self.lines)
            super().emit([op])
            if place := _place(op):
                for index in range(start, len(self.lines)):
                    self._places.setdefault(index, place)

    def listing(self, head: str) -> list[str]:
        listed: list[str] = []
        presumed: Place | None = None  # where the compiler takes the next line to be
        for index, line in enumerate(super().listing(head), -1):
            place, bare = self._places.get(index, self._own_place), line.strip()
            is_code = bare not in ("}", "} else {") and not bare.startswith("#")
            continues = bool(listed) and listed[-1].rstrip().endswith("\\")
            if place and place != presumed and is_code and not continues:
                listed.append(_directive(presumed := place))
            listed.append(line)
            # A directive in a group that the preprocessor skips has no effect after that group.
            is_counted = not bare.startswith("#") and len(line.splitlines()) == 1
            presumed = (presumed[0], presumed[1] + 1) if presumed and is_counted else None
        return listed


def _place(op: Operation) -> Place | None:
    """What its `loc(...)` names, or else where it stands in the input."""
    if (named := file_location_in(op.location)) and named.line.data in _LINES:
        return named.filename.data, named.line.data
    place = place_of(op)
    return (place.source.name, place.line) if isinstance(place, Location) else None


def _directive(place: Place) -> str:
    name = string_literal(place[0]).replace("\\057", "/")  # no comment is open here for a slash to end
    return f"#line {place[1]} {name}"
