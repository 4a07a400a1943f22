"""Orders the accesses of a vector scope that may share bytes, which the hardware does not.

    pto.vsts %x, %p[%c0], %all
    pto.mem_bar "VST_VLD"          <- added
    %y = pto.vlds %p[%c0]

It walks each scope with the accesses that may still be in flight, and each loop twice: the second time with
those of an earlier trip. A barrier stands as late as it can, but before a loop if that is enough.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import CallOp
from xdsl.dialects.scf import IfOp
from xdsl.ir import Block, Operation

from ptopy.analysis.aliasing import Aliasing
from ptopy.analysis.calls import Calls
from ptopy.analysis.footprint import Extent, any_of, may_overlap
from ptopy.analysis.integers import may_repeat
from ptopy.analysis.integers.expressions import LoopScope
from ptopy.dialects.pto.effects import pipe_effects
from ptopy.dialects.pto.functions import functions_in
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.editing import insert_before
from ptopy.dialects.utils.traversal import defining_op, ops_in, ops_of, walk
from ptopy.dialects.vpto.memory import RegisterAccess
from ptopy.dialects.vpto.scope import BARRIERS, MemBarOp, VecScopeOp
from ptopy.dialects.vpto.types import AlignType
from ptopy.passes.base import Pass, PassContext
from ptopy.target import Space

_Pair = tuple[str, str]  # the kinds of an earlier and of a later access, as `mem_bar` names them
# Scalars keep their order.
_HAZARDS = {pair for pairs in BARRIERS.values() for pair in pairs if "V" in "".join(pair)}


class InsertMemBars(Pass):
    """Put a pto.mem_bar between two accesses of a vector scope that may share a byte, if one writes."""

    name = "pto-insert-mem-bars"

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        calls = Calls(functions_in(module))
        for function in calls.functions:
            ops = calls.ops[function]
            aliasing = Aliasing(
                function, ops, arch_of(function), calls.entangled[function], pointers_apart=True
            )
            for op in ops:
                if isinstance(op, CallOp):
                    calls.note_operands(op, aliasing)
                elif isinstance(op, VecScopeOp):
                    _Scope(op, aliasing).block(op.body.block, set())


class _Access(NamedTuple):
    op: Operation
    kind: str
    extents: tuple[Extent, ...]


class _InFlight(NamedTuple):
    """An access that one of the kind `later` may overtake. With `loop`, it is from an earlier trip."""

    access: _Access
    later: str
    loop: LoopScope | None = None


class _Scope:
    def __init__(self, scope: VecScopeOp, aliasing: Aliasing) -> None:
        self._aliasing = aliasing
        self._accesses = {op: self._accesses_of(op) for op in walk(scope)}

    def _accesses_of(self, op: Operation) -> list[_Access]:
        found = []
        for effect in pipe_effects(op, self._aliasing.arch):
            for values, kind in ((effect.reads, "LD"), (effect.writes, "ST")):
                for value in (each for each in values if getattr(each.type, "space", None) is Space.VEC):
                    touched = self._aliasing.footprint(value, op)
                    extents = (touched,) if isinstance(touched, Extent) else any_of([touched])
                    found.append(_Access(op, "V" * isinstance(op, RegisterAccess) + kind, extents))
        return found

    def block(self, block: Block, flying: set[_InFlight]) -> set[_InFlight]:
        for op in ops_in(block):
            if isinstance(op, MemBarOp):
                flying = _after(op, flying)
                continue
            hoists = op.regions and not ops_of(op, MemBarOp)
            accesses = [each for inner in (walk(op) if hoists else [op]) for each in self._accesses[inner]]
            for barrier in _barriers(_hazards(flying, accesses)):
                flying = _after(insert_before(op, barrier), flying)
            if op.regions:
                flying = self._regions(op, flying)
            for access in self._accesses[op]:
                flying = flying | {
                    _InFlight(access, later) for kind, later in _HAZARDS if kind == access.kind
                }
        return flying

    def _regions(self, op: Operation, flying: set[_InFlight]) -> set[_InFlight]:
        blocks = [block for region in op.regions for block in region.blocks]
        if not may_repeat(op):
            ends = [self.block(block, flying) for block in blocks]
            return set().union(*ends, flying if isinstance(op, IfOp) and len(blocks) < 2 else ())
        loop, inside = self._aliasing.integers.scope_in(op), set(walk(op))
        once = flying
        for block in blocks:
            once = once | self.block(block, once)
        again = flying | {
            each._replace(loop=loop) for each in once if each.access.op in inside and not each.loop
        }
        for block in blocks:
            again |= self.block(block, again)
        return {each._replace(loop=None) if each.loop is loop else each for each in again}


def _after(barrier: MemBarOp, flying: set[_InFlight]) -> set[_InFlight]:
    return {each for each in flying if (each.access.kind, each.later) not in BARRIERS[barrier.kind.data]}


def _hazards(flying: Iterable[_InFlight], accesses: Iterable[_Access]) -> set[_Pair]:
    found: set[_Pair] = set()
    for later in accesses:
        for earlier, kind, loop in flying:
            if kind != later.kind or (earlier.kind, kind) in found or _are_one_stream(earlier.op, later.op):
                continue
            meet = any(may_overlap(one, other, loop) for one in earlier.extents for other in later.extents)
            if meet and (loop or earlier.kind.endswith("ST") or earlier.op not in _sources(later.op)):
                found.add((earlier.kind, kind))
    return found


def _are_one_stream(earlier: Operation, later: Operation) -> bool:
    """Unaligned stores hand their align value on, which keeps them in order."""
    seen, pending = set(), [each for each in later.operands if each.type is AlignType()]
    while pending and earlier not in seen:
        owner = pending.pop().owner
        maker = owner.parent_op() if isinstance(owner, Block) else owner
        if maker is not None and maker not in seen:
            seen.add(maker)
            ends = [ops_in(block)[-1] for region in maker.regions for block in region.blocks]
            pending += [each for op in (maker, *ends) for each in op.operands if each.type is AlignType()]
    return earlier in seen


def _sources(store: Operation) -> set[Operation]:
    """The ops that its operands come from. A store cannot overtake a load that it waits for."""
    found, pending = set(), [store]
    while pending:
        makers = {defining_op(value) for value in pending.pop().operands}
        fresh = [maker for maker in makers if maker is not None and maker not in found]
        found.update(fresh)
        pending += fresh
    return found


def _barriers(pairs: set[_Pair]) -> list[MemBarOp]:
    """The weakest for each two units."""
    kinds = []
    for units in ("VV", "VS", "SV"):
        if wanted := pairs.intersection(BARRIERS[f"{units}_ALL"]):
            kinds.append("_".join(*wanted) if len(wanted) == 1 else f"{units}_ALL")
    return [MemBarOp(kind=kind) for kind in kinds]
