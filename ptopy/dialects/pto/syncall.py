"""The barrier across all launched cores."""

from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import PARTITION_VIEW, PTR, TENSOR_VIEW, PtoOp
from ptopy.dialects.pto.enums import Enum
from ptopy.dialects.pto.rules import dtypes, in_space
from ptopy.dialects.pto.types import element_count
from ptopy.dialects.utils.constraints import I32
from ptopy.dialects.utils.fields import READ_WRITE, SEGMENTED, opt_operand_def, prop_def
from ptopy.target import Arch, Core, Pipe, Space

WORKSPACE_WORDS = 16  # one cache line


@irdl_op_definition
class SyncAllOp(PtoOp):
    """Wait until every core of the given kinds has arrived: by counters (hard) or through GM (soft)."""

    name = "pto.syncall"
    gm_workspace = opt_operand_def(PTR | TENSOR_VIEW | PARTITION_VIEW, READ_WRITE)
    used_cores = opt_operand_def(I32)
    irdl_options = SEGMENTED
    mode = prop_def(Enum[str]("sync_all_mode"))
    core_type = prop_def(Enum[str]("sync_core_type"))

    SYNTAX = (
        "($(gm_workspace, used_cores)[? : type(gm_workspace, used_cores)?])"
        " mode = full(mode), core_type = full(core_type) attr-dict"
    )
    RULES = [in_space("gm_workspace", Space.GM), dtypes("gm_workspace", "i32")]

    def verify_op(self, arch: Arch) -> None:
        if self.mode.data == "hard":
            if self.operands:
                raise self.error("expects no gm_workspace or used_cores in hard mode")
            return
        if self.gm_workspace is None:
            raise self.error("expects a gm_workspace in soft mode")
        super().verify_op(arch)
        count = element_count(getattr(self.gm_workspace.type, "shape", (None,)))
        if count is not None and count < WORKSPACE_WORDS:
            raise self.error(f"expects gm_workspace to hold at least {WORKSPACE_WORDS} i32, got {count}")

    def pipe(self, arch: Arch) -> Pipe | None:
        return None if self.gm_workspace is None else Pipe.S

    def core(self, arch: Arch) -> Core | None:
        """The library leaves out the cores that take no part."""
        return None
