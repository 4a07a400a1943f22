"""What the `ptoas` shim runs: `ptopy compile`, with the version line that PyPTO parses."""

from importlib import import_module

from ptopy import __version__
from ptopy.tools.entry import start


def main(version: str, arguments: list[str]) -> int:
    if "--version" in arguments or "-version" in arguments:
        print(f"ptoas {version} (ptopy {__version__})")
        return 0
    return int(import_module("ptopy.tools.compile").main(arguments))


def run(version: str, may_ask: bool = True) -> None:
    start("ptoas", version, may_ask=may_ask)
