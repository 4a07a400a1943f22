"""What is known of a function's integers: how each depends on the trips of the loops around it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from xdsl.ir import Block, BlockArgument, SSAValue

from ptopy.analysis.symbolic import (
    HUGE,
    LONGEST_CYCLE,
    OUTSIDE_LOOPS,
    ZERO,
    Cycle,
    Integer,
    Level,
    Linear,
    Unknown,
    flattened,
    remainder,
    trip_by_trip,
)
from ptopy.dialects import arith
from ptopy.dialects.arith_casts import IntegerCast
from ptopy.dialects.func import Func
from ptopy.dialects.pto.sections import Section
from ptopy.dialects.scf import For, If, StructuredOp
from ptopy.ir import Op, constant_of, defining_op, dtype_of, ops_in

_UNDERSTOOD = (arith.IntegerBinary, IntegerCast, arith.CmpI, arith.Select)
_MOST_TERMS = 12
_LONGEST_UPDATE = 8  # ops that compute a counter's next value


def may_repeat(op: Op) -> bool:
    """Whether one run of `op` may run a block of it several times."""
    if isinstance(op, If | Section):
        return False
    if isinstance(op, Func):
        return op.entry_block.next_block is not None
    return not isinstance(op, StructuredOp) or op.only_block() is None


class Scalars:
    """Values are worked out when they are asked for. An index is taken not to overflow."""

    def __init__(self) -> None:
        self._known: dict[SSAValue, Integer] = {}
        self._opaque: dict[object, Linear] = {}
        self._levels: dict[Op, Level] = {}

    def level_in(self, op: Op) -> Level:
        """The innermost loop around the ops in the regions of `op`."""
        path = []
        around: Op | None = op
        while around is not None and around not in self._levels:
            path.append(around)
            around = None if isinstance(around, Func) else around.enclosing
        level = OUTSIDE_LOOPS if around is None else self._levels[around]
        for each in reversed(path):
            level = self._levels[each] = Level(level) if may_repeat(each) else level
        return level

    def linear(self, value: SSAValue) -> Linear:
        return flattened(self.of(value))

    def of(self, value: SSAValue) -> Integer:
        if value in self._known:
            return self._known[value]
        known, pending = self._known, [value]
        while pending:
            top = pending[-1]
            if top not in known:
                missing = [each for each in _sources(top) if each not in known]
                if missing:
                    pending += missing
                    continue
                known[top] = self._derive(top)
            pending.pop()
        return known[value]

    def trips(self, loop: For) -> tuple[int, int]:
        """The fewest and the most."""
        if (exactly := loop.trip_count()) is not None:
            return exactly, exactly
        span, step = self.linear(loop.upper).plus(self.linear(loop.lower), -1), self.linear(loop.step)
        return max(-(-span.low // max(step.high, 1)), 0), max(-(-span.high // max(step.low, 1)), 0)

    def _derive(self, value: Any) -> Integer:
        op = defining_op(value)
        if op is None:
            return self._argument(value)
        if op.integer is not None:
            return Linear(op.integer)
        if not _sources(value):
            return _anything(value, self._level_of(op.parent))
        operands: list[Any] = [self._known[each] for each in op.inputs]
        if any(isinstance(each, Cycle) for each in operands):
            return trip_by_trip(lambda *entries: flattened(self._apply(op, entries)), *operands)
        return self._apply(op, operands)

    def _level_of(self, block: Any) -> Level:
        return self.level_in(block.parent_op())

    def _argument(self, value: BlockArgument) -> Integer:
        loop = value.block.parent_op()
        if isinstance(loop, Func):
            is_parameter = value.block is loop.entry_block
            return _anything(value, OUTSIDE_LOOPS if is_parameter else self.level_in(loop))
        level = self._level_of(value.block)
        if not isinstance(loop, For):
            return _anything(value, level)
        if value is not loop.induction:
            return self._counter(loop, value, level) or _anything(value, level)
        lower, step = self.linear(loop.lower), constant_of(loop.step)
        most = self.trips(loop)[1] if step else self.linear(loop.upper).high - lower.low
        level.trip, level.counts = Unknown(0, max(most - 1, 0), level), bool(step)
        return lower.plus(Linear(0, {level.trip: step or 1}))

    def _counter(self, loop: For, carried: BlockArgument, level: Level) -> Integer | None:
        """A carried integer that comes back to its first value, as `k = (k + 1) % 3` does."""
        first = constant_of(loop.initial[carried.index - 1])
        update = ops_in(loop.body)[-1].inputs[carried.index - 1]
        table: list[Linear] = []
        number = first
        while number is not None and len(table) < LONGEST_CYCLE:
            table.append(Linear(number))
            number = _evaluated(update, carried, number, _LONGEST_UPDATE)
            if number == first:
                return Cycle(level, table)
        return None

    def _apply(self, op: Any, operands: Sequence[Linear]) -> Integer:
        result = op.results[0]
        if not any(each.terms for each in operands):
            number = _computed(op, [each.constant for each in operands])
            if number is not None:
                return Linear(number)
        least, most = _limits(result)
        exact = _exactly(op, operands)
        if isinstance(exact, Cycle):
            return exact
        wraps = exact is not None and most < 2**62 and not least <= exact.low <= exact.high <= most
        if exact is not None and not wraps and len(exact.terms) <= _MOST_TERMS:
            return exact
        # Equal ops on equal operands give one unknown, which varies only as its operands do.
        key = (type(op), result.type, getattr(op, "code", 0), op.inputs[0].type, *(e.key for e in operands))
        if key not in self._opaque:
            low, high = _bounds(op, operands) or (least, most)
            level = max((each.level for each in operands), key=lambda level: level.depth)
            self._opaque[key] = Linear.between(max(low, least), min(high, most), level)
        return self._opaque[key]


def _sources(value: SSAValue) -> Sequence[SSAValue]:
    op = defining_op(value)
    if op is None:
        block: Block = value.block  # type: ignore[attr-defined]
        loop = block.parent_op()
        return loop.inputs[:3] if isinstance(loop, For) and value is loop.induction else ()
    return op.inputs if isinstance(op, _UNDERSTOOD) and dtype_of(op.inputs[-1].type) else ()


def _limits(value: SSAValue) -> tuple[int, int]:
    dtype = dtype_of(value.type)
    if dtype is None or dtype.bits >= 64:
        return -HUGE, HUGE
    return (0, 1) if dtype.bits == 1 else (-(1 << dtype.bits - 1), (1 << dtype.bits - 1) - 1)


def _anything(value: SSAValue, level: Level) -> Linear:
    return Linear.between(*_limits(value), level)


def _computed(op: Any, numbers: Sequence[int]) -> int | None:
    if isinstance(op, arith.Select):
        return numbers[1] if numbers[0] else numbers[2]
    if isinstance(op, IntegerCast):
        number: int | None = op.evaluate(numbers[0])
    else:
        number = op.evaluate(*numbers, arith.dtype(op.lhs).bits)
    return number if number is None or arith.dtype(op.results[0]).bits > 1 else number & 1


def _evaluated(value: SSAValue, variable: SSAValue, number: int, depth: int) -> int | None:
    """`value` for one value of `variable`, if it depends on nothing else."""
    op = defining_op(value)
    if value is variable or op is None or op.integer is not None:
        return number if value is variable else constant_of(value)
    numbers: list[Any] = [_evaluated(e, variable, number, depth - 1) for e in _sources(value) if depth]
    return _computed(op, numbers) if numbers and None not in numbers else None


def _exactly(op: Any, operands: Sequence[Linear]) -> Integer | None:
    """The result before any wrapping, where it is linear or a cycle."""
    if isinstance(op, arith.Select):
        return None if operands[0].terms else operands[1 if operands[0].constant else 2]
    left, right = operands[0], operands[-1]
    if arith.dtype(op.inputs[0]).bits == 1:
        return None
    if isinstance(op, IntegerCast):
        return None if op.unsigned and left.low < 0 else left
    if isinstance(op, arith.AddI | arith.SubI):
        return left.plus(right, 1 if isinstance(op, arith.AddI) else -1)
    if isinstance(op, arith.MaxSI | arith.MinSI) and not op.unsigned:
        ahead = left.plus(right, -1)
        larger, smaller = (
            (left, right) if ahead.low >= 0 else (right, left) if ahead.high <= 0 else (None, None)
        )
        return larger if isinstance(op, arith.MaxSI) else smaller
    if not isinstance(op, arith.IntegerBinary):
        return None
    if op.commutes and not left.terms:
        left, right = right, left
    return None if right.terms else _by_constant(op, left, right.constant)


def _by_constant(op: arith.IntegerBinary, number: Linear, constant: int) -> Integer | None:
    if isinstance(op, arith.MulI):
        return ZERO.plus(number, constant)
    if isinstance(op, arith.ShLI):
        return ZERO.plus(number, 1 << constant) if 0 <= constant < 32 else None
    if isinstance(op, arith.AndI):
        return remainder(number, constant + 1) if constant > 0 and constant & (constant + 1) == 0 else None
    if constant <= 0:
        return None
    if isinstance(op, arith.RemUI | arith.RemSI):
        ignores_sign = op.unsigned and constant & (constant - 1) == 0
        return remainder(number, constant) if number.low >= 0 or ignores_sign else None
    divides = isinstance(op, arith.DivSI | arith.DivUI) and number.low >= 0
    if divides and not any(factor % constant for factor in number.terms.values()):
        return Linear(number.constant // constant, {u: f // constant for u, f in number.terms.items()})
    return None


def _bounds(op: Any, operands: Sequence[Linear]) -> tuple[int, int] | None:
    left, right = operands[-2:] if len(operands) > 1 else (operands[0], operands[0])
    if isinstance(op, arith.Select):
        return min(left.low, right.low), max(left.high, right.high)
    if not isinstance(op, arith.IntegerBinary) or arith.dtype(op.lhs).bits == 1:
        return None
    if isinstance(op, arith.MaxSI | arith.MinSI) and not op.unsigned:
        pick = max if isinstance(op, arith.MaxSI) else min
        return pick(left.low, right.low), pick(left.high, right.high)
    if isinstance(op, arith.AndI) and right.low >= 0:
        return 0, right.high
    if isinstance(op, arith.RemUI | arith.RemSI) and right.low > 0:
        return 0 if op.unsigned or left.low >= 0 else 1 - right.high, right.high - 1
    if isinstance(op, arith.DivSI | arith.DivUI) and left.low >= 0 and right.low > 0:
        return left.low // right.high, left.high // right.low
    return None
