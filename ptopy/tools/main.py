"""`ptopy COMMAND`: finds the command, and imports nothing else."""

import sys
from importlib import import_module

from ptopy import __version__
from ptopy.tools.entry import start

COMMANDS = {
    "compile": "compile PTO IR to C++, with the flags of ptoas",
    "run": "execute a kernel on the CPU",
    "check": "find races, hangs and misused flags",
    "prove": "rule them out for every input and trip count",
    "compare": "tell whether two programs compute the same",
    "map": "show a kernel's structure, memory, flags and modelled time",
    "trace": "decode the buffer of a kernel compiled with --emit-trace",
    "review": "show what each finding of the PTOAS PR 816 review changes for an input",
    "reduce": "shrink an input while a command succeeds on it",
    "update-checks": "write a lit test's CHECK lines from its RUN lines",
    "lsp": "serve an editor, by the Language Server Protocol",
    "shim": "write executables that stand in for ptoas and pto-test-opt",
    "serve": "run or stop the server that spares commands their start-up",
}
# The others start processes, or stay for long.
_SERVED = ("compile", "run", "check", "prove", "compare", "map", "review")


def main(arguments: list[str]) -> int:
    command = arguments[0] if arguments else ""
    if command in COMMANDS:
        return int(import_module(f"ptopy.tools.{command.replace('-', '_')}").main(arguments[1:]))
    if command == "--version":
        print(f"ptopy {__version__}")
        return 0
    usage = "\n".join(
        ["usage: ptopy COMMAND [--help]", "", *(f"  {n:14} {job}" for n, job in COMMANDS.items())]
    )
    if command in ("-h", "--help"):
        print(usage)
        return 0
    print(
        f"error: {f'no command {command!r}' if command else 'expected a command'}\n{usage}", file=sys.stderr
    )
    return 1


def run() -> None:
    start("main", may_ask=len(sys.argv) > 1 and sys.argv[1] in _SERVED)
