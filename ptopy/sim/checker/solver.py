"""Finds inputs that send a branch the other way, or give a loop another number of trips.

The scalar ops that lead from the inputs to the decision are executed again on likely values of those
inputs. Whatever else they use keeps the value that it has now.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, combinations, islice
from typing import Any, NamedTuple

from xdsl.dialects import arith
from xdsl.dialects.func import CallOp, FuncOp
from xdsl.dialects.scf import ForOp, IfOp
from xdsl.ir import Operation, SSAValue

from ptopy.diagnostics import CompileError
from ptopy.dialects.utils.attributes import dtype_of
from ptopy.dialects.utils.traits import is_pure
from ptopy.dialects.utils.traversal import defining_op
from ptopy.sim.dtypes import held
from ptopy.sim.processor import Processor
from ptopy.sim.program import Step

Changes = dict[str, int]

_LARGEST_SLICE = 64  # ops
_MOST_INPUTS = 6
_LARGEST_VALUE = 1 << 30
_WORD_BITS = 62
_USUAL_VALUES = [*range(9), *(1 << power for power in range(4, 21))]


class _Following(NamedTuple):
    """A value that follows another: through a call, or as an induction variable its lower bound."""

    value: SSAValue
    leader: SSAValue


class Slice:
    """What computes `targets` on a core. `origins` names the input that each value is."""

    def __init__(
        self,
        core: Processor,
        origins: Mapping[SSAValue, str],
        frozen: Callable[[str], bool],
        targets: Sequence[SSAValue],
    ) -> None:
        self.targets = targets
        self._frozen = frozen
        self.inputs: dict[str, list[SSAValue]] = {}
        self._core = core
        self._origins = origins
        self._now: dict[SSAValue, Any] = {}
        self._order: list[Step | _Following] = []
        for target in targets:
            self._visit(target)

    def _visit(self, value: SSAValue) -> None:
        if value in self._now:
            return
        self._now[value] = self._core[value]
        op = defining_op(value)
        if value in self._origins:
            self.inputs.setdefault(self._origins[value], []).append(value)
        elif len(self._now) > _LARGEST_SLICE:
            return
        elif (leader := self._leader(value)) is not None:
            self._visit(leader)
            self._order.append(_Following(value, leader))
        elif (
            op is not None
            and is_pure(op)
            and op.operands
            and all(dtype_of(each.type) for each in op.operands)
        ):
            for operand in op.operands:
                self._visit(operand)
            self._order.append(self._core.machine.program.step(op))

    def _leader(self, value: SSAValue) -> SSAValue | None:
        loop = _loop_counted_by(value)
        leader = loop.lb if loop else self._core.sources.get(value)
        return leader if leader in self._core.values and dtype_of(value.type) else None

    def evaluate(self, changes: Changes) -> list[Any] | None:
        """The targets under other inputs; None where they have no value."""
        core = self._core
        spare = Processor(core.machine, core)
        spare.values = dict(self._now)
        for name, number in changes.items():
            for value in self.inputs.get(name, ()):
                spare[value] = held(number, dtype_of(value.type))  # type: ignore[arg-type]
        try:
            for item in self._order:
                if isinstance(item, Step):
                    item.execute(spare, item.op)
                else:
                    spare[item.value] += spare[item.leader] - self._now[item.leader]
        except CompileError:
            return None
        return [spare[target] for target in self.targets]

    def likely_values(self, largest: int) -> list[int]:
        numbers = {abs(number) for number in self._now.values() if isinstance(number, int)} - {0, 1}
        near = {times * n + step for n in numbers for times in (1, 2, 3, 4) for step in (-1, 0, 1)}
        paired = {m * n for m in numbers for n in numbers} | {m + n for m in numbers for n in numbers}
        likely = dict.fromkeys([*sorted({*_USUAL_VALUES, *near}), *sorted(paired)[:64]])
        shifted = sorted({times << n for n in numbers if n < _WORD_BITS for times in (1, 2, 3)} - set(likely))
        return [number for number in (*likely, *shifted) if number < largest]

    def solve(
        self,
        holds: Callable[..., bool],
        given: Changes,
        negative: bool = False,
        largest: int = _LARGEST_VALUE,
    ) -> list[Changes]:
        """`given`, with more inputs changed so that the targets satisfy `holds`.

        Each input gives one answer if it can. If none can, as under a minimum, several move together.
        """
        names = [name for name in self.inputs if name not in given and not self._frozen(name)][:_MOST_INPUTS]
        numbers = self.likely_values(largest) + [-1] * negative if names else []

        def answers_from(groups: Iterable[Sequence[str]]) -> Iterator[Changes]:
            for group in groups:
                tried = (given | dict.fromkeys(group, number) for number in numbers)
                yield from islice((each for each in tried if (at := self.evaluate(each)) and holds(*at)), 1)

        together = chain(combinations(names, 2), [names] * (len(names) > 2))
        return list(answers_from(combinations(names, 1))) or list(islice(answers_from(together), 1))


def _loop_counted_by(value: SSAValue) -> ForOp | None:
    loop = value.owner.parent_op()
    return loop if isinstance(loop, ForOp) and loop.body.block.args[0] is value else None


class Solver:
    """Solves at the place where `core` is now. `frozen` tells the inputs that may not change."""

    def __init__(
        self, core: Processor, origins: Mapping[SSAValue, str], frozen: Callable[[str], bool]
    ) -> None:
        self._core, self._origins, self._frozen = core, origins, frozen
        self._slice = partial(Slice, core, origins, frozen)

    def for_branch(self, op: Operation, wanted: bool) -> list[Changes]:
        """The parts of a conjunction are met one after another, if no one change meets them all."""
        condition = op.operands[0]
        answers = self._slice([condition]).solve(partial(_is, wanted), {}, negative=True)
        parts = _conjuncts(condition, wanted)
        if not answers and len(parts) > 1:
            changes = self._meet([(part, wanted) for part in parts], {})
            answers = [changes] if self._slice([condition]).evaluate(changes) == [int(wanted)] else []
        return [self._meet(self._guards(op), changes) for changes in answers]

    def for_loop(self, loop: ForOp, accepts: Callable[[int], bool]) -> list[Changes]:
        def holds(lower: int, upper: int, step: int) -> bool:
            return step > 0 and accepts(trip_count(lower, upper, step))

        return [
            self._meet(self._guards(loop), changes)
            for changes in self._slice(loop.operands[:3]).solve(holds, {})
        ]

    def for_positive(self, op: Operation, value: SSAValue) -> list[Changes]:
        """A divisor may be a field in the high bits of a word."""
        answers = self._slice([value]).solve(lambda number: number > 0, {}, largest=1 << _WORD_BITS)
        return [self._meet(self._guards(op), changes) for changes in answers]

    def may_follow_inputs(self, values: Sequence[SSAValue]) -> bool:
        """False only if they are made from constants and from inputs that may not change."""
        pending, seen = list(values), set(values)
        for value in pending:
            if (sources := self._made_from(value)) is None:
                return True
            pending += [each for each in sources if each not in seen]
            seen.update(sources)
        return False

    def _made_from(self, value: SSAValue) -> Sequence[SSAValue] | None:
        """None for an input that may change, and where it is not known."""
        if value in self._origins:
            return () if self._frozen(self._origins[value]) else None
        op = defining_op(value)
        if op is not None:
            is_traced = (
                not op.regions and not isinstance(op, CallOp) and (is_pure(op) or not dtype_of(value.type))
            )
            shapes = self._core.machine.program.given_extents.get(value, ())
            return [*op.operands, *shapes] if is_traced else None
        if loop := _loop_counted_by(value):
            return loop.operands[:3]
        if value in self._core.sources:
            return [self._core.sources[value]]
        return () if isinstance(value.owner.parent_op(), FuncOp) else None

    def _guards(self, op: Operation) -> list[tuple[SSAValue, bool]]:
        return [guard for each in (op, *self._core.calls) for guard in _guards(each)]

    def _meet(self, conditions: Sequence[tuple[SSAValue, bool]], changes: Changes) -> Changes:
        """Change further inputs for each condition that `changes` leave unmet."""
        for condition, wanted in conditions:
            piece = self._slice([condition])
            if piece.evaluate(changes) != [int(wanted)]:
                changes = next(iter(piece.solve(partial(_is, wanted), changes, negative=True)), changes)
        return changes


def trip_count(lower: int, upper: int, step: int) -> int:
    return max(0, -((lower - upper) // step))


def _is(wanted: bool, value: int) -> bool:
    return bool(value) == wanted


def _conjuncts(condition: SSAValue, wanted: bool) -> list[SSAValue]:
    """Conditions that must all be `wanted` for this one to be."""
    parts: list[SSAValue] = []
    pending = [condition]
    while pending and len(parts) < _LARGEST_SLICE:
        op = defining_op(part := pending.pop())
        if op is not None and type(op) is (arith.AndIOp if wanted else arith.OrIOp):
            pending += op.operands
        else:
            parts.append(part)
    return parts


def _guards(op: Operation) -> list[tuple[SSAValue, bool]]:
    """The conditions under which `op` runs, which a change of inputs must keep."""
    guards: list[tuple[SSAValue, bool]] = []
    while (around := op.parent_op()) is not None:
        if isinstance(around, IfOp):
            guards.append((around.cond, op.parent is around.true_region.block))
        op = around
    return guards
