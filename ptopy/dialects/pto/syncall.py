"""The barrier across all launched cores."""

from __future__ import annotations

from math import prod
from typing import Any

from ptopy.dialects.constraints import I32
from ptopy.dialects.pto.base import PARTITION_VIEW, PTR, TENSOR_VIEW, PtoOp
from ptopy.dialects.pto.enums import Enum
from ptopy.dialects.pto.rules import dtypes, in_space
from ptopy.ir import READ_WRITE, OptionalOperand, Prop
from ptopy.target import Arch, Core, Pipe, Space

WORKSPACE_WORDS = 16  # one cache line


class SyncAll(PtoOp):
    """Wait until every core of the given kinds has arrived: by counters (hard) or through GM (soft)."""

    name = "pto.syncall"
    gm_workspace = OptionalOperand(PTR | TENSOR_VIEW | PARTITION_VIEW, READ_WRITE)
    used_cores = OptionalOperand(I32)
    mode = Prop(Enum[str]("sync_all_mode"))
    core_type = Prop(Enum[str]("sync_core_type"))

    syntax = (
        "($(gm_workspace, used_cores)[? : type(gm_workspace, used_cores)?])"
        " mode = full(mode), core_type = full(core_type) attr-dict"
    )
    rules = [in_space("gm_workspace", Space.GM), dtypes("gm_workspace", "i32")]

    def check(self, arch: Arch) -> None:
        if self.mode == "hard":
            if self.inputs:
                raise self.error("expects no gm_workspace or used_cores in hard mode")
            return
        if self.gm_workspace is None:
            raise self.error("expects a gm_workspace in soft mode")
        super().check(arch)
        shape: Any = getattr(self.gm_workspace.type, "shape", (None,))
        if None not in shape and prod(shape) < WORKSPACE_WORDS:
            raise self.error(
                f"expects gm_workspace to hold at least {WORKSPACE_WORDS} i32, got {prod(shape)}"
            )

    def pipe(self, arch: Arch) -> Pipe | None:
        return None if self.gm_workspace is None else Pipe.S

    def core(self, arch: Arch) -> Core | None:
        """The library leaves out the cores that take no part."""
        return None
