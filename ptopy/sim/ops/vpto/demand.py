"""Which lanes of a loaded register can have an effect.

A load has no mask, so the last one of a row reads past its end. Those lanes do no harm if masks drop them.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from xdsl.ir import Operation, OpResult, SSAValue

from ptopy.dialects.utils.traversal import defining_op, users
from ptopy.dialects.vpto.base import RegisterOp
from ptopy.dialects.vpto.conversions import VBitcastOp
from ptopy.dialects.vpto.masks import PAndOp, PBitcastOp
from ptopy.dialects.vpto.selection import VSelOp
from ptopy.dialects.vpto.types import REGISTER_BYTES, MaskType, VRegType
from ptopy.sim.processor import Processor


class _Limit(NamedTuple):
    """Only the lanes of `width` bytes in which this mask has a bit count."""

    mask: SSAValue
    width: int


def needed_bytes(core: Processor, loaded: OpResult[VRegType] | OpResult[MaskType]) -> int:
    """How far into the register the last lane that counts reaches."""
    key = ("demand", loaded.op)
    if key not in core.machine.state:
        cuts = (list(_limits(loaded, is_nearest=is_nearest)) for is_nearest in (True, False))
        core.machine.state[key] = [cut for cut in cuts if None not in cut]
    needed = REGISTER_BYTES
    for cut in core.machine.state[key]:
        lasts = [(np.flatnonzero(core[mask].bits)[-1:], width) for mask, width in cut]
        ends = [(int(last[0]) // width + 1) * width for last, width in lasts if len(last)]
        needed = min(needed, max(ends, default=0))
    return needed


def _limits(loaded: OpResult[VRegType] | OpResult[MaskType], *, is_nearest: bool) -> Iterator[_Limit | None]:
    """One for each way that lane-by-lane work takes the register: its first, or else its last.

    None stands for a way on which every lane may count.
    """
    pending: list[tuple[SSAValue, int]] = [(loaded, loaded.type.width)]
    seen = set(pending)
    for value, width in pending:
        for op in users(value):
            limit = _limit(op, value, width, loaded.op)
            goes_on = isinstance(op, VBitcastOp) or (isinstance(op, RegisterOp) and op.IS_LANEWISE)
            if not goes_on or (is_nearest and limit):
                yield limit
                continue
            made = [(each, max(width, getattr(each.type, "width", 1))) for each in op.results]
            pending += [each for each in made if each not in seen]
            seen.update(made)


def _limit(op: Operation, operand: SSAValue, width: int, load: Operation) -> _Limit | None:
    """The mask must be there by the time of the load."""
    is_chosen = isinstance(op, VSelOp) and op.rhs is not operand
    mask = getattr(op, "mask", None)
    if mask is None or not (
        is_chosen or isinstance(op, PAndOp) or getattr(op, "ignores_inactive_lanes", False)
    ):
        return None
    width = max(width, mask.type.width)
    while isinstance(cast := defining_op(mask), PBitcastOp) and not _is_made_before(mask, load):
        mask = cast.input
    return _Limit(mask, width) if _is_made_before(mask, load) else None


def _is_made_before(value: SSAValue, op: Operation) -> bool:
    maker = defining_op(value)
    home = value.owner if maker is None else maker.parent
    holder: Operation | None = op
    while holder is not None and holder.parent is not home:
        holder = holder.parent_op()
    return holder is not None and maker is not holder and (maker is None or maker.is_before_in_block(holder))
