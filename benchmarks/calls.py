"""The time for a kernel in each way of calling ptopy, and beside any ptoas.

    python benchmarks/calls.py --ptoas PATH/ptoas kernels/*.pto --pto-level=level3 --enable-insert-sync

Both compilers get the flags that this script does not know; write those with `=`. Without any, they get
--enable-insert-sync.
"""

from __future__ import annotations

import argparse
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import kernels
from measure import PTOPY, Failed, cost_of, least_cost_of

_IMPORT_XDSL = (
    "import gc, os; gc.disable(); from xdsl.dialects import arith, cf, func, math, memref, scf; os._exit(0)"
)
_SECONDS_TO_WARM_UP = 3


class Bench:
    """Inputs are copied into `folder`, each under a name of its own, as a batch needs."""

    def __init__(self, folder: Path, texts: list[bytes], flags: list[str]) -> None:
        self.folder, self.flags = folder, flags
        self.inputs = [folder / f"kernel{index}.pto" for index in range(len(texts))]
        for path, text in zip(self.inputs, texts, strict=True):
            path.write_bytes(text)

    def call(self, command: list[str], path: Path) -> float:
        return cost_of(*command, path, *self.flags, "-o", self.folder / "out.cpp").seconds

    def keep_those_compiled_by(self, ptoas: str) -> float:
        """Returns its mean time for one."""
        seconds, refusal = {}, None
        for path in self.inputs:
            try:
                seconds[path] = self.call([ptoas], path)
            except Failed as failure:
                refusal = refusal or failure
        if refusal and not seconds:
            raise refusal
        if refusal:
            print(f"{len(self.inputs) - len(seconds)} inputs are left out, since ptoas refuses them")
        self.inputs = list(seconds)
        return statistics.mean(seconds.values())

    def batch(self, jobs: int, repeats: int) -> float:
        command = [*PTOPY, "compile", *self.inputs, *self.flags, "--out-dir", self.folder / "out"]
        return least_cost_of(*command, f"-j{jobs}", repeats=repeats).seconds / len(self.inputs)

    def single_calls(self, commands: dict[str, list[str]], count: int) -> dict[str, float]:
        """Medians. The commands take turns, so that a change in the machine's speed touches all alike."""
        sample = self.inputs[:: max(1, len(self.inputs) // count)]
        rounds = [[self.call(command, path) for command in commands.values()] for path in sample]
        return dict(zip(commands, map(statistics.median, zip(*rounds, strict=True)), strict=True))


def show(what: str, seconds: float, of_ptoas: float | None = None) -> None:
    ratio = f"{seconds / of_ptoas:8.2f} times ptoas" if of_ptoas else ""
    print(f"{what:24}{seconds * 1000:8.1f} ms{ratio}", flush=True)


def report(bench: Bench, ptoas: str | None, calls: int, repeats: int) -> None:
    mean = bench.keep_those_compiled_by(ptoas) if ptoas else None
    if mean:
        show("ptoas, mean", mean)
    for jobs in (1, 2):
        show(f"batch, -j {jobs}", bench.batch(jobs, repeats), mean)
    commands = {"ptoas": [ptoas]} if ptoas else {}
    commands |= {"resident": [str(bench.folder / "ptoas")], "cold": [*PTOPY, "compile"]}
    cost_of(*PTOPY, "shim", bench.folder, "--resident")
    try:
        bench.call(commands["resident"], bench.inputs[-1])  # which starts the server
        time.sleep(_SECONDS_TO_WARM_UP)
        medians = bench.single_calls(commands, calls)
    finally:
        cost_of(*PTOPY, "serve", "--stop")
    for name, seconds in medians.items():
        show(f"{name}, median", seconds, None if name == "ptoas" else medians.get("ptoas"))
    show("importing xDSL alone", least_cost_of(sys.executable, "-c", _IMPORT_XDSL, repeats=repeats).seconds)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False
    )
    add = parser.add_argument
    add("files", nargs="*", type=Path, help="inputs to time in place of 500 generated ones")
    add("--ptoas", metavar="EXECUTABLE", help="time this compiler too")
    add("--calls", type=int, default=40, help="inputs that are also compiled one to a call")
    add("--repeats", type=int, default=3, help="of each batch")
    chosen, flags = parser.parse_known_intermixed_args()
    if min(chosen.calls, chosen.repeats) < 1:
        parser.error("--calls and --repeats expect at least 1")
    try:
        texts = [path.read_bytes() for path in chosen.files]
        texts = texts or [kernels.typical(f"k{n}").encode() for n in range(500)]
        with tempfile.TemporaryDirectory() as folder:
            os.environ["XDG_RUNTIME_DIR"] = folder  # so that the user's own server is left alone
            os.environ.pop("PTOPY_SERVER", None)
            bench = Bench(Path(folder), texts, flags or ["--enable-insert-sync"])
            report(bench, chosen.ptoas, chosen.calls, chosen.repeats)
    except (Failed, OSError) as problem:
        sys.exit(f"error: {problem}")


if __name__ == "__main__":
    main()
