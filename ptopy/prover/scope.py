"""What the reader knows at one point of a core's code, and the table of how it reads each op."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from xdsl.dialects.builtin import MemRefType
from xdsl.dialects.func import CallOp
from xdsl.ir import Block, Operation, SSAValue

from ptopy.dialects.pto.types import BufferType
from ptopy.dialects.utils.attributes import dtype_of
from ptopy.prover.events import CannotFollow, Event, Place
from ptopy.prover.scalars import range_of
from ptopy.prover.terms import Term, Variable, choose, term
from ptopy.prover.values import Handle, TileValue, ViewValue
from ptopy.sim.launch import Launch
from ptopy.sim.program import Program
from ptopy.target import Core

F = TypeVar("F", bound=Callable[..., None])

READERS: dict[type, Callable[[Scope, Any], None]] = {}
_MOST_OPS = 400_000
_DEEPEST = 100  # a term with more levels is known only by its interval
_REGION = 1 << 32  # bytes between tiles that have no address yet


def reads(*classes: type) -> Callable[[F], F]:
    def register(function: F) -> F:
        READERS.update(dict.fromkeys(classes, function))
        return function

    return register


class Shared:
    """What the cores of a launch have in common. `inputs` go by the names that the checker gives them."""

    def __init__(self, program: Program, launch: Launch) -> None:
        self.program, self.launch = program, launch
        self.inputs: dict[str, Variable] = {}
        self.loads: dict[Variable, ViewValue] = {}  # where each loaded value came from
        self.assumptions: dict[str, None] = {}
        self.decisive: list[Term] = []  # those that the ops between cores, or the bytes of others, depend on
        self.remote: list[Operation] = []  # the ops that concern another core
        self.unfollowed: list[Operation] = []  # those of them that leave no event
        self._regions: dict[Hashable, int] = {}

    def input(self, name: str, low: int, high: int) -> Term:
        return self.inputs.setdefault(name, Variable(low, high, name=name)).term

    def unplaced(self, owner: Hashable) -> Term:
        """The address of storage that overlaps nothing."""
        return term(self._regions.setdefault(owner, len(self._regions) + 1) * _REGION)


class Scope:
    """`values` are terms, views and handles, and None for floats. `held` is what each handle holds now."""

    def __init__(self, shared: Shared, kind: Core) -> None:
        self.shared, self.kind, self.program, self.arch = shared, kind, shared.program, shared.program.arch
        self.values: dict[Hashable, Any] = {}
        self.held: dict[Handle, Any] = {}
        self.events: list[Event] = []
        self.place = Place()
        self.at_return: list[Callable[[], None]] = []  # of the function that is being read
        self.calls: tuple[CallOp, ...] = ()
        self.op: Operation = shared.program.module
        self.trips_read = self._count = 0

    def __getitem__(self, value: Hashable) -> Any:
        found = self.values[value]
        return self.held[found] if isinstance(found, Handle) else found

    def __setitem__(self, value: Hashable, content: object) -> None:
        """A tile gets a handle of its own."""
        content = self._shallow(content) if isinstance(content, Term) else content
        self.values[value] = self.new_handle(content) if isinstance(content, TileValue) else content

    def new_handle(self, content: object) -> Handle:
        self.held[handle := Handle()] = content
        return handle

    def pointer(self, value: SSAValue) -> ViewValue:
        content = self[value]
        if isinstance(content, TileValue):
            return ViewValue(content.type.space, content.type.space, content.address, content.type.dtype)
        return content.pointer()  # type: ignore[no-any-return]

    def anything(self, low: int, high: int) -> Variable:
        return Variable(low, high, self.place.loops)

    def choose(self, condition: Term, then: Term, otherwise: Term) -> Term:
        return self._shallow(choose(condition, then, otherwise))

    def _shallow(self, given: Term) -> Term:
        return given if given.depth <= _DEEPEST else self.anything(given.low, given.high).term

    def give_any(self, op: Operation) -> None:
        """Let the results be whatever their types allow."""
        for result in op.results:
            if isinstance(result.type, BufferType | MemRefType):
                raise CannotFollow(op, "makes a buffer that the prover cannot place")
            dtype = dtype_of(result.type)
            self[result] = self.anything(*range_of(dtype)).term if dtype and not dtype.is_float else None

    def emit(self, kind: type[Event], *details: Any) -> None:
        self.events.append(kind(self.op, self.place, *details))

    def assume(self, text: str) -> None:
        self.shared.assumptions[text] = None

    @contextmanager
    def within(self, place: Place) -> Iterator[list[Event]]:
        """Collects the events that are emitted meanwhile."""
        outer = self.events, self.place
        self.events, self.place = [], place
        yield self.events
        self.events, self.place = outer

    def read(self, block: Block) -> list[Any]:
        """The result is what its terminator hands on."""
        steps, last = self.program.plan(block, self.kind)
        for step in steps:
            self.op, self._count = step.op, self._count + 1
            if self._count > _MOST_OPS:
                raise CannotFollow(step.op, f"comes after {_MOST_OPS} others, once calls are followed")
            next(READERS[cls] for cls in type(step.op).__mro__ if cls in READERS)(self, step.op)
        if last is not None and last.successors:
            raise CannotFollow(last, "branches between blocks, and the prover follows only scf")
        return [self[value] for value in last.operands] if last else []

    def bind(self, values: Any, contents: Any) -> None:
        for value, content in zip(values, contents, strict=True):
            self[value] = content
