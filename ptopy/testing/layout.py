"""Where checks stand in a test: above the function that they are about, and in the order of the output."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from ptopy.testing.patterns import FUNCTION, LINE_NUMBER, Check

_SUFFIXES = r"(?:-(?:NEXT|SAME|LABEL|NOT|DAG|EMPTY|COUNT-\d+))?(?:\{LITERAL\})?:"
_EXPECTS_BELOW = re.compile(r"expected-[-\w]+ *@(\+|below)")


class Placed(NamedTuple):
    above: int  # the index of a line of the test
    suffix: str
    pattern: str
    is_exact: bool  # spaces after the directive would count


class Layout:
    """A test's text, and the prefixes whose checks are to be replaced."""

    def __init__(self, text: str, prefixes: Collection[str]) -> None:
        self._mark = "\ufeff" * text.startswith("\ufeff")
        self._lines: list[str] = re.findall(r"[^\n]*\n|[^\n]+", text.removeprefix("\ufeff"))
        self._newline = "\r\n" if self._lines[0].endswith("\r\n") else "\n"
        leader = re.search(r"(?m)^\ufeff?[ \t]*([^\w\s]+)[ \t]*RUN:", text)
        self._comment = leader[1].lstrip("\ufeff") if leader else "//"
        names = "|".join(map(re.escape, prefixes))
        self._old = re.compile(rf"[ \t]*(?:{re.escape(self._comment)})+[ \t]*(?:{names}){_SUFFIXES}[^\r\n]*")
        heads = ((index, FUNCTION.match(line)) for index, line in enumerate(self._lines))
        self._functions = {index: head[1] or head[2] for index, head in heads if head}

    def place(self, checks: Sequence[Check], *, is_exact: bool) -> list[Placed]:
        """A check whose function the test lacks, or has further up, stays with the one before it."""
        starts, placed, taken = list(self._functions), list[Placed](), -1
        for check in checks:
            if isinstance(check.home, int):
                taken = max([taken, *starts[: bisect_right(starts, check.home - 1)][-1:]])
            elif check.home is not None:
                taken = next((i for i in starts if i > taken and self._functions[i] == check.home), taken)
            line = taken if taken >= 0 else starts[0] if starts else len(self._lines)
            placed.append(Placed(line, check.suffix, check.pattern, is_exact))
        # What follows a gap in the output, such as the head of the next module, goes with the next function.
        waiting: list[int] = []
        for index, check in enumerate(checks):
            if check.home is not None:
                for each in waiting:
                    placed[each] = placed[each]._replace(above=placed[index].above)
                waiting = []
            elif not check.suffix:
                waiting = [index]
            elif waiting:
                waiting.append(index)
        return placed

    def text(self, checks: Iterable[tuple[str, Placed]]) -> str:
        """The test with these checks, each under its prefix, in place of the old ones."""
        blocks: dict[int, list[tuple[str, Placed]]] = defaultdict(list)
        for prefix, check in checks:
            blocks[self._above_expectations(check.above)].append((prefix, check))
        lines: list[str] = []
        for index, line in enumerate([*self._lines, ""]):
            if index in blocks and lines and not lines[-1].endswith("\n"):
                lines[-1] += self._newline
            margin = line[: len(line) - len(line.lstrip(" \t"))]
            for prefix, check in blocks.get(index, ()):
                pattern = LINE_NUMBER.sub(partial(_relative, len(lines) + 1), check.pattern)
                directive = f"{prefix}{check.suffix}:"
                if not check.is_exact:
                    directive, pattern = directive.ljust(len(f"{prefix}-LABEL: ")), pattern.rstrip()
                lines.append(f"{margin}{self._comment} {directive}{pattern}{self._newline}")
            if not self._old.match(line):
                lines.append(self._without_check(line))
        return self._mark + "".join(lines)

    def _without_check(self, line: str) -> str:
        """A check may also follow code on its line."""
        old = self._old.search(line)
        if old is None or self._comment in line[: old.start()] or line.count('"', 0, old.start()) % 2:
            return line
        return line[: old.start()] + line[old.end() :]

    def _above_expectations(self, index: int) -> int:
        """`expected-error @+1` counts lines, so nothing may come between it and its line."""
        for earlier in reversed(range(index)):
            if not self._lines[earlier].lstrip().startswith(self._comment):
                break
            if _EXPECTS_BELOW.search(self._lines[earlier]):
                index = earlier
        return index


def _relative(own_line: int, number: re.Match[str]) -> str:
    """Spaced as PyPI's filecheck needs it."""
    distance = int(number[1]) - own_line
    return f"[[# @LINE {'-' if distance < 0 else '+'} {abs(distance)}]]"
