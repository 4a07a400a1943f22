"""Which lanes of a loaded register can have an effect.

A load has no mask, so the last one of a row reads past its end. Those lanes do no harm if masks drop them.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from xdsl.ir import Operation, SSAValue

from ptopy.dialects import pto
from ptopy.dialects.utils.traversal import defining_op, users
from ptopy.dialects.vpto.base import RegisterOp
from ptopy.dialects.vpto.conversions import Conversion
from ptopy.dialects.vpto.reductions import Reduction
from ptopy.dialects.vpto.selection import Comparison
from ptopy.dialects.vpto.types import REGISTER_BYTES
from ptopy.sim.processor import Processor


def needed_bytes(core: Processor, load: Any) -> int:
    """How far into the register the last lane that counts reaches."""
    key = ("demand", load)
    if key not in core.machine.state:
        ends = (_masks(load, users(load.result)), _masks(load, _sinks(load.result)))
        core.machine.state[key] = [masks for masks in ends if masks is not None]
    type_, needed = load.result.type, REGISTER_BYTES
    for masks in core.machine.state[key]:
        active = [np.flatnonzero(core[mask].lanes(type_.lanes))[-1:] for mask in masks]
        needed = min(needed, max([(int(last[0]) + 1) * type_.width for last in active if len(last)] or [0]))
    return needed


def _is_lanewise(op: Operation) -> bool:
    return isinstance(op, RegisterOp) and op.IS_LANEWISE


def _sinks(register: SSAValue) -> list[Operation]:
    """The ops in which lane-by-lane work on a register ends."""
    reached = list(dict.fromkeys(users(register)))
    seen = set(reached)
    for op in reached:
        fresh = [user for user in users(op.results[0]) if user not in seen] if _is_lanewise(op) else []
        reached += dict.fromkeys(fresh)
        seen.update(fresh)
    return [op for op in reached if not _is_lanewise(op)]


def _masks(load: Any, readers: Iterable[Any]) -> list[SSAValue] | None:
    """Their masks; None unless each reads only its active lanes, and has its mask by the time of the load."""
    masks = []
    for op in readers:
        is_store = isinstance(op, pto.VStsOp) and op.distribution(w := op.value.type.width) == ("NORM", w)
        if not (is_store or _is_lanewise(op) or isinstance(op, Reduction | Conversion | Comparison)):
            return None
        if isinstance(op, pto.VSelOp) or not _is_made_before(op.mask, load):
            return None
        masks.append(op.mask)
    return masks


def _is_made_before(value: SSAValue, op: Operation) -> bool:
    maker = defining_op(value)
    home = value.owner if maker is None else maker.parent
    holder: Operation | None = op
    while holder is not None and holder.parent is not home:
        holder = holder.parent_op()
    return holder is not None and (maker is None or maker.is_before_in_block(holder))
