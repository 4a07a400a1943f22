"""Where a thread stands in its launch and in its warp."""

from typing import ClassVar

from xdsl.irdl import irdl_op_definition, traits_def

from ptopy.dialects.utils.constraints import I32, I64
from ptopy.dialects.utils.fields import result_def
from ptopy.dialects.utils.traits import Mergeable, Removable
from ptopy.dialects.vpto.simt.base import ThreadOp
from ptopy.target import Pipe


class ThreadQuery(ThreadOp):
    """A number that stays the same while the thread runs."""

    result = result_def(I32)

    SYNTAX = "attr-dict : type(result)"
    traits = traits_def(Mergeable())


class AxisQuery(ThreadQuery):
    AXIS: ClassVar[int]  # 0 is x


class ThreadIndex(AxisQuery):
    """x counts fastest, so a warp is 32 threads in the order of x, then y, then z."""


class BlockExtent(AxisQuery):
    """Of the launch."""


class GridExtent(AxisQuery):
    """A launch does not set it."""


class BlockIndex(AxisQuery):
    """The grid has the x axis only."""


class LaneMask(ThreadQuery):
    """Bit n is set if n stands in the `RELATION` to this thread's lane."""

    RELATION: ClassVar[str]


class Clock(ThreadOp):
    SYNTAX = "attr-dict : type(result)"
    RUNS_ON = Pipe.V
    traits = traits_def(Removable())


@irdl_op_definition
class GetTidXOp(ThreadIndex):
    """This thread's index along x."""

    name = "pto.get_tid_x"
    AXIS = 0


@irdl_op_definition
class GetTidYOp(ThreadIndex):
    """This thread's index along y."""

    name = "pto.get_tid_y"
    AXIS = 1


@irdl_op_definition
class GetTidZOp(ThreadIndex):
    """This thread's index along z."""

    name = "pto.get_tid_z"
    AXIS = 2


@irdl_op_definition
class GetBlockDimXOp(BlockExtent):
    """The number of threads along x."""

    name = "pto.get_block_dim_x"
    AXIS = 0


@irdl_op_definition
class GetBlockDimYOp(BlockExtent):
    """The number of threads along y."""

    name = "pto.get_block_dim_y"
    AXIS = 1


@irdl_op_definition
class GetBlockDimZOp(BlockExtent):
    """The number of threads along z."""

    name = "pto.get_block_dim_z"
    AXIS = 2


@irdl_op_definition
class GetGridDimXOp(GridExtent):
    """The grid's extent along x."""

    name = "pto.get_grid_dim_x"
    AXIS = 0


@irdl_op_definition
class GetGridDimYOp(GridExtent):
    """The grid's extent along y."""

    name = "pto.get_grid_dim_y"
    AXIS = 1


@irdl_op_definition
class GetGridDimZOp(GridExtent):
    """The grid's extent along z."""

    name = "pto.get_grid_dim_z"
    AXIS = 2


@irdl_op_definition
class GetBlockIdxXOp(BlockIndex):
    """The block's index along x."""

    name = "pto.get_block_idx_x"
    AXIS = 0


@irdl_op_definition
class GetBlockIdxYOp(BlockIndex):
    """The block's index along y."""

    name = "pto.get_block_idx_y"
    AXIS = 1


@irdl_op_definition
class GetBlockIdxZOp(BlockIndex):
    """The block's index along z."""

    name = "pto.get_block_idx_z"
    AXIS = 2


@irdl_op_definition
class GetVecCoreIdOp(ThreadQuery):
    """Which Vector core runs the threads."""

    name = "pto.get_veccoreid"


@irdl_op_definition
class GetLaneIdOp(ThreadQuery):
    """This thread's place in its warp, from 0 to 31."""

    name = "pto.get_laneid"


@irdl_op_definition
class GetLaneMaskEqOp(LaneMask):
    """The bit of this lane."""

    name = "pto.get_lanemask_eq"
    RELATION = "eq"


@irdl_op_definition
class GetLaneMaskLeOp(LaneMask):
    """The bits of this lane and those below."""

    name = "pto.get_lanemask_le"
    RELATION = "le"


@irdl_op_definition
class GetLaneMaskLtOp(LaneMask):
    """The bits of the lanes below."""

    name = "pto.get_lanemask_lt"
    RELATION = "lt"


@irdl_op_definition
class GetLaneMaskGeOp(LaneMask):
    """The bits of this lane and those above."""

    name = "pto.get_lanemask_ge"
    RELATION = "ge"


@irdl_op_definition
class GetLaneMaskGtOp(LaneMask):
    """The bits of the lanes above."""

    name = "pto.get_lanemask_gt"
    RELATION = "gt"


@irdl_op_definition
class GetClock32Op(Clock):
    """The low half of the core's clock."""

    name = "pto.get_clock32"
    result = result_def(I32)


@irdl_op_definition
class GetClock64Op(Clock):
    """The core's clock."""

    name = "pto.get_clock64"
    result = result_def(I64)
