"""The FIFOs for a kernel's hand-overs, and their slots. It works on plain data."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from ptopy.target import Arch, Core, Space

USER_IDS = 11  # of the cross-core ids; the library's barriers take those above
_RECEIVED_IN = {Core.CUBE: Space.VEC, Core.VECTOR: Space.MAT}


class Crossing(NamedTuple):
    """One place where a tile of `size` bytes changes cores. `block` and `loop` hold it, the latter if any."""

    sender: Core
    size: int
    block: Hashable
    loop: Hashable | None
    is_hoisted: bool = False


class FifoPlan(NamedTuple):
    """`size` is that of an entry. `crossings` are the numbers of those that it serves."""

    sender: Core
    size: int
    slots: int
    has_credits: bool
    crossings: tuple[int, ...]


def plan_fifos(
    crossings: Sequence[Crossing], arch: Arch, *, is_split: bool, may_lead: bool
) -> list[FifoPlan]:
    """A FIFO for each crossing if the ids allow, and else one for each direction."""
    own = _fitted([(number,) for number in range(len(crossings))], crossings, arch, is_split, may_lead)
    if sum(2 + each.has_credits for each in own) <= USER_IDS:
        return own
    groups = [tuple(n for n, each in enumerate(crossings) if each.sender is core) for core in Core]
    return _fitted(list(filter(None, groups)), crossings, arch, is_split, may_lead)


def _is_answered(crossing: Crossing, crossings: Sequence[Crossing]) -> bool:
    """Whether its sender waits for the other core in each trip, and so stays within two entries of it."""
    return not crossing.is_hoisted and any(
        other.sender is not crossing.sender
        and not other.is_hoisted
        and other.block in (crossing.block, crossing.loop)
        for other in crossings
    )


def _fitted(
    groups: Sequence[tuple[int, ...]],
    crossings: Sequence[Crossing],
    arch: Arch,
    is_split: bool,
    may_lead: bool,
) -> list[FifoPlan]:
    """On A5 the slots are local, and the library lets a sender overrun them if nothing holds it back."""
    plans = []
    for group in groups:
        first, size = crossings[group[0]], max(crossings[number].size for number in group)
        repeats = len(group) > 1 or first.loop is not None
        is_free = repeats and arch.is_a5 and (len(group) > 1 or not _is_answered(first, crossings))
        slots = 1 if not repeats else 2 if arch.is_a5 and (is_free or not may_lead) else 4
        plans.append(FifoPlan(first.sender, size, slots, is_free, group))
    for sender, space in _RECEIVED_IN.items() if arch.is_a5 else ():
        room = arch.memories[space].capacity * (1 if is_split and sender is Core.CUBE else 0.5)
        while sum(each.size * each.slots for each in plans if each.sender is sender) > room:
            deep = [each for each in plans if each.sender is sender and each.slots > 1]
            if not deep:
                break
            cut = max(deep, key=lambda each: (each.slots, each.size))
            has_credits = cut.has_credits or cut.slots == 2
            plans[plans.index(cut)] = cut._replace(slots=cut.slots // 2, has_credits=has_credits)
    return plans
