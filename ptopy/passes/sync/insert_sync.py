"""Auto-sync. docs/sync.md explains how it works and why it is sound."""

from dataclasses import dataclass

from xdsl.dialects.builtin import ModuleOp

from ptopy.diagnostics import error
from ptopy.dialects.pto.functions import functions_in
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.locations import op_error
from ptopy.passes.base import Pass, PassContext
from ptopy.passes.sync.plan import plans
from ptopy.target import EVENT_IDS


@dataclass(frozen=True)
class InsertSync(Pass):
    """Order every conflict between instructions with flags and barriers."""

    name = "pto-insert-sync"
    keeps_functions = True

    event_id_max: int | None = None  # the ids of each pool that it may use

    def __post_init__(self) -> None:
        if (self.event_id_max or 0) < 0:
            raise error(f"event-id-max cannot be negative, got {self.event_id_max}")

    def event_ids(self, ctx: PassContext) -> int:
        return ctx.options.event_ids if self.event_id_max is None else min(self.event_id_max, EVENT_IDS)

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        for plan in list(plans(module, self.event_ids(ctx))):
            plan.apply(ctx)


class GraphSyncSolver(InsertSync):
    """Another name for pto-insert-sync."""

    name = "pto-graph-sync-solver"


class BufidSync(InsertSync):
    """As pto-insert-sync, with A5's get_buf and rls_buf in the place of flags."""

    name = "pto-bufid-sync"

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        for function in functions_in(module):
            if not (arch := arch_of(function)).is_a5:
                message = f"cannot be synchronized with get_buf and rls_buf on {arch}: they need A5"
                raise op_error(function, message, "use --enable-insert-sync, or --pto-arch=a5")
        for plan in list(plans(module, self.event_ids(ctx), prefers_locks=True)):
            plan.apply(ctx)
