"""The flag budget: the ids in use, auto-sync's rings with their bases and spills, and deeper rings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation

from ptopy.dialects.pto.cross_core import CrossCoreOp
from ptopy.dialects.pto.flags import StaticFlagOp
from ptopy.dialects.pto.functions import owner
from ptopy.dialects.pto.locks import StaticLockOp
from ptopy.dialects.pto.pipes import InternalInit
from ptopy.map.resources import fifo_ids
from ptopy.map.survey import Survey
from ptopy.map.tables import Cell, Table, numbers_text
from ptopy.passes.sync.budget import Allocation, Pool
from ptopy.target import CROSS_CORE_IDS, EVENT_IDS, LOCK_IDS

_CROSS_CORE, _LOCKS = "cross-core", "locks"
_SIZES = {_CROSS_CORE: CROSS_CORE_IDS, _LOCKS: LOCK_IDS}


def _short(name: str) -> str:
    return name.replace("PIPE_", "").replace("->", "→")


def _pair_name(source: object, target: object) -> str:
    return _short(f"{source} -> {target}")


def _pools(survey: Survey) -> dict[tuple[FuncOp, str], Pool]:
    return {
        (plan.function, _short(pool.name)): pool
        for plan in survey.plans
        for pool in sorted(plan.pools, key=lambda pool: _short(pool.name))
    }


def _named_ids(survey: Survey) -> Iterator[tuple[Operation, str, int]]:
    """Each id that the IR spells out, and each that the run chose."""
    for op in survey.ops:
        if isinstance(op, StaticFlagOp):
            yield op, _pair_name(op.src_pipe.data, op.dst_pipe.data), op.number
        elif isinstance(op, StaticLockOp):
            yield op, _LOCKS, op.buf_id.value.data
        elif isinstance(op, CrossCoreOp) and op.event_id is not None:
            yield op, _CROSS_CORE, op.event_id.value.data % CROSS_CORE_IDS
        elif isinstance(op, InternalInit):
            yield from ((op, _CROSS_CORE, number) for number in fifo_ids(op))
    for op, channel in survey.tally.channels:
        match channel:
            case ("flag", source, target, int(number)):
                yield op, _pair_name(source, target), number
            case ("lock" | "cross" as kind, int(number), *_):
                yield op, _LOCKS if kind == "lock" else _CROSS_CORE, number


def flags_table(survey: Survey) -> Table:
    pools = _pools(survey)
    used: defaultdict[tuple[FuncOp | None, str], set[int]] = defaultdict(set, {key: set() for key in pools})
    for op, name, number in set(_named_ids(survey)):
        used[None if name == _CROSS_CORE else owner(op), name].add(number)
    note = "A ring is WIDTH@BASE. Other flags spread over the free ids, so a pool may use more than it needs."
    table = Table(
        "Flags", ["function", "pool", "ids used", "of>", "needs>", "rings", "spills"], note * bool(pools)
    )
    places = {function: place for place, function in enumerate([*survey.functions, None])}
    for function, name in sorted(used, key=lambda key: (places[key[0]], key[1])):
        ids, budget = used[function, name], ["", "", ""]
        if function is not None and (pool := pools.get((function, name))):
            allocation = pool.allocate()
            rings = [
                (r.width, base) for r, base in zip(pool.rings, allocation.bases, strict=True) if r.is_carried
            ]
            kept = " ".join(f"{width}@{base}" for width, base in rings if base is not None)
            budget = [str(allocation.needed), kept, _spills(survey, pool, allocation)]
        where = f"@{function.sym_name.data}" if function else ""
        size = _SIZES.get(name, EVENT_IDS)
        table.add(where, name, numbers_text(ids), size, *budget[:2], Cell(budget[2], tone="alert"))
    return table


def _spills(survey: Survey, pool: Pool, allocation: Allocation) -> str:
    rings = [pool.rings[ring] for group in allocation.spills for ring in group]
    places = (
        f"{ring.width}{f' at line {survey.line(ring.origin)}' if ring.origin else ''}" for ring in rings
    )
    return ", ".join(places)


def downgrades_table(survey: Survey) -> Table:
    table = Table("Flags that did not fit", ["line>", "op", "outcome"])
    for plan in survey.plans:
        for op, remark in plan.downgrades:
            table.add(Cell(survey.line(op), tone="faint"), op.name, _short(remark))
    return table


def depths_table(survey: Survey, depths: Sequence[int]) -> Table:
    outcome = "spill to locks" if survey.arch.is_a5 else "are narrowed or merged"
    note = f"The ids needed if every flag in a loop were a ring of that depth. Those with no room {outcome}."
    table = Table("Ring depths", ["function", "pool", "free>", *(f"depth {d}" for d in depths)], note)
    for (function, name), pool in _pools(survey).items() if depths else ():
        table.add(
            f"@{function.sym_name.data}", name, pool.size, *(_need(pool.allocate(depth)) for depth in depths)
        )
    return table


def _need(allocation: Allocation) -> Cell:
    lost = allocation.needed - allocation.used
    return Cell(f"{allocation.needed} ({lost} spill)", tone="alert") if lost else Cell(str(allocation.needed))
