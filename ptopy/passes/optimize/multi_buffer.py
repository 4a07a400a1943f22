"""Several slots for the tiles that a loop passes from one pipe to another."""

from collections import Counter
from collections.abc import Callable, Collection, Container, Iterator, Mapping
from functools import partial

from xdsl.dialects.scf import ForOp

from ptopy.diagnostics import counted
from ptopy.passes.optimize.separate import GROUPS
from ptopy.passes.optimize.storage.layout import Layout
from ptopy.passes.optimize.storage.webs import Webs
from ptopy.passes.optimize.trial import Optimization, Remarks, Times, Trial, gains
from ptopy.target import Space

_MOST_SLOTS = 4
_GAIN_FOR_A_SLOT = 0.03  # beyond the second


class MultiBuffer(Optimization):
    """Give a loop's tiles two or more slots, so that one trip's loads and stores overlap another's work."""

    name = "pto-multi-buffer"

    def improve(self, trial: Trial) -> None:
        webs, layout = trial.webs, Layout(trial.webs)
        bundles = {space: layout.bundles(space) for spaces in GROUPS for space in spaces}
        wanting = {
            (space, loop) for space in bundles for each in bundles[space] if (loop := layout.loop_of(each))
        }
        chosen: dict[Space, int] = {}
        best = None
        for spaces in (each for each in GROUPS if any(space in each for space, _ in wanting)):
            for slots in range(1, _MOST_SLOTS + 1):
                choice = chosen | dict.fromkeys(spaces, slots)
                times = trial.times(partial(with_slots, choice))
                if gains(times, best or trial.now, *[_GAIN_FOR_A_SLOT] * (slots > 2)):
                    chosen, best = choice, times
                elif slots > 1:
                    break
        layout.place(dict.fromkeys(chosen or sorted(space for space, _ in wanting), 2))
        obstacles = list(_obstacles(webs, layout, chosen, {loop for _, loop in wanting}))
        if chosen:
            trial.keep(partial(with_slots, chosen), best)
        trial.remark([(loop, f"keeps one slot for each tile: {reason}") for loop, reason in obstacles])


def with_slots(slots: Mapping[Space, int], webs: Webs) -> Remarks | None:
    layout = Layout(webs)
    return slot_remarks(layout) if layout.apply(slots) else None


def fastest(trial: Trial, change: Callable[[int, Webs], Remarks | None]) -> Times | None:
    """The times of a change that takes a number of slots, with few or with many."""
    found = (trial.times(partial(change, slots)) for slots in (2, _MOST_SLOTS))
    return min(filter(None, found), key=sum, default=None)


def best_with_slots(trial: Trial, spaces: Collection[Space]) -> Times:
    """What an earlier pass has to beat."""
    slotted = fastest(trial, lambda slots, webs: with_slots(dict.fromkeys(spaces, slots), webs))
    return min(trial.now, slotted or trial.now, key=sum)


def slot_remarks(layout: Layout) -> Remarks:
    counts = Counter((each.ring, each.space) for each in layout.given if each.ring)
    return [
        (ring.loop, f"has {ring.slots} slots for {counted(count, 'tile')} in {space}")
        for (ring, space), count in counts.items()
    ]


def _obstacles(
    webs: Webs, layout: Layout, chosen: Mapping[Space, int], wanting: Container[ForOp]
) -> Iterator[tuple[ForOp, str]]:
    """For each loop with tile ops that gets no slots."""
    served = {each.ring.loop for each in layout.given if each.ring and chosen.get(each.space, 1) > 1}
    crowded = {layout.loop_of(each): each.space for each in layout.denied}
    for loop in webs.body.ops:
        if not isinstance(loop, ForOp) or loop in served or not (used := webs.under(loop)):
            continue
        if loop in crowded:
            yield loop, f"{crowded[loop]} has no room for a second"
        elif loop in wanting:
            yield loop, "more would not make it faster"
        elif layout.outline.trips(loop) == 1:
            yield loop, "it runs once at most"
        elif any(web.is_pinned for web in used):
            yield loop, "its tiles are read before they are written, or others know their addresses"
        else:
            yield loop, "none of its own is filled anew in each trip and handed to another pipe"
