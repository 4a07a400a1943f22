"""Reduces kernels with three kinds of planted fault: python benchmarks/reducing.py [-j N] [FILE...]"""

from __future__ import annotations

import argparse
import os
import re
import shlex
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import kernels
from measure import PTOPY

import ptopy
from ptopy.sim import check

_CRASHING_PASS = """
from xdsl.passes import ModulePass

class Crash(ModulePass):
    name = "crash"
    after = "pto-plan-memory"

    def apply(self, ctx, module):
        if any(op.name == {name!r} for op in module.walk()):
            raise ValueError("planted")
"""


def faults(text: str, folder: Path) -> Iterator[tuple[str, str, str]]:
    """The name, the input and the test command of each."""
    command, module = shlex.join(PTOPY), ptopy.parse(text)
    level = "level3" if " addr = " in text else "level2"
    counts = Counter(op.name for op in module.walk() if op.name.startswith("pto.t"))
    (common, _), *_, (rare, _) = counts.most_common()
    yield f"grep {rare}", text, f"{command} compile {{}} --pto-level {level} && grep -qwF {rare} {{}}"

    plugin = folder / "crash.py"
    plugin.write_text(_CRASHING_PASS.format(name=common))
    flags = f"--pto-level {level} --load-plugin {shlex.quote(str(plugin))}"
    yield f"crash on {common}", text, f"{command} compile {flags} {{}} 2>&1 | grep -q planted"

    ptopy.run_passes(module, "pto-lower")
    if racing := without_a_flag(ptopy.to_mlir(module).splitlines()):
        message = check(racing).errors[0].message
        same = re.sub(
            r"(bytes|of) .* (on PIPE_\w+, in)", r".* \2", message
        )  # the ops, their pipes and the kind
        yield "a dropped flag", racing, f"{command} check {{}} 2>&1 | grep -q {shlex.quote(same)}"


def without_a_flag(lines: list[str]) -> str | None:
    """Drops the first set from the middle on that, with its wait, leaves a race."""
    for start in range(len(lines) // 2, len(lines)):
        wait = lines[start].replace("set_flag", "wait_flag")
        if "set_flag" in lines[start] and wait in lines[start:]:
            end = lines.index(wait, start)
            text = "\n".join(line for number, line in enumerate(lines) if number not in (start, end))
            if {finding.kind for finding in check(text).errors} == {"race"}:
                return text
    return None


def measure(text: str, test: str, folder: Path, jobs: str) -> str:
    (folder / "input.pto").write_text(text)
    command = [*PTOPY, "reduce", str(folder / "input.pto"), "--test", test, "-j", jobs]
    start, cpu = time.perf_counter(), sum(os.times()[2:4])
    said = subprocess.run(command, capture_output=True, text=True, check=False).stderr
    seconds, cpu = time.perf_counter() - start, sum(os.times()[2:4]) - cpu
    return f"{said.strip()}; {cpu:.1f} s of CPU, {seconds:.1f} s in all"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("-j", default="1")
    flags = parser.parse_args()
    inputs = {str(path): path.read_text() for path in flags.files} or {"typical": kernels.typical()}
    with tempfile.TemporaryDirectory() as folder:
        for name, kernel in inputs.items():
            for fault, text, test in faults(kernel, Path(folder)):
                print(f"{name}, {fault}: {measure(text, test, Path(folder), flags.j)}", flush=True)


if __name__ == "__main__":
    main()
