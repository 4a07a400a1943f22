"""Which lanes of a loaded register can have an effect.

A load has no mask, so the last one of a row reads past its end. Those lanes do no harm if masks drop them.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from xdsl.ir import Operation, OpResult, SSAValue

from ptopy.dialects.utils.traversal import defining_op, users
from ptopy.dialects.vpto.base import RegisterOp
from ptopy.dialects.vpto.types import REGISTER_BYTES, VRegType
from ptopy.sim.processor import Processor


def needed_bytes(core: Processor, loaded: OpResult[VRegType]) -> int:
    """How far into the register the last lane that counts reaches."""
    load = loaded.op
    key = ("demand", load)
    if key not in core.machine.state:
        ends = (_masks(load, users(loaded)), _masks(load, _sinks(loaded)))
        core.machine.state[key] = [masks for masks in ends if masks is not None]
    type_, needed = loaded.type, REGISTER_BYTES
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
        fresh = [user for made in (op.results if _is_lanewise(op) else ()) for user in users(made)]
        fresh = [user for user in fresh if user not in seen]
        reached += dict.fromkeys(fresh)
        seen.update(fresh)
    return [op for op in reached if not _is_lanewise(op)]


def _masks(load: Operation, readers: Iterable[Any]) -> list[SSAValue] | None:
    """Their masks; None unless each reads only its active lanes, and has its mask by the time of the load."""
    masks = []
    for op in readers:
        mask = op.mask if getattr(op, "ignores_inactive_lanes", False) else None
        if mask is None or not _is_made_before(mask, load):
            return None
        masks.append(mask)
    return masks


def _is_made_before(value: SSAValue, op: Operation) -> bool:
    maker = defining_op(value)
    home = value.owner if maker is None else maker.parent
    holder: Operation | None = op
    while holder is not None and holder.parent is not home:
        holder = holder.parent_op()
    return holder is not None and (maker is None or maker.is_before_in_block(holder))
