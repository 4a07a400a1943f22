"""Where a thread stands, and what the lanes of a warp do together."""

from collections.abc import Callable
from math import prod
from typing import Any

import numpy as np
from xdsl.ir import Operation

from ptopy.dialects import pto
from ptopy.dialects.vpto.simt.queries import BlockExtent, BlockIndex, Clock, GridExtent, LaneMask, ThreadIndex
from ptopy.dialects.vpto.simt.warps import Redux, Shuffle, Vote
from ptopy.sim.dtypes import Array, widened
from ptopy.sim.findings import Fault
from ptopy.sim.ops.arith import RELATIONS
from ptopy.sim.simt.rows import signed, unsigned
from ptopy.sim.simt.threads import Threads, on_threads
from ptopy.target.simt import WARP

_LANES = np.arange(WARP)
_CLOCK = "clock of threads"


def _give_all(threads: Threads, op: Operation, number: int) -> None:
    threads[op.results[0]] = np.full(len(threads.numbers), number)


def _bit_masks(holds: Array) -> Any:
    """For each row of 32 truths, a word."""
    return (holds << _LANES).sum(axis=1)


@on_threads(ThreadIndex)
def thread_index(threads: Threads, op: ThreadIndex) -> None:
    threads[op.result] = threads.numbers // prod(threads.extents[: op.AXIS]) % threads.extents[op.AXIS]


@on_threads(BlockExtent)
def block_extent(threads: Threads, op: BlockExtent) -> None:
    _give_all(threads, op, threads.extents[op.AXIS])


@on_threads(GridExtent)
def grid_extent(threads: Threads, op: GridExtent) -> None:
    message = "gives 0, as PTOAS's own test of it expects, though its manual promises the grid's extent"
    threads.core.depart(message, "pto.get_block_num gives the number of blocks")
    _give_all(threads, op, 0)


@on_threads(BlockIndex)
def block_index(threads: Threads, op: BlockIndex) -> None:
    core = threads.core
    _give_all(
        threads, op, 0 if op.AXIS else core.machine.launch_value(core, op.result, "block_idx", core.block)
    )


@on_threads(pto.GetVecCoreIdOp)
def core_index(threads: Threads, op: Operation) -> None:
    core = threads.core
    _give_all(threads, op, core.block * core.machine.launch.lanes + core.lane)


@on_threads(pto.GetLaneIdOp)
def lane_index(threads: Threads, op: pto.GetLaneIdOp) -> None:
    threads[op.result] = threads.numbers % WARP


@on_threads(LaneMask)
def lane_mask(threads: Threads, op: LaneMask) -> None:
    threads[op.result] = _bit_masks(RELATIONS[op.RELATION](_LANES, threads.numbers[:, None] % WARP))


@on_threads(Clock)
def clock(threads: Threads, op: Clock) -> None:
    """It counts the times that it was read."""
    state = threads.core.state
    state[_CLOCK] = state.get(_CLOCK, 0) + 1
    threads.memory.changes += 1
    _give_all(threads, op, state[_CLOCK])


# Each takes the lanes that say yes and those that say no, with a row for each warp.
_VOTES: dict[type[Operation], Callable[[Array, Array], Any]] = {
    pto.VoteAllOp: lambda yes, no: ~no.any(axis=1),
    pto.VoteAnyOp: lambda yes, no: yes.any(axis=1),
    pto.VoteUniOp: lambda yes, no: ~(yes.any(axis=1) & no.any(axis=1)),
    pto.VoteBallotOp: lambda yes, no: _bit_masks(yes),
}


@on_threads(Vote)
def vote(threads: Threads, op: Vote) -> None:
    holds = threads[op.predicate]
    yes, no = ((threads.active & each).reshape(-1, WARP) for each in (holds, ~holds))
    threads[op.results[0]] = _VOTES[type(op)](yes, no).repeat(WARP)


# Each takes a lane's place in its group, the control and the width of a group.
_SOURCES: dict[type[Operation], Callable[[Array, Array, int], Any]] = {
    pto.ShuffleIdxOp: lambda place, control, width: control % width,
    pto.ShuffleUpOp: lambda place, control, width: place - control,
    pto.ShuffleDownOp: lambda place, control, width: place + control,
    pto.ShuffleBflyOp: lambda place, control, width: place ^ control,
}


@on_threads(Shuffle)
def shuffle(threads: Threads, op: Shuffle) -> None:
    own, width = threads.numbers, op.width.value.data
    source = _SOURCES[type(op)](own % width, threads[op.control] % WARP, width)
    is_within = source >= op.limit if op.READS_LOWER_LANES else source <= op.limit
    source = np.where(is_within, own - own % width + source, own)
    if (idle := threads.active & ~threads.active[source]).any():
        reader = int(idle.argmax())
        message = f"gives thread {reader} the value of thread {source[reader]}, which does not run it"
        fix = "that value is undefined: run the shuffle in the whole warp, or do not use the result"
        threads.core.machine.report(Fault("inactive-lane", op, message, "warning", fix=fix))
    threads[op.result] = threads[op.value][np.where(idle, own, source)]


@on_threads(Redux)
def redux(threads: Threads, op: Redux) -> None:
    """A sum of f16 is kept in f32 until its end."""
    rows = threads[op.value]
    numbers = widened(rows) if rows.dtype.kind == "f" else unsigned(rows) if op.is_unsigned else signed(rows)
    numbers, active = numbers.reshape(-1, WARP), threads.active.reshape(-1, WARP)
    if op.COMPARES:  # an active lane stands in for the others
        spare = np.take_along_axis(numbers, active.argmax(axis=1)[:, None], 1)
        pick = np.fmax if isinstance(op, pto.ReduxMaxOp) else np.fmin
        reduced = pick.reduce(np.where(active, numbers, spare), axis=1)
    else:
        reduced = numbers.sum(axis=1, where=active)
    threads[op.result] = reduced.repeat(WARP)
