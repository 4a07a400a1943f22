"""Plans each function, callees first, and tries ever tighter plans for each of its memories."""

from collections.abc import Container, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from operator import attrgetter

from xdsl.dialects.builtin import ModuleOp, UnitAttr
from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Operation

from ptopy.analysis.integers import Integers
from ptopy.analysis.live_ranges import READS, WRITES
from ptopy.analysis.liveness import Liveness
from ptopy.dialects.pto.base import TileOp
from ptopy.dialects.pto.functions import callee_of, callees_of, definition_of, functions_in, owner, reachable
from ptopy.dialects.pto.reservations import ReserveBufferOp
from ptopy.dialects.pto.threads import thread_functions
from ptopy.dialects.pto.tiles import PLANNED, Allocation, AllocTileOp
from ptopy.dialects.pto.types import BufferType
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.traversal import walk
from ptopy.passes.base import PassContext
from ptopy.passes.memory.accumulators import joinable_tiles
from ptopy.passes.memory.buffers import Buffer, absorb, live_together, side_by_side
from ptopy.passes.memory.carried_tiles import warn_of_overwritten_carries, warn_of_overwritten_results
from ptopy.passes.memory.inventory import Claim, Inventory, claims_of, crowded_spaces, raw_pointer_claims
from ptopy.passes.memory.overflow import overflow_error
from ptopy.passes.memory.placement import place
from ptopy.target import Space

_UNORDERED = "nothing orders them: pass --enable-insert-sync, or give the addresses"


def plan_module(module: ModuleOp, ctx: PassContext) -> None:
    callees = {function: callees_of(function) for function in functions_in(module)}
    callers: dict[FuncOp, list[FuncOp]] = {}
    for function, targets in callees.items():
        for callee in targets:
            callers.setdefault(callee, []).append(function)
    apart = _kept_apart(callees, callers, ctx)
    footprints: dict[FuncOp, Sequence[Claim]] = {}
    returning: dict[FuncOp, Sequence[Claim]] = {}  # the footprints of those that return a tile
    on_threads = thread_functions(list(callees)) if ctx.options.level == 3 else ()
    of_threads = [
        claim
        for f in callees
        if f in on_threads
        for op in walk(f)
        for claim in raw_pointer_claims(op, arch_of(f))
    ]
    for function in _callees_first(callees):
        foreign = [*_foreign_claims(function, callers), *of_threads] if ctx.options.level == 3 else []
        is_called, returns_tile = (
            function in callers,
            bool(_local_spaces(function.function_type.outputs.data)),
        )
        if is_called:
            foreign += _lasting(footprints if returns_tile else returning)
            foreign += _lasting(
                {each: footprints[each] for each in apart.get(function, ()) if each in footprints}
            )
        inventory = Inventory(function, arch_of(function), footprints, foreign)
        _Planner(function, inventory, ctx, tight=is_called).plan()
        if any(_local_spaces(callee.function_type.outputs.data) for callee in callees[function]):
            warn_of_overwritten_results(function, ctx)
        if inventory.arch.is_a5 and len(callees[function]) > 1:
            _warn_of_early_pushes(inventory.claims, ctx)
        if is_called:
            distinct = {(claim.space, claim.span, claim.lasting): claim for claim in inventory.claims}
            footprints[function] = list(distinct.values())
            if returns_tile:
                returning[function] = footprints[function]


def _kept_apart(
    callees: dict[FuncOp, list[FuncOp]], callers: Container[FuncOp], ctx: PassContext
) -> dict[FuncOp, list[FuncOp]]:
    """The callees of a kernel share bytes only if sync will order them, or if there is no other way.

    Nothing orders a push on A5, which may arrive while another callee runs.
    """
    apart: dict[FuncOp, list[FuncOp]] = {}
    for kernel in (function for function in callees if function not in callers and callees[function]):
        members = reachable(kernel, lambda each: callees.get(each, ()))
        wanted = [op for each in members for op in walk(each) if isinstance(op, Allocation | ReserveBufferOp)]
        arch, is_ordered = arch_of(kernel), ctx.options.sync != "none"
        if is_ordered and not (arch.is_a5 and any(isinstance(op, ReserveBufferOp) for op in wanted)):
            continue
        if not (crowded := crowded_spaces(wanted, arch)):
            for member in members:
                apart.setdefault(member, []).extend(members)
        elif not is_ordered and ctx.options.level != 3 and len({owner(op) for op in wanted} - {kernel}) > 1:
            ctx.warn(kernel, f"calls functions that may share bytes of {crowded[0]}, and {_UNORDERED}")
    return apart


def _callees_first(callees: dict[FuncOp, list[FuncOp]]) -> Iterator[FuncOp]:
    """A cycle of calls is cut anywhere: the printer refuses it later."""
    seen: set[FuncOp] = set()
    stack = [(function, False) for function in reversed(callees)]
    while stack:
        function, is_ready = stack.pop()
        if is_ready:
            yield function
        elif function in callees and function not in seen:
            seen.add(function)
            stack += [(function, True), *((callee, False) for callee in callees[function])]


def _lasting(footprints: dict[FuncOp, Sequence[Claim]]) -> Iterator[Claim]:
    """A callee that returns a tile leaves it in its own bytes, so no other callee may use them."""
    for claims in footprints.values():
        yield from (Claim(claim.op, claim.space, claim.span, lasting=True) for claim in claims)


def _warn_of_early_pushes(claims: Sequence[Claim], ctx: PassContext) -> None:
    """On A5 the other core fills a reservation when it likes, so also while another callee runs."""
    callees = {claim: definition_of(callee_of(claim.op)) for claim in claims if isinstance(claim.op, CallOp)}
    for reserved in filter(attrgetter("lasting"), callees):
        for claim, callee in callees.items():
            overlaps = claim.span[0] < reserved.span[1] and reserved.span[0] < claim.span[1]
            if overlaps and claim.space is reserved.space and callee is not callees[reserved]:
                ctx.warn(
                    claim.op,
                    f"uses bytes of {claim.space} that @{callees[reserved].sym_name.data} reserves, "
                    "where a push may arrive at any time: reserve them in the caller",
                )
                return


def _local_spaces(types: Sequence[object]) -> list[Space]:
    return [type_.space for type_ in types if isinstance(type_, BufferType) and type_.space is not Space.GM]


def _foreign_claims(function: FuncOp, callers: dict[FuncOp, list[FuncOp]]) -> Iterator[Claim]:
    """Where the input owns the addresses: the bytes that callers and raw pointers may be using."""
    arch, integers = arch_of(function), Integers()
    for caller in reachable(function, lambda each: callers.get(each, ())):
        for space in () if caller in callers else _local_spaces(caller.function_type.inputs.data):
            yield Claim(caller, space, (0, arch.memories[space].capacity), lasting=True)
        for op in walk(caller):
            yield from raw_pointer_claims(op, arch)
            if caller is not function:
                yield from (Claim(op, c.space, c.span, lasting=True) for c in claims_of(op, arch, integers))


class _Planner:
    """A called function gets a `tight` plan, which leaves its callers the most room."""

    def __init__(self, function: FuncOp, inventory: Inventory, ctx: PassContext, *, tight: bool) -> None:
        self.function = function
        self.inventory = inventory
        self.ctx = ctx
        self.tight = tight
        self.joined: dict[int, int] = {}  # a unit that takes the address of another

    def plan(self) -> None:
        addresses: dict[int, int] = {}
        if self.inventory.sums and self.inventory.unplaced:
            self._join_accumulators()
        for space in self.inventory.wanted_spaces():
            units = [unit for unit in self.inventory.units_in(space) if unit not in self.joined]
            addresses.update(zip(units, self._plan_space(space, units), strict=True))
        warn_of_overwritten_carries(self.inventory.unplaced, self.inventory.arch, self.ctx)
        self.inventory.assign(addresses | {unit: addresses[self._leader(unit)] for unit in self.joined})
        for op in self.inventory.unplaced if self.ctx.options.optimize else ():
            if isinstance(op, AllocTileOp):
                op.attributes[PLANNED] = UnitAttr()

    def _leader(self, unit: int) -> int:
        while unit in self.joined:
            unit = self.joined[unit]
        return unit

    def _join_accumulators(self) -> None:
        """A sum takes over the bytes of the tile that it continues, unless that is still needed."""
        inventory, continued = self.inventory, self.liveness.continued
        for tiles in joinable_tiles(self.function, inventory.sums, inventory.arch):
            first, *others = (inventory.units_of[tile][0] for tile in tiles)
            absorb(inventory.buffers[first], [inventory.buffers[unit] for unit in others])
            self.joined |= dict.fromkeys(others, first)
        for pair in continued:
            first, second = map(self._leader, pair)
            a, b = inventory.buffers[first], inventory.buffers[second]
            if first != second and a.address is None and b.address is None and not live_together(a, b):
                absorb(a, [b])
                self.joined[second] = first

    def _plan_space(self, space: Space, units: list[int]) -> list[int]:
        memory = self.inventory.arch.memories[space]
        found = self._fit(units, memory.real_capacity)
        if found is None and memory.real_capacity < memory.capacity:
            found = self._fit(units, memory.capacity)
            if found is not None:
                self.ctx.warn(
                    self.function,
                    f"needs more of {space} than the {memory.real_capacity} bytes that the hardware has",
                )
        if found is None:
            raise overflow_error(self.function, self.liveness, self.inventory, units)
        return found

    def _fit(self, units: list[int], capacity: int) -> list[int] | None:
        buffers = [self.inventory.buffers[unit] for unit in units]
        roomy = side_by_side(buffers, capacity)
        if roomy is not None and not (self.tight and self._is_synchronized()):
            return roomy
        position = {unit: index for index, unit in enumerate(units)}
        pairs = ((self._leader(a), self._leader(b)) for a, b in self.liveness.in_step)
        in_step = [(position[a], position[b]) for a, b in pairs if a != b and a in position and b in position]
        found = None
        if any(buffer.address is not None for buffer in buffers):
            # Bytes that nothing else ever uses cost no flags.
            always = [(0, self.liveness.end)]
            aloof = [
                b if b.address is None else Buffer(b.size, 1, always, address=b.address) for b in buffers
            ]
            found = place(aloof, capacity, in_step, tight=self.tight, searches=False)
        found = found or place(buffers, capacity, in_step, tight=self.tight, searches=roomy is None)
        if found is not None and roomy is None:
            self._warn_of_unguarded_reuse(units, found)
        return found or roomy

    @cached_property
    def liveness(self) -> Liveness:
        """Asking for it gives the buffers their ranges."""
        inventory = self.inventory
        # At level3, a callee may pick up what its last call left behind.
        by_call = READS if self.ctx.options.level == 3 else WRITES
        implied: dict[Operation, list[tuple[int, int]]] = {
            op: [(unit, by_call if isinstance(op, CallOp) else WRITES) for unit in units]
            for op, units in inventory.units_of.items()
            if isinstance(op, CallOp | TileOp)
        }
        liveness = Liveness(self.function, inventory.arch, len(inventory.buffers), inventory.owned(), implied)
        for unit, buffer in enumerate(inventory.buffers):
            # Given bytes that are read first were filled by someone else, at a time that is not known.
            lasts = unit in inventory.lasting or (buffer.address is not None and unit in liveness.read_first)
            buffer.ranges = [(0, liveness.end)] if lasts else liveness.ranges[unit]
            buffer.on_one_pipe = len(liveness.pipes[unit]) == 1 and None not in liveness.pipes[unit]
        return liveness

    def _is_synchronized(self) -> bool:
        """Whether a later pass orders the tiles that share bytes."""
        return self.ctx.options.sync != "none"

    def _warn_of_unguarded_reuse(self, units: list[int], addresses: list[int]) -> None:
        buffers = [self.inventory.buffers[unit] for unit in units]
        spans = sorted((at, at + b.size) for at, b in zip(addresses, buffers, strict=True) if b.ranges)
        if not self._is_synchronized() and any(a[1] > b[0] for a, b in pairwise(spans)):
            self.ctx.warn(
                self.function,
                f"has tiles that share bytes of {self.inventory.spaces[units[0]]}, and {_UNORDERED}",
            )
