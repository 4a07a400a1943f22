"""The flags that choose a kernel and its inputs, for the commands that execute one."""

import argparse
import math
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from xdsl.dialects.builtin import ModuleOp

from ptopy.diagnostics import error
from ptopy.syntax import parse_source
from ptopy.syntax.sources import read_source
from ptopy.target import ARCHS
from ptopy.tools.flags import ArgumentParser, add_plugin_flag


def add_kernel_flags(parser: ArgumentParser, metavar: str = "FILE", takes_blocks: bool = True) -> None:
    add = parser.add_argument
    add(
        "input",
        type=ir_path,
        metavar=metavar,
        help="a .pto or .mlir file from any stage, or - for standard input",
    )
    add("--pto-arch", type=str.lower, choices=ARCHS, help="the target (default: the input's, or else a3)")
    add(
        "--function",
        dest="functions",
        action="append",
        metavar="NAME",
        help="the kernel; give it twice for a Cube and a Vector function that run together",
    )
    if takes_blocks:
        add(
            "--blocks",
            type=int,
            metavar="N",
            help="the blocks to launch (default: those of the entry's pto.grid, or 1)",
        )
    add_plugin_flag(parser)


def ir_path(text: str) -> str:
    if text.endswith(".py"):
        raise error("expected PTO IR, got Python", text).note("write the kernel's .mlir(...) to a file")
    return text


def output_path(text: str) -> str:
    if not text:
        raise argparse.ArgumentTypeError("expected a file name")
    return text


def read_kernel(flags: argparse.Namespace) -> ModuleOp:
    return parse_source(read_source(flags.input), flags.pto_arch)


def assignments(texts: Sequence[str]) -> dict[str, str]:
    """Each NAME=VALUE, by its name with no `%`."""
    found: dict[str, str] = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if not (name and equals and value):
            raise error(f"expected NAME=VALUE, got {text!r}")
        if (name := name.removeprefix("%")) in found:
            raise error(f"{name} is given twice")
        found[name] = value
    return found


def number_in(text: str) -> float | None:
    for read in (int, partial(int, base=0), float):
        with suppress(ValueError):
            return read(text)
    return {"true": 1, "false": 0}.get(text.lower())


def finite_number(name: str, text: str) -> float:
    number = number_in(text)
    if number is None or (isinstance(number, float) and not math.isfinite(number)):
        raise error(f"expected a finite number for {name}, got {text!r}")
    return number
