"""What an op costs, as far as the IR tells."""

from functools import partial

from xdsl.ir import Operation

from ptopy.dialects.pto.effects import pipe_effects
from ptopy.dialects.pto.extents import most_valid_at
from ptopy.dialects.pto.routines import routine_cost, working_pipe
from ptopy.dialects.pto.types import BufferType
from ptopy.target import Arch, Pipe, Space
from ptopy.target.costs import GM_LATENCY, ISSUE_CYCLES, Cost, scalar_cost


def static_cost(op: Operation, arch: Arch) -> Cost:
    """On the op's `working_pipe`, with GM to itself. A valid extent that is not known counts as whole.

    An op that moves no data costs nothing, and one whose types hide how much it moves costs a single access.
    """
    if (pipe := working_pipe(op, arch)) is None:
        return Cost(0)
    if (cost := routine_cost(op, arch, pipe, partial(most_valid_at, op))) is not None:
        return cost
    types = (value.type for effect in pipe_effects(op, arch) for value in effect.reads)
    reads_gm = any(isinstance(each, BufferType) and each.space is Space.GM for each in types)
    return scalar_cost(1, reads_gm) if pipe is Pipe.S else Cost(ISSUE_CYCLES, tail=GM_LATENCY * reads_gm)
