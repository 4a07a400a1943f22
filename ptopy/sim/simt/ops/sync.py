"""Barriers and fences, and the slots that outlive a launch."""

from dataclasses import dataclass, field

import numpy as np
from xdsl.ir import Operation

from ptopy.dialects import pto
from ptopy.dialects.vpto.simt.sync import Fence
from ptopy.sim.dtypes import Array
from ptopy.sim.findings import Fault
from ptopy.sim.simt.rows import as_bytes, from_bytes, row_size
from ptopy.sim.simt.threads import Threads, on_threads
from ptopy.target import Pipe
from ptopy.target.simt import KEPT_SLOTS, MOST_THREADS

_WORD = 4


@on_threads(pto.SyncThreadsOp, pto.BarrierOp)
def syncthreads(threads: Threads, op: Operation) -> None:
    if (absent := np.flatnonzero(threads.launched & ~threads.active)).size:
        counts = f"{threads.active.sum()} of {threads.launched.sum()}"
        message = f"is reached by only {counts} threads: thread {absent[0]} goes another way"
        fix = "move it out of the branch or the loop that parts the threads"
        details = {"cores": [threads.core.name], "pipes": [str(Pipe.V)], "threads": [int(absent[0])]}
        fault = Fault("divergent-barrier", op, message, threads.ordering.severity(), [], fix, details)
        threads.core.machine.report(fault)
    threads.ordering.barrier()


@on_threads(Fence)
def fence(threads: Threads, op: Fence) -> None:
    threads.ordering.has_fence = True


@dataclass
class Slots:
    """A core's. `kept_in` is the number of the launch that last filled each slot of each thread."""

    content: Array = field(default_factory=lambda: np.zeros((MOST_THREADS, KEPT_SLOTS * _WORD), np.uint8))
    kept_in: Array = field(default_factory=lambda: np.full((MOST_THREADS, KEPT_SLOTS), -1, np.int32))

    @staticmethod
    def of(threads: Threads) -> "Slots":
        state = threads.core.state
        slots: Slots = state.get(Slots) or state.setdefault(Slots, Slots())
        return slots


@on_threads(pto.KeepOp)
def keep(threads: Threads, op: pto.KeepOp) -> None:
    slots, running, words = Slots.of(threads), threads.running, op.words
    content = as_bytes(threads[op.value][running])
    missing = len(words) * _WORD - content.shape[1]
    slots.content[running, words.start * _WORD : words.stop * _WORD] = np.pad(content, ((0, 0), (0, missing)))
    slots.kept_in[running, words.start : words.stop] = threads.serial


@on_threads(pto.ResumeOp)
def resume(threads: Threads, op: pto.ResumeOp) -> None:
    slots, words = Slots.of(threads), op.words
    if (slots.kept_in[threads.running, words.start : words.stop] != threads.serial - 1).any():
        message = f"reads slot {words.start}, which the launch before did not keep for every thread"
        threads.core.machine.report(Fault("unwritten-read", op, message, "warning"))
    content = slots.content[: len(threads.numbers), words.start * _WORD :][:, : row_size(op.value.type)]
    threads[op.value] = from_bytes(content.copy(), op.value.type)
