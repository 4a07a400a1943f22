"""What the SIMT ops mean to a core: a launch, or one op that the scalar unit runs by itself."""

from collections.abc import Sequence
from math import prod
from typing import Any, get_args

from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Operation, SSAValue

from ptopy.dialects import pto
from ptopy.dialects.pto.marks import SIMT_MAX_THREADS
from ptopy.dialects.standard_math import VptoMathOp
from ptopy.dialects.utils.locations import op_error
from ptopy.dialects.vpto.simt.atomics import AtomicOp
from ptopy.dialects.vpto.simt.base import SimtOp, ThreadOp
from ptopy.dialects.vpto.simt.bodies import max_threads
from ptopy.dialects.vpto.simt.launch import unfit_extents
from ptopy.dialects.vpto.simt.memory import GlobalAccess
from ptopy.dialects.vpto.simt.queries import Clock
from ptopy.dialects.vpto.simt.sync import SlotOp
from ptopy.dialects.vpto.simt.warps import Collective
from ptopy.sim.meanings import meaning
from ptopy.sim.processor import Processor, UnfitValues
from ptopy.sim.simt.ops import arith, maths, memory, sync, warps  # noqa: F401  (they fill the table)
from ptopy.sim.simt.ops.control import run_region
from ptopy.sim.simt.threads import Threads
from ptopy.target import Pipe

_EXTENTS, _LAUNCHES, _STACK = "extents of threads", "launches", "stack"


class _SeenByOneThread(dict[SSAValue, Any]):
    """A core's values and those of its first active thread, so that the checker can steer the threads."""

    def __init__(self, threads: Threads) -> None:
        super().__init__(threads.core.values)
        self._threads = threads

    def __missing__(self, value: SSAValue) -> Any:
        if value not in self._threads.values:
            raise KeyError(value)
        return self._threads.first_of(value)


@meaning(pto.StoreVfSimtInfoOp)
def count_threads(core: Processor, op: pto.StoreVfSimtInfoOp | pto.SimtLaunchOp) -> None:
    extents = [core[value] for value in op.extents]
    if fault := unfit_extents(extents):
        least_first = sorted(op.extents, key=core.__getitem__)
        raise UnfitValues(op, fault, *least_first, wants_positive=min(extents) < 1)
    core.state[_EXTENTS] = extents


@meaning(pto.SectionSimtOp, pipe=Pipe.V)
def section(core: Processor, op: pto.SectionSimtOp) -> None:
    core.state[_EXTENTS] = op.extents
    _run(core, op, op, ())


@meaning(pto.SimtLaunchOp, pipe=Pipe.V)
def launch(core: Processor, op: pto.SimtLaunchOp | CallOp) -> None:
    """A call of an entry comes here too."""
    if isinstance(op, CallOp):
        entry = core.machine.program.definitions(op)[0]
    else:
        entry = op.entry
        count_threads(core, op)
    if _EXTENTS not in core.state:
        raise op_error(
            op, "launches threads, but nothing says how many", "put pto.store_vfsimt_info before it"
        )
    if (count := prod(core.state[_EXTENTS])) > (most := max_threads(entry)):
        message = f"launches {count} threads, but @{entry.sym_name.data} has registers for {most}"
        core.depart(message, f"give it {SIMT_MAX_THREADS} = {count} : i32")
    core.sources.update(zip(entry.args, op.arguments, strict=True))
    _run(core, op, entry, op.arguments)


def _run(
    core: Processor, op: Operation, body: FuncOp | pto.SectionSimtOp, arguments: Sequence[SSAValue]
) -> None:
    """An error ends the execution, and leaves the threads' values for the checker to see."""
    core.state[_LAUNCHES] = core.state.get(_LAUNCHES, 0) + 1
    threads, own = Threads(core, core.state[_EXTENTS], core.state[_LAUNCHES]), core.values
    core.values = _SeenByOneThread(threads)
    run_region(threads, body.body, [threads[value] for value in arguments])
    core.values, core.op = own, op
    threads.ordering.finish(op, Pipe.V)


@meaning(SimtOp)
def on_scalar_unit(core: Processor, op: Operation) -> None:
    """As a launch of one thread, on the scalar pipe."""
    if isinstance(op, ThreadOp):
        raise op.error("must run on threads", "name the function that launches them")
    threads = Threads(core)
    threads.stack = core.state.setdefault(_STACK, threads.stack)
    threads.execute(op)
    threads.ordering.finish(op, Pipe.S)
    core.bind(op.results, [threads.core_value(result) for result in op.results])


meaning(*get_args(VptoMathOp))(on_scalar_unit)
meaning(AtomicOp, pipe=Pipe.S)(on_scalar_unit)
meaning(Collective, Clock, GlobalAccess, SlotOp, pipe=Pipe.V)(on_scalar_unit)
