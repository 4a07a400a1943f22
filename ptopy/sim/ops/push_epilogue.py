"""What the fixpipe does to a tile as it is pushed."""

import numpy as np
from xdsl.ir import SSAValue

from ptopy.dialects import pto
from ptopy.dialects.pto.epilogue import LAYOUTS, AccPushEpilogueAttr
from ptopy.dialects.pto.fifo import PipeInit, Transfer
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.utils.locations import op_error
from ptopy.sim.dtypes import Array, is_opaque, numpy_dtype
from ptopy.sim.fifo import End
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.fixpipe import SIGNED_BIT, column_words, drained, is_moved_packed, scaled
from ptopy.sim.pitches import is_compact
from ptopy.sim.processor import Processor
from ptopy.sim.values import Tile
from ptopy.target import Pipe, Space


@meaning(pto.SetQuantScalarOp)
@meaning(pto.SetQuantVectorOp, pipe=Pipe.FIX)
def set_scales(core: Processor, op: pto.SetQuantVectorOp) -> None:
    core.state["scales", op.id.value.data] = core.passed(op.operands)[0]


def pushed_content(core: Processor, end: End, value: SSAValue) -> tuple[TileBufType, Array]:
    """The elements that a push delivers, and the Vector tile that would hold them."""
    init, tile, epilogue = end.init, core.tile(value), end.init.acc_push_epilogue
    blayout, slayout = LAYOUTS["nz2nd" if epilogue is None else epilogue.layout]
    type_ = TileBufType(Space.VEC, tile.dtype, *tile.type.shape, blayout=blayout, slayout=slayout)
    if tile.space is Space.ACC:  # it is a store if staged, and else a move
        tile = drained(core, value, is_compact(tile) if end.is_staged else is_moved_packed(tile, type_))
    content = core.read(tile)
    if epilogue is None:
        return type_, content
    if end.is_staged and epilogue.layout != "nz2nd":
        core.depart(f"pushes as {epilogue.layout}, but the library's pop takes a GM slot for plain rows")
    dtype = tile.dtype if epilogue.quant == "no_convert" else _popped_dtype(core, epilogue)
    if is_opaque(dtype) and core.has_data:
        raise op_error(core.op, f"has no defined result for {dtype}")
    if epilogue.is_scaled:
        content = scaled(content, _words(core, init, dtype, tile.shape[1]), numpy_dtype(dtype))
    return type_.replace(dtype=dtype), content if epilogue.relu == "no_relu" else np.maximum(content, 0)


def _popped_dtype(core: Processor, epilogue: AccPushEpilogueAttr) -> str:
    """Where the mode allows either sign, the consumer's tile tells which."""
    machine = core.machine
    ops = [op for function in machine.launch.functions for op in machine.program.ops_under(function)]
    pops = [op for op in ops if isinstance(op, Transfer) and op.HANDS_OVER and not op.PRODUCES]
    popped = [op.payload.type.dtype for op in pops if op.payload and op.init.acc_push_epilogue is epilogue]
    return str(popped[0]) if popped else epilogue.targets[0]


def _words(core: Processor, init: PipeInit, dtype: str, columns: int) -> Array:
    scales = core.state["scales", init.pipe_id or 0]
    if isinstance(scales, Tile) and scales.type.element_size == 8:
        return column_words(core, scales, 0, columns)
    if isinstance(scales, Tile):
        if core.has_data:
            raise op_error(core.op, f"has a defined result only for scales of 64 bits, got {scales.dtype}")
        scales = core.read(scales).sum()
    return np.asarray(np.float32(scales).view(np.uint32), np.int64) | (dtype != "ui8") << SIGNED_BIT
