"""Arrays and structs. Each is a dictionary from the subscripts or the path to what was stored there."""

from typing import Any

from xdsl.ir import Operation

from ptopy.dialects import pto
from ptopy.dialects.pto.arrays import ArrayAccess
from ptopy.sim.findings import Fault
from ptopy.sim.meanings import meaning
from ptopy.sim.processor import Processor


class _Cells(dict[tuple[int, ...], Any]):
    """Compared and hashed by identity, like the address that it stands for."""

    __hash__ = object.__hash__  # type: ignore[assignment]
    __eq__ = object.__eq__


@meaning(pto.DeclareLocalArrayOp, pto.DeclareEventIdArrayOp, pto.DeclareStructOp)
def declare(core: Processor, op: Operation) -> None:
    core[op.results[0]] = _Cells()


def _key(core: Processor, op: Any) -> tuple[int, ...]:
    if not isinstance(op, ArrayAccess):
        return tuple(op.path.get_values())
    places = zip(op.subscripts, op.operands[0].type.shape, strict=True)
    return tuple(core.machine.extent(core, "each index", core[index], size - 1) for index, size in places)


@meaning(pto.LocalArrayGetOp, pto.EventIdArrayGetOp, pto.StructGetOp)
def get(core: Processor, op: Operation) -> None:
    cells, key = core[op.operands[0]], _key(core, op)
    # The checker skips trips of loops, so it cannot tell what was never set.
    if key not in cells and core.has_data and type(op) is not pto.EventIdArrayGetOp:
        message = f"reads {list(key)}, which holds nothing yet"
        core.machine.report(Fault("unwritten-read", op, message, "warning"))
    core[op.results[0]] = cells.get(key, 0)


@meaning(pto.LocalArraySetOp, pto.EventIdArraySetOp, pto.StructSetOp)
def set_(core: Processor, op: Operation) -> None:
    core[op.operands[0]][_key(core, op)] = core[op.operands[-1]]
