"""The least and the greatest value of an address that is computed at run time."""

from __future__ import annotations

from typing import Any

from xdsl.ir import BlockArgument, SSAValue

from ptopy.dialects.arith import AddI, AndI, MulI, RemSI, RemUI, Select, SubI
from ptopy.dialects.arith_casts import IndexCast
from ptopy.dialects.scf import For, If
from ptopy.ir import constant_of, defining_op, dtype_of, ops_in

Bounds = tuple[int, int]

_MOST_STEPS = 200
_LARGEST = 2**31  # below this, nothing 32 bits wide or wider wraps


def bounds_of(value: SSAValue) -> Bounds | None:
    """Both ends are included. None if they are not known, or if the value may be negative."""
    return _Bounder().of(value)


class _Bounder:
    def __init__(self) -> None:
        self.steps = 0

    def of(self, value: SSAValue) -> Bounds | None:
        self.steps += 1
        dtype = dtype_of(value.type)
        found = self._derive(value) if dtype and dtype.bits >= 32 and self.steps < _MOST_STEPS else None
        return found if found and 0 <= found[0] <= found[1] < _LARGEST else None

    def _derive(self, value: Any) -> Bounds | None:
        if isinstance(value, BlockArgument):
            loop = value.block.parent_op()
            if not isinstance(loop, For) or value is not loop.induction:
                return None
            lower, upper = self.of(loop.lower), self.of(loop.upper)
            return lower and (lower[0], upper[1] - 1 if upper else _LARGEST - 1)
        op = defining_op(value)
        if (known := constant_of(value)) is not None:
            return known, known
        if isinstance(op, IndexCast):
            return self.of(op.input)
        if isinstance(op, Select):
            return self._either(op.then, op.otherwise)
        if isinstance(op, If):
            return self._either(*(ops_in(region.block)[-1].inputs[value.index] for region in op.regions))
        if (
            not isinstance(op, AddI | SubI | MulI | RemSI | RemUI | AndI)
            or (right := self.of(op.rhs)) is None
        ):
            return None
        if isinstance(op, RemUI | AndI):
            return 0, right[1] - isinstance(op, RemUI)
        if (left := self.of(op.lhs)) is None:
            return None
        if isinstance(op, RemSI):
            return 0, right[1] - 1
        if isinstance(op, SubI):
            return left[0] - right[1], left[1] - right[0]
        return type(op).compute(left[0], right[0]), type(op).compute(left[1], right[1])

    def _either(self, one: SSAValue, other: SSAValue) -> Bounds | None:
        a, b = self.of(one), self.of(other)
        return a and b and (min(a[0], b[0]), max(a[1], b[1]))
