"""Checks that the ends of each FIFO fit together, and gives each FIFO flags of its own."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import Region

from ptopy.dialects.func import Call, Func, definition_of, ops_of, owner, reachable
from ptopy.dialects.pto.fifo import DIRECTION_NAMES
from ptopy.dialects.pto.pipe_pairs import group_ends, is_global_only, is_linkable
from ptopy.dialects.pto.pipes import InternalInit
from ptopy.dialects.pto.sections import Section, running_core
from ptopy.ir import Op
from ptopy.passes.base import PassContext
from ptopy.passes.pipes.cautions import cautions
from ptopy.target import CROSS_CORE_IDS

Ends = Sequence[InternalInit]


def settle_fifos(ops: Sequence[Op], ctx: PassContext) -> None:
    inits = sorted((op for op in ops if isinstance(op, InternalInit)), key=lambda op: op.gm_ring is not None)
    fifos = sorted(group_ends(inits), key=_rank)
    for ends in fifos:
        _check_ends(ends)
    flags = _Flags(inits, several=len(fifos) > 1)
    stated = [_stated_base(ends) for ends in fifos]
    # Stated bases go first, so that no automatic one takes their place.
    for ends, base in zip(fifos, stated, strict=True):
        if base is not None:
            flags.claim(ends, base)
    for ends, base in zip(fifos, stated, strict=True):
        if base is None:
            flags.claim(ends, flags.lowest_free(ends))
    for ends in fifos:
        for op, message in cautions(ends):
            ctx.warn(op, message)


def _rank(ends: Ends) -> tuple[int, ...]:
    """By id, so that two ends that are compiled apart still agree."""
    ids = [init.pipe_id for init in ends if init.pipe_id is not None]
    return (0, min(ids), ends[0].dir_mask) if ids else (1,)


def _shape(init: InternalInit) -> str:
    kind = "direct" if init.gm_ring is None else "through GM"
    return (
        f"{DIRECTION_NAMES[init.dir_mask]} {kind}, {init.depth} slots of {init.slot_size} bytes, "
        f"{init.local_depth} of them local"
    )


def _check_ends(ends: Ends) -> None:
    first = ends[0]
    if not is_linkable(first):
        if first.flag_base is None:
            raise first.error(
                "requires local_addr to come from pto.reserve_buffer or pto.import_reserved_buffer",
                "that is how its other end is found; or else give both ends the same flag_base",
            )
        return
    if not is_global_only(first) and not _is_pair(ends):
        problem = first.error(
            f"requires a complete compatible peer init pair, one end on each core, but found {len(ends)} "
            "on its reserved buffer"
        )
        for other in ends[1:]:
            problem.note("another is here", other.where)
        raise problem
    for other in ends[1:]:
        if _shape(other) != _shape(first):
            problem = other.error(
                f"must agree on direction and pipe shape with its peer, but is {_shape(other)}"
            )
            raise problem.note(f"the peer is {_shape(first)}", first.where)


def _is_pair(ends: Ends) -> bool:
    if len(ends) != 2:
        return False
    one, other = map(running_core, ends)
    return owner(ends[0]) is not owner(ends[1]) if None in (one, other) else one is not other


def _stated_base(ends: Ends) -> int | None:
    stating = [init for init in ends if init.flag_base is not None]
    for other in stating[1:]:
        if other.flag_base != stating[0].flag_base:
            problem = other.error(f"has a conflicting flag_base, {other.flag_base}: both ends need the same")
            raise problem.note(f"its peer has {stating[0].flag_base}", stating[0].where)
    return stating[0].flag_base if stating else None


class _Flags:
    """The flags taken so far. A function shares them with the functions that it calls."""

    def __init__(self, inits: Ends, *, several: bool) -> None:
        self.claims: dict[Func, list[tuple[InternalInit, range]]] = {owner(init): [] for init in inits}
        self.related = {function: [function] for function in self.claims}
        for function in self.claims if several else ():
            for callee in _reached_from(function):
                if callee in self.related and callee is not function:
                    self.related[function].append(callee)
                    self.related[callee].append(function)

    def _near(self, init: InternalInit) -> list[tuple[InternalInit, range]]:
        return [claim for function in self.related[owner(init)] for claim in self.claims[function]]

    def lowest_free(self, ends: Ends) -> int:
        count = ends[0].flag_count
        taken = {flag for init in ends for _, flags in self._near(init) for flag in flags}
        for base in range(0, CROSS_CORE_IDS - count + 1, 2):
            if taken.isdisjoint(range(base, base + count)):
                return base
        raise ends[0].error(
            f"needs {count} more flags, but the FIFOs of a function must fit within "
            f"{CROSS_CORE_IDS} hardware flag ids and {len(taken)} are taken"
        )

    def claim(self, ends: Ends, base: int) -> None:
        wanted = range(base, base + ends[0].flag_count)
        for init in ends:
            for other, flags in self._near(init):
                if set(flags) & set(wanted) and _open_together(init, other):
                    problem = init.error(
                        f"has a conflicting flag_base: it needs flags {base} to {wanted[-1]}"
                    )
                    raise problem.note(f"this FIFO has flags {flags[0]} to {flags[-1]}", other.where)
        for init in ends:
            init.flag_base = base
            self.claims[owner(init)].append((init, wanted))


def _open_together(one: Op, other: Op) -> bool:
    """An end lasts to the end of its region, and only on the core that runs it."""
    if len({running_core(one), running_core(other)} - {None}) > 1:
        return False
    if owner(one) is not owner(other):
        return True
    return any(_scope(a).is_ancestor(b) for a, b in ((one, other), (other, one)))


def _scope(op: Op) -> Region:
    """A section is not a scope in the C++."""
    while isinstance(op.enclosing, Section):
        op = op.enclosing
    region = op.parent_region()
    assert region is not None
    return region


def _reached_from(function: Func) -> list[Func]:
    return reachable(function, lambda each: (definition_of(call.target()) for call in ops_of(each, Call)))
