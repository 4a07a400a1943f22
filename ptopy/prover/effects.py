"""The events of an op, found by running its meaning in the simulator on stand-ins for its operands."""

from typing import Any

from xdsl.ir import Operation

from ptopy.diagnostics import CompileError
from ptopy.dialects import pto
from ptopy.dialects.pto.arrays import ArrayAccess, DeclareOnStack
from ptopy.dialects.pto.cross_core import CrossCoreOp
from ptopy.dialects.pto.events import EventOp
from ptopy.dialects.pto.flags import FlagOp, StaticFlagOp
from ptopy.dialects.pto.locks import LockOp, StaticLockOp
from ptopy.dialects.pto.op_classes import pipe_behind
from ptopy.dialects.pto.structs import StructAccess
from ptopy.dialects.utils.traits import is_pure
from ptopy.prover.events import Access, Barrier, Borrow, Branch, CannotFollow, Flag, Lock, Work
from ptopy.prover.scope import Scope, reads
from ptopy.prover.stand_ins import Trace, sizes_to_try
from ptopy.prover.terms import Term, term
from ptopy.sim.checker.within_ops import borrowed_flags
from ptopy.sim.meanings import meaning_of
from ptopy.target import Pipe


def is_silent(scope: Scope, op: Operation) -> bool:
    return is_pure(op) and scope.program.step(op).pipe is None


def read_effects(scope: Scope, op: Operation) -> None:
    meaning = meaning_of(type(op))
    if meaning is None or type(op).__module__.startswith("ptopy.dialects.vpto"):
        raise CannotFollow(op, "is not modelled by the prover")
    operands = [scope[value] for value in op.operands]
    if meaning.crosses_cores:
        scope.shared.remote.append(op)
    # An integer that is no element, such as the corner of a window, may pick the bytes that the op touches.
    element = getattr(getattr(op, "dst", None), "type", None)
    numbers = [each for each in op.operands if isinstance(scope[each], Term) and scope[each].value is None]
    indices = [scope[each] for each in numbers if str(each.type) != getattr(element, "dtype", None)]
    scope.shared.decisive += indices
    if borrowed := borrowed_flags(op, scope.arch):
        scope.emit(Borrow, borrowed)
    traces: list[Trace] = []
    trials = sizes_to_try(operands)
    scope.shared.decisive += trials[0]
    for sizes in trials:
        try:
            traces.append(
                Trace(scope, op, sizes, is_exact=len(trials) == 1 and not indices, is_indexed=bool(indices))
            )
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
    arms = {trace.outline(): trace for trace in reversed(traces)}
    for trace in traces[1:]:
        arms[trace.outline()].include(trace)
    for trace in arms.values():
        trace.widen_to(traces[0])
    if len(arms) == 1:
        scope.events += traces[0].events
    else:
        scope.emit(Branch, None, [trace.events for trace in arms.values()])


@reads(pto.LoadScalarOp, pto.LoadOp, pto.StoreScalarOp, pto.StoreOp)
def _scalar_access(scope: Scope, op: Any) -> None:
    element = scope.pointer(op.ptr).moved(scope[op.offset])
    scope.emit(Work, [Access(op, Pipe.S, not op.results, element.whole(), scope.place)])
    scope.give_any(op)
    if op.results and isinstance(loaded := scope[op.value], Term):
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
    if isinstance(op, pto.SyncAllOp):
        scope.emit(Barrier, Pipe.ALL)
