"""Time the race checker, parsing included: python benchmarks/checking.py FILE..."""

from __future__ import annotations

import argparse
import statistics
import time
from pathlib import Path

from ptopy.sim import check


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    seconds, failed = [], 0
    for path in parser.parse_args().files:
        start = time.process_time()
        failed += bool(check(path).errors)
        seconds.append(time.process_time() - start)
    print(f"{len(seconds)} files, {failed} with errors")
    print(f"CPU seconds: median {statistics.median(seconds):.2f}, longest {max(seconds):.2f}")


if __name__ == "__main__":
    main()
