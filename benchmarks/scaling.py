"""CPU time, peak memory and output as inputs grow tenfold: python benchmarks/scaling.py"""

from __future__ import annotations

import argparse
import os
import tempfile
from itertools import product
from pathlib import Path

import kernels
from kernels import Tiles
from measure import PTOPY, Cost, Failed, cost_of, least_cost_of

# Each shape, and its smaller size in tile ops or calls.
SHAPES = {
    "straight-line": (kernels.straight_line, 5000),
    "reused-tiles": (kernels.reused_tiles, 5000),
    "long-loop": (kernels.long_loop, 5000),
    "live-tiles": (kernels.live_tiles, 1000),  # ten times as many tiles nearly fill vec
    "select-chain": (kernels.select_chain, 1000),
    "block-chain": (kernels.block_chain, 2500),
    "call-chain": (kernels.call_chain, 500),
    "many-functions": (kernels.many_functions, 5000),
    "many-children": (kernels.many_children, 5000),
    "many-calls": (kernels.many_calls, 5000),
    "deep-nesting": (kernels.deep_nesting, 250),  # ten times as deep is near the limit
}
# Large tiles and dynamic shapes take other paths through the lints and auto-sync, as do the two targets.
VARIANTS = {
    "1x64-a3": (Tiles(1), "a3"),
    "16x64-a3": (Tiles(16), "a3"),
    "16x64-dynamic-a3": (Tiles(16, dynamic=True), "a3"),
    "16x64-dynamic-a5": (Tiles(16, dynamic=True), "a5"),
}
# What the sizes are divided by: `check` runs the kernel several times, and `review` compiles it 21 times.
COMMANDS = {"compile": 1, "check": 2, "review": 20}


def cost_on(text: str, command: str, arch: str, repeats: int) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        path, lowered = Path(folder, "kernel.mlir"), Path(folder, "lowered.mlir")
        path.write_text(text)
        compile_ = [*PTOPY, "compile", path, f"--pto-arch={arch}", "--enable-insert-sync"]
        if command == "compile":
            return least_cost_of(*compile_, "--out-dir", folder, repeats=repeats)._replace(
                printed=sum(each.stat().st_size for each in Path(folder).rglob("*.cpp"))
            )
        if command == "check":
            cost_of(*compile_, "--emit-pto-ir", "-o", path := lowered)
        return least_cost_of(*PTOPY, command, path, f"--pto-arch={arch}", repeats=repeats)


def row(command: str, shape: str, variant: str, scale: float, repeats: int) -> str:
    (generate, size), (tiles, arch) = SHAPES[shape], VARIANTS[variant]
    size = max(10, round(size * scale / COMMANDS[command]))
    try:
        small, large = (cost_on(generate(n, tiles), command, arch, repeats) for n in (size, 10 * size))
    except Failed as failure:
        return str(failure)
    growth = "".join(f"{after / before:7.1f}" for before, after in zip(small[1:], large[1:], strict=True))
    return f"{10 * size:7}{large.cpu_seconds:8.1f}{large.peak_mib:6}{growth}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--command", action="append", choices=COMMANDS, help="(default: compile)")
    add("--shape", action="append", choices=SHAPES, help="(default: all)")
    add("--variant", action="append", choices=VARIANTS, help="(default: all)")
    add("--scale", type=float, default=1, help="multiply every size by this")
    add("--repeats", type=int, default=1)
    chosen = parser.parse_args()
    os.environ["PTOPY_SERVER"] = "0"
    print(f"{'':43}{'the larger input':>21}{'over the smaller':>21}")
    print(f"{'':43}{'size':>7}{'CPU s':>8}{'MiB':>6}{'time':>7}{'memory':>7}{'output':>7}")
    for case in product(chosen.command or ["compile"], chosen.shape or SHAPES, chosen.variant or VARIANTS):
        print("{:9}{:16}{:18}".format(*case) + row(*case, chosen.scale, chosen.repeats), flush=True)


if __name__ == "__main__":
    main()
