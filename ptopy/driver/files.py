"""Writes outputs whole or not at all."""

import os
import stat
import sys
from collections.abc import Iterable

from ptopy.diagnostics import error


def write_output(path: str, content: str | bytes) -> None:
    """`-` is standard output."""
    data = content if isinstance(content, bytes) else content.encode("utf-8", "surrogateescape")
    if path == "-":
        sys.stdout.flush()
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
        return
    try:
        write_atomically(path, data)
    except OSError as problem:
        raise error(f"cannot write the output: {problem.strerror}", path) from None


def refuse_overwrites(inputs: Iterable[str | None], outputs: Iterable[str | None]) -> None:
    read, written = [path for path in inputs if path and os.path.isfile(path)], set()
    for output in (path for path in outputs if path):
        for path in read if os.path.exists(output) else ():
            if os.path.samefile(path, output):
                raise error("the output would overwrite an input", path)
        if (real := os.path.realpath(output)) in written:
            raise error("two outputs would be written to one file", output)
        written.add(real)


def make_folder(path: str) -> None:
    try:
        os.makedirs(path, exist_ok=True)
    except OSError as problem:
        raise error(f"cannot make the folder: {problem.strerror}", path) from None


def write_atomically(path: str, data: bytes) -> None:
    try:
        mode = os.stat(path).st_mode
    except FileNotFoundError:
        mode = None
    if mode is not None and not stat.S_ISREG(mode):  # a device or a pipe cannot be replaced
        with open(path, "wb") as stream:
            stream.write(data)
        return
    target = os.path.realpath(path) if os.path.islink(path) else path
    partial = os.path.join(os.path.dirname(target), f".ptopy-{os.getpid()}-{os.urandom(4).hex()}")
    try:
        with open(partial, "xb") as file:
            file.write(data)
        if mode is not None:
            os.chmod(partial, stat.S_IMODE(mode))
        os.replace(partial, target)
    except BaseException:
        if os.path.exists(partial):
            os.unlink(partial)
        raise
