"""The resident server: a supervisor that holds the socket, and warm workers that take turns on it."""

import fcntl
import gc
import os
import socket
import sys
import time
import zlib
from contextlib import suppress

import ptopy
from ptopy.diagnostics import error
from ptopy.tools.resident import client
from ptopy.tools.resident.worker import FINISHED, STOP, Worker, warm_up

PACKAGE_ROOT = os.path.dirname(os.path.dirname(os.path.abspath(ptopy.__file__)))
_MOST_WORKERS = 32


def server_name() -> str:
    """One server for each installation."""
    return f"{zlib.crc32(os.fsencode(sys.executable + os.pathsep + PACKAGE_ROOT)):08x}"


def serve(idle_seconds: float) -> None:
    """Returns when it is stopped, idle or out of date, and at once if another server is running."""
    folder = client.folder()
    os.makedirs(folder, 0o700, exist_ok=True)
    if not client.is_private(folder):
        raise error("the socket's folder must be yours alone, with mode 700", folder)
    base = os.path.join(folder, server_name())
    with open(f"{base}.lock", "a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return
        with suppress(FileNotFoundError):
            os.unlink(f"{base}.socket")
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(f"{base}.socket")
            listener.listen(256)
            listener.setblocking(False)
            try:
                _supervise(listener, lock.fileno(), idle_seconds)
            finally:
                with suppress(FileNotFoundError):
                    os.unlink(f"{base}.socket")


def _supervise(listener: socket.socket, lock: int, idle_seconds: float) -> None:
    """Workers end when the lifeline closes, which it also does if this process is killed."""
    lifeline, held = os.pipe()
    os.utime(lock)
    worker = Worker(
        listener, lifeline, f"{listener.getsockname().removesuffix('.socket')}.lock", idle_seconds, warm_up()
    )
    gc.freeze()

    def start(leads: bool) -> int:
        if (child := os.fork()) == 0:
            os.close(held)
            os.close(lock)
            worker.run_and_exit(leads)
        return child

    leader = start(leads=True)
    for _ in range(min(max(2, os.cpu_count() or 1), _MOST_WORKERS) - 1):
        start(leads=False)
    while os.waitstatus_to_exitcode((ended := os.wait())[1]) != FINISHED:
        if ended[0] == leader:
            leader = start(leads=True)
        else:
            start(leads=False)
    os.close(held)


def stop() -> bool:
    """Whether a server was running. It is gone on return."""
    try:
        client.ask(server_name(), STOP)
    except (OSError, EOFError):
        return False
    with open(os.path.join(client.folder(), f"{server_name()}.lock")) as lock:
        for _ in range(500):
            with suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            time.sleep(0.01)
    return True
