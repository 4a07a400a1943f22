"""Checks that the ends of each FIFO fit together, and gives each FIFO flags of its own."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, Region

from ptopy.analysis.integers import Integers
from ptopy.dialects.pto.cross_core import CrossCoreOp
from ptopy.dialects.pto.fifo import DIRECTION_NAMES
from ptopy.dialects.pto.functions import callees_of, functions_in, owner, reachable
from ptopy.dialects.pto.pipe_pairs import group_ends, is_global_only, is_linkable
from ptopy.dialects.pto.pipes import InternalInit
from ptopy.dialects.pto.sections import Section, running_core
from ptopy.dialects.pto.syncall import SyncAllOp
from ptopy.dialects.utils.locations import place_of
from ptopy.dialects.utils.properties import INT32, unwrap
from ptopy.passes.base import PassContext
from ptopy.passes.fifos.turns import out_of_turn
from ptopy.target import CROSS_CORE_IDS, SYNC_ALL_IDS

Ends = Sequence[InternalInit]


def settle_fifos(ops: Sequence[Operation], signals: Sequence[Operation], ctx: PassContext) -> None:
    """`signals` are the ops that use cross-core flags by hand."""
    inits = sorted((op for op in ops if isinstance(op, InternalInit)), key=lambda op: op.gm_ring is not None)
    fifos = sorted(group_ends(inits), key=_rank)
    for ends in fifos:
        _check_ends(ends)
    flags = _Flags(fifos, signals)
    stated = [_stated_base(ends) for ends in fifos]
    # Stated bases go first, so that no automatic one takes their place.
    for ends, base in zip(fifos, stated, strict=True):
        if base is not None:
            flags.claim(ends, base)
    for ends, base in zip(fifos, stated, strict=True):
        if base is None:
            flags.claim(ends, flags.lowest_free(ends, ctx))


def _rank(ends: Ends) -> tuple[int, ...]:
    """By id, so that two ends that are compiled apart still agree."""
    ids = [init.pipe_id for init in ends if init.pipe_id is not None]
    return (0, min(ids), ends[0].dir_mask.value.data) if ids else (1,)


def _shape(init: InternalInit) -> str:
    kind = "direct" if init.gm_ring is None else "through GM"
    return (
        f"{DIRECTION_NAMES[init.dir_mask.value.data]} {kind}, "
        f"{init.depth} slots of {init.slot_size.value.data} bytes, "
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
            problem.note("another is here", place_of(other))
        raise problem
    for other in ends[1:]:
        if _shape(other) != _shape(first):
            problem = other.error(
                f"must agree on direction and pipe shape with its peer, but is {_shape(other)}"
            )
            raise problem.note(f"the peer is {_shape(first)}", place_of(first))


def _is_pair(ends: Ends) -> bool:
    if len(ends) != 2:
        return False
    one, other = map(running_core, ends)
    return owner(ends[0]) is not owner(ends[1]) if None in (one, other) else one is not other


def _stated_base(ends: Ends) -> int | None:
    stating = [init for init in ends if init.flag_base is not None]
    for other in stating[1:]:
        if unwrap(other.flag_base) != unwrap(stating[0].flag_base):
            problem = other.error(
                f"has a conflicting flag_base, {unwrap(other.flag_base)}: both ends need the same"
            )
            raise problem.note(f"its peer has {unwrap(stating[0].flag_base)}", place_of(stating[0]))
    return unwrap(stating[0].flag_base) if stating else None


class _Flags:
    """The flags taken so far. A function shares them with its callees, and with siblings out of turn."""

    def __init__(self, fifos: Sequence[Ends], signals: Sequence[Any]) -> None:
        inits, several = [init for ends in fifos for init in ends], len(fifos) > 1
        self.claims: dict[FuncOp, list[tuple[InternalInit, range]]] = {owner(op): [] for op in inits}
        self.by_hand = _ids_by_hand(signals)
        self.related = {function: [function] for function in self.claims}
        for function in self.claims if several else ():
            for callee in reachable(function, callees_of):
                if callee in self.related and callee is not function:
                    self.related[function].append(callee)
                    self.related[callee].append(function)
        for one, other in out_of_turn(fifos) if several else ():
            self.related[owner(one)].append(owner(other))
            self.related[owner(other)].append(owner(one))

    def _near(self, init: InternalInit) -> list[tuple[InternalInit, range]]:
        return [claim for function in self.related[owner(init)] for claim in self.claims[function]]

    def lowest_free(self, ends: Ends, ctx: PassContext) -> int:
        count = ends[0].flag_count
        taken = {flag for init in ends for _, flags in self._near(init) for flag in flags}
        runs = (range(base, base + count) for base in range(0, CROSS_CORE_IDS - count + 1, 2))
        if not (free := [run for run in runs if taken.isdisjoint(run)]):
            raise ends[0].error(
                f"needs {count} more flags, but the FIFOs of a function must fit within "
                f"{CROSS_CORE_IDS} hardware flag ids and {len(taken)} are taken"
            )
        by_hand = {id_ for init in ends for id_ in self.by_hand[owner(init)]}
        # An end that is compiled alone must choose as its peer does, which may see other flags.
        for run in free if len(ends) > 1 else free[:1]:
            if by_hand.isdisjoint(run):
                return run.start
        ctx.warn(ends[0], f"takes flags {free[0][0]} to {free[0][-1]}, which hand-written sync also uses")
        return free[0].start

    def claim(self, ends: Ends, base: int) -> None:
        wanted = range(base, base + ends[0].flag_count)
        for init in ends:
            for other, flags in self._near(init):
                if set(flags) & set(wanted) and _open_together(init, other):
                    problem = init.error(
                        f"has a conflicting flag_base: it needs flags {base} to {wanted[-1]}"
                    )
                    raise problem.note(f"this FIFO has flags {flags[0]} to {flags[-1]}", place_of(other))
        for init in ends:
            init.flag_base = INT32.wrap(base)
            self.claims[owner(init)].append((init, wanted))


def _ids_by_hand(signals: Sequence[Any]) -> defaultdict[FuncOp, set[int]]:
    """For each function, those of every kernel that it is part of: a set may wait through a whole FIFO."""
    own: defaultdict[FuncOp, set[int]] = defaultdict(set)
    for op in signals:
        own[owner(op)].update(id_ % CROSS_CORE_IDS for id_ in _ids_of(op))
    found: defaultdict[FuncOp, set[int]] = defaultdict(set)
    functions = functions_in(signals[0].get_toplevel_object()) if signals else []
    called = {callee for function in functions for callee in callees_of(function)}
    for kernel in (reachable(function, callees_of) for function in functions if function not in called):
        ids = set[int]().union(*(own[function] for function in kernel))
        for function in kernel:
            found[function] |= ids
    return found


def _ids_of(signal: CrossCoreOp | SyncAllOp) -> range:
    """Empty for an id that is computed, if nothing bounds it."""
    if isinstance(signal, SyncAllOp):
        return SYNC_ALL_IDS if signal.mode.data == "hard" else range(0)
    if (known := unwrap(signal.event_id)) is not None:
        return range(known, known + 1)
    assert signal.event_id_dyn is not None
    id_ = Integers().linear(signal.event_id_dyn)
    return range(id_.low, id_.high + 1) if id_.low >= 0 and id_.high < 2 * CROSS_CORE_IDS else range(0)


def _open_together(one: Operation, other: Operation) -> bool:
    """An end lasts to the end of its region, and only on the core that runs it."""
    if len({running_core(one), running_core(other)} - {None}) > 1:
        return False
    if owner(one) is not owner(other):
        return True
    return any(_scope(a).is_ancestor(b) for a, b in ((one, other), (other, one)))


def _scope(op: Operation) -> Region:
    """A section is not a scope in the C++."""
    while isinstance(parent := op.parent_op(), Section):
        op = parent
    region = op.parent_region()
    assert region is not None
    return region
