"""Settles whether each FIFO serves one Vector core or both."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ptopy.dialects.builtin import Module
from ptopy.passes.base import Pass, PassContext
from ptopy.passes.fifos import ops_from

if TYPE_CHECKING:
    from ptopy.dialects.pto.pipes import InternalInit


class InferValidatePipeInit(Pass):
    """Give both ends of each FIFO the `nosplit` that its users need, and refuse ends that disagree."""

    name = "pto-infer-validate-pipe-init"
    keeps_functions = True

    def run(self, module: Module, ctx: PassContext) -> None:
        if not (ops := ops_from(module, "pipes")):
            return
        from ptopy.dialects.pto.pipe_pairs import group_ends
        from ptopy.dialects.pto.pipes import InternalInit

        for ends in group_ends([op for op in ops if isinstance(op, InternalInit)]):
            nosplit = _agreed_nosplit(ends)
            for init in ends:
                init.nosplit = nosplit
                if init.acc_push_epilogue is not None:
                    from ptopy.dialects.pto.epilogue_contract import check_end

                    check_end(init, ends)


def _agreed_nosplit(ends: Sequence[InternalInit]) -> bool:
    used = {_used_nosplit(init): init for init in reversed(ends)}
    stated = {init.nosplit: init for init in reversed(ends)}
    for found, what in ((used, "pipe split usage"), (stated, "explicit 'nosplit'")):
        if True in found and False in found:
            problem = found[False].error(
                f"has conflicting {what} across the ends of its FIFO: this one splits"
            )
            raise problem.note("this one does not", found[True].where)
    for value in (True, False):
        if value in stated and (not value) in used:
            needed = "split" if value else "do not split"
            problem = stated[value].error(
                f"has 'nosplit = {str(value).lower()}', which conflicts with downstream users that {needed}"
            )
            raise problem.note("one is here", used[not value].transfers()[0].where)
    return True in stated or True in used


def _used_nosplit(init: InternalInit) -> bool | None:
    """None if nothing uses the handle."""
    examples = {op.split == 0: op for op in init.transfers()}
    if len(examples) > 1:
        problem = init.error("cannot mix 'split = 0' with other splits on one FIFO")
        raise problem.note("no split here", examples[True].where).note("a split here", examples[False].where)
    return next(iter(examples), None)
