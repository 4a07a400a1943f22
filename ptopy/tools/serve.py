"""`ptopy serve`: run or stop the server behind a resident shim."""

from ptopy.diagnostics import error
from ptopy.tools.flags import ArgumentParser, add_plugin_flag
from ptopy.tools.resident import server


def main(arguments: list[str]) -> int:
    parser = ArgumentParser("ptopy serve", "Run the server that a resident shim otherwise starts by itself.")
    parser.add_argument("--stop", action="store_true", help="end the running server")
    parser.add_argument(
        "--idle", type=float, default=600, metavar="SECONDS", help="end after this long unused"
    )
    add_plugin_flag(parser)
    flags = parser.read(arguments)
    if not 0 < flags.idle < 1e9:
        raise error(f"--idle expects a positive number of seconds, got {flags.idle}")
    if flags.stop:
        print("stopped the server" if server.stop() else "no server is running")
    else:
        server.serve(flags.idle)
    return 0
