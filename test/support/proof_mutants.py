"""Random kernels with some of their sync removed: none that the checker faults may be proved."""

import random
import re
import sys
from collections import Counter

from sync_variants import kernel_for

import ptopy
from ptopy.prover.refute import SYNC_FAULTS
from ptopy.syntax import print_ir

SYNC_OP = re.compile(r"pto\.((set|wait)_flag|barrier|get_buf|rls_buf)")


def mutant_of(text, generator):
    """Without one op, without all uses of one flag, or with one op moved down."""
    lines = text.splitlines()
    at = generator.choice([number for number, line in enumerate(lines) if SYNC_OP.search(line)])
    flag, way = lines[at].partition("_flag")[2], generator.randrange(3)
    if way == 0 and flag:
        return "\n".join(line for line in lines if not line.endswith(f"_flag{flag}"))
    moved = lines.pop(at)
    if way == 1 and " ins(" in lines[at]:
        lines.insert(at + 1, moved)
    return "\n".join(lines)


def outcomes(seed, mutants=4):
    """For the kernel and each mutant, whether the checker faults it and what the prover says."""
    kernel, generator = kernel_for(seed), random.Random(seed)
    text = print_ir(kernel.synchronized()[0], names=True)
    for each in [text, *(mutant_of(text, generator) for _ in range(mutants * bool(SYNC_OP.search(text))))]:
        module = ptopy.parse(each)
        is_faulty = any(finding.kind in SYNC_FAULTS for finding in kernel.faults(module))
        yield is_faulty, ptopy.prove(module, functions="kernel").verdict, each


if __name__ == "__main__":
    counts = Counter()
    for seed in range(*map(int, sys.argv[1:])):
        for is_faulty, verdict, text in outcomes(seed):
            counts["faulty" if is_faulty else "clean", verdict] += 1
            if is_faulty and verdict == "proved":
                print(f"seed {seed} is proved, but the checker faults it:\n{text}")
        print(f"up to seed {seed}: {dict(counts)}", flush=True)
    sys.exit(counts["faulty", "proved"] > 0)
