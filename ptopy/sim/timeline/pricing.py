"""The cost of a piece of work, from the bytes that it really touched."""

from collections.abc import Sequence

from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.sim.events import Work
from ptopy.sim.values import Footprint, Tile
from ptopy.target import Pipe, Space
from ptopy.target.costs import GM_LATENCY, Cost, copy_cost, product_cost, vector_cost

_SCALAR_BYTES = 4  # what the scalar unit moves in a cycle
_VECTOR_KINDS = {
    f"pto.{name}": kind
    for kind, names in {
        "add": "tadd tsub tmax tmin trowexpandadd trowexpandsub trowexpandmax trowexpandmin "
        "tcolexpandadd tcolexpandsub tcolexpandmax tcolexpandmin",
        "multiply": "tmul trowexpandmul tcolexpandmul",
        "divide": "tdiv tdivs trecip trowexpanddiv tcolexpanddiv",
        "simple": "tadds tsubs tmuls tmaxs tmins tabs tneg trelu texpands tmov textract tinsert tcolexpand",
        "exp": "texp",
        "log": "tlog",
        "sqrt": "tsqrt",
        "rsqrt": "trsqrt",
        "convert": "tcvt",
        "select": "tsel tsels",
        "row_sum": "trowsum trowprod",
        "row_extreme": "trowmax trowmin trowargmax trowargmin",
        "column_reduction": "tcolsum tcolprod tcolmax tcolmin tcolargmax tcolargmin",
        "row_broadcast": "trowexpand",
    }.items()
    for name in names.split()
}


def cost_of(work: Work) -> Cost:
    """Ask while the op's operands still hold their values."""
    arch = work.core.arch
    if work.pipe is Pipe.V:
        widest = max(each.pattern.size for each in (*work.reads, *work.writes, *work.scratch))
        kind = _VECTOR_KINDS.get(work.op.name, "other")
        is_side_step = not work.reads and any(
            isinstance(each.type, TileBufType) for each in work.op.operands[:-1]
        )
        return vector_cost(arch, "simple" if is_side_step else kind, widest)
    if work.pipe is Pipe.M:
        operands = (work.core[value] for value in work.op.operands)
        tiles = {each.space: each for each in operands if isinstance(each, Tile)}
        (m, k), (depth, n) = tiles[Space.LEFT].shape, tiles[Space.RIGHT].shape
        return product_cost(arch, m, min(k, depth), n, tiles[Space.LEFT].type.element_size)
    source, target, size = transfer_of(work)
    if work.pipe is Pipe.S:
        return Cost(size / _SCALAR_BYTES + (GM_LATENCY if work.reads and source is Space.GM else 0))
    return copy_cost(arch, source, target, size)


def transfer_of(work: Work) -> tuple[Space, Space, int]:
    """The spaces that the work goes from and to, and the bytes that it moves.

    A gather reads, and a scatter writes, all that it could pick, so the smaller side counts.
    """
    written = work.writes or work.scratch
    source, target = _largest(work.reads or written), _largest(written or work.reads)
    return source.memory.space, target.memory.space, min(source.pattern.size, target.pattern.size)


def _largest(footprints: Sequence[Footprint]) -> Footprint:
    return max(footprints, key=lambda footprint: footprint.pattern.size)
