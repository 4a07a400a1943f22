"""The time for a kernel in each way of calling ptopy: python benchmarks/calls.py [FILE...]"""

from __future__ import annotations

import argparse
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import kernels
from measure import COMPILE, PTOPY, cost_of, least_cost_of

_IMPORT_XDSL = "import gc, os; gc.disable(); import xdsl.parser; os._exit(0)"
_SINGLE_CALLS = 40
_SECONDS_TO_WARM_UP = 3


def show(what: str, seconds: float) -> None:
    print(f"{what:28}{seconds * 1000:8.1f} ms", flush=True)


def median_call(command: list[str], inputs: list[Path]) -> float:
    sample = inputs[:: max(1, len(inputs) // _SINGLE_CALLS)]
    return statistics.median(cost_of(*command, path).seconds for path in sample)


def resident_call(folder: str, flags: list[str], inputs: list[Path]) -> float:
    os.environ["XDG_RUNTIME_DIR"] = folder  # so that the user's own server is left alone
    cost_of(*PTOPY, "shim", folder, "--resident")
    shim = [os.path.join(folder, "ptoas"), "--enable-insert-sync", *flags]
    try:
        cost_of(*shim, inputs[-1])
        time.sleep(_SECONDS_TO_WARM_UP)
        return median_call(shim, inputs)
    finally:
        cost_of(*PTOPY, "serve", "--stop")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="inputs to time in place of 500 generated ones")
    parser.add_argument("--pto-level", default="level2")
    parser.add_argument("--repeats", type=int, default=3, help="of each batch")
    arguments = parser.parse_args()
    flags = [f"--pto-level={arguments.pto_level}"]
    texts = [path.read_text() for path in arguments.files] or [kernels.typical(f"k{n}") for n in range(500)]
    with tempfile.TemporaryDirectory() as folder:
        inputs = [Path(folder, f"kernel{index}.mlir") for index in range(len(texts))]
        for path, text in zip(inputs, texts, strict=True):
            path.write_text(text)
        show("importing xDSL alone", least_cost_of(sys.executable, "-c", _IMPORT_XDSL, repeats=9).seconds)
        show("cold", median_call([*COMPILE, *flags], inputs))
        show("resident", resident_call(folder, flags, inputs))
        batch = [*COMPILE, *flags, *inputs, "--out-dir", Path(folder, "out")]
        one, two = (least_cost_of(*batch, "-j", n, repeats=arguments.repeats).seconds for n in "12")
        show("batch, -j 1", one / len(inputs))
        show("batch, -j 2", two / len(inputs))
        print(f"-j 2 is {one / two:.2f} times as fast as -j 1")


if __name__ == "__main__":
    main()
