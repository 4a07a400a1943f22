"""The registers that the Cube core's raw copies read. `ptopy.target.cube` has the fields of each word."""

from xdsl.irdl import irdl_op_definition

from ptopy.dialects.utils.constraints import FLOAT, I64
from ptopy.dialects.utils.fields import operand_def
from ptopy.dialects.vpto.cube.base import CubeOp, numbers


class SetCubeRegister(CubeOp):
    pass


class SetLoopStrides(SetCubeRegister):
    src_stride, dst_stride = numbers(2)


class SetWord(SetCubeRegister):
    word = operand_def(I64)


class SetNumber(SetCubeRegister):
    number = operand_def(I64 | FLOAT)


@irdl_op_definition
class SetLoop1StrideOutToL1Op(SetLoopStrides):
    """The strides of the inner loop of `copy_gm_to_cbuf`, in bytes."""

    name = "pto.set_loop1_stride_outtol1"


@irdl_op_definition
class SetLoop2StrideOutToL1Op(SetLoopStrides):
    """The strides of the outer loop of `copy_gm_to_cbuf`, in bytes."""

    name = "pto.set_loop2_stride_outtol1"


@irdl_op_definition
class SetLoopSizeOutToL1Op(SetCubeRegister):
    """The trips of the two loops of `copy_gm_to_cbuf`."""

    name = "pto.set_loop_size_outtol1"
    outer, inner = numbers(2)


@irdl_op_definition
class SetMte2NzParaOp(SetWord):
    """The `dst_group` of the raw loads that make boxes."""

    name = "pto.set_mte2_nz_para"


@irdl_op_definition
class SetLoop3ParaOp(SetWord):
    """The `loop3` of the raw stores."""

    name = "pto.set_loop3_para"


@irdl_op_definition
class SetChannelParaOp(SetWord):
    """The stride of `nz2dn` in the raw stores."""

    name = "pto.set_channel_para"


@irdl_op_definition
class SetFpcOp(SetWord):
    """Where the raw stores find their tables of scales and of slopes."""

    name = "pto.set_fpc"


@irdl_op_definition
class SetQuantPreOp(SetNumber):
    """The one scale of the raw stores: a float, or a word with its bits, an offset and a sign."""

    name = "pto.set_quant_pre"


@irdl_op_definition
class SetReluAlphaOp(SetNumber):
    """The one slope of the raw stores: a float, or the bits of an f32."""

    name = "pto.set_relu_alpha"


@irdl_op_definition
class SetFixClipReluOp(SetWord):
    """The 16 bits at which the raw stores clip."""

    name = "pto.set_fix_clip_relu"
