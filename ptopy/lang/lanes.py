"""The two Vector cores of a block, in a kernel that leaves it to the compiler to share out their work.

Such a kernel is traced as if one core had every row. `row_plan.py` then picks the tiles to halve, and the
next trace follows that plan.
"""

import warnings
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from xdsl.dialects import arith
from xdsl.ir import SSAValue

from ptopy.diagnostics import CompileError
from ptopy.dialects.pto.marks import SUBKERNEL_CORES
from ptopy.lang import scalars
from ptopy.lang.control import Branch
from ptopy.lang.places import Place, here, mistake
from ptopy.lang.row_plan import Step
from ptopy.lang.scalars import Scalar, Term
from ptopy.lang.tracer import emit, emit_scalar, tracer
from ptopy.sim.launch import LANES
from ptopy.target import Core

_BY_HAND = "use pto.lane(), pto.fifo and pto.flag throughout, or not at all"


def query(name: str, count: int) -> Scalar:
    """An index that the hardware gives, which each function asks for itself."""
    known, place = tracer().root.known, here()

    def build() -> SSAValue:
        return emit_scalar(arith.IndexCastOp, [emit(name, place).result], "index", place)

    if name not in known:
        known[name] = Term(build, (0, count - 1))
    return Scalar({known[name]: 1})


def lane_index() -> Scalar:
    return query("pto.get_subblock_idx", LANES)


def lane() -> Scalar:
    """0 or 1: which of the block's two Vector cores this is, in a kernel that also uses the Cube core."""
    lanes().note_mode(by_hand=True)
    return lane_index()


class _Access(NamedTuple):
    writes: bool
    owner: Hashable  # equal where the same cores get the same elements
    start: Hashable


class Lanes:
    """What one trace learns about rows, and the plan that it follows."""

    def __init__(self) -> None:
        self.is_planned = False
        self.halves: list[int] | None = None  # the plan; None if the first core does everything
        self.steps: list[Step] = []
        self.needed_whole: set[Hashable] = set()
        self.half: int | None = None  # that of the step that is being traced
        self.problems: list[CompileError] = []  # they count once no tile can be placed better
        self.meetings: dict[str, CompileError] = {}  # the first in each tensor
        self.has_raw_signals = False  # a `pto.op` waits for other cores or releases them
        self._modes: dict[bool, Place] = {}
        self._accesses: dict[str, dict[_Access, Place]] = {}

    def note_mode(self, *, by_hand: bool) -> None:
        """A tile that differs between the cores unbeknown to the compiler cannot be shared out by it."""
        self._modes.setdefault(by_hand, here())
        if other := self._modes.get(not by_hand):
            problem = mistake(
                "this kernel shares out its work both by hand and through the compiler", _BY_HAND
            )
            problem.note("a tile changes cores here" if by_hand else "by hand here", other.where)
            self.problems.append(problem)

    @property
    def is_unshared(self) -> bool:
        """Nobody has shared out the work, so a second Vector core would repeat it."""
        return not self._modes and not self.has_raw_signals

    def touch(self, tile: Hashable) -> None:
        """Any op that has not said that it works row by row needs all of a tile."""
        if self.half is None:
            self.needed_whole.add(tile)

    def next_half(self) -> int:
        number = len(self.steps)
        return self.halves[number] if self.halves and number < len(self.halves) else 0

    @contextmanager
    def in_step(self, half: int) -> Iterator[None]:
        around, self.half = self.half, half
        yield
        self.half = around

    @property
    def has_one_core(self) -> bool:
        """On A5 a FIFO that does not split keeps the second Vector core out."""
        return self.is_planned and self.halves is None and tracer().arch.is_a5

    def note_access(
        self, tensor: str, start: Hashable, pitch: Hashable, core: Core | None, writes: bool
    ) -> None:
        """Only tiles are handed over, so nothing orders two cores that meet in a tensor."""
        if tracer().scope.never_runs:
            return
        owner: Hashable = core
        if core is Core.VECTOR and self.is_planned and not self.has_one_core:
            owner = (self.half, start, pitch) if self.half else ("the first" if writes else "both")
        earlier = self._accesses.setdefault(tensor, {})
        for other, place in earlier.items() if tensor not in self.meetings else ():
            if other.owner != owner and (writes != other.writes or (writes and other.start == start)):
                problem = mistake(
                    f"different cores may touch the same elements of '{tensor}', and nothing orders them",
                    "keep the values in a tile, or use a second kernel",
                )
                self.meetings[tensor] = problem.note("the other access is here", place.where)
                if self.is_planned:
                    raise problem
        earlier.setdefault(_Access(writes, owner, start), here())

    def warn_of_meetings(self) -> None:
        """With no hand-over it is no error, as the two parts of the tensor may well be apart."""
        for problem in self.meetings.values():
            problem.diagnostics[0].severity = "warning"
            warnings.warn(str(problem), stacklevel=2)


def lanes() -> Lanes:
    found: Lanes = tracer().part(Lanes)
    return found


def named_core() -> Core | None:
    """That of the section or the subkernel that is being traced."""
    scope = tracer().scope
    return SUBKERNEL_CORES.get(scope.body.role) or scope.find(Core)


@contextmanager
def once() -> Iterator[None]:
    """What both Vector cores know, only the first makes known."""
    state = lanes()
    if not state.is_planned or state.half or state.has_one_core or named_core() is Core.CUBE:
        yield
        return
    with Branch(scalars.compare("eq", lane_index(), 0)).then():
        yield
