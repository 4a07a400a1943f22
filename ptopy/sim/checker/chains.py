"""When an A2/A3 Vector op may read a result with no barrier: 16 repeats after each part was written.

That holds for a long result that is written, and then read, in the order of its addresses. An op that
runs in column strips writes the start of its last strip a few repeats before it ends.
"""

from ptopy.dialects import pto
from ptopy.sim.events import Work
from ptopy.sim.ops.vector.routes import Route, route_of
from ptopy.sim.values import Footprint
from ptopy.target.units import CHAIN_REPEATS, REPEAT_BYTES


def is_long_chain(writer: Work, reader: Work, result: Footprint) -> bool:
    if result.pattern.axes or result.pattern.size <= (CHAIN_REPEATS - 1) * REPEAT_BYTES:
        return False
    # A transposition ends with a plain copy, but it starts by reading down the columns.
    if len(result.shape) != 2 or type(reader.op) is pto.TTransOp:
        return False
    (rows, cols), arch = result.shape, writer.core.arch
    if route_of(writer.op, arch, (rows, cols))[0] is not Route.IN_ORDER:
        return False
    # A first strip reaches the last row, which was written last, after one repeat for each row.
    route, strips = route_of(reader.op, arch, (rows, cols))
    return route is Route.IN_ORDER or (route is Route.STRIPS and rows + strips > CHAIN_REPEATS)
