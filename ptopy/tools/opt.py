"""`ptopy-opt`: the entry point, apart from the command so that nothing is imported before it starts."""

from importlib import import_module

from ptopy.tools.entry import start


def main(arguments: list[str]) -> int:
    return int(import_module("ptopy.tools.opt_command").main(arguments))


def run() -> None:
    start("opt")
