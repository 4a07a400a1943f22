"""Copies between tiles that could be one tile."""

from collections.abc import Iterator

from ptopy.dialects.pto.moves import TMovOp
from ptopy.dialects.pto.tiles import PLANNED
from ptopy.dialects.utils.editing import erase
from ptopy.passes.optimize.storage.body import Use
from ptopy.passes.optimize.storage.layout import Layout
from ptopy.passes.optimize.storage.outline import Outline
from ptopy.passes.optimize.storage.shapes import is_plain_copy
from ptopy.passes.optimize.storage.webs import Web, Webs
from ptopy.passes.optimize.trial import Optimization, Remarks, Trial


class ForwardMoves(Optimization):
    """Remove a tmov whose source and destination can be the same bytes."""

    name = "pto-forward-moves"

    def improve(self, trial: Trial) -> None:
        if any(_needless(trial.webs)):
            trial.attempt(_forward)


def _forward(webs: Webs) -> Remarks | None:
    copies = list(_needless(webs))
    for use in (use for copy in copies for each in copy for use in webs.of[each].uses):
        assert use.root is not None
        use.root.attributes.pop(PLANNED, None)  # data now enters it by way of another tile
    if not Layout(webs, copies=copies).apply({source.value.type.space: 1 for source, _ in copies}):
        return None
    for source, _ in copies:
        erase(source.op)
    return [(source.op, "is removed: its source and destination are now one tile") for source, _ in copies]


def _needless(webs: Webs) -> Iterator[tuple[Use, Use]]:
    moves = [
        op for op in webs.body.steps if isinstance(op, TMovOp) and op.src is not op.dst and is_plain_copy(op)
    ]
    outline, taken = Outline(webs.body) if moves else None, set[Web]()
    for op in moves:
        source, result = webs.body.steps[op].uses
        origin, copy = webs.of.get(source), webs.of.get(result)
        if not (outline and origin and copy) or origin is copy or origin.is_pinned or copy.is_pinned:
            continue
        is_exact = all(map(_is_whole, (source, result), (origin, copy)))
        if is_exact and taken.isdisjoint((origin, copy)) and _can_be_one(op, origin, copy, outline):
            taken.update((origin, copy))
            yield source, result


def _is_whole(use: Use, web: Web) -> bool:
    """The move covers all of the web."""
    return use.start == web.low and web.high - web.low == use.value.type.size


def _can_be_one(move: TMovOp, origin: Web, copy: Web, outline: Outline) -> bool:
    """While both are live, nothing but the move writes either, and the origin is never made over the copy."""
    at = outline.spans[move][0]
    born, dead = outline.lifetime([use.op for use in origin.uses], origin.carried)
    first, last = outline.lifetime([use.op for use in copy.uses], copy.carried)
    writes = [outline.spans[use.op][0] for use in (*origin.uses, *copy.uses) if use.may_write]
    if first == at:  # the copy is another name for the origin
        return not any(at < each <= last for each in writes)
    assert move.parent is not None
    start, end = outline.spans[move.parent.first_op or move][0], outline.spans[move.parent.last_op or move][1]
    is_unused = not any(born <= outline.spans[use.op][0] < at for use in copy.uses)
    return start <= born and dead <= end and is_unused and not any(at < each <= dead for each in writes)
