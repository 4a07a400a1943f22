"""Says on each op that auto-sync has added which two accesses it orders."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Operation, SSAValue

from ptopy.analysis.dependence import PIPES, MemoryAccess
from ptopy.analysis.footprint import extents_of
from ptopy.diagnostics import Location
from ptopy.dialects.pto.flags import EXPLANATION
from ptopy.dialects.utils.locations import place_of
from ptopy.passes.sync.program import Cause, Exit, Flag, Instruction, Loop, Node, Ring, Site
from ptopy.passes.sync.writer import Edge


class _Step(NamedTuple):
    instruction: Instruction
    access: MemoryAccess
    value: SSAValue | None


def explain(op: Operation, text: str) -> None:
    op.attributes[EXPLANATION] = StringAttr(text)


def named(op: Operation) -> str:
    place = place_of(op)
    where = f"line {place.line}" if isinstance(place, Location) else place
    return f"{op.name} ({where})" if where else op.name


def reason_for(role: Site | Edge, causes: Mapping[Flag | Site, Cause]) -> str:
    subject = role.subject
    if isinstance(subject, Flag):
        return _pair(causes[subject], subject.source)
    if isinstance(role, Edge):
        return _edge_reason(role, causes)
    if isinstance(subject, Ring):
        return _pair(causes[role], subject.source, subject.distance)
    return _pair(causes[role], subject)


def _edge_reason(edge: Edge, causes: Mapping[Flag | Site, Cause]) -> str:
    ring = edge.subject
    loop = ring.loop if edge.sets else None  # one of its first trips may wait for work before it
    if loop and (found := _conflict(causes[ring.primes[edge.trip]], ring.source, _before(loop))):
        return f"primed for trip {edge.trip}: {found}"
    block, gap, _ = ring.uses[0]
    first_use = reason_for(Site(ring, block, gap, False), causes)
    return f"{'primed for' if edge.sets else 'drained after'}: {first_use}"


def _pair(cause: Cause, source: int, distance: int = 1) -> str:
    """`source` is the pipe of the earlier access, and `distance` the trips between the two."""
    if cause.loop is None:
        found = _conflict(cause, source, _before(cause.node))
        assert found is not None
        return found
    found = _conflict(cause, source, _instructions([cause.loop], backwards=True))
    assert found is not None
    when = f"{distance} trips later" if distance > 1 else "in a later trip"
    return f"{found} {when}, carried by {named(cause.loop.origin)}"


def _conflict(cause: Cause, source: int, earlier: Iterable[Instruction]) -> str | None:
    """The nearest of the earlier accesses that the placer found unordered, and the first that needs it."""
    later = [step for step in _steps(_instructions([cause.node])) if step.access.pipe == cause.pipe]
    for first in _steps(earlier):
        bits = first.access.bits & cause.lack if first.access.pipe == source else 0
        if bits and (second := next((step for step in later if step.access.needs & bits), None)):
            return f"{_described(first)}, then {_described(second)}"
    return None


def exit_reason(exit_: Exit, pipe: int | None) -> str:
    """It waits for all the work of one pipe or of every pipe. The last write stands for the rest."""
    writes = (
        step for step in _steps(_before(exit_)) if step.access.writes and pipe in (None, step.access.pipe)
    )
    ending = f"all work{'' if pipe is None else f' on {PIPES[pipe]}'} ends before {named(exit_.origin)}"
    return f"{_described(last)}, and {ending}" if (last := next(writes, None)) else ending


def _described(step: _Step) -> str:
    instruction, access, value = step
    if value is None:  # a callee's access, or the library's own scratch
        what = f"{extents_of(access.footprint)[0].space} memory"
    elif value.name_hint:
        what = f"%{value.name_hint}"
    elif isinstance(value.owner, Operation):
        what = f"the result of {named(value.owner)}"
    else:
        owner = value.owner.parent_op()
        assert owner is not None
        what = f"argument {value.owner.args.index(value)} of {named(owner)}"
    return f"{named(instruction.origin)} {'writes' if access.writes else 'reads'} {what}"


def _steps(instructions: Iterable[Instruction]) -> Iterator[_Step]:
    for instruction in instructions:
        for access, value in zip_longest(instruction.accesses, instruction.values):
            yield _Step(instruction, access, value)


def _instructions(nodes: Sequence[Node], backwards: bool = False) -> Iterator[Instruction]:
    for node in reversed(nodes) if backwards else nodes:
        if isinstance(node, Instruction):
            yield node
        for block in reversed(node.blocks) if backwards else node.blocks:
            yield from _instructions(block.nodes, backwards)


def _before(node: Node) -> Iterator[Instruction]:
    """What may run before the node with no loop going round, nearest first."""
    block = node.block
    yield from _instructions(block.nodes[: node.index], backwards=True)
    if isinstance(owner := block.owner, Loop):
        for earlier in reversed(
            owner.blocks if owner.is_graph else owner.blocks[: owner.blocks.index(block)]
        ):
            yield from _instructions(earlier.nodes, backwards=True)
    if owner is not None:
        yield from _before(owner)
