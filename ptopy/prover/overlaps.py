"""When two accesses conflict, as constraints for the solver. Most pairs are settled without it."""

from collections.abc import Iterator
from typing import NamedTuple

from ptopy.prover.events import ANY_GM, Access, Bytes, Loop
from ptopy.prover.terms import Term, Variable, at_most, equal, less, negated, substituted, term
from ptopy.sim.checker.conflicts import is_ordered_pipe, severity_of
from ptopy.sim.footprint import shared_span
from ptopy.target import Arch, Space

_FAR = 1 << 80


class Instance(NamedTuple):
    """An access that was issued. `start` is its address if that is tracked.

    `age` is the outermost loop that has begun another trip since.
    """

    access: Access
    start: int | None = None
    age: Loop | None = None

    @property
    def moves(self) -> bool:
        """Whether its bytes depend on a trip."""
        return any(each.loops for part in self.bytes_.terms() for each in part.variables)

    @property
    def bytes_(self) -> Bytes:
        return (
            self.access.bytes_ if self.start is None else self.access.bytes_._replace(start=term(self.start))
        )

    def span(self) -> tuple[int, int]:
        bytes_ = self.bytes_
        if bytes_.root == ANY_GM:
            return -_FAR, _FAR
        reaches = [(count - 1) * step for count, step in bytes_.axes]
        low = bytes_.start.low + sum(min(0, each.low) for each in reaches)
        high = bytes_.start.high + bytes_.length.high + sum(max(0, each.high) for each in reaches)
        return (
            (max(low, bytes_.limit[0].low), min(high, bytes_.limit[1].high)) if bytes_.limit else (low, high)
        )


def conflict(earlier: Instance, later: Instance, arch: Arch) -> list[Term] | None:
    """What must hold for two unordered accesses to race. None if they never do."""
    first, second = earlier.access, later.access
    if first.pipe is second.pipe and (is_ordered_pipe(first.pipe, arch) or first.signal or second.signal):
        return None
    if first.is_atomic and second.is_atomic and first.bytes_.space is Space.GM:
        return None
    mine, theirs = earlier.bytes_, later.bytes_
    constraints = [*second.place.context]
    if earlier.moves:
        mine, context = _in_an_earlier_trip(earlier)
        constraints += context
    else:
        constraints += [each for each in first.place.context if not any(v.loops for v in each.variables)]
    if ANY_GM in (mine.root, theirs.root):
        return constraints
    if mine.root != theirs.root:
        return None
    gap = theirs.start - mine.start
    # The hardware orders a chain of ops on the very same bytes.
    if first.sample and second.sample and severity_of(first.sample, second.sample) is None:
        constraints.append(negated(equal(gap, 0)))
    if gap.value is not None and mine.pattern and theirs.pattern and not (mine.limit or theirs.limit):
        meets = shared_span(mine.pattern, theirs.pattern, gap.value + mine.pattern.low - theirs.pattern.low)
        return constraints if meets else None
    one, other = any_byte(mine, constraints), any_byte(theirs, constraints)
    return [*constraints, equal(one, other)]


def _in_an_earlier_trip(instance: Instance) -> tuple[Bytes, list[Term]]:
    bytes_, context, loop = instance.bytes_, list(instance.access.place.context), instance.age
    if loop is None:
        return bytes_, context
    variables = {
        each for part in (*bytes_.terms(), *context) for each in part.variables if loop in each.loops
    }
    then = {each: each.earlier().term for each in (*variables, loop.counter)}
    parts: Iterator[Term] = iter(substituted(bytes_.terms(), then))
    start, length, axes = next(parts), next(parts), tuple((next(parts), next(parts)) for _ in bytes_.axes)
    limit = bytes_.limit and (next(parts), next(parts))
    order = at_most(then[loop.counter] + loop.stride, loop.counter.term)
    return bytes_._replace(start=start, length=length, axes=axes, limit=limit), [
        *substituted(context, then),
        order,
    ]


def any_byte(bytes_: Bytes, constraints: list[Term]) -> Term:
    address = bytes_.start
    for count, step in ((bytes_.length, term(1)), *bytes_.axes):
        index = Variable(0, count.high - 1).term
        constraints.append(less(index, count))
        address += index * step
    if bytes_.limit:
        constraints += [at_most(bytes_.limit[0], address), less(address, bytes_.limit[1])]
    return address
