"""Arrays and structs. Each is a dictionary from the subscripts or the path to what was stored there."""

from __future__ import annotations

from typing import Any

from ptopy.dialects.pto.arrays import ArrayAccess
from ptopy.ir import Op
from ptopy.sim.findings import Fault
from ptopy.sim.meanings import meaning
from ptopy.sim.processor import Processor


class _Cells(dict[tuple[int, ...], Any]):
    """Compared and hashed by identity, like the address that it stands for."""

    __hash__ = object.__hash__  # type: ignore[assignment]
    __eq__ = object.__eq__


@meaning("pto.declare_local_array", "pto.declare_eventid_array", "pto.declare_struct")
def declare(core: Processor, op: Op) -> None:
    core[op.results[0]] = _Cells()


def _key(core: Processor, op: Any) -> tuple[int, ...]:
    if not isinstance(op, ArrayAccess):
        return tuple(op.path)
    places = zip(op.subscripts, op.inputs[0].type.shape, strict=True)
    return tuple(core.machine.extent(core, "each index", core[index], size - 1) for index, size in places)


@meaning("pto.local_array_get", "pto.eventid_array_get", "pto.struct_get")
def get(core: Processor, op: Op) -> None:
    cells, key = core[op.inputs[0]], _key(core, op)
    # The checker skips trips of loops, so it cannot tell what was never set.
    if key not in cells and core.has_data and op.name != "pto.eventid_array_get":
        message = f"reads {list(key)}, which holds nothing yet"
        core.machine.report(Fault("unwritten-read", op, message, "warning"))
    core[op.results[0]] = cells.get(key, 0)


@meaning("pto.local_array_set", "pto.eventid_array_set", "pto.struct_set")
def set_(core: Processor, op: Op) -> None:
    core[op.inputs[0]][_key(core, op)] = core[op.inputs[-1]]
