"""The flags and files that give a kernel its arguments, for the commands that run it on data."""

import argparse
from collections.abc import Iterable
from typing import Any, get_args

import numpy as np

from ptopy.diagnostics import error
from ptopy.driver.files import refuse_overwrites
from ptopy.passes.options import SyncMode
from ptopy.sim.dtypes import Array
from ptopy.sim.timeline.waves import check_core_count
from ptopy.tools.flags import ArgumentParser
from ptopy.tools.kernel_flags import assignments, number_in


def add_input_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("given", nargs="*", default=[], metavar="NAME=VALUE", help="a number or a .npy file for a parameter")
    add("--inputs", metavar="FILE", help="a .npz file of arguments, named as the parameters are")
    add("--seed", type=int, default=0, metavar="N", help="for the arrays that are not given (default: 0)")
    add("--sync", choices=get_args(SyncMode), help="the auto-sync of a timed run (default: insert)")
    add(
        "--cores",
        type=int,
        metavar="N",
        help="the blocks that a timed run has at once (default: the target's)",
    )


def read_inputs(flags: argparse.Namespace, outputs: Iterable[str | None]) -> dict[str, Any]:
    """The given arguments, by their names with a `%`."""
    if flags.seed < 0:
        raise error(f"--seed cannot be negative, got {flags.seed}")
    check_core_count(flags.cores)
    texts = assignments(flags.given)
    refuse_overwrites([flags.input, flags.inputs, *flags.plugins, *texts.values()], outputs)
    given = {} if flags.inputs is None else load_arrays(flags.inputs, ".npz")
    for name, text in texts.items():
        given[name] = load_arrays(text, ".npy") if (number := number_in(text)) is None else number
    return {f"%{name.removeprefix('%')}": value for name, value in given.items()}


def _native(array: Array) -> Array:
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))


def load_arrays(path: str, suffix: str) -> Any:
    try:
        with open(path, "rb") as file:
            content = np.load(file, allow_pickle=False)
            if isinstance(content, np.ndarray) == (suffix == ".npy"):
                return _native(content) if suffix == ".npy" else {k: _native(v) for k, v in content.items()}
    except OSError as problem:
        raise error(f"cannot read the array: {problem.strerror or problem}", path) from None
    except Exception:  # NumPy passes on whatever its readers of headers and archives raise
        pass
    raise error(f"expected a {suffix} file of numbers", path)
