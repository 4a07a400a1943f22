"""A process of the resident server. It compiles one request at a time, and keeps only pure caches."""

import gc
import io
import marshal
import os
import pkgutil
import select
import socket
import sys
import time
from contextlib import redirect_stderr, redirect_stdout, suppress
from functools import partial
from importlib import import_module
from typing import Any, NoReturn

from ptopy.dialects.context import all_op_classes
from ptopy.tools import ptoas
from ptopy.tools.process import guarded
from ptopy.tools.resident.client import DECLINED, DONE, NEEDS_INPUT, PROTOCOL, receive

STOP = "stop"
FINISHED, REPLACE_ME = 0, 3  # exit statuses: the first ends the whole server
_REQUESTS_IN_A_LIFE = 10_000  # bounds the caches
_PATIENCE = 10  # seconds that a client may stall
_HEAD_START = 0.001  # seconds
_COMPILING_PACKAGES = ("analysis", "backend", "passes", "syntax")


def warm_up() -> dict[str, int]:
    """Import all that a compile can need. Returns when each source file was last changed."""
    all_op_classes()
    for name in _COMPILING_PACKAGES:
        for found in pkgutil.walk_packages(import_module(f"ptopy.{name}").__path__, f"ptopy.{name}."):
            import_module(found.name)
    compiling = import_module("ptopy.tools.compile")
    compiling.build_parser()
    package = os.path.dirname(os.path.dirname(compiling.__file__ or ""))
    paths = [
        os.path.join(folder, n) for folder, _, names in os.walk(package) for n in names if n.endswith(".py")
    ]
    return {path: os.stat(path).st_mtime_ns for path in (*paths, sys.modules["xdsl"].__file__ or "")}


def rehearse() -> list[tuple[Any, ...]]:
    """Spare the first callers the copying of shared pages, empty caches and unspecialized bytecode."""
    kernel = os.path.join(os.path.dirname(os.path.abspath(__file__)), "rehearsal.mlir")
    flags = [kernel, "--enable-insert-sync", "--pto-level=level3"]
    return [_compile("", [*flags, f"--pto-arch={arch}"], "/", 0o077, None) for arch in ("a3", "a5") * 2]


class _InputNeeded(BaseException):
    """The compile reads standard input, which the client has not sent."""


class _MissingInput(io.BytesIO):
    def read(self, size: int | None = -1) -> NoReturn:
        raise _InputNeeded


class Worker:
    """The time of the last request is kept as the modification time of `clock`, which all workers share."""

    def __init__(
        self, listener: socket.socket, lifeline: int, clock: str, idle_seconds: float, sources: dict[str, int]
    ) -> None:
        self.listener = listener
        self.lifeline = lifeline
        self.clock = clock
        self.idle_seconds = idle_seconds
        self.sources = sources

    def run_and_exit(self, leads: bool) -> NoReturn:
        """The worker that `leads` takes every call that it is free for, so its caches serve them all."""
        status = REPLACE_ME
        try:
            status = self._run(leads)
        except KeyboardInterrupt:
            status = FINISHED
        finally:
            os._exit(status)

    def _run(self, leads: bool) -> int:
        rehearse()
        for _ in range(_REQUESTS_IN_A_LIFE):
            ready, _, _ = select.select([self.listener.fileno(), self.lifeline], [], [], self.idle_seconds)
            if self.lifeline in ready or (not ready and self._is_idle()):
                return FINISHED
            if not leads:
                time.sleep(_HEAD_START)
            # Another worker may have taken the call, and a client may go away.
            with suppress(OSError, EOFError), self.listener.accept()[0] as connection:
                if not self._answer(connection):
                    return FINISHED
            gc.collect(0)  # what outlives a call is a cache
        return REPLACE_ME

    def _is_idle(self) -> bool:
        return (
            not os.path.exists(self.clock)
            or time.time() - os.stat(self.clock).st_mtime >= self.idle_seconds * 0.9
        )

    def _is_stale(self) -> bool:
        try:
            return any(os.stat(path).st_mtime_ns != changed for path, changed in self.sources.items())
        except OSError:
            return True

    def _answer(self, connection: socket.socket) -> bool:
        """Whether to go on serving."""
        connection.settimeout(_PATIENCE)
        protocol, request = receive(connection)
        serving = protocol == PROTOCOL and request != STOP and not self._is_stale()
        connection.sendall(marshal.dumps(_compile(*request) if serving else (DECLINED,)))
        connection.shutdown(socket.SHUT_WR)
        os.utime(self.clock)
        return serving


def _is_personal(argument: str) -> bool:
    """A plugin would stay loaded, and these paths mean something else in another process."""
    value = (
        argument.partition("=")[2] if argument.startswith("--") else argument.removeprefix("-o").lstrip("=")
    )
    return "load-plugin" in argument or (value.startswith(("/dev/", "/proc/")) and value != "/dev/null")


def _compile(
    version: str, arguments: list[str], folder: str, mask: int, data: bytes | None
) -> tuple[Any, ...]:
    if any(map(_is_personal, arguments)):
        return (DECLINED,)
    buffers = io.BytesIO(), io.BytesIO()
    output, errors = (io.TextIOWrapper(b, "utf-8", "backslashreplace", write_through=True) for b in buffers)
    sys.stdin = io.TextIOWrapper(_MissingInput() if data is None else io.BytesIO(data))
    os.umask(mask)
    os.chdir(folder)
    try:
        with redirect_stdout(output), redirect_stderr(errors):
            status = guarded(partial(ptoas.main, version), arguments)
    except _InputNeeded:
        return (NEEDS_INPUT,)
    finally:
        os.chdir("/")
    return DONE, status, buffers[0].getvalue(), buffers[1].getvalue()
