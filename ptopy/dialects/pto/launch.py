"""Where in the launch grid the code is running."""

from xdsl.ir import Operation
from xdsl.irdl import irdl_op_definition, traits_def
from xdsl.traits import Pure

from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.sections import Section
from ptopy.dialects.utils.constraints import I64
from ptopy.dialects.utils.fields import result_def
from ptopy.dialects.utils.traits import Mergeable
from ptopy.dialects.utils.traversal import parent_of


class LaunchQuery(PtoOp):
    result = result_def(I64)

    def merges_within(self) -> Operation | None:
        """A section that no longer asked would get the guard of a FIFO that serves one Vector core."""
        return parent_of(self, Section) if self.ASKS_SUBBLOCK else None


@irdl_op_definition
class GetBlockIdxOp(LaunchQuery):
    """The index of this block."""

    name = "pto.get_block_idx"
    traits = traits_def(Pure())


@irdl_op_definition
class GetBlockNumOp(LaunchQuery):
    """The number of blocks launched."""

    name = "pto.get_block_num"
    traits = traits_def(Pure())


@irdl_op_definition
class GetSubblockIdxOp(LaunchQuery):
    """Which of its block's Vector cores this is."""

    name = "pto.get_subblock_idx"
    ASKS_SUBBLOCK = True
    traits = traits_def(Mergeable())


@irdl_op_definition
class GetSubblockNumOp(LaunchQuery):
    """The number of Vector cores in a block."""

    name = "pto.get_subblock_num"
    ASKS_SUBBLOCK = True
    traits = traits_def(Mergeable())
