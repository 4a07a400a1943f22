"""What the optimising passes share: they try a change on a copy, and keep it if the estimate gains."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Operation

from ptopy.analysis.calls import Calls
from ptopy.dialects.pto.base import TileOp
from ptopy.dialects.pto.flags import FlagOp
from ptopy.dialects.pto.locks import LockOp
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.editing import detach, insert_before
from ptopy.dialects.utils.locations import op_diagnostic, place_of
from ptopy.dialects.utils.traversal import walk
from ptopy.passes.base import Pass, PassContext
from ptopy.passes.canonicalize.cse import remove_unused
from ptopy.passes.optimize.storage.webs import Webs
from ptopy.passes.optimize.surroundings import Surroundings, surroundings_in
from ptopy.passes.optimize.timing import GUESSES, Program, cores_of, estimate
from ptopy.passes.sync.events import Limits
from ptopy.passes.sync.plan import Plan
from ptopy.passes.sync.reader import Reader

Remarks = list[tuple[Operation, str]]
Change = Callable[[Webs], Remarks | None]  # it edits the function; None says that it could not
Times = Sequence[float]  # the cycles under each guess

LEAST_GAIN = 0.005
_MOST_LOSS = 0.01  # under any one guess


def gains(after: Times | None, before: Times, least: float = LEAST_GAIN) -> bool:
    return after is not None and sum(after) < (1 - least) * sum(before) and not loses(after, before)


def loses(after: Times, before: Times) -> bool:
    return any(new > (1 + _MOST_LOSS) * old for new, old in zip(after, before, strict=True))


def times_of(kernels: Sequence[Sequence[Program]]) -> Times:
    """The sum over groups of programs that run together."""
    first = [estimate(programs, GUESSES[0]) for programs in kernels]
    second = [
        estimate(each, GUESSES[1]) if found[1] else found for each, found in zip(kernels, first, strict=True)
    ]
    return [sum(cycles for cycles, _ in results) for results in (first, second)]


class Trial:
    """One function that a pass works on."""

    def __init__(self, function: FuncOp, around: Surroundings, ctx: PassContext) -> None:
        self.function, self.around, self.ctx = function, around, ctx

    @cached_property
    def webs(self) -> Webs:
        return Webs(self.function, self.around)

    @cached_property
    def now(self) -> Times:
        return self.times(None) or ()

    def programs(self, change: Change | None) -> list[Program] | None:
        """The function after the change and auto-sync. It is itself left as it is."""
        copy, options = insert_before(self.function, self.function.clone()), self.ctx.options
        try:
            if change is not None and change(Webs(copy, self.around)) is None:
                return None
            arch, calls = arch_of(copy), Calls([copy])
            calls.entangled[copy].update(self.around.entangled)
            limits = Limits(options.event_ids, arch.is_a5, options.sync == "bufid")
            Plan(copy, Reader(copy, arch, calls, limits)).apply(PassContext())
            return [Program(copy, core) for core in cores_of(copy)]
        finally:
            detach(copy)  # not erased: the programs still refer to its ops

    def times(self, change: Change | None) -> Times | None:
        programs = self.programs(change)
        return None if programs is None else times_of([[each] for each in programs])

    def attempt(self, change: Change, least: float = LEAST_GAIN) -> bool:
        if gained := gains(times := self.times(change), self.now, least):
            self.keep(change, times)
        return gained

    def keep(self, change: Change, times: Times | None = None) -> None:
        remarks = change(self.webs)
        assert remarks is not None, "a change that failed may have left the function half edited"
        self.remark(remarks)
        remove_unused(self.function)
        self.ctx.optimized.append(self.function)
        del self.webs
        vars(self).pop("now", None)
        if times is not None:
            self.now = times

    def remark(self, remarks: Remarks) -> None:
        """Each is made once, although every pass comes to the same function."""
        said = {(each.message, str(each.location)) for each in self.ctx.diagnostics}
        for remark in (op_diagnostic(op, "remark", message) for op, message in remarks):
            if (key := (remark.message, str(remark.location))) not in said:
                said.add(key)
                self.ctx.diagnostics.append(remark)


class Optimization(Pass):
    """Improves each function that it can follow."""

    def improve(self, trial: Trial) -> None:
        raise NotImplementedError

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        for trial in trials_in(module, ctx):
            self.improve(trial)


def trials_in(module: ModuleOp, ctx: PassContext) -> Iterator[Trial]:
    warned = {str(each.location) for each in ctx.diagnostics if each.severity == "warning"}
    for function, around in surroundings_in(module).items():
        trial, ops = Trial(function, around, ctx), walk(function)
        if not any(isinstance(op, TileOp) for op in ops):
            continue
        obstacles = {
            "it is synchronised by hand": any(isinstance(op, FlagOp | LockOp) for op in ops),
            "it calls a function that is not inlined": any(isinstance(op, CallOp) for op in ops),
            "it has cf branches": len(function.body.blocks) > 1,
            "an op that drew a warning may reach beyond its tiles": bool(warned)
            and any(isinstance(op, TileOp) and str(place_of(op)) in warned for op in ops),
        }
        if reason := next((reason for reason, applies in obstacles.items() if applies), None):
            trial.remark([(function, f"is not optimised: {reason}")])
        else:
            yield trial
