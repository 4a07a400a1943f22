"""Settles whether each FIFO serves one Vector core or both."""

from collections.abc import Sequence

from xdsl.dialects.builtin import ModuleOp

from ptopy.dialects.pto.epilogue_contract import check_end
from ptopy.dialects.pto.pipe_pairs import group_ends
from ptopy.dialects.pto.pipes import InternalInit
from ptopy.dialects.utils.locations import place_of
from ptopy.dialects.utils.properties import BOOL, unwrap
from ptopy.dialects.utils.traversal import ops_of
from ptopy.passes.base import Pass, PassContext


class InferValidatePipeInit(Pass):
    """Give both ends of each FIFO the `nosplit` that its users need, and refuse ends that disagree."""

    name = "pto-infer-validate-pipe-init"
    keeps_functions = True
    acts_on = (InternalInit,)

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        for ends in group_ends(ops_of(module, InternalInit)):
            nosplit = _agreed_nosplit(ends)
            for init in ends:
                init.nosplit = BOOL.wrap(nosplit)
                if init.acc_push_epilogue is not None:
                    check_end(init, ends)


def _agreed_nosplit(ends: Sequence[InternalInit]) -> bool:
    used = {_used_nosplit(init): init for init in reversed(ends)}
    stated = {unwrap(init.nosplit): init for init in reversed(ends)}
    for found, what in ((used, "pipe split usage"), (stated, "explicit 'nosplit'")):
        if True in found and False in found:
            problem = found[False].error(
                f"has conflicting {what} across the ends of its FIFO: this one splits"
            )
            raise problem.note("this one does not", place_of(found[True]))
    for value in (True, False):
        if value in stated and (not value) in used:
            needed = "split" if value else "do not split"
            problem = stated[value].error(
                f"has 'nosplit = {str(value).lower()}', which conflicts with downstream users that {needed}"
            )
            raise problem.note("one is here", place_of(used[not value].transfers()[0]))
    return True in stated or True in used


def _used_nosplit(init: InternalInit) -> bool | None:
    """None if nothing uses the handle."""
    examples = {op.split.value.data == 0: op for op in init.transfers()}
    if len(examples) > 1:
        problem = init.error("cannot mix 'split = 0' with other splits on one FIFO")
        raise problem.note("no split here", place_of(examples[True])).note(
            "a split here", place_of(examples[False])
        )
    return next(iter(examples), None)
