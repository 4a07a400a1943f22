"""A kernel whose inputs can take only a few values is proved by running it on them all."""

from xdsl.dialects import arith
from xdsl.dialects.builtin import UnrealizedConversionCastOp
from xdsl.ir import Operation

from ptopy.dialects import pto
from ptopy.dialects.pto.pointers import ScalarLoad, ScalarStore
from ptopy.dialects.pto.threads import in_threads
from ptopy.dialects.pto.types import BufferType
from ptopy.dialects.utils.attributes import dtype_of
from ptopy.prover.refute import Replay, Witness
from ptopy.prover.scope import Shared
from ptopy.prover.solver import Solver
from ptopy.prover.threads import are_oblivious
from ptopy.sim.checker.explorer import Trial
from ptopy.sim.parameters import input_name
from ptopy.target import DTYPES, Space

_MOST_STEPS = 1_000_000
_FLOAT_DECISIONS = (arith.CmpfOp, arith.FPToSIOp, arith.FPToUIOp, arith.BitcastOp)
_LOADS = (ScalarLoad, pto.TGetValOp, pto.CommTTestOp)
_STORES = (ScalarStore, pto.TSetValOp)
_UNSEEN = ("unknown-callee", "unknown-code")

Doubt = tuple[Operation, str]


class Runs:
    """Whole runs of a launch, within one budget. `asked` are the inputs that they have used."""

    def __init__(self, shared: Shared, between_cores: bool) -> None:
        self._shared, self._between_cores, self._left = shared, between_cores, _MOST_STEPS
        self.asked: dict[str, float] = {}

    def on(self, inputs: dict[str, float]) -> Witness | Doubt | None:
        """None if all is well."""
        kernel = self._shared.launch.functions[0]
        for has_extra_credits in (False, True)[
            : 1 + (self._between_cores and self._shared.program.arch.is_a5)
        ]:
            machine = Replay(self._shared, inputs, self._between_cores)
            machine.has_extra_credits = has_extra_credits
            machine.spares_equal_stores = False  # they may be equal only on made-up data
            outcome = machine.attempt(Trial(0), self._left, shorten=False)
            self._left -= machine.steps
            self.asked |= outcome.inputs
            if machine.found and has_extra_credits:
                return machine.found[0].op, "is safe only without the credits that A5 starts a FIFO with"
            if machine.found:
                return Witness(machine.found[0], outcome.inputs, machine.found[1])
            stops = (each.op for each in outcome.faults if each.kind in (*_UNSEEN, "hang"))
            if (
                stop := outcome.failure.op
                if outcome.failure
                else next(stops, kernel if outcome.was_cut else None)
            ):
                return stop, "could not be run to its end"
        return None


def _may_turn_floats(op: Operation) -> bool:
    """Whether it may make an integer of a float, or read floats in memory as integers."""
    return isinstance(op, (*_FLOAT_DECISIONS, pto.CastPtrOp, pto.IntToPtrOp, UnrealizedConversionCastOp))


def _hides_inputs(ops: list[Operation], turns_floats: bool) -> bool:
    """A run makes up the addresses of its arguments, and takes a scalar that it stored to be still there."""
    numbers = [(op, dtype) for op in ops for each in op.results if (dtype := dtype_of(each.type))]
    is_loaded = any(
        isinstance(op, _LOADS) and not in_threads(op) and (turns_floats or not dtype.is_float)
        for op, dtype in numbers
    )
    return (is_loaded and any(isinstance(op, _STORES) or in_threads(op) for op in ops)) or any(
        isinstance(op, pto.PtrToIntOp | pto.CastPtrOp) and op.operands[0].type.space is Space.GM
        for op, _ in numbers
    )


def by_exhaustion(
    shared: Shared, solver: Solver, between_cores: bool, doubt: Doubt
) -> Witness | Doubt | None:
    """None if no input shows a fault. If there are too many, the doubt stands."""
    launch, program = shared.launch, shared.program
    parameters = {input_name(launch, f, each.index): each.type for f in launch.functions for each in f.args}
    extents = (
        getattr(each, "valid_shape", getattr(each, "shape", ()))
        for each in parameters.values()
        if isinstance(each, BufferType)
    )
    if any(None in each for each in extents):
        return doubt
    dtypes = {
        name: DTYPES.get(getattr(each, "dtype", "")) or dtype_of(each) for name, each in parameters.items()
    }
    floats = {name for name, dtype in dtypes.items() if dtype and dtype.is_float}  # and arrays of them
    ops = [op for function in launch.functions for op in program.ops_under(function)]
    has_threads = any(program.simt_class(op) for op in ops if not isinstance(op, arith.ConstantOp))
    if has_threads and not are_oblivious(program, ops):
        return doubt
    if turns_floats := any(map(_may_turn_floats, ops)):
        floats = set()
    core_loads = any(isinstance(op, _LOADS) and not in_threads(op) for op in ops)
    threads_own = "]" if has_threads and not core_loads else "[*]"  # the ends of the names of what they load
    runs, names = Runs(shared, between_cores), [name for name in shared.inputs if name in parameters]
    while cases := solver.values([shared.inputs[name].term for name in names], solver.assumed):
        for case in cases:
            found = runs.on(dict(zip(names, case, strict=True)))
            if unlisted := [
                name
                for name in runs.asked
                if name not in names
                and name.partition("[")[0] not in floats
                and not name.endswith(threads_own)
            ]:
                break
            if found is not None:
                return found if isinstance(found, Witness) and not has_threads else doubt
        if not unlisted:
            return doubt if _hides_inputs(ops, turns_floats) else None
        if not shared.inputs.keys() >= set(unlisted):
            break
        names += unlisted
    return doubt
