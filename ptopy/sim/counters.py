"""The counters by which cores signal each other.

A counter holds tokens, and each token is the signals that together raised it by one.
"""

from collections import defaultdict, deque
from collections.abc import Hashable, Sequence

from ptopy.sim.events import Signal, Steps
from ptopy.sim.processor import Processor
from ptopy.target import Core, Pipe

Channel = tuple[Hashable, ...]


class Counters:
    def __init__(self) -> None:
        self.tokens: defaultdict[tuple[Processor, Channel], deque[list[Signal]]] = defaultdict(deque)
        self._gathered: defaultdict[tuple[Hashable, ...], deque[Signal]] = defaultdict(deque)

    def add(self, signal: Signal, senders: Sequence[Processor], receivers: Sequence[Processor]) -> None:
        """Raise the counter of each receiver, once every sender has signalled."""
        group = (signal.channel, *receivers)
        self._gathered[signal.core, group].append(signal)
        queues = [self._gathered[sender, group] for sender in senders]
        if all(queues):
            token = [queue.popleft() for queue in queues]
            for receiver in receivers:
                self.tokens[receiver, signal.channel].append(token)

    def take(self, core: Processor, pipe: Pipe, channel: Channel, wanted: str) -> Steps[None]:
        """Hold `pipe` until the core's counter is above 0, and lower it."""
        tokens = self.tokens[core, channel]
        yield from core.wait_until(tokens.__len__, wanted)
        core.wait(pipe, tokens.popleft())


def counters_of(core: Processor) -> Counters:
    state = core.machine.state
    counters: Counters = state.get(Counters) or state.setdefault(Counters, Counters())
    return counters


def other_side(core: Processor) -> list[Processor]:
    """The launched cores of the other kind in this block."""
    return core.machine.peers(core.block, Core.VECTOR if core.kind is Core.CUBE else Core.CUBE)


def signal_other_side(core: Processor, pipe: Pipe, channel: Channel) -> None:
    """The Cube core raises the counters of both Vector cores; both of those together raise the Cube's."""
    signal = core.signal(pipe, channel)
    counters_of(core).add(signal, core.machine.peers(core.block, core.kind), other_side(core))


def lane_channel(channel: Channel, lane: int) -> Channel:
    return (*channel, "lane", lane)


def signal_lane(core: Processor, pipe: Pipe, channel: Channel, lane: int) -> None:
    """On A5: between the Cube core and one Vector core."""
    receivers = [peer for peer in other_side(core) if peer.kind is Core.CUBE or peer.lane == lane]
    counters_of(core).add(core.signal(pipe, lane_channel(channel, lane)), [core], receivers)


def wait_other_side(core: Processor, pipe: Pipe, channel: Channel, wanted: str) -> Steps[None]:
    """A side that is not launched is taken to be ready."""
    if other_side(core) or counters_of(core).tokens[core, channel]:
        yield from counters_of(core).take(core, pipe, channel, wanted)
