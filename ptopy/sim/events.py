"""What the cores do, as told to observers: the race checker, or a timeline.

Events of one core come in issue order, and a `Signal` comes before the `Wait` that takes it. Every
event has `core`, `pipe` and `op`.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Generator, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from xdsl.ir import Operation, SSAValue

from ptopy.sim.values import Footprint, Pointer, Tile
from ptopy.target import Arch, Core, Pipe

T = TypeVar("T")


@dataclass(eq=False)
class CoreState:
    """Which core this is, and where it stands. `lane` is the sub-block index, and `op` is executing."""

    arch: Arch
    kind: Core
    block: int
    lane: int
    name: str
    op: Operation
    values: dict[SSAValue, Any] = field(default_factory=dict)
    returned: Sequence[object] = ()  # the kernel's results
    # The signals that are not yet waited for.
    tokens: dict[Hashable, deque[Signal]] = field(default_factory=lambda: defaultdict(deque))

    def __getitem__(self, value: SSAValue) -> Any:
        return self.values[value]

    def __setitem__(self, value: SSAValue, content: object) -> None:
        self.values[value] = content


class Stall(NamedTuple):
    core: CoreState
    op: Operation
    is_ready: Callable[[], object]
    wanted: str


# Work that may have to wait for another core. It may also yield other such work, which is then done first.
Steps = Generator[Stall | Iterator[Any], None, T]


@dataclass(slots=True, eq=False)
class Event:
    core: CoreState
    pipe: Pipe
    op: Operation


@dataclass(slots=True, eq=False)
class Work(Event):
    """An op, or one phase of a macro, queued on `pipe`. `scratch` is written too.

    `stored` is the number that a scalar store writes. `phase` counts the op's work before this.
    `is_atomic` is for a mode that the op itself does not show.
    """

    reads: Sequence[Footprint]
    writes: Sequence[Footprint]
    scratch: Sequence[Footprint]
    stored: float | None = None
    phase: int = 0
    is_atomic: bool = False


@dataclass(slots=True, eq=False, weakref_slot=True)
class Signal(Event):
    """A token that is raised once the earlier work on `pipe` is complete.

    `channel` starts with "flag", "lock", "cross", "fifo", "unit" or "macro".
    """

    channel: tuple[Hashable, ...]


@dataclass(slots=True, eq=False)
class Wait(Event):
    """`pipe` is held until all of `signals` are raised. Holding `Pipe.S` stops issue."""

    signals: Sequence[Signal]


@dataclass(slots=True, eq=False)
class Barrier(Event):
    """The earlier work on `pipe` ends before its later work starts. `Pipe.ALL` drains the core."""


@dataclass(slots=True, eq=False)
class Mark(Event):
    """The scalar unit has reached a trace marker."""


@dataclass(slots=True, eq=False)
class Flush(Event):
    """The scalar cache writes back and drops the line `at` an address, or else all its lines."""

    at: Pointer | None


class Observer:
    """Override what is of interest."""

    def work(self, event: Work) -> None: ...

    def signal(self, event: Signal) -> None: ...

    def wait(self, event: Wait) -> None: ...

    def barrier(self, event: Barrier) -> None: ...

    def mark(self, event: Mark) -> None: ...

    def flush(self, event: Flush) -> None: ...

    def received(self, core: CoreState, tile: Tile) -> None:
        """A pop has bound the tile to a slot that the other core fills."""

    def exit(self, core: CoreState) -> None:
        """The core has returned from its kernel."""
