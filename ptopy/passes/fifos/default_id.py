"""Spells out the id that frontend FIFO ops have by default."""

from __future__ import annotations

from ptopy.dialects.builtin import Module
from ptopy.ir import INT32
from ptopy.passes.base import Pass, PassContext
from ptopy.passes.fifos import ops_from


class AssignDefaultPipeId(Pass):
    """Give `id = 0` to each frontend FIFO op that has no id."""

    name = "pto-assign-default-frontend-pipe-id"

    def run(self, module: Module, ctx: PassContext) -> None:
        for op in ops_from(module, "frontend_pipes", "push_epilogue"):
            op.properties.setdefault("id", INT32.wrap(0))
