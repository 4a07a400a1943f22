"""The sync that each function of a module needs, before any of it is in the IR."""

from collections.abc import Iterator

from xdsl.dialects.builtin import ModuleOp, StringAttr
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation

from ptopy.analysis.calls import Calls
from ptopy.analysis.dependence import PIPE_NUMBERS, S
from ptopy.dialects.pto.effects import dirties_cache
from ptopy.dialects.pto.flags import SetFlagOp, WaitFlagOp
from ptopy.dialects.pto.functions import functions_in
from ptopy.dialects.pto.handles import handles_fixed
from ptopy.dialects.pto.threads import thread_functions
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.editing import insert_after, insert_before
from ptopy.passes.base import PassContext
from ptopy.passes.sync.barrier_all import marked_as_exit
from ptopy.passes.sync.budget import Pool
from ptopy.passes.sync.events import Assignment, Limits
from ptopy.passes.sync.explain import exit_reason, explain, named, reason_for
from ptopy.passes.sync.placer import Placer
from ptopy.passes.sync.reader import TAIL_HINT, Reader
from ptopy.passes.sync.writer import Writer, barrier_on
from ptopy.target import EVENT_IDS, Pipe

_WAIT_FOR_STORES = (StringAttr("mte3-to-s-event0"), StringAttr("setwait_mte3_to_s_event0"))
_DRAIN_ALL = (None, StringAttr("barrier-all"), StringAttr("default"))
_MTE3 = PIPE_NUMBERS[Pipe.MTE3]


class Plan:
    """`pools` is the flag budget, one pool for each pair of pipes that needs a flag.

    `downgrades` lists each op whose flag did not fit, with the remark on it.
    """

    def __init__(self, function: FuncOp, reader: Reader) -> None:
        self.function = function
        self._reader = reader
        self._placer = Placer(self._reader.dependences, self._reader.waiters)
        self._placer.place(self._reader.root)
        self._assignment = Assignment(self._placer.flags, self._placer.rings, reader.limits)
        self.pools: list[Pool] = self._assignment.pools
        self.downgrades: list[tuple[Operation, str]] = self._assignment.downgrades

    def apply(self, ctx: PassContext) -> None:
        writer, explains = Writer(self._assignment.choices, self._placer.rings), ctx.options.explain_sync
        writer.write(self._reader.root)
        for op, role in writer.written if explains else ():
            explain(op, reason_for(role, self._placer.causes))
        for call in self._reader.unknown_calls:
            for insert in (insert_before, insert_after):
                barrier = insert(call, barrier_on(Pipe.ALL))
                if explains:
                    explain(barrier, f"{named(call)} may read and write anything")
        for op, remark in self.downgrades:
            ctx.remark(op, remark)
        exits = [] if self._reader.calls.is_left_to_callers(self.function) else self._reader.exits
        if not all(exit_.is_busy for exit_ in exits) and not dirties_cache(
            self._reader.calls.ops[self.function]
        ):
            exits = [exit_ for exit_ in exits if exit_.is_busy]
        waits_for_stores = bool(exits) and self._follows_hint(ctx)
        for exit_ in exits:
            flag = {"src_pipe": Pipe.MTE3, "dst_pipe": Pipe.S, "event_id": "EVENT_ID0"}
            ending = [SetFlagOp(**flag), WaitFlagOp(**flag)] if waits_for_stores else [barrier_on(Pipe.ALL)]
            marked_as_exit(ending[-1])
            for op in ending:
                insert_before(exit_.origin, op)
                if explains:
                    explain(op, exit_reason(exit_, _MTE3 if waits_for_stores else None))

    def _follows_hint(self, ctx: PassContext) -> bool:
        hint = self.function.attributes.get(TAIL_HINT)
        if hint in _WAIT_FOR_STORES and self._reader.storing_pipes <= {S, _MTE3}:
            return True
        if hint in _WAIT_FOR_STORES:
            ctx.remark(
                self.function, f"stores on another pipe than {Pipe.MTE3}, so it ends in a full barrier"
            )
        elif hint not in _DRAIN_ALL:
            ctx.warn(self.function, f"has the unknown {TAIL_HINT} {hint}, so it ends in a full barrier")
        return False


def plans(module: ModuleOp, event_ids: int = EVENT_IDS, prefers_locks: bool = False) -> Iterator[Plan]:
    """One for each definition, callers first. The module is not changed."""
    calls = Calls(functions_in(module))
    limits = {f: Limits(event_ids, arch_of(f).is_a5, prefers_locks) for f in calls.functions}
    with handles_fixed():
        readers = {f: Reader(f, arch_of(f), calls, limits[f]) for f in calls.functions}
    # A hand-written flag may be up across a call or a return, and so while any other callee runs.
    links = [
        (limits[f], limits[callee])
        for f in calls.functions
        for callee in calls.callees[f]
        if callee in limits
    ]
    for caller, callee in reversed(links):
        caller.leave_alone(callee)
    for caller, callee in links:
        callee.leave_alone(caller)
    on_threads = thread_functions(calls.functions)  # they have no pipes, and their launch is synchronised
    return (Plan(function, reader) for function, reader in readers.items() if function not in on_threads)
