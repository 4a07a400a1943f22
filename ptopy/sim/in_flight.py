"""Within a vector scope, the hardware does not hold an access back for another to the same bytes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from xdsl.ir import Operation

from ptopy.diagnostics import Severity
from ptopy.sim.findings import Fault
from ptopy.sim.footprint import shared_span
from ptopy.sim.processor import Processor
from ptopy.sim.values import Footprint, Memory, Pointer
from ptopy.target import Pipe, Space

_SCOPE = "accesses in flight"
_PAGE_BYTES = 1024
# Scalars stay in order. Work in place stores over its loads with no barrier, so those pairs are not judged.
_HAZARDS = {
    ("VST", "VLD"): "RAW",
    ("VST", "LD"): "RAW",
    ("ST", "VLD"): "RAW",
    ("VLD", "ST"): "WAR",
    ("LD", "VST"): "WAR",
    ("VST", "ST"): "WAW",
    ("ST", "VST"): "WAW",
}


class _Access(NamedTuple):
    op: Operation
    kind: str
    footprint: Footprint
    is_exact: bool
    time: int  # the barriers before it

    @property
    def verb(self) -> str:
        return "writes" if self.kind.endswith("ST") else "reads"


class _Scope:
    """The latest access of each kind to each footprint, by page, and the latest barrier on each pair."""

    def __init__(self) -> None:
        self.pages: defaultdict[tuple[Memory, int], dict[tuple[str, Footprint], _Access]] = defaultdict(dict)
        self.fenced = dict.fromkeys(_HAZARDS, 0)
        self.time = 0


@contextmanager
def vector_scope(core: Processor) -> Iterator[None]:
    core.state[_SCOPE] = _Scope()
    yield
    core.state[_SCOPE] = None


def fence(core: Processor, pairs: Iterable[tuple[str, str]]) -> None:
    """Order the accesses so far of each first kind before those to come of the second."""
    if (scope := core.state.get(_SCOPE)) is not None:
        scope.time += 1
        scope.fenced |= dict.fromkeys(pairs, scope.time)


def note_access(core: Processor, kind: str, touched: Footprint, is_exact: bool = True) -> None:
    """`kind` is one that `mem_bar` names. An access that is not exact may touch any of these bytes."""
    if (scope := core.state.get(_SCOPE)) is None:
        return
    access = _Access(core.op, kind, touched, is_exact, scope.time)
    for number in range(touched.low // _PAGE_BYTES, -(-touched.high // _PAGE_BYTES)):
        page = scope.pages[touched.memory, number]
        for earlier in page.values():
            if (earlier.kind, kind) in _HAZARDS and scope.fenced[earlier.kind, kind] <= earlier.time:
                _judge(core, earlier, access)
        page[kind, touched] = access


def note_scalar(core: Processor, kind: str, element: Pointer) -> None:
    """In a scope, the Vector pipe itself loads and stores the scalars of vec."""
    if core.state.get(_SCOPE) is not None and element.memory.space is Space.VEC:
        core.pipe = Pipe.V
        note_access(core, kind, element.view().footprint)


def _judge(core: Processor, earlier: _Access, later: _Access) -> None:
    theirs, (memory, origin, pattern, _) = earlier.footprint, later.footprint
    span = shared_span(pattern, theirs.pattern, theirs.origin - origin)
    if span is None:
        return
    low, high, hazard = origin + span[0], origin + span[1], _HAZARDS[earlier.kind, later.kind]
    message = f"{later.verb} bytes {low} to {high} of {memory.name}, in a {hazard} race within a vector scope"
    severity: Severity = "error"
    if not (earlier.is_exact and later.is_exact):
        message, severity = f"{message}, if the offsets in a register reach them", "warning"
    related = [(earlier.op, f"{earlier.verb} them, and may not have finished")]
    fix = f'put pto.mem_bar "{earlier.kind}_{later.kind}" between the two'
    details = {"hazard": hazard, "memory": memory.name, "space": "vec", "bytes": [low, high]}
    details |= {"cores": [core.name] * 2, "pipes": [str(Pipe.V)] * 2}
    core.machine.report(Fault("race", later.op, message, severity, related, fix, details))
