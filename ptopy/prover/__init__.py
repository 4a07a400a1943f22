"""Proves a kernel's synchronisation for every input and trip count. docs/prover.md gives the method.

`reader` executes a core's code on symbols, and leaves a tree of `events`. `flow` finds, as a fixed point,
what may be unfinished at each of them, and raises alarms. `refute` replays an alarm in the checker.
"""

from ptopy.prover.api import prove
from ptopy.prover.proof import Proof

__all__ = ["Proof", "prove"]
