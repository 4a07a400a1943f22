"""FIFOs that lose data if they are used in full. PTOAS compiles these, and short kernels may be safe."""

from collections.abc import Iterator, Sequence

from xdsl.ir import Operation, SSAValue

from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.effects import pipe_effects
from ptopy.dialects.pto.fifo import C2V, DIRECTION_NAMES, POPPED_INTO, V2C
from ptopy.dialects.pto.functions import owner
from ptopy.dialects.pto.launch import GetSubblockIdxOp
from ptopy.dialects.pto.pipes import InternalInit
from ptopy.dialects.pto.reservations import reservation_behind
from ptopy.dialects.pto.sections import SectionVectorOp, is_for_first_core, own_kind, running_core
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.tiles import Allocation, SetValidShapeOp
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.traversal import defining_op, ops_of, parent_of, users, walk
from ptopy.target import Core

_EVEN_SPLITS = (1, 2)  # by rows, and by columns
Warned = tuple[Operation, str]


def about_fifo(ends: Sequence[InternalInit]) -> Iterator[Warned]:
    first = ends[0]
    if first.gm_ring is None and not (arch := arch_of(first)).is_a5:
        yield first, f"has no ring in GM, but on {arch} the cores can reach each other only through one"
    # The library returns credits in batches of half the ring, which must divide it.
    if first.depth > 2 and first.depth % (first.depth // 2):
        yield first, f"has {first.depth} slots, so a push may overwrite an unread entry; use an even number"
    for direction in (C2V, V2C):
        yield from _about_reservation(ends, direction)
        yield from _about_ownership(ends, direction)
    for init in ends:
        yield from _about_pops(init)
        yield from _about_halves(init)
        yield from _about_guard(init)
        yield from _about_second_core(init)


def _about_reservation(ends: Sequence[InternalInit], direction: int) -> Iterator[Warned]:
    """Only the consumer's end knows how much of a single slot is used."""
    slots = min(filter(None, (init.slots(direction) for init in ends)), key=lambda it: it.size, default=None)
    if slots is None or (reserved := reservation_behind(slots.base)) is None:
        return
    if reserved.space.data is not slots.space:
        name = DIRECTION_NAMES[direction]
        yield (
            reserved,
            f"is in {reserved.space.data}, but its {name} FIFO overwrites that address in {slots.space}",
        )
    elif reserved.size.value.data < slots.count * slots.size:
        ring = f"{slots.count} slots of {slots.size}"
        yield (
            reserved,
            f"holds {reserved.size.value.data} bytes, but its FIFO "
            f"goes round {ring} and overwrites what follows",
        )


def _about_ownership(ends: Sequence[InternalInit], direction: int) -> Iterator[Warned]:
    """Only its own function and that function's callers keep their tiles off a reservation."""
    core = POPPED_INTO[direction].core
    consumer = next((init for init in ends if running_core(init) is core), None)
    if consumer is None or (buffer := consumer.consumer_buffer(direction)) is None:
        return
    reserved, name = reservation_behind(buffer), DIRECTION_NAMES[direction]
    if reserved is not None and running_core(reserved) not in (None, core):
        yield (
            reserved,
            f"is not in {core} code, so the {name} consumer's tiles may share its bytes: "
            f"reserve it in @{owner(consumer).sym_name.data}",
        )
    for init in ends if consumer.gm_ring is None else ():
        if not _is_same_address(init.consumer_buffer(direction), buffer):
            yield init, f"pushes its {name} entries into another buffer than its peer pops them from"


def _is_same_address(one: SSAValue | None, other: SSAValue) -> bool:
    """Unless both are reserved, they may well be."""
    first, second = reservation_behind(one), reservation_behind(other)
    return first is None or second is None or first is second


def _about_guard(init: InternalInit) -> Iterator[Warned]:
    if running_core(init) is not Core.VECTOR or not (arch := arch_of(init)).is_a5:
        return
    scopes = (parent_of(init, SectionVectorOp), owner(init) if own_kind(owner(init)) else None)
    splits = any(op.split.value.data for op in init.transfers())
    if splits and any(scope and is_for_first_core(arch, walk(scope)) for scope in scopes):
        yield (
            init,
            "splits its entries, but a FIFO beside it does not, which keeps the second Vector core out",
        )


def _about_second_core(init: InternalInit) -> Iterator[Warned]:
    """The guard that keeps the second Vector core out ends with the section."""
    section, arch = parent_of(init, SectionVectorOp), arch_of(init)
    if section is None or own_kind(owner(init)) or not is_for_first_core(arch, inside := walk(section)):
        return
    writes = (value for op in inside for effect in pipe_effects(op, arch) for value in effect.writes)
    written = {value for value in writes if isinstance(value.type, TileBufType)}
    sections = ops_of(owner(init), SectionVectorOp)
    for later in map(walk, sections[sections.index(section) + 1 :]):
        if any(isinstance(op, PtoOp) and (op.ASKS_SUBBLOCK or op.uses_one_subblock(arch)) for op in later):
            continue
        for op in later:
            if any(value in written for effect in pipe_effects(op, arch) for value in effect.reads):
                yield (
                    op,
                    "runs on both Vector cores, but reads a tile that only the first has written, "
                    "in a section with a FIFO that does not split: move it into that section",
                )
                return


def _about_halves(init: InternalInit) -> Iterator[Warned]:
    """In a GM ring, a Vector core finds its half by its own valid shape (a2a3/TPush.hpp)."""
    is_in_vector_code = init.gm_ring is not None and running_core(init) is Core.VECTOR
    for op in init.transfers() if is_in_vector_code else ():
        if not (op.copies() and op.payload and op.split.value.data in _EVEN_SPLITS):
            continue
        maker = defining_op(op.payload)
        sizing: list[SetValidShapeOp | Allocation] = [
            each for each in users(op.payload) if isinstance(each, SetValidShapeOp) and _precedes(each, op)
        ]
        for each in sizing or ([maker] if isinstance(maker, Allocation) else []):
            extent = (each.valid_row, each.valid_col)[op.split.value.data - 1]
            if extent is not None and _differs_by_core(extent):
                yield (
                    op,
                    (
                        "splits by a valid shape that differs between the "
                        "Vector cores, so the second looks for "
                        "its half in the wrong place: move whole halves, and set the valid shape afterwards"
                    ),
                )


def _precedes(sizing: Operation, op: Operation) -> bool:
    ops = walk(owner(op))
    return ops.index(sizing) < ops.index(op)


def _differs_by_core(value: SSAValue) -> bool:
    reached = [value]
    for each in reached:
        maker = defining_op(each)
        if isinstance(maker, GetSubblockIdxOp) or (
            maker is None and "subblock_idx" in (each.name_hint or "")
        ):
            return True
        reached += [operand for operand in (maker.operands if maker else ()) if operand not in reached]
    return False


def _about_pops(init: InternalInit) -> Iterator[Warned]:
    """One warning for each tile type."""
    pops = {
        op.payload.type: op for op in init.transfers() if op.HANDS_OVER and not op.PRODUCES and op.payload
    }
    for tile, op in pops.items():
        if isinstance(tile, TileBufType) and tile.size > init.slot_size.value.data:
            yield (
                op,
                f"gives a tile of {tile.size} bytes, which runs into the "
                f"next slot of {init.slot_size.value.data}",
            )
