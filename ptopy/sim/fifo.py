"""The protocol of a FIFO between the Cube and Vector cores: who waits, who signals, and for which slot.

Each entry is announced. Slots come back in batches of `period`, so a producer may wait although a slot
is free, and with some depths it may not wait although none is. From a2a3/TPush.hpp and a5/TPush.hpp.

On A5 the library also starts with `period` credits that no slot stands behind. Those count only where
the machine `has_extra_credits`, as the checker does once to see whether they do harm.
"""

from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple

from xdsl.ir import Operation, SSAValue

from ptopy.dialects.pto.fifo import BOTH, C2V, DIRECTION_NAMES, V2C, PipeInit
from ptopy.dialects.pto.pipes import InternalInit
from ptopy.dialects.pto.reservations import ImportReservedBufferOp, ReserveBufferOp
from ptopy.dialects.utils.locations import op_error
from ptopy.dialects.utils.properties import unwrap
from ptopy.dialects.utils.traversal import defining_op
from ptopy.sim.counters import (
    Channel,
    lane_channel,
    other_side,
    signal_lane,
    signal_other_side,
    wait_other_side,
)
from ptopy.sim.events import Steps
from ptopy.sim.findings import Fault
from ptopy.sim.launch import LANES
from ptopy.sim.processor import Processor
from ptopy.sim.values import Tile
from ptopy.target import Arch, Core, Pipe

PUSH_PIPES = {C2V: Pipe.FIX, V2C: Pipe.MTE3}
DIRECT_POP_PIPES = {C2V: Pipe.V, V2C: Pipe.MTE1}


class Entry(NamedTuple):
    """What an end pushed or popped. `pitch` is that of its rows in a GM slot."""

    op: Operation
    value: SSAValue
    tile: Tile
    pitch: int


def release_pipe(direction: int, is_staged: bool, arch: Arch) -> Pipe:
    """On A5 the Cube core returns every credit on MTE1, though a GM slot is read on MTE2."""
    return Pipe.MTE2 if is_staged and not (arch.is_a5 and direction == V2C) else DIRECT_POP_PIPES[direction]


class End:
    """One core's end of one direction. It counts the entries that it has taken, handed over and released."""

    def __init__(self, core: Processor, init: PipeInit, direction: int) -> None:
        self.core = core
        self.init = init
        self.direction = direction
        self.is_staged = init.stages_in_gm(core.arch)
        self.period = init.depth if init.depth <= 2 else init.depth // 2
        self.taken = self.handed = self.released = self.freed = 0
        self.last: Operation = init
        self.split = 0
        self.entries: dict[int, Entry] = {}
        self._credits = 0  # waited for
        self._has_extra_credits = core.arch.is_a5 and core.machine.has_extra_credits
        self._ready, self._free = _channels(core, init, direction)
        # A function that is called again makes a new FIFO on the same flags.
        turn = core.state["FIFOs", self._ready] = core.state.get(("FIFOs", self._ready), 0) + 1
        self._ends: list[End] = core.machine.state.setdefault((core.block, self._ready, turn), [])
        self._ends.append(self)
        self.produces = (core.kind is Core.CUBE) == (direction == C2V)
        if self.produces:
            core.at_return.append(self._drain)
            core.machine.at_end[self] = self._check_popped

    def __str__(self) -> str:
        number = "" if self.init.pipe_id is None else f" {self.init.pipe_id}"
        return f"the {DIRECTION_NAMES[self.direction]} FIFO{number}"

    def fault(self, kind: str, message: str, fix: str = "", *, is_certain: bool = True) -> None:
        severity = "error" if is_certain else "warning"
        self.core.machine.report(Fault(kind, self.last, message, severity, fix=fix))  # type: ignore[arg-type]

    def counterparts(self, number: int) -> list[tuple["End", Entry]]:
        """What the other ends have done with an entry so far."""
        return [(end, end.entries[number]) for end in self._ends if end is not self and number in end.entries]

    def _lanes(self) -> range:
        """The Vector cores that an A5 signal concerns."""
        if self.core.kind is Core.VECTOR:
            return range(self.core.lane, self.core.lane + 1)
        return range(LANES if self.split else 1)

    def _signal(self, pipe: Pipe, channel: Channel) -> None:
        if not self.core.arch.is_a5:
            signal_other_side(self.core, pipe, channel)
        for lane in self._lanes() if self.core.arch.is_a5 else ():
            signal_lane(self.core, pipe, channel, lane)

    def _wait(self, pipe: Pipe, channel: Channel, wanted: str) -> Steps[None]:
        """On A2/A3 the wait stops the whole core."""
        if not self.core.arch.is_a5:
            yield from wait_other_side(self.core, Pipe.S, channel, wanted)
        for lane in self._lanes() if self.core.arch.is_a5 else ():
            yield from wait_other_side(self.core, pipe, lane_channel(channel, lane), wanted)

    def _consumers(self) -> Counter[Processor]:
        """The entries that each consumer has released."""
        peers = [
            peer for peer in other_side(self.core) if peer.kind is Core.CUBE or peer.lane in self._served()
        ]
        released = Counter(dict.fromkeys(peers, 0))
        released.update({end.core: end.released for end in self._ends if end.core in released})
        return released

    def _served(self) -> range:
        return self._lanes() if self.core.arch.is_a5 else range(LANES)

    # The producer

    def acquire(self) -> Steps[int]:
        """Wait for a credit if one is due. The result is the entry's slot."""
        number, depth = self.taken, self.init.depth
        if number >= depth and number % self.period == 0:
            self.core.machine.credits_awaited += self.core.arch.is_a5
            yield from self._wait_for_credit(f"a free slot for entry {number} of {self}")
        if any(released <= number - depth for released in self._consumers().values()):
            message = f"overruns {self}: entry {number} may take the slot of entry {number - depth} too early"
            fix = f"choose a slot_num that is 1, 2, 3 or even, since slots come back {self.period} at a time"
            self.fault("fifo-overrun", message, fix if depth % self.period else "")
        self.taken += 1
        return number % depth

    def _wait_for_credit(self, wanted: str) -> Steps[None]:
        self._credits += 1
        if not self._has_extra_credits or self._credits > self.period:
            yield from self._wait(PUSH_PIPES[self.direction], self._free, wanted)

    def announce(self) -> None:
        if self.handed == self.taken:
            self.fault("fifo-misuse", f"pushes a slot of {self} that no talloc has taken")
        self.handed += 1
        self._signal(PUSH_PIPES[self.direction], self._ready)

    def _drain(self) -> Steps[None]:
        self.core.op = self.last
        while self._credits < self.taken // self.period:
            yield from self._wait_for_credit(f"the last slots of {self} to be freed, before it returns")

    def _check_popped(self) -> None:
        popped = {end.core: end.taken for end in self._ends}
        for consumer in self._consumers():
            if (count := popped.get(consumer, 0)) < self.handed:
                self.fault(
                    "fifo-misuse", f"fills {self} {self.handed} times, but {consumer.name} pops {count}"
                )
        if self.handed < self.taken:
            self.fault("fifo-misuse", f"leaves a slot of {self} that is taken and never pushed")

    # The consumer

    def receive(self) -> Steps[int]:
        """Wait for the next entry. The result is its number."""
        if self.core.has_data and not other_side(self.core):
            raise op_error(
                self.last, f"pops {self}, whose producer is not running", "run both functions together"
            )
        pipe = Pipe.MTE2 if self.is_staged else DIRECT_POP_PIPES[self.direction]
        yield from self._wait(pipe, self._ready, f"entry {self.taken} of {self}")
        self.taken += 1
        return self.taken - 1

    def release(self) -> None:
        """The library goes by the latest pop, whichever entry is meant."""
        self.released += 1
        if self.taken % self.period == 0:
            self._signal(release_pipe(self.direction, self.is_staged, self.core.arch), self._free)

    def free(self) -> None:
        """The pop of a staged tile has released it already, yet A5 does so again (a5/TFree.hpp)."""
        self.freed += 1
        if self.released < self.freed or self._has_extra_credits:
            self.release()


def _channels(core: Processor, init: PipeInit, direction: int) -> tuple[Channel, Channel]:
    """The ready and the free counter. Until flags are assigned, the ends meet by buffer or by id."""
    base = unwrap(init.flag_base) if isinstance(init, InternalInit) else None
    if base is not None:
        base += 2 * (init.dir_mask.value.data == BOTH and direction == V2C)
        return ("cross", base), ("cross", base + 1)
    buffer = init.consumer_buffer(direction)
    source = None if buffer is None else defining_op(buffer)
    name: Hashable = init.pipe_id
    if buffer is not None and isinstance(source, ReserveBufferOp | ImportReservedBufferOp):
        name = ("buffer", core[buffer])
    elif name is None:
        name = core.state["unnamed FIFOs", direction] = core.state.get(("unnamed FIFOs", direction), -1) + 1
    return ("fifo", direction, name, "ready"), ("fifo", direction, name, "free")
