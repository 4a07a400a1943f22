"""Tiles that share bytes for no reason but that someone put them there."""

from functools import partial
from itertools import pairwise

from ptopy.passes.optimize.storage.layout import Layout
from ptopy.passes.optimize.storage.webs import Webs
from ptopy.passes.optimize.trial import Optimization, Remarks, Trial
from ptopy.target import Space

# Memories that are changed together: a product waits for both its factors.
GROUPS = ((Space.VEC,), (Space.MAT,), (Space.LEFT, Space.RIGHT), (Space.ACC,))


class SeparateTiles(Optimization):
    """Place tiles again, so that no pipe waits for bytes that it shares with another by chance."""

    name = "pto-separate-tiles"

    def improve(self, trial: Trial) -> None:
        for spaces in GROUPS:
            if any(_has_sharing(trial.webs, space) for space in spaces):
                trial.attempt(partial(_separate, spaces))


def _has_sharing(webs: Webs, space: Space) -> bool:
    spans = sorted((web.low, web.high, web.is_pinned) for web in webs.all if web.space is space)
    return not all(span[2] for span in spans) and any(one[1] > other[0] for one, other in pairwise(spans))


def _separate(spaces: tuple[Space, ...], webs: Webs) -> Remarks | None:
    if not Layout(webs).apply(dict.fromkeys(spaces, 1)):
        return None
    return [(webs.body.function, f"has its tiles in {' and '.join(spaces)} placed again")]
