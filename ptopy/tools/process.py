"""How every command starts and ends."""

import gc
import os
import sys
from collections.abc import Callable
from typing import NoReturn

from ptopy.diagnostics import CompileError, internal_error

Command = Callable[[list[str]], int]


def guarded(command: Command, arguments: list[str]) -> int:
    """Run a command, turning whatever stops it into a message and a status."""
    try:
        status = command(arguments)
        sys.stdout.flush()
        return status
    except CompileError as problem:
        print(problem, file=sys.stderr)
    except SystemExit as leaving:  # --help and --version
        sys.stdout.flush()
        return int(leaving.code or 0)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 141
    except OSError as problem:
        print(f"error: {problem.strerror or problem}", file=sys.stderr)
    except Exception as fault:
        print(internal_error(fault), file=sys.stderr)
    return 1


def run_and_exit(command: Command) -> NoReturn:
    """A command is over in milliseconds, so collecting garbage and tearing down would only cost time."""
    gc.disable()
    status = guarded(command, sys.argv[1:])
    try:
        sys.stderr.flush()
    finally:
        os._exit(status)
