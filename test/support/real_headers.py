"""Compiles C++ against the real PTO-ISA headers, in their CPU mode.

Set PTO_ISA_ROOT to a checkout of pto-isa, and CXX to g++ 14 or later.
"""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = os.environ.get("PTO_ISA_ROOT")
needs_headers = pytest.mark.skipif(not ROOT, reason="PTO_ISA_ROOT is not set")

FLAGS = """-std=c++23 -O0 -w -D__CPU_SIM -DPTO_CPU_SIM_ENABLE_BF16 -DPTO_CPU_MAX_THREADS=1 -include cstdint
-fno-strict-aliasing -ffp-contract=off -pthread""".split()
# The compiler for the NPU has this built in.
FLAGS += ["-Dset_ffts_base_addr(...)="]


def build(source, *flags):
    """The first error, or an empty string."""
    command = [
        os.environ.get("CXX", "g++"),
        *FLAGS,
        f"-I{Path(ROOT, 'include')}",
        str(source),
        *map(str, flags),
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    errors = [line for line in done.stderr.splitlines() if "error" in line]
    return (errors[0] if errors else done.stderr) if done.returncode else ""
