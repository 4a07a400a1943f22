"""What holds between the cores of one block. It is proved from flags and FIFOs, or else by running."""

from contextlib import suppress

from ptopy.prover.events import (
    ANY_GM,
    Branch,
    CannotFollow,
    Event,
    FifoStep,
    Flag,
    Lock,
    Loop,
    Work,
    all_events,
)
from ptopy.prover.exhaustion import Doubt, Runs, by_exhaustion
from ptopy.prover.ordering import Ordering
from ptopy.prover.protocol import Protocol
from ptopy.prover.refute import Refuter, Witness
from ptopy.prover.scope import Shared
from ptopy.prover.solver import OutOfQueries, Solver
from ptopy.prover.terms import Term
from ptopy.sim.launch import joins_blocks
from ptopy.target import Core, Space


def between_cores(shared: Shared, solver: Solver, cores: list[list[Event]] | None) -> Witness | Doubt | None:
    """None if all is well. `cores` are the events of each kind of core, or None if they could not be read."""
    launch, program, kernel = shared.launch, shared.program, shared.launch.functions[0]
    ops = [op for function in launch.functions for op in program.ops_under(function)]
    if len(launch.by_kind) == 1 and not any(map(program.crosses_cores, launch.functions)):
        return None
    if joining := next(filter(joins_blocks, ops), None):
        return joining, "waits for other blocks or devices, which the prover does not model"
    if len(launch.by_kind) == 1:
        return kernel, "talks to a core whose function is not in this input"
    doubt: Doubt | None = kernel, "has code that the prover does not follow"
    if cores is not None:
        if _is_in_step(shared, solver, *cores):
            return None
        doubt = _input_that_matters(shared, all_events([each for core in cores for each in core]))
    if doubt is None and not isinstance(found := Runs(shared, between_cores=True).on({}), Witness):
        return found
    doubt = doubt or (kernel, "fails on inputs that the assumptions may rule out")
    found = by_exhaustion(shared, solver, True, doubt)
    return (Refuter(shared, solver, between_cores=True).by_search() or doubt) if found is doubt else found


def _is_in_step(shared: Shared, solver: Solver, cube: list[Event], vector: list[Event]) -> bool:
    """Whether plain flags and FIFOs are all that joins the cores, and those are right."""
    touched = [
        (kind, access)
        for kind, events in ((Core.CUBE, cube), (Core.VECTOR, vector))
        for each in all_events(events)
        if isinstance(each, Work)
        for access in each.accesses
    ]
    rings = {
        each.fifo.ring[0]
        for each in all_events([*cube, *vector])
        if isinstance(each, FifoStep) and each.fifo.ring
    }
    roots = {access.bytes_.root for _, access in touched}
    is_remote = any(access.bytes_.space.core not in (None, kind) for kind, access in touched)
    if shared.unfollowed or is_remote or roots & rings or ANY_GM in roots | rings:
        return False
    written = {access.bytes_.root for _, access in touched if access.writes}
    loads = {each: at for each, at in shared.loads.items() if at.space is Space.GM and at.root not in written}
    lane = shared.inputs["subblock_idx"]
    common = set(shared.inputs.values()) - {lane}
    for each, at in loads.items():
        common |= {each} if not each.loops and at.offset.variables <= common else set()
    places = {each: ((at.root, at.dtype), at.offset) for each, at in loads.items()}
    for decided in (None, common):  # telling cases apart costs queries, and few kernels need it
        with suppress(CannotFollow, OutOfQueries):
            Protocol(Ordering(solver, lane, common), places, solver, decided).prove(cube, vector)
            return True
    return False


def _input_that_matters(shared: Shared, events: list[Event]) -> Doubt | None:
    """The accesses to an argument that is written may all move by the same amount, which changes nothing."""
    accesses = [access for each in events if isinstance(each, Work) for access in each.accesses]
    written = {access.bytes_.root for access in accesses if access.writes}
    shifts: dict[object, object] = {}
    for access in accesses:
        bytes_ = access.bytes_
        if bytes_.root == ANY_GM:
            return access.op, "uses a pointer that may lie in any argument"
        if bytes_.space is Space.GM and bytes_.root not in written:
            continue
        shift = [part for part in bytes_.start.parts if any(each.is_input for each in part[0].variables)]
        is_uniform = bytes_.space is Space.GM and all(
            v.name and v.is_input for atom, _ in shift for v in atom.variables
        )
        if (
            (shift and not is_uniform)
            or shifts.setdefault(bytes_.root, shift) != shift
            or _has_input(bytes_.terms()[1:])
        ):
            return access.op, "touches bytes that depend on an input, so one run does not show them all"
    for event in events:
        if _has_input(_decisions(event)):
            return event.op, "depends on an input, so one run does not show all that the cores do"
    if _has_input(shared.decisive):
        return (shared.remote or shared.launch.functions)[
            0
        ], "has a shape, an index or an id that depends on an input"
    return None


def _decisions(event: Event) -> list[Term]:
    if isinstance(event, Loop):
        carried = [part for each in event.carried for part in (each.first, each.following)]
        return [event.enters, event.goes_on, event.repeats, *carried, *(value for _, value in event.results)]
    if isinstance(event, Branch):
        return [event.condition] if event.condition else []
    return [event.number] if isinstance(event, Flag | Lock) else []


def _has_input(terms: list[Term]) -> bool:
    return any(each.is_input for given in terms for each in given.variables)
