"""Turns a function into the placer's program."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.func import CallOp, FuncOp, ReturnOp
from xdsl.dialects.scf import ForOp, IfOp, WhileOp
from xdsl.ir import Block as IrBlock
from xdsl.ir import Operation, SSAValue

from ptopy.analysis.aliasing import Aliasing
from ptopy.analysis.calls import Calls
from ptopy.analysis.chains import chain_of
from ptopy.analysis.dependence import PIPE_NUMBERS, PIPES, Dependences, M, S, V
from ptopy.analysis.footprint import LIBRARY_BYTES, any_of
from ptopy.analysis.integers import may_repeat
from ptopy.analysis.integers.expressions import OUTSIDE_LOOPS, LoopScope
from ptopy.dialects.pto.base import PipeEffects, PtoOp, TileOp
from ptopy.dialects.pto.effects import is_opaque, may_need_core, pipe_effects, reserved_events, runs_on
from ptopy.dialects.pto.flags import FlagOp, StaticFlagOp
from ptopy.dialects.pto.functions import callee_of, definition_of
from ptopy.dialects.pto.locks import LockOp, StaticLockOp
from ptopy.dialects.pto.op_classes import pipe_behind
from ptopy.dialects.pto.sections import Section, running_core
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.by_class import ByClass, among, overriding
from ptopy.dialects.utils.fields import FIELDS
from ptopy.dialects.utils.traits import PURE, REMOVABLE, is_removable
from ptopy.dialects.utils.traversal import walk
from ptopy.passes.sync.events import Limits
from ptopy.passes.sync.program import (
    ALL_PIPES,
    BARRIER,
    RING_SET,
    RING_WAIT,
    Block,
    Branch,
    Exit,
    Given,
    GivenRing,
    Instruction,
    Loop,
    Node,
    Ring,
)
from ptopy.passes.sync.turning_flags import turning_flags
from ptopy.syntax.internals import block_ops
from ptopy.target import EVENT_IDS, LOCK_IDS, Arch, Core, Pipe, Space

TAIL_HINT = "pto.auto_sync_tail_hint"

_FIX = PIPE_NUMBERS[Pipe.FIX]
_EVERY_PAIR = [(one, other) for one in range(len(PIPES)) for other in range(len(PIPES)) if one != other]
_HAS_EFFECTS = overriding(PtoOp, "pipe_effects")


def _may_act(cls: type[Operation]) -> bool:
    """Arithmetic does not, nor does an op that only makes a handle."""
    is_plain = issubclass(cls, PtoOp) and not (_HAS_EFFECTS[cls] or may_need_core(cls) or FIELDS[cls].regions)
    return not (PURE[cls] or (is_plain and REMOVABLE[cls]))


_MAY_ACT = ByClass(_may_act)


class Reader:
    """`root` is the program. The ids that the input uses are added to `limits`."""

    def __init__(self, function: FuncOp, arch: Arch, calls: Calls, limits: Limits) -> None:
        self.arch, self.calls, self.limits = arch, calls, limits
        self.aliasing = Aliasing(function, calls.ops[function], arch, calls.entangled[function])
        self.dependences = Dependences((S, V) if arch.is_a5 else (S,))
        self.waiters: list[int | None] = []  # of each hand-written flag and lock
        self.exits: list[Exit] = []
        self.unknown_calls: list[Operation] = []  # these need a full barrier on both sides
        self.storing_pipes: set[int] = set()  # those that write GM
        self._steps: list[tuple[Instruction, Sequence[PipeEffects], Core | None, LoopScope]] = []
        self._calls: list[Instruction] = []
        self._loops: list[tuple[Loop, LoopScope]] = []
        self._callers: list[tuple[Node, list[tuple[int, int]]]] = []
        self._rows: dict[object, int] = {}
        self._turning: dict[Operation, Ring] = {}
        self._written: set[SSAValue | None] = set()
        core = running_core(function)
        self._is_mixed = core is None and calls.reaches(function, _has_work_of_a_core)
        if may_repeat(function):
            self.root = Block([self._compound(function, core, OUTSIDE_LOOPS)], True)
        else:
            self.root = self._block(function.body.blocks[0], core, OUTSIDE_LOOPS, True)
        self._find_dependences()
        self.root.link(self.root)
        for node, pairs in self._callers:
            for pair in pairs:
                limits.calls.setdefault(pair, []).append(node.block.places[node.index])

    # Structure

    def _block(self, block: IrBlock, core: Core | None, scope: LoopScope, is_sealed: bool = False) -> Block:
        nodes: list[Node] = []
        arch = self.arch
        for op in _MAY_ACT.select(block_ops(block)):
            node: Node | None
            if op.regions and runs_on(op) is None:  # a region on one pipe is a single instruction
                node = self._compound(op, core, scope)
                node = node if any(inner.nodes for inner in node.blocks) else None
                if is_opaque(op):
                    self.unknown_calls.append(op)
            elif effects := pipe_effects(op, arch):
                node = Instruction(op)
                self._steps.append((node, effects, core, scope))
            elif is_removable(op):
                continue
            else:
                node = self._other(op)
            if node is not None:
                nodes.append(node)
            for source, target, id_ in reserved_events(op, arch):
                self._take(source, target, id_, id_)
        return Block(nodes, is_sealed, self._is_mixed and core is None)

    def _compound(self, op: Operation, core: Core | None, scope: LoopScope) -> Branch:
        blocks = [block for region in op.regions for block in region.blocks]
        if isinstance(op, Section):
            is_guarded = core is not op.KIND or (self.arch.is_a5 and _may_exclude_a_subblock(op, self.arch))
            return Branch(op, [self._block(op.body.block, op.KIND, scope, is_guarded)], is_guarded)
        if not may_repeat(op):
            arms = [self._block(block, core, scope) for block in blocks]
            return Branch(op, arms, isinstance(op, IfOp) and len(arms) < 2)
        scope = self.aliasing.integers.scope_in(op)
        is_graph = not isinstance(op, ForOp | WhileOp)
        rings = self._turning_rings(op, scope) if isinstance(op, ForOp) else []
        bodies = [self._block(block, core, scope, is_graph) for block in blocks]
        fewest, most = self.aliasing.integers.trips(op) if isinstance(op, ForOp) else (not is_graph, 2)
        loop = Loop(op, bodies, not fewest, most > 1, is_graph)
        loop.given_rings = rings
        self._loops.append((loop, scope))
        return loop

    def _other(self, op: Operation) -> Node | None:
        if isinstance(op, ReturnOp):
            self.exits.append(Exit(op))
            return self.exits[-1]
        if isinstance(op, CallOp):
            return self._call(op)
        if is_opaque(op):
            return self._unknown(op)
        if isinstance(op, FlagOp):
            return self._flag(op)
        if isinstance(op, LockOp):
            return self._lock(op)
        drained = op.drained_pipes() if isinstance(op, PtoOp) else ()
        pipes = [PIPE_NUMBERS.get(pipe, ALL_PIPES) for pipe in drained if pipe in PIPES or pipe is Pipe.ALL]
        return Given(op, [(BARRIER, pipe) for pipe in pipes]) if pipes else None

    def _call(self, call: CallOp) -> Node:
        """The callee has its own sync, which may use any id between its pipes."""
        self.calls.note_operands(call, self.aliasing)
        effects = self.calls.effects(call, self.aliasing)
        if effects is None:
            return self._unknown(call)
        node = Instruction(call)
        accesses = node.accesses = []
        node.values = []
        for footprint, pipe, writes, core in effects:
            accesses.append(self.dependences.add(footprint, PIPE_NUMBERS[pipe], writes, core))
            if writes:
                self._written.add(None)
            if writes or pipe is Pipe.FIX:
                self.storing_pipes.add(PIPE_NUMBERS[pipe])
        self._calls.append(node)
        pipes = {access.pipe for access in accesses}
        has_flags = self.calls.reaches(definition_of(callee_of(call)), _has_own_flags)
        pairs = [pair for pair in _EVERY_PAIR if has_flags or pipes.issuperset(pair)]
        self._callers.append((node, pairs))
        return node

    def _unknown(self, op: Operation) -> Node:
        self.unknown_calls.append(op)
        node = Given(op, [(BARRIER, ALL_PIPES)])
        self._callers.append((node, _EVERY_PAIR))
        return node

    # Hand-written sync

    def _take(self, source: Pipe, target: Pipe, low: int, high: int) -> None:
        if source in PIPE_NUMBERS and target in PIPE_NUMBERS:
            ids = range(max(low, 0), min(high + 1, EVENT_IDS))
            self.limits.taken.update((PIPE_NUMBERS[source], PIPE_NUMBERS[target], id_) for id_ in ids)

    def _range_of(self, id_: int | SSAValue) -> tuple[int, int]:
        if isinstance(id_, int):
            return id_, id_
        number = self.aliasing.integers.linear(id_)
        return number.low, number.high

    def _flag(self, op: Any) -> Node | None:
        """A flag whose id is not known proves no order, unless it turns with its loop."""
        source, target = op.src_pipe.data, op.dst_pipe.data
        low, high = self._range_of(op.number if isinstance(op, StaticFlagOp) else op.event_id)
        self._take(source, target, low, high)
        if op in self._turning:
            return Given(op, [(RING_SET if op.SETS else RING_WAIT, self._turning[op])])
        return self._signal(op, (source, target, low), source, target, op.SETS) if low == high else None

    def _turning_rings(self, loop: ForOp, scope: LoopScope) -> list[GivenRing]:
        rings = []
        for wait, set_, primed, sets_first in turning_flags(loop, scope, self.aliasing.integers):
            source, target = wait.src_pipe.data, wait.dst_pipe.data
            if source not in PIPE_NUMBERS or target not in PIPE_NUMBERS:
                continue
            rows = [self._row((source, target, id_), PIPE_NUMBERS[target]) for id_ in primed]
            first = len(PIPES) + len(self.waiters)
            ring = GivenRing(PIPE_NUMBERS[source], PIPE_NUMBERS[target], first, rows, sets_first)
            self.waiters += [ring.target] * ring.tokens
            self._turning |= {wait: ring, set_: ring}
            rings.append(ring)
        return rings

    def _row(self, key: object, waiter: int | None) -> int:
        if key not in self._rows:
            self._rows[key] = len(PIPES) + len(self.waiters)
            self.waiters.append(waiter)
        return self._rows[key]

    def _lock(self, op: Any) -> Node | None:
        low, high = self._range_of(op.buf_id.value.data if isinstance(op, StaticLockOp) else op.buf_id)
        self.limits.taken_locks.update(range(max(low, 0), min(high + 1, LOCK_IDS)))
        is_plain = low == high and op.mode.value.data == 0
        return (
            self._signal(op, low, pipe_behind(op.op_type), pipe_behind(op.op_type), not op.ACQUIRES)
            if is_plain
            else None
        )

    def _signal(self, op: Operation, key: object, source: Pipe, target: Pipe, sets: bool) -> Node | None:
        if source not in PIPE_NUMBERS or target not in PIPE_NUMBERS:
            return None
        row = self._row(key, PIPE_NUMBERS[target] if isinstance(op, FlagOp) else None)
        ring = Ring(PIPE_NUMBERS[source], PIPE_NUMBERS[target], row)
        return Given(op, [(RING_SET if sets else RING_WAIT, ring)])

    # Memory

    def _find_dependences(self) -> None:
        for _, effects, _, _ in self._steps:
            for effect in effects:
                if effect.pipe is Pipe.FIX and not effect.writes:  # a push
                    self.storing_pipes.add(PIPE_NUMBERS[effect.pipe])
                for value in effect.writes:
                    if getattr(value.type, "space", Space.GM) is Space.GM:
                        self._written.add(self.aliasing.parameter_behind(value))
                        self.storing_pipes.add(PIPE_NUMBERS[effect.pipe])
        for step, effects, core, scope in self._steps:
            step.accesses, step.values = [], []
            for effect in effects:
                step.issues |= 1 << PIPE_NUMBERS[effect.pipe]
                self._add_effect(step, effect, core, scope)
            if isinstance(step.origin, TileOp) and step.origin.uses_library_scratch(self.arch):
                step.accesses.append(self.dependences.add(LIBRARY_BYTES, V, True, core))
        self.dependences.solve()
        for step in (*self._calls, *(step for step, *_ in self._steps)):
            needs: dict[int, int] = {}
            for access in step.accesses:
                step.issues |= access.fresh | 1 << access.pipe
                needs[access.pipe] = needs.get(access.pipe, 0) | access.needs
            step.needs = [(pipe, bits) for pipe, bits in needs.items() if bits]
        for loop, scope in self._loops:
            loop.clock = self.dependences.clocks.get(scope, loop.clock)

    def _add_effect(
        self, step: Instruction, effect: PipeEffects, core: Core | None, scope: LoopScope
    ) -> None:
        op: Operation = step.origin
        pipe, aliasing, add = PIPE_NUMBERS[effect.pipe], self.aliasing, self.dependences.add
        may_chain = pipe == M or (pipe == V and not self.arch.is_a5)
        is_phased = pipe in (M, _FIX) and isinstance(op, TileOp) and op.has_unit_flag()
        for values, writes in ((effect.reads, False), (effect.writes, True)):
            for value in values:
                space = getattr(value.type, "space", None)
                if space is Space.GM and not writes and self._is_only_read(value):
                    continue
                footprint = aliasing.footprint(value, op)
                chain, follows = chain_of(op, effect, value, aliasing) if may_chain else (None, False)
                handshake = is_phased and space is Space.ACC and not isinstance(footprint, tuple)
                access = add(footprint, pipe, writes, core, effect.signal, chain, follows, handshake)
                if access.ages and not access.scope.contains(scope):  # named by an op outside its loop
                    access = add(any_of([footprint]), pipe, writes, core, effect.signal)
                step.accesses.append(access)
                step.values.append(value)

    def _is_only_read(self, value: SSAValue) -> bool:
        """Most of GM is, which saves working out its windows."""
        if None in self._written:
            return False
        parameter = self.aliasing.parameter_behind(value)
        return parameter is not None and parameter not in self._written


def _has_work_of_a_core(function: FuncOp, calls: Calls) -> bool:
    return any(map(running_core, calls.callees[function])) or bool(among(calls.ops[function], Section))


def _has_own_flags(function: FuncOp, calls: Calls) -> bool:
    arch, ops = arch_of(function), calls.ops[function]
    return TAIL_HINT in function.attributes or any(
        isinstance(op, FlagOp) or reserved_events(op, arch) for op in ops
    )


def _may_exclude_a_subblock(section: Operation, arch: Arch) -> bool:
    return any(isinstance(op, PtoOp) and op.uses_one_subblock(arch) for op in walk(section))
