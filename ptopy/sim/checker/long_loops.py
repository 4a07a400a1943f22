"""Leaves out the middle trips of long loops, and tells how far the result can be trusted."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from xdsl.dialects import arith
from xdsl.dialects.scf import ForOp
from xdsl.ir import Operation

from ptopy.dialects import pto
from ptopy.dialects.utils.traversal import constant_of
from ptopy.sim.checker.solver import trip_count
from ptopy.sim.program import Program
from ptopy.sim.values import Pointer, Tile

_FIRST_TRIPS, _LAST_TRIPS = 3, 2
_LONGEST_PERIOD = 16
# What these leave behind may steer a later trip.
_REMEMBERING_OPS = (pto.LocalArraySetOp, pto.EventIdArraySetOp, pto.StructSetOp)


class Shortener:
    """For one trial. `saved` estimates the steps left out.

    `is_faithful`: as far as can be seen, the trips left out would have done what the others did.
    """

    def __init__(
        self,
        program: Program,
        periods: dict[ForOp, int | None],
        entered: set[int],
        on_skip: Callable[[], None],
    ) -> None:
        self._program = program
        self._periods = periods
        self._entered = entered
        self._on_skip = on_skip
        self.saved = 0
        self.is_faithful = True

    def trips(self, loop: ForOp, indices: range, carried: list[object]) -> Iterator[int]:
        """`carried` holds the loop's values between trips, and is moved on over those left out."""
        count = trip_count(indices.start, indices.stop, indices.step)
        period = self._period(loop) or count or 1
        first = max(_FIRST_TRIPS, period * (2 if carried else 1) + 1)
        periods = max(0, count - first - _LAST_TRIPS) // period
        if not periods:
            yield from indices
            return
        history = []
        for index in indices[:first]:
            yield index
            history.append([each.state if type(each) is Tile else each for each in carried])
        for position in range(len(carried)):
            stride = _stride([row[position] for row in history[::-period]])
            self.is_faithful &= stride is not None
            carried[position] = _advanced(carried[position], (stride or 0) * periods)
        self._on_skip()
        yield from indices[first + periods * period :]
        ops = self._program.ops_under(loop)
        self.saved += periods * period * len(ops)
        self.is_faithful &= not any(map(self._may_differ, ops))

    def _may_differ(self, op: Operation) -> bool:
        blocks = [
            block for region in op.regions for block in region.blocks if block.first_op is not block.last_op
        ]
        return type(op) in _REMEMBERING_OPS or any(id(block) not in self._entered for block in blocks)

    def _period(self, loop: ForOp) -> int | None:
        """The trips after which slots and flag ids come round. None if another core counts the trips."""
        if loop not in self._periods:
            moduli = [_modulus(op) for op in self._program.ops_under(loop)]
            moduli.append(2 if loop.iter_args else 1)  # they may take turns
            period = math.lcm(*(modulus for modulus in moduli if 0 < modulus <= _LONGEST_PERIOD))
            self._periods[loop] = None if self._program.crosses_cores(loop) else period
        return self._periods[loop]


def _stride(samples: Sequence[object]) -> int | None:
    """How far a value moves in each period, if evenly. The latest sample comes first."""
    if all(_is_same(each, samples[0]) for each in samples):
        return 0
    places = [each.offset if isinstance(each, Pointer) else each for each in samples]
    numbers = [each for each in places if isinstance(each, int)]
    strides = {later - earlier for later, earlier in pairwise(numbers)}
    return strides.pop() if len(strides) == 1 else None


def _is_same(one: object, other: object) -> bool:
    """A register is an array, and a mask holds one."""
    if isinstance(one, np.ndarray) and isinstance(other, np.ndarray):
        return np.array_equal(one, other)
    if isinstance(one, tuple) and isinstance(other, tuple):
        return len(one) == len(other) and all(map(_is_same, one, other))
    return one == other


def _advanced(value: object, distance: int) -> object:
    if isinstance(value, Pointer):
        return value._replace(offset=value.offset + distance)
    return value + distance if isinstance(value, int) else value


def _modulus(op: Operation) -> int:
    if type(op) in (arith.RemSIOp, arith.RemUIOp):
        return constant_of(op.operands[1]) or 1
    if type(op) is arith.AndIOp:
        return 1 << (constant_of(op.operands[1]) or 0).bit_length()
    return op.source.type.count if isinstance(op, pto.MultiTileGetOp) else 1
