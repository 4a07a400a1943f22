"""`--verify-diagnostics`: compares diagnostics with `// expected-error {{text}}` comments, as MLIR does."""

import re
from collections.abc import Iterator, Sequence

from ptopy.diagnostics import Diagnostic, Location, Source, error

_EXPECTATION = re.compile(
    r"expected-(error|warning|remark|note)(-re)? *(?:@([+-]\d+|above|below))? *\{\{(.*)\}\}"
)

_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r" \t-\r",
    "upper": "A-Z",
    "xdigit": "0-9a-fA-F",
}


def _from_posix(pattern: str) -> str:
    """MLIR's expressions are POSIX's, which differ from Python's between brackets."""

    def member(match: re.Match[str]) -> str:
        if match[1] is None:
            return re.escape(match[0])
        if match[1] not in _CLASSES:
            raise re.error(f"there is no character class {match[0]}")
        return _CLASSES[match[1]]

    def bracket(match: re.Match[str]) -> str:
        if match[2] is None:
            return match[0]
        return "[" + match[1] + re.sub(r"\[:(\w*):\]|[^-]", member, match[2]) + "]"

    return re.sub(r"\\.|\[(\^?)(\]?(?:\[:\w*:\]|[^\]])*)\]", bracket, pattern)


class _Expectation:
    def __init__(self, match: re.Match[str], line: int, location: Location) -> None:
        self.severity, self.text = match[1], match[4]
        self.line = line
        self.location = location
        parts = re.split(r"\{\{(.*?)\}\}", self.text) if match[2] else [self.text]
        try:
            self.pattern = re.compile(
                "".join(f"(?:{_from_posix(p)})" if i % 2 else re.escape(p) for i, p in enumerate(parts))
            )
        except re.error as problem:
            raise error(f"invalid regular expression: {problem}", location) from None

    def meets(self, diagnostic: Diagnostic, line: int) -> bool:
        return (diagnostic.severity, line) == (self.severity, self.line) and bool(
            self.pattern.search(diagnostic.message)
        )


def _expectations(source: Source) -> Iterator[_Expectation]:
    lines = source.text.split("\n")
    for match in _EXPECTATION.finditer(source.text):
        location = Location(source, match.start())
        index, place = location.line - source.first_line, match[3] or "0"
        if place in ("above", "below"):
            while 0 <= index < len(lines) and _EXPECTATION.search(lines[index]):
                index += 1 if place == "below" else -1
        else:
            index += int(place)
        yield _Expectation(match, source.first_line + index, location)


def mismatches(source: Source, diagnostics: Sequence[Diagnostic]) -> list[Diagnostic]:
    """An error for each diagnostic that is not expected, and each expectation that is not met.

    A note may be expected, but need not be.
    """
    waiting, found = list(_expectations(source)), []
    for diagnostic in diagnostics:
        for each in (diagnostic, *diagnostic.notes):
            place = each.location or diagnostic.location
            line = place.line if isinstance(place, Location) else source.first_line
            met = next((expectation for expectation in waiting if expectation.meets(each, line)), None)
            if met is not None:
                waiting.remove(met)
            elif each is diagnostic:
                found.append(Diagnostic("error", f"unexpected {each.severity}: {each.message}", place))
    for unmet in waiting:
        found.append(
            Diagnostic("error", f'expected {unmet.severity} "{unmet.text}" was not produced', unmet.location)
        )
    return found
