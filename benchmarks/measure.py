"""Runs the commands as a user does, each in a process of its own."""

from __future__ import annotations

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

PTOPY = [sys.executable, "-m", "ptopy"]
COMPILE = [*PTOPY, "compile", "--enable-insert-sync"]


class Cost(NamedTuple):
    seconds: float
    peak_mib: int


def cost_of(*command: str | Path) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    peak = usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)
    return Cost(time.perf_counter() - start, peak)


def least_cost_of(*command: str | Path, repeats: int) -> Cost:
    return min(cost_of(*command) for _ in range(repeats))
