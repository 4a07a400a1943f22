"""The scales of a FIFO that converts what is pushed, and the rules for its ops."""

from xdsl.ir import Operation, SSAValue, TypeAttribute
from xdsl.irdl import irdl_op_definition

from ptopy.diagnostics import either
from ptopy.dialects.pto.base import TILE, PtoOp
from ptopy.dialects.pto.epilogue import AccPushEpilogueAttr
from ptopy.dialects.pto.fifo import C2V, PipeInit, Transfer, init_with_id, no_unsupported_settings
from ptopy.dialects.pto.rules import dtypes, in_space
from ptopy.dialects.pto.sections import check_placed_on
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.utils.arch import names_a5_device
from ptopy.dialects.utils.constraints import F32
from ptopy.dialects.utils.fields import READ, operand_def, opt_prop_def, prop_def
from ptopy.dialects.utils.properties import INT32, Kind
from ptopy.target import A5, Arch, Core, Pipe, Space

_A5_MODES = ("qs322bf16", "qf322hif8", "qf322fp8")


def _device(op: Operation, arch: Arch) -> Arch:
    """PTOAS prints its default target beside the device that the input named, and such IR must read."""
    return A5 if names_a5_device(op) else arch


class SetQuant(PtoOp):
    """Gives the scales of the later pushes to the FIFO `id` in its block."""

    id = prop_def(INT32, 0)

    def core(self, arch: Arch) -> Core:
        return Core.CUBE

    def verify_context(self, arch: Arch) -> None:
        check_placed_on(self, Core.CUBE)
        epilogue = init_with_id(self, self.id.value.data).acc_push_epilogue
        if epilogue is None or _setter(epilogue) is not type(self):
            found = "no acc_push_epilogue" if epilogue is None else f"quant = {epilogue.quant}"
            raise self.error(
                f"expects the FIFO with id = {self.id.value.data} to "
                f"use its kind of scale, but it has {found}"
            )


@irdl_op_definition
class SetQuantScalarOp(SetQuant):
    """Set the one scale that the fixpipe applies to every element."""

    name = "pto.set_quant_scalar"
    scale = operand_def(F32)
    out_type = opt_prop_def(
        Kind.of(TypeAttribute, "a type"), prop_name="__pto.out_type"
    )  # of the popped elements

    SYNTAX = "($scale : type(scale)) props(id)attr-dict"
    RULES = [no_unsupported_settings]


@irdl_op_definition
class SetQuantVectorOp(SetQuant):
    """Point the fixpipe at a tile with one scale for each column."""

    name = "pto.set_quant_vector"
    scaling_tile = operand_def(TILE, READ)

    SYNTAX = "($scaling_tile : type(scaling_tile)) props(id)attr-dict"
    RUNS_ON = Pipe.FIX
    RULES = [no_unsupported_settings, in_space("scaling_tile", Space.SCALING)]

    def verify_context(self, arch: Arch) -> None:
        device = _device(self, arch)
        dtypes("scaling_tile", "f16 bf16 f32" if device.is_a5 else "i64 ui64")(self, device)
        super().verify_context(arch)


def _setter(epilogue: AccPushEpilogueAttr) -> type[SetQuant] | None:
    """The op that gives this mode its scales."""
    return {"scalar": SetQuantScalarOp, "vec": SetQuantVectorOp}.get(epilogue.quant.rpartition("_")[2])


def check_epilogue(init: PipeInit, arch: Arch) -> None:
    if (epilogue := init.acc_push_epilogue) is None:
        return
    if init.dir_mask.value.data != C2V:
        raise init.error(f"expects dir_mask = 1 with 'acc_push_epilogue', got {init.dir_mask.value.data}")
    if not init.nosplit:
        raise init.error("expects nosplit = true with 'acc_push_epilogue'")
    if epilogue.quant.startswith(_A5_MODES) and not _device(init, arch).is_a5:
        raise init.error(f"needs A5 for quant = {epilogue.quant}, but the target is {arch}")


def check_converted(op: Transfer) -> None:
    if (epilogue := op.init.acc_push_epilogue) is None:
        return
    if op.split.value.data != 0:
        raise op.error(f"expects split = 0 on a FIFO with 'acc_push_epilogue', got {op.split.value.data}")
    if not (op.PRODUCES and op.HANDS_OVER and op.payload is not None):
        return
    tile = op.payload.type
    if not isinstance(tile, TileBufType) or tile.space is not Space.ACC:
        raise op.error(f"expects an acc tile on a FIFO with 'acc_push_epilogue', got {tile}")
    if tile.dtype not in epilogue.sources:
        raise op.error(
            f"expects {either(epilogue.sources)} elements for quant = {epilogue.quant}, got {tile.dtype}"
        )
    if (setter := _setter(epilogue)) is not None and _earlier(op, or_push=True) is None:
        raise op.error(
            f"expects a preceding {setter.name} with id = {op.init.pipe_id or 0} in the same block"
        )


def _earlier(push: Transfer, *, or_push: bool) -> Operation | None:
    """The nearest setter before `push` in its block. An earlier push shows that there is one, too."""
    init, op = push.init, push.prev_op
    while op is not None:
        if isinstance(op, SetQuant) and op.id.value.data == init.pipe_id:
            break
        if or_push and isinstance(op, type(push)) and op.init is init:
            break
        op = op.prev_op
    return op


def scales_read_by(push: Transfer) -> list[SSAValue]:
    """The setter only stores an address: it is the push that reads the scales."""
    epilogue = push.init.acc_push_epilogue
    setter = _earlier(push, or_push=False) if epilogue and _setter(epilogue) is SetQuantVectorOp else None
    return [setter.scaling_tile] if isinstance(setter, SetQuantVectorOp) else []
