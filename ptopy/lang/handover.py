"""Hands a tile to the other kind of core where the kernel uses it there.

A product goes to the Vector cores once, before its first use, and lives there from then on. A tile in vec
goes to the Cube core for each product, or once before a loop that does not change it.
"""

from collections.abc import Callable
from typing import NamedTuple, cast

from xdsl.ir import Operation, SSAValue

from ptopy.dialects.pto.marks import SUBKERNEL_CORES
from ptopy.dialects.pto.types import BufferType
from ptopy.dialects.utils.editing import detach, insert_after
from ptopy.dialects.utils.traversal import defining_op, ops_in, users
from ptopy.lang.channels import Queue
from ptopy.lang.copies import copy
from ptopy.lang.elementwise import assign, row_major
from ptopy.lang.fifo_plan import Crossing, FifoPlan, plan_fifos
from ptopy.lang.halves import Halves, my_count, my_rows
from ptopy.lang.indexing import most, same_shape
from ptopy.lang.lanes import lanes
from ptopy.lang.placement import Choice, Retrace, choice_at, site_here
from ptopy.lang.places import mistake
from ptopy.lang.row_plan import CANNOT_HALVE, Step, plan_rows
from ptopy.lang.tiles import Array, Tile, new_tile, tile_type
from ptopy.lang.tracer import METHODS, back_in, open_op_in, tracer
from ptopy.lang.transfers import fill_around
from ptopy.sim.launch import LANES
from ptopy.target import Core, Space
from ptopy.target.units import BOX_LINES


class Plan(NamedTuple):
    halves: list[int] | None
    fifos: list[FifoPlan]


class Handovers:
    """Until there is a plan, they are only counted."""

    def __init__(self) -> None:
        self.crossings: list[Crossing] = []
        self._plan: Plan | None = None
        self._queues: dict[FifoPlan, Queue] = {}
        self._borrowed: list[tuple[SSAValue, list[Operation]]] = []

    def follow(self, plan: Plan) -> None:
        self._plan, lanes().halves, lanes().is_planned = plan, plan.halves, True

    def plan(self, *, may_lead: bool) -> Plan | None:
        """What this trace calls for."""
        if not self.crossings:
            return None
        halves = plan_rows(lanes().steps, lanes().needed_whole)
        return Plan(
            halves, plan_fifos(self.crossings, tracer().arch, is_split=bool(halves), may_lead=may_lead)
        )

    def cross(self, sender: Core, size: int, *, is_hoisted: bool = False) -> tuple[Queue, bool] | None:
        """The FIFO for the next crossing, and whether others use it too."""
        trace, number = tracer(), len(self.crossings)
        lanes().note_mode(by_hand=False)
        if trace.scope.body is not trace.entry:
            mend = "make this a plain function, or hand the tile over through a pto.fifo"
            role = trace.scope.body.role
            what = f"{role} subkernel" if role in SUBKERNEL_CORES else "kernel module"
            lanes().problems.append(mistake(f"a tile cannot change cores in a {what}", mend))
        loops = trace.scope.loops_within(trace.root)
        self.crossings.append(
            Crossing(sender, size, trace.scope.block, loops[0].block if loops else None, is_hoisted)
        )
        plan = next(
            (each for each in (self._plan.fifos if self._plan else ()) if number in each.crossings), None
        )
        if plan is None:
            return None
        if plan not in self._queues:
            is_split = lanes().halves is not None or (sender is Core.VECTOR and not trace.arch.is_a5)
            with back_in(trace.top):
                queue = self._queues[plan] = Queue(sender, (plan.size,), "i8", plan.slots, is_split=is_split)
                if plan.has_credits:
                    queue.add_credits()
        return self._queues[plan], len(plan.crossings) > 1

    def borrow(self, tile: Tile, give_back: Callable[[], None]) -> None:
        """Its slot is given back after its last use, which only the whole trace shows."""
        block = tracer().scope.block
        count = len(ops_in(block))
        give_back()
        if not tracer().scope.never_runs:
            self._borrowed.append((tile.ssa, ops_in(block)[count:]))

    def finish(self) -> None:
        for tile, ops in self._borrowed:
            last = _last_use(tile)
            for op in reversed(ops):
                insert_after(last, detach(op))
        for queue in self._queues.values():
            queue.drain_credits()


def _last_use(tile: SSAValue) -> Operation:
    """The last op of the tile's block that holds a use of it, or of a view of it."""
    maker, views = defining_op(tile), [tile]
    assert maker is not None and maker.parent is not None
    holders = {maker}
    for view in views:  # it grows
        for user in users(view):
            views += [each for each in user.results if isinstance(each.type, BufferType)]
            holders.add(maker.parent.find_ancestor_op_in_block(user) or maker)
    return next(op for op in reversed(ops_in(maker.parent)) if op in holders)


def to_vector(tile: Tile) -> Array:
    """Where a tile of acc lives from now on. One of a ring stays, so this is a copy."""
    tile.check_in_scope()
    if tile.site is None:
        received = _receive(tile)
        (
            received.mine if isinstance(received, Halves) else cast(Tile, received)
        ).frozen = "it stays in its ring in acc"
        return received
    holder = open_op_in(tile.scope)
    if tile.storage.holds_zeros or (holder and any(map(holder.is_ancestor, users(tile.ssa)))):
        raise Retrace({tile.site: Choice.VEC})
    with back_in(tile.scope):
        tile.home = _receive(tile)
    return tile.home


def _receive(product: Tile) -> Array:
    state, handovers = lanes(), tracer().part(Handovers)
    (rows, cols), dtype = product.shape, product.type.dtype
    found = handovers.cross(Core.CUBE, product.type.size)
    with state.in_step(half := state.next_half()):
        entry = tile_type((half or product.type.rows, product.type.cols), dtype, Space.VEC)
        if found is None:
            mine = new_tile(entry.shape, dtype)
        else:
            queue, is_shared = found
            queue.send(product)
            mine = popped = queue.receive(entry)
            if is_shared:  # the next entry may come before the last use of this one
                mine = assign(popped, new_tile(entry.shape, dtype))
            handovers.borrow(popped, queue.release)
        mine = mine.narrowed((my_count(rows, half), cols))
    mine.storage.may_be_halved, mine.storage.is_sum = rows > 1, True
    state.needed_whole.update([mine.storage] * (rows == 1))
    state.steps.append(Step((), [mine.storage], product.type.rows // LANES))
    return Halves(mine, rows) if half else mine


def to_cube(tile: Array, space: Space) -> Tile:
    """A tile of vec as a factor in left or right, with zeros beyond its tail."""
    storage, site = tile.storage, site_here(space)
    loops = [each for each in tracer().scope.loops_within(tile.scope) if each.serial > storage.written_at]
    if not loops or choice_at(site) is Choice.EACH_TRIP:
        return _send(tile, space, is_hoisted=False)
    storage.hoists.append((loops[-1], site))
    assert loops[-1].parent is not None
    with back_in(loops[-1].parent):
        return _send(tile, space, is_hoisted=True)


def _send(tile: Array, space: Space, *, is_hoisted: bool) -> Tile:
    state, dtype, was_used = lanes(), tile.type.dtype, tile.storage.is_used
    shape = most(tile.shape[0]), most(tile.shape[1])
    entry = tile_type(shape, dtype, Space.MAT)
    factor = new_tile(shape, dtype, space)
    found = tracer().part(Handovers).cross(Core.VECTOR, entry.size, is_hoisted=is_hoisted)
    half = entry.rows // LANES
    with state.in_step(0):
        tile.check_in_scope()
        if found is not None:
            queue, _ = found
            part = half if queue.is_split else 0
            mine = my_rows(tile, part, my_count(tile.shape[0], part))
            queue.send(_padded(mine, (part or entry.rows, entry.cols)))
            popped = queue.receive(entry)
            copy(popped.alias(popped.ssa, shape), factor)
            queue.release()
    tile.storage.is_used, tile.storage.is_factor = was_used, True
    state.needed_whole.update([tile.storage] * (not tile.storage.may_be_halved))
    is_boxed = not tracer().arch.is_a5 or half % BOX_LINES == 0  # there each core sends whole boxes
    state.steps.append(Step([tile.storage], (), half if is_boxed else CANNOT_HALVE))
    return factor


def _padded(tile: Tile, shape: tuple[int, int]) -> Tile:
    if same_shape(tile.shape, shape):
        return tile
    fill_around(row_major(tile), whole := new_tile(shape, tile.type.dtype), 0)
    return whole


METHODS.update(to_vector=to_vector)
