"""A shell command as the test of a reduction."""

import os
import shlex
import signal
import subprocess
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from threading import Lock

from ptopy.diagnostics import error

_SHOWN_BYTES = 2000


class Command:
    """Each run has a file of its own for `{}`, and a process group of its own. `close` ends them all."""

    def __init__(self, line: str, suffix: str, timeout: float) -> None:
        if "{}" not in line:
            raise error("the test command has no {}").note("write {} where the file to test goes")
        self.runs = 0
        self.last_failure = ""
        self._line, self._suffix, self._timeout = line, suffix, timeout
        self._folder = TemporaryDirectory(prefix="ptopy-reduce-", ignore_cleanup_errors=True)
        self._running: set[subprocess.Popen[bytes]] = set()
        self._is_closed = False
        self._lock = Lock()

    def __call__(self, text: str) -> bool:
        with TemporaryFile() as output:
            with self._lock:
                if self._is_closed:
                    return False
                self.runs += 1
                path = Path(self._folder.name, f"candidate{self.runs}{self._suffix}")
                path.write_text(text, "utf-8", "surrogateescape")
                process = subprocess.Popen(
                    self._line.replace("{}", shlex.quote(str(path))),
                    shell=True,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    start_new_session=True,
                )
                self._running.add(process)
            failure = self._failure_of(process)
            path.unlink(missing_ok=True)
            if failure:
                output.seek(max(0, output.seek(0, os.SEEK_END) - _SHOWN_BYTES))
                said = output.read().decode(errors="replace").rstrip()
                self.last_failure = f"{failure}, and its output ends:\n{said}" if said else failure
            return not failure

    def _failure_of(self, process: subprocess.Popen[bytes]) -> str | None:
        try:
            status = process.wait(self._timeout)
        except subprocess.TimeoutExpired:
            return f"the command ran past the timeout of {self._timeout:g} s"
        finally:
            _end(process)
            with self._lock:
                self._running.discard(process)
        return f"the command's status was {status}" if status else None

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            for process in self._running:
                _end(process)
        self._folder.cleanup()


def _end(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
