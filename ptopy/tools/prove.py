"""`ptopy prove`: rule out races, hangs and misused flags for every input and trip count."""

import gc

from ptopy.prover import prove
from ptopy.tools.flags import ArgumentParser
from ptopy.tools.kernel_flags import add_kernel_flags, read_kernel


def main(arguments: list[str]) -> int:
    parser = ArgumentParser(
        "ptopy prove", "Prove a kernel's sync for every input. The status is 0 only if it is proved."
    )
    add_kernel_flags(parser, takes_blocks=False)
    add = parser.add_argument
    add("--assume", action="append", default=[], metavar="CONDITION", help="narrow the inputs: '%%n <= 4096'")
    add("--json", action="store_true", help="print the result as JSON")
    flags = parser.read(arguments)
    module = read_kernel(flags)
    gc.freeze()
    gc.enable()  # each replay leaves cycles behind
    proof = prove(module, functions=flags.functions, assume=flags.assume)
    print(proof.to_json() if flags.json else proof)
    return 0 if proof.ok else 1
