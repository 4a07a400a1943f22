"""A process of the resident server. It runs one call at a time, and keeps only pure caches between them."""

import gc
import os
import pkgutil
import resource
import signal
import socket
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module

from ptopy.dialects.context import all_op_classes
from ptopy.dialects.extensions import has_plugins
from ptopy.tools import compile, opt_command
from ptopy.tools.process import guarded
from ptopy.tools.resident import client
from ptopy.tools.resident.caller import Caller
from ptopy.tools.resident.request import Request

_FREE = b"f"
_COMPILING_PACKAGES = ("analysis", "backend", "passes", "syntax")
# A worker retires past these, which bounds its caches and keeps it far from any limit that it inherited.
_MOST_GROWTH = 4
_MOST_CPU_SECONDS = 60


def warm_up() -> Callable[[socket.socket], None]:
    """Load all that a compile can need. The result is a worker's whole life, given its channel."""
    if has_plugins():  # every call will be declined
        return partial(_work, memory=_usage().ru_maxrss, declines=True)
    all_op_classes()
    for name in _COMPILING_PACKAGES:
        for found in pkgutil.walk_packages(import_module(f"ptopy.{name}").__path__, f"ptopy.{name}."):
            import_module(found.name)
    opt_command.build_parser()
    rehearse()
    return partial(_work, memory=_usage().ru_maxrss, declines=False)


def rehearse() -> list[int]:
    """Spare the first callers empty caches and unspecialized bytecode. Returns the statuses."""
    kernel = os.path.join(os.path.dirname(os.path.abspath(__file__)), "rehearsal.mlir")
    flags = [kernel, "--enable-insert-sync", "--pto-level=level3", "-o", os.devnull]
    return [guarded(compile.main, [*flags, f"--pto-arch={arch}"]) for arch in ("a3", "a5") * 2]


def _usage() -> resource.struct_rusage:
    return resource.getrusage(resource.RUSAGE_SELF)


def _work(channel: socket.socket, memory: int, declines: bool) -> None:
    """It ends when the supervisor closes the channel, dismisses it, or is killed."""
    for each in (signal.SIGINT, signal.SIGHUP):
        signal.signal(each, signal.SIG_IGN)  # the server's terminal is not the caller's
    while numbers := socket.recv_fds(channel, 1, 1)[1]:
        with socket.socket(fileno=numbers[0]) as connection:
            connection.setblocking(True)
            (message,) = client.receive(connection)
            if message == client.STOP:
                channel.send(client.STOP)
                continue
            status = None if declines else _run(Request(**message), Caller(connection))
            usage = _usage()
            is_worn = usage.ru_maxrss > _MOST_GROWTH * memory or usage.ru_utime > _MOST_CPU_SECONDS
            if not is_worn:
                with suppress(OSError):  # the call is answered even if the supervisor was killed
                    channel.send(_FREE)
            with suppress(OSError):
                client.send(connection, *((client.DECLINE,) if status is None else (client.EXIT, status)))
        if is_worn:
            return
        gc.collect(0)  # what outlives a call is a cache


def _run(request: Request, caller: Caller) -> int | None:
    """The status, or None if the call has to run cold."""
    try:
        if not request.take_on() or request.needs_own_process():
            return None
        command = partial(import_module(f"ptopy.tools.{request.tool}").main, *request.leading)
        with caller.in_charge(), warnings.catch_warnings():  # which forgets those that were shown
            return guarded(command, request.arguments)
    finally:
        gc.disable()
        os.chdir("/")
