"""`ptopy serve`: run or stop the resident server."""

import sys

from ptopy.diagnostics import Diagnostic, error
from ptopy.tools.entry import PACKAGE_ROOT
from ptopy.tools.flags import ArgumentParser
from ptopy.tools.resident import client, server


def main(arguments: list[str]) -> int:
    parser = ArgumentParser("ptopy serve", "Run the server that a resident call otherwise starts by itself.")
    parser.add_argument("--stop", action="store_true", help="end the running server")
    parser.add_argument(
        "--idle",
        type=float,
        default=server.IDLE_SECONDS,
        metavar="SECONDS",
        help="end after this long unused",
    )
    parser.add_argument(
        "--load-plugin", action="append", metavar="FILE.py", help="accepted; a call with a plugin runs cold"
    )
    flags = parser.read(arguments)
    if not 0 < flags.idle < 1e9:
        raise error(f"--idle expects a positive number of seconds, got {flags.idle}")
    if flags.stop:
        was_running = server.stop(client.folder(), client.installation(PACKAGE_ROOT))
        print("stopped the server" if was_running else "no server is running")
        return 0
    if client.has_tight_limit():
        warning = Diagnostic("warning", "calls under this limit on memory or CPU time run cold")
        print(warning, file=sys.stderr)
    server.serve(flags.idle)
    return 0
