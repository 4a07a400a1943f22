"""Turns paths, bytes and text into sources."""

import os
import re
import sys

from xdsl.ir import Operation

from ptopy.diagnostics import Location, Source, error
from ptopy.syntax import print_ir
from ptopy.syntax.lexer import GAP

SPLIT_MARKER = "// -----"
LARGEST_INPUT = 256 << 20  # bytes
_SAVE_AS_UTF8 = "save it as UTF-8"
_OTHER_FORMATS = {
    b"\xff\xfe": ("UTF-16 or UTF-32 text", _SAVE_AS_UTF8),
    b"\xfe\xff": ("UTF-16 text", _SAVE_AS_UTF8),
    b"PTOBC\0": ("PTO bytecode", "decode it to text with ptobc first"),
    b"ML\xefR": ("MLIR bytecode", "print it as text first"),
}


def read_source(path: str) -> Source:
    """`-` is standard input."""
    if path == "-":
        return decode(sys.stdin.buffer.read(LARGEST_INPUT + 1) if sys.stdin else b"", "<stdin>")
    try:
        with open(path, "rb") as file:
            size = os.fstat(file.fileno()).st_size  # a pipe has none
            check_size(size, path)
            return decode(file.read(None if size else LARGEST_INPUT + 1), path)
    except OSError as problem:
        raise error(f"cannot read the input: {problem.strerror}", path) from None


def check_size(size: int, name: str) -> None:
    if size > LARGEST_INPUT:
        raise error(f"the input is larger than the limit of {LARGEST_INPUT >> 20} MiB", name)


def decode(data: bytes, name: str) -> Source:
    check_size(len(data), name)
    for start, (what, remedy) in _OTHER_FORMATS.items():
        if data.startswith(start):
            raise error(f"the input is {what}", name).note(remedy)
    if b"\0" in data[:2]:
        raise error("the input is binary, or UTF-16 with no byte order mark", name).note(_SAVE_AS_UTF8)
    try:
        return Source(data.decode("utf-8").removeprefix("\ufeff"), name)
    except UnicodeDecodeError as problem:
        readable = Source(data[: problem.start].decode("utf-8"), name)
        place = Location(readable, len(readable.text))
        raise error(f"the input is not UTF-8 text: {problem.reason}", place).note(_SAVE_AS_UTF8) from None


def split_source(source: Source, marker: str = SPLIT_MARKER) -> list[Source]:
    """The parts between lines that hold the marker. Comments alone, such as RUN lines, are no part."""
    parts, line = [], source.first_line
    for text in re.split(rf"(?m)^[ \t]*{re.escape(marker)}[ \t]*$", source.text):
        if not re.fullmatch(GAP, text) or re.search(r"expected-\w+.*\{\{", text):
            parts.append(Source(text, source.name, line))
        line += text.count("\n")
    return parts or [source]


def as_source(given: str | os.PathLike[str] | Operation) -> Source:
    """A string is IR if it has a line break, or looks like IR and names no file. Otherwise it is a path."""
    if isinstance(given, Operation):
        return Source(print_ir(given, locations=True), "<module>")
    if isinstance(given, str) and (
        "\n" in given or not given or (("{" in given or "func.func " in given) and not os.path.exists(given))
    ):
        return Source(given.removeprefix("\ufeff"))
    return read_source(os.fspath(given))
