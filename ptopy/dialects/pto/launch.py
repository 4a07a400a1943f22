"""Where in the launch grid the code is running."""

from __future__ import annotations

from ptopy.dialects.constraints import I64
from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.sections import Section
from ptopy.ir import Op, Result, parent_of


class LaunchQuery(PtoOp):
    result = Result(I64)

    pure = True

    def merges_within(self) -> Op | None:
        """A section that no longer asked would get the guard of a FIFO that serves one Vector core."""
        return parent_of(self, Section) if self.asks_subblock else None


class GetBlockIdx(LaunchQuery):
    """The index of this block."""

    name = "pto.get_block_idx"


class GetBlockNum(LaunchQuery):
    """The number of blocks launched."""

    name = "pto.get_block_num"


class GetSubblockIdx(LaunchQuery):
    """Which of its block's Vector cores this is."""

    name = "pto.get_subblock_idx"
    asks_subblock = True


class GetSubblockNum(LaunchQuery):
    """The number of Vector cores in a block."""

    name = "pto.get_subblock_num"
    asks_subblock = True
