"""What a call does to memory, and in which order functions must be looked at to know their operands."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import BlockArgument, Operation, SSAValue

from ptopy.analysis.aliasing import Aliasing
from ptopy.analysis.footprint import (
    ADDRESSED,
    ANYWHERE,
    LIBRARY_BYTES,
    Extent,
    Footprint,
    any_of,
    ever_overlap,
)
from ptopy.dialects.pto.base import TileOp
from ptopy.dialects.pto.effects import is_opaque, pipe_effects
from ptopy.dialects.pto.functions import callee_of, definition_of, is_entry, is_private, reachable
from ptopy.dialects.pto.marks import is_simt_entry
from ptopy.dialects.pto.sections import running_core
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.types import BufferType, PtrType
from ptopy.dialects.utils.arch import arch_of
from ptopy.syntax.internals import nested_ops
from ptopy.target import Core, Pipe, Space

_DEEPEST_CALL = 64

Effect = tuple[Footprint, Pipe, bool, Core | None]  # the bytes, the pipe, whether it writes, and the core
Test = Callable[[FuncOp, "Calls"], bool]


class Calls:
    """The calls among some functions. `functions` lists callers before their callees."""

    def __init__(self, functions: Sequence[FuncOp]) -> None:
        self.ops = {function: nested_ops(function, []) for function in functions}
        self.callees = {
            function: list(dict.fromkeys(definition_of(callee_of(op)) for op in ops if type(op) is CallOp))
            for function, ops in self.ops.items()
        }
        self._callers: dict[FuncOp, list[FuncOp]] = {}
        for function, callees in self.callees.items():
            for callee in callees:
                self._callers.setdefault(callee, []).append(function)
        self._leading: dict[Test, set[FuncOp]] = {}
        self.entangled: dict[FuncOp, set[Space]] = {function: set() for function in functions}
        self.recursive: set[FuncOp] = set()  # on a cycle of calls, or called from one
        self.functions = self._callers_first()
        self._effects: dict[FuncOp, list[Effect] | None] = {}

    def _callers_first(self) -> list[FuncOp]:
        callers = dict.fromkeys(self.ops, 0)
        for callees in self.callees.values():
            for callee in filter(callers.__contains__, callees):
                callers[callee] += 1
        order = [function for function, count in callers.items() if not count]
        for function in order:
            for callee in filter(callers.__contains__, self.callees[function]):
                callers[callee] -= 1
                if not callers[callee]:
                    order.append(callee)
        left = [function for function, count in callers.items() if count]
        self.recursive.update(left)
        self.entangled |= {function: set(Space) for function in left}
        return order + left

    def reached_from(self, function: FuncOp) -> list[FuncOp]:
        """It and the definitions that it may call, at any depth."""
        return reachable(function, lambda each: filter(self.ops.__contains__, self.callees[each]))

    def reaches(self, function: FuncOp, test: Test) -> bool:
        """Whether one of `reached_from(function)` passes the test, which each takes only once."""
        if test not in self._leading:
            waiting = [each for each in self.ops if test(each, self)]
            found = self._leading[test] = set(waiting)
            for each in waiting:
                waiting += [caller for caller in self._callers.get(each, ()) if caller not in found]
                found.update(self._callers.get(each, ()))
        return function in self._leading[test]

    def is_left_to_callers(self, function: FuncOp) -> bool:
        """Whether only calls in the module reach it, and no other core can see what it leaves in flight."""
        if function not in self._callers or not is_private(function) or is_entry(function):
            return False
        effects: Any = self._of(function, 0)
        return effects is not None and all(extent.space is not Space.GM for extent, *_ in effects)

    def note_operands(self, call: CallOp, aliasing: Aliasing) -> None:
        """Record the spaces in which the callee's parameters may share bytes."""
        callee = definition_of(callee_of(call))
        if callee not in self.entangled:
            return
        effects = self._of(callee, 0)
        if effects is None:
            self.entangled[callee].update(Space)
            return
        own = [bytes_ for bytes_, *_ in effects if _root(bytes_) in (ADDRESSED, ANYWHERE)]
        earlier: list[Footprint] = []
        for value in call.arguments:
            if isinstance(value.type, BufferType):
                passed = _reachable(aliasing, value)
                if any(ever_overlap(passed, other) for other in earlier + own):
                    self.entangled[callee].add(value.type.space)
                earlier.append(passed)

    def effects(self, call: CallOp, aliasing: Aliasing, depth: int = 0) -> list[Effect] | None:
        """In the caller's terms. None if the callee may do anything."""
        inner = self._of(callee := definition_of(callee_of(call)), depth)
        if inner is None:
            return None
        found: list[Effect] = []
        for touched, pipe, writes, core in inner:
            root = _root(touched)
            if isinstance(root, BlockArgument):
                touched = _reachable(aliasing, call.arguments[root.index])
            pipe = Pipe.V if is_simt_entry(callee) else pipe  # a launch is one Vector instruction
            found.append((touched, pipe, writes, core or running_core(call)))
        return found

    def effects_of(self, op: Operation, aliasing: Aliasing, depth: int = 0) -> Iterable[Effect] | None:
        if type(op) is CallOp:
            return self.effects(op, aliasing, depth)
        return None if is_opaque(op) else _own_effects(op, aliasing)

    def _of(self, function: FuncOp, depth: int) -> list[Effect] | None:
        """Each effect is on one extent. A parameter counts as a whole."""
        if function not in self._effects:
            self._effects[function] = None
            if function in self.ops and function not in self.recursive and depth < _DEEPEST_CALL:
                self._effects[function] = self._summarize(function, depth + 1)
        return self._effects[function]

    def _summarize(self, function: FuncOp, depth: int) -> list[Effect] | None:
        aliasing = Aliasing(function, self.ops[function], arch_of(function), pointers_apart=True)
        found: dict[object, Effect] = {}
        for op in self.ops[function]:
            effects = self.effects_of(op, aliasing, depth)
            if effects is None:
                return None
            for touched, *how in effects:
                for extent in any_of([touched]):
                    if isinstance(extent.root, BlockArgument):
                        extent = Extent.whole(extent.space, extent.root)
                    found[extent.key, *how] = (extent, *how)  # type: ignore[assignment]
        return list(found.values())


def _own_effects(op: Operation, aliasing: Aliasing) -> Iterator[Effect]:
    for effect in pipe_effects(op, aliasing.arch):
        for values, writes in ((effect.reads, False), (effect.writes, True)):
            for value in values:
                yield aliasing.footprint(value, op), effect.pipe, writes, running_core(op)
    if isinstance(op, TileOp) and op.uses_library_scratch(aliasing.arch):
        yield LIBRARY_BYTES, Pipe.V, True, running_core(op)


def _root(extent: Any) -> object:
    return extent.root


def _reachable(aliasing: Aliasing, operand: SSAValue) -> Footprint:
    """A callee stays within a tile and the bytes of a local pointer, but may move through a root in GM."""
    touched = any_of([aliasing.footprint(operand)])
    if isinstance(type_ := operand.type, TileBufType) or (
        isinstance(type_, PtrType) and type_.space is not Space.GM
    ):
        return any_of(extent.spanned() for extent in touched)
    return any_of(Extent.whole(extent.space, extent.root) for extent in touched)
