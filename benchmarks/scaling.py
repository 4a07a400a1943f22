"""Time and peak memory as inputs grow tenfold, with planning and auto-sync: python benchmarks/scaling.py"""

from __future__ import annotations

import argparse
import tempfile
from pathlib import Path

import kernels
from measure import COMPILE, least_cost_of

# Each shape, and its smaller size in tile ops.
SHAPES = {
    "straight-line": (kernels.straight_line, 5000),
    "live-tiles": (kernels.live_tiles, 1000),  # ten times as many tiles nearly fill vec
    "many-functions": (kernels.many_functions, 5000),
    "many-children": (kernels.many_children, 5000),
    "many-calls": (kernels.many_calls, 5000),
    "deep-nesting": (kernels.deep_nesting, 250),  # ten times as deep is near the limit
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shape", action="append", choices=SHAPES, help="(default: all)")
    parser.add_argument("--repeats", type=int, default=1)
    arguments = parser.parse_args()
    print(f"{'shape':16}{'tile ops':>9}{'seconds':>9}{'MiB':>6}{'growth':>8}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "kernel.mlir")
        for name in arguments.shape or SHAPES:
            generate, smaller = SHAPES[name]
            first = None
            for size in (smaller, 10 * smaller):
                path.write_text(generate(size))
                cost = least_cost_of(*COMPILE, path, repeats=arguments.repeats)
                growth = f"{cost.seconds / first.seconds:8.1f}" if first else ""
                print(f"{name:16}{size:9}{cost.seconds:9.2f}{cost.peak_mib:6}{growth}", flush=True)
                first = cost


if __name__ == "__main__":
    main()
