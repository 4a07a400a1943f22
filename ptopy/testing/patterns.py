"""Turns a command's output into FileCheck patterns, in the syntax that LLVM's and PyPI's both take.

func.func @f(%arg0: i32) {            LABEL: func.func @f(
                                      SAME:  %[[ARG0:[^ ]+]]: i32) {
  %0 = arith.addi %arg0, %arg0 : i32  NEXT:  %[[V0:[^ ]+]] = arith.addi %[[ARG0]], %[[ARG0]] : i32
"""

import re
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from ptopy.syntax.lexer import SUFFIX
from ptopy.syntax.sources import SPLIT_MARKER

# The head of a function, in the input or the output. The last group that matches is its name.
FUNCTION = re.compile(r'\s*(?:func\.func (?:\w+ +)?@"?([^"(]+)"? *\(|"func\.func"\(.*sym_name = "([^"]+)")')
# Stands for a line number of the test, until it is known on which line the pattern itself stands.
LINE_NUMBER = re.compile(r"\n(\d+)\n")

_CPP_FUNCTION = re.compile(r"(?=[A-Za-z_]).*?\b(\w+)\((?:[^()]|\([^()]*\))*\) \{$")
_EXCERPT = re.compile(r"(?m)^(.*:\d+:\d+: .*\n).*\n *\^$")
_STRING_OR_VALUE = re.compile(rf'"(?:[^"\\]|\\.)*"|%({SUFFIX})')
_DEFINES = re.compile(rf": |(?::\d+)?(?:, %{SUFFIX}(?::\d+)?)* = ")
_LIT_KEYWORDS = ("RUN", "XFAIL", "REQUIRES", "UNSUPPORTED", "ALLOW_RETRIES", "DEFINE")


class Check(NamedTuple):
    """`home` is the function that it belongs to: a name, or a line of the test. None is as the one before."""

    suffix: str  # of the directive
    pattern: str
    home: str | int | None = None


class Patterns:
    """`test` is the path of the test, and `folders` are others that differ from machine to machine."""

    def __init__(self, test: str, folders: Sequence[str], prefixes: Sequence[str]) -> None:
        self._located = re.compile(rf"{re.escape(test)}:(\d+)")
        paths = sorted({test, *folders} - {"/"}, key=len, reverse=True)
        directive = rf"(?:{'|'.join(map(re.escape, [*prefixes, *_LIT_KEYWORDS]))})[-\w]*:"
        self._special = re.compile(
            rf"(?P<before>[\[{{]*)(?:{self._located.pattern}|(?:{'|'.join(map(re.escape, paths))})(?![\w-]))"
            rf"|(?P<brackets>[\[{{]*(?:\[\[|\{{\{{)[\[{{]*)"
            rf"|(?P<directive>{directive}|END\.|expected-)"
        )

    def of(self, output: str, *, full_lines: bool) -> list[Check]:
        checks: list[Check] = []
        values: _Values | None = None  # within a function of IR
        suffix = ""
        # A diagnostic's line and column say all that its excerpt does.
        for line in _EXCERPT.sub(r"\1", output).split("\n"):
            if line.strip() in ("", SPLIT_MARKER):
                suffix = ""
                continue
            if head := FUNCTION.match(line) or _CPP_FUNCTION.match(line):
                values = _Values() if head.re is FUNCTION else None
                checks += self._head(line, head, values, full_lines)
            elif located := self._located.match(line):
                values = None
                checks.append(Check(suffix, self._pattern(line, None), int(located[1])))
            else:
                checks.append(Check(suffix, self._pattern(line, values)))
            suffix = "-NEXT"
        return checks

    def _head(
        self, line: str, head: re.Match[str], values: "_Values | None", full_lines: bool
    ) -> Iterator[Check]:
        """A label may capture nothing, so the arguments get a check of their own."""
        name, whole = head[head.lastindex or 0], self._pattern(line, values)
        label = self._pattern(head[0], None)
        if "[[" not in whole and "\n" not in whole:
            yield Check("-LABEL", whole, name)
        elif full_lines or "\n" in label:
            yield Check("", whole, name)
        else:
            yield Check("-LABEL", label, name)
            yield Check("-SAME", " " * (len(line) - len(line.lstrip()) + 4) + whole.removeprefix(label))

    def _pattern(self, line: str, values: "_Values | None") -> str:
        pieces, done = [], 0
        for match in _STRING_OR_VALUE.finditer(line) if values else ():
            if values and match[1]:
                defines = bool(_DEFINES.match(line, match.end()))
                pieces += [self._literal(line[done : match.start(1)]), values.pattern(match[1], defines)]
                done = match.end()
        return "".join([*pieces, self._literal(line[done:])])

    def _literal(self, text: str) -> str:
        return self._special.sub(_escaped, text)


def _escaped(match: re.Match[str]) -> str:
    if text := match["directive"]:  # which FileCheck, lit or --verify-diagnostics would obey
        return f"{text[:-1]}{{{{[{text[-1]}]}}}}"
    if text := match["brackets"]:
        return f"{{{{{re.escape(text)}}}}}"
    return f"{{{{{re.escape(match['before'])}.*}}}}" + (f":\n{match[2]}\n" if match[2] else "")


class _Values:
    """The FileCheck variable of each value of one function."""

    def __init__(self) -> None:
        self._variables: dict[str, str] = {}
        self._taken: set[str] = set()

    def pattern(self, name: str, defines: bool) -> str:
        """Sibling regions use the same names, so each definition captures anew."""
        if name in self._variables and not defines:
            return f"[[{self._variables[name]}]]"
        if name not in self._variables:
            stem = "V" * name[0].isdigit() + re.sub(r"\W", "_", name).upper()
            spellings = (f"{stem}_{number}" if number else stem for number in count())
            self._variables[name] = next(each for each in spellings if each not in self._taken)
            self._taken.add(self._variables[name])
        return f"[[{self._variables[name]}:[^ ]+]]"
