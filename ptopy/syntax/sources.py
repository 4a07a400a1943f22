"""Turns paths, bytes and text into sources."""

from __future__ import annotations

import os
import sys

from ptopy.diagnostics import Location, Source, error
from ptopy.ir import Op
from ptopy.syntax import print_ir


def read_source(path: str) -> Source:
    """`-` is standard input."""
    if path == "-":
        return decode(sys.stdin.buffer.read(), "<stdin>")
    try:
        with open(path, "rb") as file:
            return decode(file.read(), path)
    except OSError as problem:
        raise error(f"cannot read the input: {problem.strerror}", path) from None


def decode(data: bytes, name: str) -> Source:
    try:
        return Source(data.decode("utf-8").removeprefix("\ufeff"), name)
    except UnicodeDecodeError as problem:
        readable = Source(data[: problem.start].decode("utf-8"), name)
        raise error("the input is not UTF-8 text", Location(readable, len(readable.text))) from None


def as_source(given: str | os.PathLike[str] | Op) -> Source:
    """A string is IR if it has a brace or a line break and names no file, and otherwise a path."""
    if isinstance(given, Op):
        return Source(print_ir(given, locations=True), "<module>")
    if isinstance(given, str) and ("\n" in given or ("{" in given and not os.path.exists(given))):
        return Source(given.removeprefix("\ufeff"))
    return read_source(os.fspath(given))
