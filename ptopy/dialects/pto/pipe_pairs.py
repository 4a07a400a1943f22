"""Which inits are the ends of one FIFO."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TypeVar

from ptopy.dialects.builtin import Module
from ptopy.dialects.pto.fifo import C2V, V2C, PipeInit
from ptopy.dialects.pto.reservations import reservation_behind
from ptopy.dialects.pto.sections import running_core
from ptopy.ir import parent_of
from ptopy.target import Core

InitT = TypeVar("InitT", bound=PipeInit)


def is_global_only(init: PipeInit) -> bool:
    return init.consumer_buffer(C2V) is None and init.consumer_buffer(V2C) is None


def group_ends(inits: Sequence[InitT]) -> list[list[InitT]]:
    """One list for each FIFO, in the order of `inits`. An init that nothing links stands alone.

    Ends share a reservation. Those with no local buffer share an id and a `dir_mask` instead: inside
    their module if it has an end on each core, and otherwise across the container.
    """
    cores: dict[Hashable, set[Core | None]] = {}
    for init in filter(is_global_only, inits):
        cores.setdefault(_id_in_module(init), set()).add(running_core(init))

    groups = {init: [init] for init in inits}
    first_with: dict[Hashable, InitT] = {}
    for init in inits:
        for key in _keys(init, cores):
            ours, theirs = groups[init], groups[first_with.setdefault(key, init)]
            if ours is not theirs:
                theirs += ours
                groups.update(dict.fromkeys(ours, theirs))
    return list({id(group): group for group in groups.values()}.values())


def _id_in_module(init: PipeInit) -> Hashable:
    return parent_of(init, Module), init.pipe_id, init.dir_mask


def _keys(init: PipeInit, cores: dict[Hashable, set[Core | None]]) -> list[Hashable]:
    if not is_global_only(init):
        found = ((reservation_behind(init.consumer_buffer(way)), way) for way in (C2V, V2C))
        return [key for key in found if key[0] is not None]
    if init.pipe_id is None:
        return []
    local = _id_in_module(init)
    return [local if cores[local] >= set(Core) else (init.pipe_id, init.dir_mask)]


def is_linkable(init: PipeInit) -> bool:
    """Whether it says where its other end can be found."""
    if is_global_only(init):
        return init.pipe_id is not None
    return any(reservation_behind(init.consumer_buffer(way)) for way in (C2V, V2C))
