"""What the two ends of a FIFO with an `acc_push_epilogue` must agree on."""

from collections.abc import Sequence
from typing import Any

from ptopy.diagnostics import either
from ptopy.dialects.pto.epilogue import LAYOUTS, AccPushEpilogueAttr
from ptopy.dialects.pto.fifo import C2V, PipeInit
from ptopy.dialects.pto.pipe_pairs import group_ends
from ptopy.dialects.pto.reservations import reservation_behind
from ptopy.dialects.pto.sections import running_core
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.utils.attributes import scalar_type
from ptopy.dialects.utils.locations import place_of
from ptopy.dialects.utils.traversal import walk
from ptopy.target import Core


def check_frontend_end(init: PipeInit) -> None:
    if reservation_behind(init.consumer_buffer(C2V)) is None:
        raise init.error(
            "expects 'c2v_consumer_buf' to come from pto.reserve_buffer or pto.import_reserved_buffer",
            "that is how the other end of a FIFO with 'acc_push_epilogue' is found",
        )
    root: Any = init.get_toplevel_object()
    inits = [op for op in walk(root) if isinstance(op, PipeInit)]
    check_end(init, next(ends for ends in group_ends(inits) if init in ends))


def check_end(init: PipeInit, ends: Sequence[PipeInit]) -> None:
    """`ends` includes `init`. The consumer answers for the type of the entries."""
    epilogue = init.acc_push_epilogue
    if epilogue is None:
        return
    for other in ends:
        if other.acc_push_epilogue is not epilogue:
            theirs = other.acc_push_epilogue or "none"
            problem = init.error(f"expects the other end to have the same {epilogue}, but it has {theirs}")
            raise problem.note("the other end is here", place_of(other))
    if running_core(init) is Core.VECTOR:
        _check_consumer(init, epilogue, ends)


def handed_over(ends: Sequence[PipeInit], *, pushed: bool) -> list[Any]:
    """The distinct types that these ends push, or pop."""
    steps = (op for end in ends for op in end.transfers() if op.HANDS_OVER and pushed == op.PRODUCES)
    return list(dict.fromkeys(op.payload.type for op in steps if op.payload is not None))


def _check_consumer(init: PipeInit, epilogue: AccPushEpilogueAttr, ends: Sequence[PipeInit]) -> None:
    popped = handed_over([init], pushed=False)
    if not popped:
        raise init.error("expects at least one pop, whose type says what 'acc_push_epilogue' produces")
    tile, *others = popped
    if others:
        raise init.error(f"expects all its pops to have the same tile type, got {tile} and {others[0]}")
    if not isinstance(tile, TileBufType):
        raise init.error(f"expects its pops to give a tile, got {tile}")
    targets = epilogue.targets
    if epilogue.quant == "no_convert":
        for source in handed_over(ends, pushed=True):
            if source.dtype.removeprefix("s") != tile.dtype.removeprefix("s"):
                targets = [source.dtype]
    if tile.dtype not in targets:
        raise init.error(f"expects {either(targets)} elements for quant = {epilogue.quant}, got {tile.dtype}")
    if (tile.blayout, tile.slayout) != (wanted := LAYOUTS[epilogue.layout]):
        raise init.error(
            f"expects blayout={wanted[0]}, slayout={wanted[1]} for layout = {epilogue.layout}, got {tile}"
        )
    for end in ends:
        if end.slot_size.value.data < tile.size:
            problem = init.error(
                f"expects slot_size to hold the popped tile, {tile.size} bytes, at both ends"
            )
            raise problem.note(f"it is {end.slot_size.value.data} here", place_of(end))


def popped_element(ends: Sequence[PipeInit]) -> Any:
    """The element type that the FIFO delivers; None if neither a pop nor the mode settles it."""
    for tile in handed_over(ends, pushed=False):
        return tile.element
    epilogue = ends[0].acc_push_epilogue
    return scalar_type(epilogue.targets[0]) if epilogue and len(epilogue.targets) == 1 else None
