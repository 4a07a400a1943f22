"""Tile ops whose results nothing reads."""

from xdsl.ir import Operation

from ptopy.dialects.pto.base import TileOp
from ptopy.dialects.pto.transfers import TPrefetchOp
from ptopy.dialects.utils.editing import erase
from ptopy.passes.optimize.storage.webs import Webs
from ptopy.passes.optimize.trial import Optimization, Remarks, Trial


class RemoveDeadTileOps(Optimization):
    """Remove the tile ops whose results never reach GM, a FIFO or a scalar."""

    name = "pto-remove-dead-tile-ops"

    def improve(self, trial: Trial) -> None:
        if _dead_ops(trial.webs):
            trial.attempt(_remove, least=0)


def _remove(webs: Webs) -> Remarks:
    remarks = [(op, "is removed: nothing reads its result") for op in _dead_ops(webs)]
    for op, _ in remarks:
        erase(op)
    return remarks


def _dead_ops(webs: Webs) -> list[Operation]:
    """Those that nothing with another effect needs, not even through a cycle of trips."""
    alive = webs.feeding(op for op in webs.body.steps if not _only_fills_tiles(op, webs))
    return [op for op in webs.body.steps if op not in alive]


def _only_fills_tiles(op: Operation, webs: Webs) -> bool:
    step = webs.body.steps[op]
    if not isinstance(op, TileOp) or isinstance(op, TPrefetchOp) or step.is_fence or op.results:
        return False
    written = [webs.of.get(use) for use in step.uses if use.may_write]
    is_local = not step.writes or op.uses_library_scratch(webs.body.arch)
    return is_local and all(web and not web.is_pinned for web in written)
