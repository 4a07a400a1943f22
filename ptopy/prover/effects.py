"""The events of an op, found by running its meaning in the simulator on stand-ins for its operands."""

from typing import Any

from xdsl.ir import Operation, SSAValue

from ptopy.diagnostics import CompileError
from ptopy.dialects import pto
from ptopy.dialects.pto.arrays import ArrayAccess, DeclareOnStack
from ptopy.dialects.pto.cross_core import CUBE_AND_VECTORS, CrossCoreOp
from ptopy.dialects.pto.events import EventOp
from ptopy.dialects.pto.flags import FlagOp, StaticFlagOp
from ptopy.dialects.pto.locks import LockOp, StaticLockOp
from ptopy.dialects.pto.op_classes import pipe_behind
from ptopy.dialects.pto.structs import StructAccess
from ptopy.dialects.utils.properties import unwrap
from ptopy.dialects.utils.traits import is_pure
from ptopy.prover.events import (
    Access,
    Barrier,
    Borrow,
    Branch,
    CannotFollow,
    CrossFlag,
    Flag,
    Lock,
    Work,
    follows_inputs,
)
from ptopy.prover.scope import Scope, reads
from ptopy.prover.stand_ins import Sizes, Trace, sizes_to_try
from ptopy.prover.terms import Term, equal, term
from ptopy.prover.values import TileValue
from ptopy.sim.checker.within_ops import borrowed_flags
from ptopy.sim.footprint import pattern_of
from ptopy.sim.meanings import meaning_of
from ptopy.target import CROSS_CORE_IDS, DTYPES, Pipe

_SETS = (pto.SyncSetOp, pto.SetCrossBlockOp, pto.SetIntraBlockOp)


def is_silent(scope: Scope, op: Operation) -> bool:
    return is_pure(op) and scope.program.step(op).pipe is None


def read_effects(scope: Scope, op: Operation) -> None:
    meaning = meaning_of(type(op))
    if (
        meaning is None
        or type(op).__module__.startswith("ptopy.dialects.vpto")
        or scope.program.simt_class(op)
    ):
        raise CannotFollow(op, "is not modelled by the prover")
    operands = [scope[value] for value in op.operands]
    if meaning.crosses_cores:
        scope.shared.remote.append(op)
        scope.shared.unfollowed.append(op)
    # An integer that is no element, such as the corner of a window, may pick the bytes that the op touches.
    element = getattr(getattr(op, "dst", None), "type", None)
    numbers = [each for each in op.operands if isinstance(scope[each], Term) and scope[each].value is None]
    indices = [
        scope[each]
        for each in numbers
        if str(each.type) != getattr(element, "dtype", None) or each is getattr(op, "diagonal", None)
    ]
    scope.shared.decisive += indices
    if borrowed := borrowed_flags(op, scope.arch):
        scope.emit(Borrow, borrowed)
    trials = sizes_to_try(operands)
    scope.shared.decisive += trials[0]
    traces = _traces(scope, op, trials, is_indexed=bool(indices))
    if indices:
        scope.assume("an index stays inside its tile")
    elif not all(each.shrinks_from(traces[0]) for each in traces[1:]):
        # Its bytes move with its sizes, so those that were tried do not show them all.
        traces = _traces(scope, op, trials, is_indexed=True)
    if len(traces[0].events) > 1:  # in place, it may do without a barrier
        outlines = {each.outline() for each in traces}
        for source in _sources_that_may_be_dst(scope, op):
            found = _traces(scope, op, trials, bool(indices), source)
            traces += [each for each in found if each.outline() not in outlines]
    arms = {trace.outline(): trace for trace in reversed(traces)}
    for trace in traces[1:]:
        arms[trace.outline()].include(trace)
    for trace in arms.values():
        trace.widen_to(traces[0])
    if len(arms) == 1:
        scope.events += traces[0].events
    else:
        scope.emit(Branch, None, [trace.events for trace in arms.values()])


def _traces(
    scope: Scope, op: Operation, trials: list[Sizes], is_indexed: bool, in_place: SSAValue | None = None
) -> list[Trace]:
    traces: list[Trace] = []
    is_exact = len(trials) == 1 and not is_indexed
    for sizes in trials:
        try:
            traces.append(Trace(scope, op, sizes, is_exact, is_indexed, in_place))
        except (CompileError, ValueError, LookupError, AttributeError, TypeError) as raised:
            if not traces:  # the largest sizes come first, and their bytes stand for all
                problem = (
                    raised.diagnostics[0].message.partition("' op ")[2]
                    if isinstance(raised, CompileError)
                    else str(raised)
                )
                raise CannotFollow(
                    op, f"cannot be executed on stand-ins for its operands: it {problem}"
                ) from None
    return traces


def _sources_that_may_be_dst(scope: Scope, op: Any) -> list[SSAValue]:
    """Those that lie at its address on some inputs or trips only."""
    tiles = {each: scope[each] for each in op.operands if isinstance(scope[each], TileValue)}
    target = tiles.get(getattr(op, "dst", None))
    return [
        value
        for value, tile in tiles.items()
        if target
        and tile.type.space is target.type.space
        and equal(tile.address, target.address).value is None
    ]


@reads(pto.LoadScalarOp, pto.LoadOp, pto.StoreScalarOp, pto.StoreOp)
def _scalar_access(scope: Scope, op: Any) -> None:
    _touch_element(scope, op, op.ptr, None)


@reads(pto.TGetValOp, pto.TSetValOp)
def _tile_element(scope: Scope, op: Any) -> None:
    """Its offset ignores rows, so it may lie between those of a subview."""
    value = op.src if op.results else op.dst
    tile: TileValue = scope[value]
    is_open = follows_inputs(scope[op.offset])
    if is_open:
        scope.assume("an index stays inside its tile")
    _touch_element(scope, op, value, tile.span() if is_open else tile.limit)


def _touch_element(scope: Scope, op: Any, buffer: SSAValue, limit: tuple[Term, Term] | None) -> None:
    element = scope.pointer(buffer).moved(scope[op.offset])
    bytes_ = element.whole()._replace(limit=limit, pattern=pattern_of(DTYPES[element.dtype].size, ()))
    scope.emit(Work, [Access(op, Pipe.S, not op.results, bytes_, scope.place)])
    scope.give_any(op)
    if op.results and isinstance(loaded := scope[op.results[0]], Term):
        scope.shared.loads |= dict.fromkeys(loaded.variables, element)


@reads(DeclareOnStack, ArrayAccess, StructAccess, pto.DeclareStructOp, pto.CmoCacheInvalidOp)
def _without_order(scope: Scope, op: Operation) -> None:
    scope.give_any(op)


@reads(FlagOp)
def _flag(scope: Scope, op: Any) -> None:
    number = term(op.number) if isinstance(op, StaticFlagOp) else scope[op.event_id]
    scope.emit(Flag, op.src_pipe.data, op.dst_pipe.data, number, op.SETS)


@reads(pto.RecordEventOp, pto.WaitEventOp)
def _event(scope: Scope, op: EventOp) -> None:
    number = term(int(op.event_id.data.removeprefix("EVENT_ID")))
    scope.emit(Flag, pipe_behind(op.src_op), pipe_behind(op.dst_op), number, type(op) is pto.RecordEventOp)


@reads(pto.BarrierOp)
def _barrier(scope: Scope, op: pto.BarrierOp) -> None:
    scope.emit(Barrier, op.drained.data)


@reads(LockOp)
def _lock(scope: Scope, op: Any) -> None:
    number = term(op.buf_id.value.data) if isinstance(op, StaticLockOp) else scope[op.buf_id]
    scope.emit(Lock, pipe_behind(op.op_type), number, op.ACQUIRES, op.mode.value.data == 0)


@reads(CrossCoreOp, pto.SyncAllOp)
def _between_cores(scope: Scope, op: Operation) -> None:
    """What the other core has done only adds order, so this core is held to be right without it."""
    scope.shared.remote.append(op)
    scope.shared.decisive += [scope[each] for each in op.operands if isinstance(scope[each], Term)]
    if not isinstance(op, CrossCoreOp):
        scope.emit(Barrier, Pipe.ALL)
    elif op.mode == CUBE_AND_VECTORS and not scope.arch.is_a5:
        number = unwrap(op.event_id) or 0 if op.event_id_dyn is None else scope[op.event_id_dyn].value
        if number in range(CROSS_CORE_IDS):
            scope.emit(CrossFlag, op.queue.data, number, isinstance(op, _SETS))
            return
    scope.shared.unfollowed.append(op)
