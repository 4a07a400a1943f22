"""A worker's stand-in for its client, which does the reading and writing that a user can see."""

import io
import os
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NoReturn

from ptopy.driver import files
from ptopy.tools.process import configure_streams
from ptopy.tools.resident import client

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer, WriteableBuffer

_CHUNK = 1 << 20  # bytes


class _Cancelled(BaseException):
    """The call is over. It unwinds as Ctrl-C does, which leaves no partial file, and then ends the worker."""


class Caller:
    """It has the functions of `os` that `files.System` names."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection

    def read(self, descriptor: int, count: int, /) -> bytes:
        return bytes(self._ask("read", descriptor, min(count, _CHUNK)))

    def write(self, descriptor: int, data: "ReadableBuffer", /) -> int:
        return int(self._ask("write", descriptor, bytes(memoryview(data)[:_CHUNK])))

    def rename(self, origin: str, destination: str, /) -> None:
        self._ask("rename", origin, destination)

    def replace(self, origin: str, destination: str, /) -> None:
        self._ask("replace", origin, destination)

    @contextmanager
    def in_charge(self) -> Iterator[None]:
        earlier = sys.stdin, sys.stdout, sys.stderr, files.system
        streams = [_Stream(self, descriptor) for descriptor in range(3)]
        sys.stdin = io.TextIOWrapper(io.BufferedReader(streams[0]))
        sys.stdout, sys.stderr = (
            io.TextIOWrapper(io.BufferedWriter(each), sys.stdout.encoding) for each in streams[1:]
        )
        configure_streams()
        files.system = self
        signal.signal(signal.SIGTERM, self._cancel)
        try:
            yield
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            for each in streams:
                each.close()  # so that nothing above it is flushed later
            sys.stdin, sys.stdout, sys.stderr, files.system = earlier

    def _ask(self, *call: object) -> Any:
        try:
            client.send(self._connection, *call)
            result, problem = client.receive(self._connection)
        except OSError:
            self._cancel()
        if problem:
            raise OSError(problem, os.strerror(problem))
        return result

    def _cancel(self, *signal_and_frame: object) -> NoReturn:
        self._connection.close()  # in case something swallows the exception
        raise _Cancelled


class _Stream(io.RawIOBase):
    def __init__(self, caller: Caller, descriptor: int) -> None:
        self._caller, self._descriptor = caller, descriptor

    def readable(self) -> bool:
        return self._descriptor == 0

    def writable(self) -> bool:
        return self._descriptor != 0

    def readinto(self, buffer: "WriteableBuffer", /) -> int:
        room = memoryview(buffer)
        data = self._caller.read(self._descriptor, len(room))
        room[: len(data)] = data
        return len(data)

    def write(self, data: "ReadableBuffer", /) -> int:
        return self._caller.write(self._descriptor, data)
