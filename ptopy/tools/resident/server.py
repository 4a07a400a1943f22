"""The resident server: a warm supervisor that hands each call to a worker, and ends it if the client goes."""

import gc
import os
import select
import signal
import socket
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from glob import escape, glob
from importlib import import_module
from typing import NoReturn

from ptopy.diagnostics import error
from ptopy.tools.entry import PACKAGE_ROOT
from ptopy.tools.resident import client
from ptopy.tools.resident.sources import Sources

IDLE_SECONDS = 600
_TICK = 1.0  # seconds between looks at the clock, and that a cancelled worker has to tidy up
_SPARE_SECONDS = 30  # that a worker is kept for the next burst of calls


def serve(idle_seconds: float) -> None:
    """Returns when it is stopped, idle or out of date, and at once if another server is running."""
    folder, path = client.folder(), client.address(PACKAGE_ROOT)
    try:
        os.makedirs(folder, 0o700, exist_ok=True)
        if not client.is_private(folder):
            raise error("the socket's folder must be yours alone, with mode 700", folder)
        listener = client.listen(path)
    except OSError as problem:
        raise error(f"cannot make the socket: {problem.strerror or problem}", folder) from None
    if listener is not None:
        _Supervisor(listener.detach(), path, idle_seconds).run()


def run(listener: int, path: str) -> NoReturn:
    """What a client starts, with the socket that it has made."""
    try:
        _Supervisor(listener, path, IDLE_SECONDS).run()
    finally:
        os._exit(0)


def stop(folder: str, prefix: str = "") -> bool:
    """Stop the servers whose sockets' names start so, and say if there was one. Calls under way finish."""
    was_running = False
    for path in glob(f"{escape(folder)}/{prefix}*.socket"):
        with suppress(OSError), closing(client.connect(path)) as connection:
            was_running = True
            client.send(connection, client.STOP)
            connection.recv(1)
    return was_running


@dataclass
class _Worker:
    """It gets each call's connection through `channel`, and says there when the call is over."""

    pid: int
    channel: socket.socket
    connection: socket.socket | None = None
    idle_since: float = 0

    def close(self) -> None:
        self.channel.close()
        if self.connection is not None:
            self.connection.close()


class _Supervisor:
    """No call waits for another, as it may be reading from it in a pipeline: there are workers for all."""

    def __init__(self, listener: int, path: str, idle_seconds: float) -> None:
        self._listener: socket.socket | None = socket.socket(fileno=listener)
        self._listener.setblocking(False)
        self._path, self._identity = path, client.identity(path)
        self._idle_seconds = idle_seconds
        self._idle: list[_Worker] = []  # the last has the warmest caches
        self._busy: list[_Worker] = []
        self._dying: dict[int, float] = {}  # when to kill each
        self._stoppers: list[socket.socket] = []

    def run(self) -> None:
        for each in (signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(each) is signal.SIG_DFL:
                signal.signal(each, signal.default_int_handler)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # else a worker's id could be reused before we wait
        try:
            self._warm_up()
            self._last_call = time.monotonic()
            while self._listener is not None or self._busy:
                self._answer_stoppers()
                self._handle_events()
                self._keep_house()
        finally:
            self._stop_listening()
            for worker in (*self._idle, *self._busy):
                self._dismiss(worker)
            for pid in self._dying:
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)
            for connection in self._stoppers:
                connection.detach()  # so that it closes only as this process ends

    def _warm_up(self) -> None:
        gc.disable()
        self._sources = Sources(
            os.path.join(PACKAGE_ROOT, "ptopy")
        )  # first, to notice an edit during imports
        self._work = import_module("ptopy.tools.resident.worker").warm_up()
        os.chdir("/")
        gc.collect()
        gc.freeze()

    def _handle_events(self) -> None:
        poll = select.poll()
        if self._listener is not None:
            poll.register(self._listener, select.POLLIN)
        for worker in (*self._idle, *self._busy):
            poll.register(worker.channel, select.POLLIN)
            if worker.connection is not None:
                poll.register(worker.connection, select.POLLHUP)
        ready = dict(poll.poll(1000 * min(_TICK, self._idle_seconds)))
        for worker in (*self._idle, *self._busy):
            if any(each and each.fileno() in ready for each in (worker.channel, worker.connection)):
                self._hear(worker)
        if self._listener is not None and self._listener.fileno() in ready:
            with suppress(OSError):  # a client that is turned away runs cold
                self._hand_over(self._listener.accept()[0])

    def _hear(self, worker: _Worker) -> None:
        """A worker reports before its client can leave, so silence means that the call was cancelled."""
        (self._idle if worker.connection is None else self._busy).remove(worker)
        report = b""
        with suppress(OSError):
            report = worker.channel.recv(1, socket.MSG_DONTWAIT)
        if report == client.STOP and worker.connection is not None:
            self._stoppers.append(worker.connection.dup())
            self._stop_listening()
        if not report:
            self._dismiss(worker)
        elif worker.connection is not None:
            worker.connection.close()
            worker.connection, worker.idle_since = None, time.monotonic()
            self._idle.append(worker)
        self._last_call = time.monotonic()

    def _hand_over(self, connection: socket.socket) -> None:
        if not self._sources.are_current():
            self._stop_listening()
            connection.close()
            return
        worker = self._idle.pop() if self._idle else self._fork(connection)
        worker.connection = connection
        self._busy.append(worker)
        socket.send_fds(worker.channel, [b"."], [connection.fileno()])

    def _fork(self, connection: socket.socket) -> _Worker:
        ours, theirs = socket.socketpair()
        if (pid := os.fork()) == 0:
            try:
                for each in (ours, connection, self._listener, *self._busy, *self._stoppers):
                    if each is not None:
                        each.close()
                self._work(theirs)
            finally:
                os._exit(0)
        theirs.close()
        return _Worker(pid, ours)

    def _dismiss(self, worker: _Worker) -> None:
        os.kill(worker.pid, signal.SIGTERM)
        worker.close()
        self._dying[worker.pid] = time.monotonic() + _TICK

    def _keep_house(self) -> None:
        now = time.monotonic()
        while len(self._idle) > 1 and now - self._idle[0].idle_since > _SPARE_SECONDS:
            self._dismiss(self._idle.pop(0))
        for pid, deadline in list(self._dying.items()):
            if os.waitpid(pid, os.WNOHANG)[0]:
                del self._dying[pid]
            elif now > deadline:
                os.kill(pid, signal.SIGKILL)
        if not self._busy and (now - self._last_call > self._idle_seconds or not self._has_address()):
            self._stop_listening()

    def _answer_stoppers(self) -> None:
        """They do not wait for the calls under way."""
        while self._stoppers:
            self._stoppers.pop().close()

    def _has_address(self) -> bool:
        with suppress(OSError):
            return client.identity(self._path) == self._identity
        return False

    def _stop_listening(self) -> None:
        if self._listener is not None:
            if self._has_address():
                os.unlink(self._path)
            self._listener.close()
            self._listener = None
