"""The compiler's engine for integers: what is known of each, and how it depends on the loops around it.

    scf.for %i = %c0 to %c8 step %c2 {     2 * trip, with trip from 0 to 3
      %row = arith.muli %i, %c64           128 * trip, so from 0 to 384
      %slot = arith.remui %i, %c4          the cycle 0, 2
      %any = arith.muli %i, %i             a new unknown, from 0 to 36
    }

`expressions.py` is the representation, and `meanings.py` says what each op does to it.
"""

from collections.abc import Sequence

from xdsl.dialects.arith import SelectOp
from xdsl.dialects.func import FuncOp
from xdsl.dialects.scf import ForOp, IfOp
from xdsl.ir import Block, BlockArgument, Operation, OpResult, SSAValue

from ptopy.analysis.integers.expressions import (
    HUGE,
    LONGEST_CYCLE,
    OUTSIDE_LOOPS,
    Cycle,
    Integer,
    Linear,
    LoopScope,
    Unknown,
    flattened,
    trip_by_trip,
)
from ptopy.analysis.integers.meanings import MEANINGS, Range
from ptopy.analysis.region_flow import STRUCTURED_OPS, only_block, trip_count
from ptopy.dialects.arith_meaning import evaluate_integer
from ptopy.dialects.pto.sections import Section
from ptopy.dialects.utils.attributes import dtype_of
from ptopy.dialects.utils.traversal import constant_of, defining_op, ops_in
from ptopy.syntax.internals import operands_of

_MOST_TERMS = 12
_LONGEST_UPDATE = 8  # ops that compute a counter's next value


def may_repeat(op: Operation) -> bool:
    """Whether one run of `op` may run a block of it several times."""
    if isinstance(op, IfOp | Section):
        return False
    if isinstance(op, FuncOp):
        return op.body.blocks[0].next_block is not None
    return not isinstance(op, STRUCTURED_OPS) or only_block(op) is None


class Integers:
    """Values are worked out when they are asked for. An index is taken not to overflow."""

    def __init__(self) -> None:
        self._known: dict[SSAValue, Integer] = {}
        self._opaque: dict[object, Linear] = {}
        self._scopes: dict[Operation, LoopScope] = {}

    def scope_in(self, op: Operation) -> LoopScope:
        """The innermost loop around the ops in the regions of `op`."""
        path = []
        around: Operation | None = op
        while around is not None and around not in self._scopes:
            path.append(around)
            around = None if isinstance(around, FuncOp) else around.parent_op()
        scope = OUTSIDE_LOOPS if around is None else self._scopes[around]
        for each in reversed(path):
            scope = self._scopes[each] = LoopScope(scope) if may_repeat(each) else scope
        return scope

    def linear(self, value: SSAValue) -> Linear:
        return flattened(self.of(value))

    def of(self, value: SSAValue) -> Integer:
        if value in self._known:
            return self._known[value]
        known, pending = self._known, [value]
        while pending:
            top = pending[-1]
            if top in known:
                pass
            elif (number := constant_of(top)) is not None:
                known[top] = Linear(number)
            elif missing := [each for each in _sources(top) if each not in known]:
                pending += missing
                continue
            else:
                known[top] = self._derive(top)
            pending.pop()
        return known[value]

    def trips(self, loop: ForOp) -> tuple[int, int]:
        """The fewest and the most."""
        if (exactly := trip_count(loop)) is not None:
            return exactly, exactly
        span, step = self.linear(loop.ub).plus(self.linear(loop.lb), -1), self.linear(loop.step)
        return max(-(-span.low // max(step.high, 1)), 0), max(-(-span.high // max(step.low, 1)), 0)

    def _derive(self, value: SSAValue) -> Integer:
        op = defining_op(value)
        if op is None:
            assert isinstance(value, BlockArgument)
            return self._argument(value)
        operands = [self._known[each] for each in _sources(value)]
        if not operands:
            return _anything(value, self._scope_of(op.parent))
        if type(op) is IfOp:
            arms = [flattened(each) for each in operands]
            low, high = min(arm.low for arm in arms), max(arm.high for arm in arms)
            return Linear.between(low, high, self._scope_of(op.parent))
        if Cycle in map(type, operands):
            return trip_by_trip(lambda *entries: flattened(self._apply(op, entries)), *operands)
        return self._apply(op, [flattened(each) for each in operands])

    def _scope_of(self, block: Block | None) -> LoopScope:
        owner = None if block is None else block.parent_op()
        return self.scope_in(owner) if isinstance(owner, Operation) else OUTSIDE_LOOPS

    def _argument(self, value: BlockArgument) -> Integer:
        loop = value.block.parent_op()
        if isinstance(loop, FuncOp):
            is_parameter = value.block is loop.body.blocks[0]
            return _anything(value, OUTSIDE_LOOPS if is_parameter else self.scope_in(loop))
        scope = self._scope_of(value.block)
        if not isinstance(loop, ForOp):
            return _anything(value, scope)
        if value is not loop.body.block.args[0]:
            return self._counter(loop, value, scope) or _anything(value, scope)
        lower, step = self.linear(loop.lb), constant_of(loop.step)
        most = self.trips(loop)[1] if step else self.linear(loop.ub).high - lower.low
        scope.trip, scope.counts = Unknown(0, max(most - 1, 0), scope), bool(step)
        return lower.plus(Linear(0, {scope.trip: step or 1}))

    def _counter(self, loop: ForOp, carried: BlockArgument, scope: LoopScope) -> Integer | None:
        """A carried integer that comes back to its first value, as `k = (k + 1) % 3` does."""
        first = constant_of(loop.iter_args[carried.index - 1])
        update = ops_in(loop.body.block)[-1].operands[carried.index - 1]
        table: list[Linear] = []
        number = first
        while number is not None and len(table) < LONGEST_CYCLE:
            table.append(Linear(number))
            number = _evaluated(update, carried, number, _LONGEST_UPDATE)
            if number == first:
                return Cycle(scope, table)
        return None

    def _apply(self, op: Operation, operands: Sequence[Linear]) -> Integer:
        (result,), (first, *_), meaning = op.results, operands_of(op), MEANINGS[type(op)]
        if not any(each.terms for each in operands):
            number = evaluate_integer(op, [each.constant for each in operands])
            if number is not None:
                return Linear(number)
        # To a signed op an i1 is 0 or -1, which is not how it is held.
        is_followed = type(op) is SelectOp or _limits(first) != (0, 1)
        exact = meaning.exact(*operands) if is_followed and meaning.exact else None
        least, most = _limits(result)
        if isinstance(exact, Cycle):
            return exact
        fits = exact is not None and (most == HUGE or least <= exact.low <= exact.high <= most)
        if exact is not None and fits and len(exact.terms) <= _MOST_TERMS:
            return exact
        # Equal ops on equal operands give one unknown, which varies only as its operands do.
        key = (
            type(op),
            op.properties.get("predicate"),
            dtype_of(result.type),
            dtype_of(first.type) or first.type,
            *(each.key for each in operands),
        )
        if key not in self._opaque:
            bounds = meaning.bounds(*operands) if is_followed and meaning.bounds else None
            if bounds and meaning.may_overflow and max(map(abs, bounds)) > min(most, 2**63 - 1):
                bounds = None
            low, high = bounds or ((exact.low, exact.high) if exact and fits else (least, most))
            scope = max((each.scope for each in operands), key=lambda scope: scope.depth)
            self._opaque[key] = Linear.between(max(low, least), min(high, most), scope)
        return self._opaque[key]


def _sources(value: SSAValue) -> Sequence[SSAValue]:
    """The values that `value` is worked out from."""
    op = defining_op(value)
    if type(op) in MEANINGS and op is not None:
        return operands_of(op) if dtype_of(value.type) else ()
    if isinstance(value, BlockArgument):
        loop = value.block.parent_op()
        if isinstance(loop, ForOp) and value is loop.body.block.args[0]:
            return loop.lb, loop.ub, loop.step
    elif isinstance(op, IfOp) and isinstance(value, OpResult) and dtype_of(value.type):
        return [ops_in(region.block)[-1].operands[value.index] for region in op.regions]
    return ()


def _limits(value: SSAValue) -> Range:
    dtype = dtype_of(value.type)
    if dtype is None or dtype.bits >= 64:
        return -HUGE, HUGE
    return (0, 1) if dtype.bits == 1 else (-(1 << dtype.bits - 1), (1 << dtype.bits - 1) - 1)


def _anything(value: SSAValue, scope: LoopScope) -> Linear:
    return Linear.between(*_limits(value), scope)


def _evaluated(value: SSAValue, variable: SSAValue, number: int, depth: int) -> int | None:
    """`value` for one value of `variable`, if it depends on nothing else."""
    op = defining_op(value)
    if value is variable or op is None or not (depth and type(op) in MEANINGS):
        return number if value is variable else constant_of(value)
    numbers = [_evaluated(each, variable, number, depth - 1) for each in op.operands]
    return None if None in numbers else evaluate_integer(op, [each or 0 for each in numbers])
