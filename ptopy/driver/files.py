"""Writes outputs whole or not at all."""

import errno
import os
import re
import signal
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Protocol

from ptopy.diagnostics import error

_MOST_LINKS = 40  # as in Linux


class System(Protocol):
    """The calls by which an output appears. The resident server leaves them to its client."""

    def write(self, descriptor: int, data: bytes | memoryview, /) -> int: ...
    def rename(self, origin: str, destination: str, /) -> None: ...
    def replace(self, origin: str, destination: str, /) -> None: ...


system: System = os


def write_output(path: str, content: str | bytes) -> None:
    """`-` is standard output."""
    data = content if isinstance(content, bytes) else content.encode("utf-8", "surrogateescape")
    descriptor, rest = descriptor_of(path), memoryview(data)
    if descriptor == 1:
        sys.stdout.flush()
        while rest:  # an unbuffered stream may take only a part
            rest = rest[sys.stdout.buffer.write(rest) :]
        sys.stdout.buffer.flush()
        return
    try:
        if descriptor is None:
            _write_atomically(path, data)
        while descriptor is not None and rest:
            rest = rest[system.write(descriptor, rest) :]
    except BrokenPipeError:
        raise
    except OSError as problem:
        raise error(f"cannot write the output: {problem.strerror}", path) from None


def descriptor_of(path: str) -> int | None:
    """The open file that `-`, `/dev/stderr` or `/dev/fd/3` stands for. Others may be writing to it too."""
    if path == "-":
        return 1
    for name in names_of(path):
        match = (
            re.fullmatch(r"/(?:dev|proc/(\d+)(?:/task/\d+)?)/fd/(\d{1,9})", name) if "/fd/" in name else None
        )
        if match and match[1] in (None, str(os.getpid())):
            return int(match[2])
    return None


def names_of(path: str) -> Iterator[str]:
    """The full path, and then that of each link's target in turn."""
    for _ in range(_MOST_LINKS):
        try:
            folder, name = os.path.split(path)
            yield (path := os.path.join(os.path.realpath(folder), name))
            path = os.path.join(os.path.dirname(path), os.readlink(path))
        except OSError:
            return


def is_stream(path: str) -> bool:
    """Whether what is written there cannot be replaced."""
    is_special = os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)
    return is_special or descriptor_of(path) is not None


@contextmanager
def uninterrupted() -> Iterator[None]:
    """A signal that would end the process at once waits until the files are in order again."""
    if os.name != "posix":
        yield
        return
    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM, signal.SIGHUP])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier)


def check_writable(path: str) -> None:
    """Renaming would get round a file's protection."""
    if not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))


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


def _write_atomically(path: str, data: bytes) -> None:
    try:
        mode = os.stat(path).st_mode
    except FileNotFoundError:
        mode = None
    if mode is not None and not stat.S_ISREG(mode):  # a device or a pipe cannot be replaced
        with open(path, "wb") as stream:
            stream.write(data)
        return
    if mode is not None:
        check_writable(path)
    with uninterrupted():
        _replace(os.path.realpath(path) if os.path.islink(path) else path, data, mode)


def _replace(target: str, data: bytes, mode: int | None) -> None:
    partial = os.path.join(os.path.dirname(target), f".ptopy-{os.getpid()}-{os.urandom(4).hex()}")
    try:
        with open(partial, "xb") as file:
            file.write(data)
        if mode is not None:
            os.chmod(partial, stat.S_IMODE(mode))
        system.replace(partial, target)
    except BaseException:
        if os.path.exists(partial):
            os.unlink(partial)
        raise
