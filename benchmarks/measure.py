"""Runs the commands as a user does, each in a process of its own."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

PTOPY = [sys.executable, "-m", "ptopy"]


class Failed(Exception):
    """A command has not ended with status 0."""


class Cost(NamedTuple):
    """`printed` counts the bytes on both streams. The last three leave out the work of a server."""

    seconds: float
    cpu_seconds: float
    peak_mib: int
    printed: int


def cost_of(*command: str | Path) -> Cost:
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=output, stderr=output) as process:
            _, status, usage = os.wait4(process.pid, 0)
        seconds, printed = time.perf_counter() - start, output.tell()
        if status:
            output.seek(0)
            raise Failed(f"{command[0]} failed: {output.read(400).decode(errors='replace')}")
    peak = usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)
    return Cost(seconds, usage.ru_utime + usage.ru_stime, peak, printed)


def least_cost_of(*command: str | Path, repeats: int) -> Cost:
    return Cost(*map(min, zip(*(cost_of(*command) for _ in range(repeats)), strict=True)))
