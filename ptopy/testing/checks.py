"""Writes a lit test's CHECK lines from what its RUN lines print."""

import os
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ptopy.diagnostics import error
from ptopy.driver.files import write_output
from ptopy.syntax.sources import LARGEST_INPUT, decode
from ptopy.testing.layout import Layout, Placed
from ptopy.testing.patterns import Patterns
from ptopy.testing.prefixes import with_prefixes
from ptopy.testing.run_lines import Run, Script

# One to add the checks, one to follow the lines that they moved, one to see no change, and one to spare.
_ROUNDS = 4


def update_checks(path: str | os.PathLike[str], *, write: bool = True) -> bool:
    """Replace the checks of a test, and say whether that changes it. With `write=False`, only say.

    It raises `CompileError`, and leaves the file alone, unless the test passes with the new checks.
    """
    name = os.fspath(path)
    try:
        with open(name, "rb") as file:
            original = file.read(LARGEST_INPUT + 1)
    except OSError as problem:
        raise error(f"cannot read the test: {problem.strerror}", name) from None
    source = decode(original, name)
    if re.search(rb"\r(?!\n)", original):
        raise error("a line ends with CR alone, which to lit is no line end", name).note(
            "save it with LF or CRLF"
        )
    with tempfile.TemporaryDirectory(prefix="ptopy-") as scratch:
        updated = _settled(Script(source, Path(scratch).resolve()), original, name)
    if write and updated != original:
        if Path(name).read_bytes() != original:
            raise error("the test was edited while its RUN lines ran, so it is left alone", name)
        write_output(os.path.join(os.curdir, name) if name == "-" else name, updated)
    return updated != original


def _settled(script: Script, text: bytes, name: str) -> bytes:
    """New checks move the lines that the output may name, so they are written until nothing changes."""
    for _ in range(_ROUNDS):
        runs = script.run(text)
        if not runs:
            raise error("no RUN line checks its output against this file", name).note(
                "end one with '| FileCheck %s'"
            )
        earlier, text = text, _with_checks(text.decode(), script, runs).encode()
        if text == earlier:
            for run in runs:
                script.confirm(run)
            return text
    raise error("the output differs from one run to the next, so no checks would hold", name)


def _with_checks(text: str, script: Script, runs: Sequence[Run]) -> str:
    prefixes = [prefix for run in runs for prefix in run.prefixes]
    patterns, layout = Patterns(str(script.copy), script.folders, prefixes), Layout(text, prefixes)
    placed: list[list[Placed]] = []
    for run in runs:
        checks = patterns.of(run.output(), full_lines=run.full_lines)
        if not checks:
            raise error("this RUN line prints nothing to check", run.place).note("messages need '2>&1'")
        placed.append(layout.place(checks, is_exact=run.full_lines and run.strict_whitespace))
    return layout.text(with_prefixes(runs, placed))
