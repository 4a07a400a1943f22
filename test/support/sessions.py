"""Commands as a user's shell runs them, with a runtime folder that keeps their servers apart."""

import os
import select
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from paths import ROOT

# Unlike `-m ptopy`, these leave the working directory out of Python's path, as the executables do.
PTOPY = [sys.executable, "-Pc", "from ptopy.tools.main import run; run()"]
OPT = [sys.executable, "-Pc", "from ptopy.tools.opt import run; run()"]
PATIENCE = 120  # seconds; only a failing test waits that long


class Session:
    def __init__(self, folder, runtime, package=ROOT):
        self.folder = folder
        self.sockets = Path(runtime, f"ptopy-{os.getuid()}")
        self.environment = os.environ | {"XDG_RUNTIME_DIR": str(runtime), "PYTHONPATH": str(package)}
        self.environment.pop("PTOPY_SERVER", None)

    def _options(self, variables, options):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return streams | {"env": self.environment | variables, "cwd": self.folder} | options

    def run(self, command, variables=None, **options):
        options = self._options(variables or {}, options)
        return subprocess.run(list(map(str, command)), timeout=PATIENCE, **options)

    @contextmanager
    def started(self, command, variables=None, **options):
        with subprocess.Popen(list(map(str, command)), **self._options(variables or {}, options)) as process:
            try:
                yield process
            finally:
                process.kill()

    def is_serving(self):
        return any(self.sockets.glob("*.socket"))


def seen(done):
    return done.returncode, done.stdout, done.stderr


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def loses_its_reader(pipe):
    """Wait until whoever reads from this pipe has closed it, or has ended."""
    poll = select.poll()
    poll.register(pipe, 0)
    return bool(poll.poll(1000 * PATIENCE))
