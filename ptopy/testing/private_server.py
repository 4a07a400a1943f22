"""A resident server for one run of tests."""

import atexit
import os
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path


@cache
def private_server() -> dict[str, str]:
    """The variables that make commands use a server of this process's own.

    The first command starts it. It stops when this process ends, even if that is killed.
    """
    folder = os.path.abspath(tempfile.mkdtemp(prefix="ptopy-"))
    keeper = subprocess.Popen(
        [sys.executable, "-m", "ptopy.tools.resident.keeper", folder],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=Path(__file__).parents[2],
        start_new_session=True,  # out of reach of Ctrl-C
    )
    atexit.register(keeper.communicate, b".")
    return {"PTOPY_SERVER": "1", "XDG_RUNTIME_DIR": folder}
