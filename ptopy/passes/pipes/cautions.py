"""FIFOs that lose data if they are used in full. PTOAS compiles these, and short kernels may be safe."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ptopy.dialects.pto.fifo import C2V, DIRECTION_NAMES, V2C
from ptopy.dialects.pto.pipes import InternalInit
from ptopy.dialects.pto.reservations import reservation_behind
from ptopy.dialects.pto.tile_type import TileType
from ptopy.ir import Op
from ptopy.ir.verifier import arch_of

Caution = tuple[Op, str]


def cautions(ends: Sequence[InternalInit]) -> Iterator[Caution]:
    """The ends are known to agree on their shape."""
    first = ends[0]
    if first.gm_ring is None and not (arch := arch_of(first)).is_a5:
        yield first, f"has no ring in GM, but on {arch} the cores can reach each other only through one"
    # The library returns credits in batches of half the ring, which must divide it.
    if first.depth > 2 and first.depth % (first.depth // 2):
        yield first, f"has {first.depth} slots, so a push may overwrite an unread entry; use an even number"
    for direction in (C2V, V2C):
        yield from _about_reservation(first, direction)
    for init in ends:
        yield from _about_pops(init)


def _about_reservation(init: InternalInit, direction: int) -> Iterator[Caution]:
    slots = init.slots(direction)
    if slots is None or (reserved := reservation_behind(slots.base)) is None:
        return
    if reserved.space is not slots.space:
        name = DIRECTION_NAMES[direction]
        yield (
            reserved,
            f"is in {reserved.space}, but its {name} FIFO overwrites that address in {slots.space}",
        )
    elif reserved.size < slots.count * slots.size:
        ring = f"{slots.count} slots of {slots.size}"
        yield (
            reserved,
            f"holds {reserved.size} bytes, but its FIFO goes round {ring} and overwrites what follows",
        )


def _about_pops(init: InternalInit) -> Iterator[Caution]:
    """One caution for each tile type."""
    pops = {
        op.payload.type: op for op in init.transfers() if op.hands_over and not op.produces and op.payload
    }
    for tile, op in pops.items():
        if isinstance(tile, TileType) and tile.size > init.slot_size:
            yield op, f"gives a tile of {tile.size} bytes, which runs into the next slot of {init.slot_size}"
