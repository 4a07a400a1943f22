"""Whether one run shows all that a kernel's threads can do, whatever they load and in whatever order."""

from collections.abc import Sequence

from xdsl.dialects import scf
from xdsl.dialects.func import CallOp
from xdsl.ir import Operation, SSAValue, Use

from ptopy.dialects.pto.pointers import ScalarLoad, ScalarStore
from ptopy.dialects.pto.threads import in_threads
from ptopy.dialects.vpto.simt.launch import SectionSimtOp, SimtLaunchOp, StoreVfSimtInfoOp
from ptopy.dialects.vpto.simt.maths import MathOp
from ptopy.dialects.vpto.simt.memory import LdgOp, StgOp
from ptopy.dialects.vpto.simt.queries import BlockExtent, GetLaneIdOp, ThreadIndex
from ptopy.dialects.vpto.simt.sync import SyncThreadsOp
from ptopy.sim.program import Program

_LAUNCHES = (SectionSimtOp, SimtLaunchOp, StoreVfSimtInfoOp, CallOp)
_PLAIN = (*_LAUNCHES, ThreadIndex, BlockExtent, GetLaneIdOp, SyncThreadsOp, MathOp, LdgOp, StgOp)


def are_oblivious(program: Program, ops: Sequence[Operation]) -> bool:
    """What threads load only flows into what they store, so it picks no address, branch or trip."""
    if any(program.simt_class(op) and not isinstance(op, _PLAIN) for op in ops):
        return False
    threaded = [op for op in ops if in_threads(op)]
    if any(isinstance(op, CallOp) for op in threaded):
        return False
    data: list[SSAValue] = [op.results[0] for op in threaded if isinstance(op, ScalarLoad | LdgOp)]
    seen = set(data)
    for value in data:
        for use in value.uses:
            if (reached := _flows_to(use)) is None:
                return False
            data += (fresh := [each for each in reached if each not in seen])
            seen.update(fresh)
    return True


def _flows_to(use: Use) -> Sequence[SSAValue] | None:
    """None if the use may decide something."""
    op, parent = use.operation, use.operation.parent_op()
    if isinstance(op, ScalarStore | StgOp):
        return () if op.operands[use.index] not in (op.ptr, op.offset) else None
    if isinstance(op, MathOp) or op.dialect_name() in ("arith", "math"):
        return op.results
    if isinstance(op, scf.YieldOp) and isinstance(parent, scf.IfOp):
        return [parent.results[use.index]]
    if isinstance(op, scf.YieldOp) and isinstance(parent, scf.ForOp):
        return _carried(parent, use.index)
    if isinstance(op, scf.ForOp) and (position := use.index - len(op.operands) + len(op.iter_args)) >= 0:
        return _carried(op, position)
    return None


def _carried(loop: scf.ForOp, position: int) -> list[SSAValue]:
    return [loop.body.block.args[position + 1], loop.results[position]]
