"""Which inits are the ends of one FIFO."""

from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

from xdsl.dialects.builtin import ModuleOp

from ptopy.dialects.pto.fifo import C2V, V2C, PipeInit
from ptopy.dialects.pto.reservations import reservation_behind
from ptopy.dialects.pto.sections import running_core
from ptopy.dialects.utils.traversal import parent_of
from ptopy.target import Core

InitT = TypeVar("InitT", bound=PipeInit)


def is_global_only(init: PipeInit) -> bool:
    return init.consumer_buffer(C2V) is None and init.consumer_buffer(V2C) is None


def group_ends(inits: Sequence[InitT]) -> list[list[InitT]]:
    """One list for each FIFO, in the order of `inits`. An init that nothing links stands alone.

    Ends share a reservation. Those with no local buffer share an id and a `dir_mask` instead: inside
    their module if it has an end on each core, and otherwise across the container.
    """
    keys = _keys_by_id([init for init in inits if is_global_only(init) and init.pipe_id is not None])
    groups = {init: [init] for init in inits}
    first_with: dict[Hashable, InitT] = {}
    for init in inits:
        for key in [keys[init]] if init in keys else _reservations(init):
            ours, theirs = groups[init], groups[first_with.setdefault(key, init)]
            if ours is not theirs:
                theirs += ours
                groups.update(dict.fromkeys(ours, theirs))
    return list({id(group): group for group in groups.values()}.values())


def _keys_by_id(inits: Sequence[PipeInit]) -> dict[PipeInit, Hashable]:
    keys: dict[PipeInit, Hashable] = {init: (parent_of(init, ModuleOp), *_id(init)) for init in inits}
    unpaired = [init for ends in _grouped(inits, keys.get) if not _has_both_cores(ends) for init in ends]
    for ends in _grouped(unpaired, _id):
        # Children may hold the halves of several kernels, which all number their FIFOs from 0.
        alike = _grouped(ends, _shape) if len(ends) > 2 else [ends]
        for fifo in alike if all(map(_has_both_cores, alike)) else [ends]:
            if len({running_core(init) for init in fifo}) > 1 or running_core(fifo[0]) is None:
                keys.update(dict.fromkeys(fifo, fifo[0]))
    return keys


def _grouped(inits: Sequence[PipeInit], key: Callable[[PipeInit], Hashable]) -> list[list[PipeInit]]:
    groups: dict[Hashable, list[PipeInit]] = {}
    for init in inits:
        groups.setdefault(key(init), []).append(init)
    return list(groups.values())


def _id(init: PipeInit) -> tuple[int | None, int]:
    return init.pipe_id, init.dir_mask.value.data


def _shape(init: PipeInit) -> Hashable:
    return (
        init.slot_size.value.data,
        init.depth,
        bool(init.nosplit) or any(op.split.value.data == 0 for op in init.transfers()),
    )


def _has_both_cores(ends: Sequence[PipeInit]) -> bool:
    return {running_core(init) for init in ends} >= set(Core)


def _reservations(init: PipeInit) -> list[Hashable]:
    found = ((reservation_behind(init.consumer_buffer(way)), way) for way in (C2V, V2C))
    return [key for key in found if key[0] is not None]


def is_linkable(init: PipeInit) -> bool:
    """Whether it says where its other end can be found."""
    if is_global_only(init):
        return init.pipe_id is not None
    return any(reservation_behind(init.consumer_buffer(way)) for way in (C2V, V2C))
