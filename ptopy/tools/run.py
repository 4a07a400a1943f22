"""`ptopy run`: execute a kernel on the CPU, on arrays from files or on random ones."""

from __future__ import annotations

import io
import os
import sys
import zipfile
from collections.abc import Mapping
from typing import Any

import numpy as np

from ptopy.diagnostics import error
from ptopy.driver.files import write_atomically
from ptopy.sim.dtypes import widened
from ptopy.sim.made_inputs import Result, run_named
from ptopy.sim.program import Program
from ptopy.sim.runner import choose_launch
from ptopy.tools.flags import ArgumentParser
from ptopy.tools.kernel_flags import add_kernel_flags, assignments, number_in, read_kernel


def build_parser() -> ArgumentParser:
    parser = ArgumentParser("ptopy run", "Execute a kernel on the CPU. Input files are left as they are.")
    add_kernel_flags(parser)
    add = parser.add_argument
    add("given", nargs="*", metavar="NAME=VALUE", help="a number or a .npy file for a parameter")
    add("--inputs", metavar="FILE", help="a .npz file of arguments, named as the parameters are")
    add("--seed", type=int, default=0, metavar="N", help="for the arrays that are not given (default: 0)")
    add("-o", dest="output", metavar="FILE", help="write all arguments to a .npz file after the run")
    return parser


def main(arguments: list[str]) -> int:
    flags = build_parser().read(arguments)
    if flags.seed < 0:
        raise error(f"--seed cannot be negative, got {flags.seed}")
    texts = assignments(flags.given)
    for path in (flags.input, flags.inputs, *texts.values()) if flags.output else ():
        if (
            path
            and os.path.exists(path)
            and os.path.exists(flags.output)
            and os.path.samefile(path, flags.output)
        ):
            raise error("the output would overwrite an input", path)
    given = {} if flags.inputs is None else _load(flags.inputs, ".npz")
    for name, text in texts.items():
        given[name] = _load(text, ".npy") if (number := number_in(text)) is None else number
    program = Program(read_kernel(flags))
    launch = choose_launch(program, flags.functions, flags.blocks)
    result = run_named(program, launch, {f"%{n.removeprefix('%')}": v for n, v in given.items()}, flags.seed)
    sys.stderr.write("".join(f"{warning}\n" for warning in result.warnings))
    if flags.output:
        _save(flags.output, result.arguments)
    for name in result.arguments:
        print(_summary(name, result))
    return 0


def _load(path: str, suffix: str) -> Any:
    try:
        with open(path, "rb") as file:
            content = np.load(file, allow_pickle=False)
            if isinstance(content, np.ndarray) == (suffix == ".npy"):
                return content if suffix == ".npy" else dict(content)
    except OSError as problem:
        raise error(f"cannot read the array: {problem.strerror or problem}", path) from None
    except (ValueError, EOFError, zipfile.BadZipFile):
        pass
    raise error(f"expected a {suffix} file of numbers", path)


def _save(path: str, arguments: Mapping[str, Any]) -> None:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, argument in arguments.items():
            array = np.asarray(argument)
            if array.dtype.type.__module__ != "numpy":  # the format has no name for bf16 and fp8
                array = array.view(f"V{array.itemsize}")
            with archive.open(zipfile.ZipInfo(f"{name[1:]}.npy"), "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
    try:
        write_atomically(path, packed.getvalue())
    except OSError as problem:
        raise error(f"cannot write the output: {problem.strerror}", path) from None


def _summary(name: str, result: Result) -> str:
    content = np.asarray(result.arguments[name])
    if not content.ndim:
        return f"{name} = {content}"
    text = f"{name}: {'x'.join(map(str, content.shape))} of {content.dtype}"
    if name not in result.written:
        return f"{text}, not written"
    numbers = widened(content)
    return f"{text}, written, from {numbers.min():.6g} to {numbers.max():.6g}"
