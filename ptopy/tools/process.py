"""How every command runs and ends."""

import errno
import gc
import io
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from ptopy.diagnostics import CompileError, error, internal_error

Command = Callable[[list[str]], int]


def guarded(command: Command, arguments: list[str]) -> int:
    """Run a command, turning whatever stops it into a message and a status."""
    try:
        try:
            status = command(arguments)
        except SystemExit as leaving:  # --help and --version
            status = int(leaving.code or 0)
        sys.stdout.flush()
        sys.stderr.flush()
        return status
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 141
    except CompileError as refusal:
        problem = refusal
    except OSError as failure:
        problem = error(f"{failure.strerror or failure}", failure.filename)
        if failure.errno == errno.EBADF:
            problem.note("a standard stream is closed")
    except Exception as fault:
        problem = internal_error(fault)
    with suppress(OSError):  # the status still tells
        print(problem, file=sys.stderr, flush=True)
    return 1


def configure_streams() -> None:
    """Lines reach a shared file in the order in which they were written, and any text can be written."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace", line_buffering=True)


def run_and_exit(command: Command) -> NoReturn:
    """A command is over in milliseconds, so collecting garbage and tearing down would only cost time."""
    gc.disable()
    _stand_in_for_closed_streams()
    configure_streams()
    os._exit(guarded(command, sys.argv[1:]))


def _stand_in_for_closed_streams() -> None:
    """Else a file would get their number. Input is empty, output fails, and messages are dropped."""
    for name, flags, mode in (
        ("stdin", os.O_RDONLY, "r"),
        ("stdout", os.O_RDONLY, "w"),
        ("stderr", os.O_WRONLY, "w"),
    ):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, flags), mode))
