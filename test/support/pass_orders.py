"""Random kernels through random orders of passes, each held to the input by `--compare-each`."""

import random
import sys
import warnings

from mixed_kernels import FORMS, STEPS, kernel, lines_of
from sync_variants import kernel_for

import ptopy
from ptopy.passes import pipeline
from ptopy.passes.options import Options

PASSES = [
    *filter(None, pipeline.lowering(Options(sync="insert"))),
    *pipeline.OPTIMIZATIONS,
    *"canonicalize cse vpto-split-cv-module pto-inject-barrier-all-sync".split(),
    *"licm dce xdsl-canonicalize xdsl-cse scf-for-loop-unroll".split(),
]
RACE_FREE_STEPS = STEPS[:-2]


def text_for(seed, generator):
    if seed % 4 == 3:  # these take scalars, which makes them slow to check
        return kernel_for(seed // 4).text
    lines = lines_of(generator.choices(RACE_FREE_STEPS, k=generator.randint(2, 6)))
    start = generator.randrange(len(lines))
    return kernel(lines, start, generator.randint(start, len(lines)), generator.choice(list(FORMS)))


def outcome(seed):
    """ "same", "refused", or the fault. A pass may refuse IR that it was not meant for."""
    generator = random.Random(seed)
    text, order = text_for(seed, generator), [*generator.choices(PASSES, k=12), "pto-lower"]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            ptopy.run_passes(ptopy.parse(text), order, compare_each=True)
    except ptopy.CompileError as problem:
        return f"-p {','.join(order)}\n{problem}" if " the pass " in str(problem) else "refused"
    return "same"


if __name__ == "__main__":
    outcomes = []
    for seed in range(*map(int, sys.argv[1:])):
        outcomes.append(outcome(seed))
        if outcomes[-1] not in ("same", "refused"):
            print(f"seed {seed}: {outcomes[-1]}", flush=True)
    same, refused = outcomes.count("same"), outcomes.count("refused")
    print(f"{len(outcomes)} kernels: {same} the same, {refused} refused")
    sys.exit(same + refused < len(outcomes))
