"""Finds flags that are in flight across an op whose library code uses the same flag."""

from __future__ import annotations

from collections.abc import Sequence

from ptopy.ir import Op
from ptopy.sim.events import Observer, Work
from ptopy.sim.findings import Fault
from ptopy.sim.ops.flags import Flag, flag_text


class LibraryFlags(Observer):
    """It only warns, since the library takes such a flag on some paths only."""

    def __init__(self) -> None:
        self._taken: dict[Op, Sequence[Flag]] = {}

    def work(self, event: Work) -> None:
        core, op = event.core, event.op
        if op not in self._taken:
            self._taken[op] = [("flag", *flag) for flag in op.reserved_events(core.arch)]
        for flag in self._taken[op]:
            if raised := core.tokens.get(flag):
                message = f"may use {flag_text(flag)} inside the library, while that flag is set"
                related = [(raised[-1].op, "set it")]
                fix = "give that set and its wait another id"
                core.machine.report(Fault("library-flag", op, message, "warning", related, fix))
