"""Copies out of the accumulator (a5/TMov.hpp, TExtract.hpp, TInsert.hpp, register/tstore_common.hpp)."""

from typing import NamedTuple

from xdsl.ir import SSAValue

from ptopy.dialects.pto.fixpipe import NO_RELU, Copy
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.types import PtrType
from ptopy.dialects.utils.attributes import scalar_type
from ptopy.dialects.utils.properties import unwrap
from ptopy.dialects.vpto.cube.stores import MteL0cL1Op, MteL0cUbOp
from ptopy.passes.vpto.expand.expansion import Expansion
from ptopy.passes.vpto.expand.handles import Pair, Tile
from ptopy.passes.vpto.expand.numbers import Number
from ptopy.target import DTYPES, Space
from ptopy.target.cube import ACC_LINE, QUANT_MODES
from ptopy.target.units import BLOCK_BYTES, BOX_LINES

_UNIT_FLAGS = {"partial": "check_only", "final": "check_and_clear"}
_CASTS = {"f16": "f32_f16", "bf16": "f32_bf16"}
# The modes that the library chooses among, by the two element types.
_SCALED = (
    "qf322b8_pre qf322hif8_pre qf322f16_pre qf322bf16_pre qf322fp8_pre qf322f32_pre "
    "req8 deqf16 qs322bf16_pre deqs16"
)
_WORD_BYTES = 8  # of a scale in a table


class Drain(NamedTuple):
    """A window of the accumulator, and what happens on the way out. `pitch` is the rows of a strip."""

    dtype: str
    address: Number
    pitch: Number
    shape: Pair
    scale: SSAValue | None = None
    relu: str = NO_RELU
    phase: str | None = None

    def rows(self, first: Number, count: Number) -> "Drain":
        return self._replace(address=self.address + first * (4 * ACC_LINE), shape=(count, self.shape[1]))


def whole(x: Expansion, tile: Tile, is_packed: bool) -> Drain:
    """The valid part. Strips lie at the pitch of the valid rows if `is_packed`, and else at the tile's."""
    pitch = tile.shape[0] if is_packed else x.number(tile.type.rows)
    return Drain(tile.type.dtype, tile.address, pitch.round_up(BOX_LINES), tile.shape)


def is_moved_packed(source: Tile, target: TileBufType) -> bool:
    """Whatever `compact` says, only boxes or a constant valid height keep the tile's pitch."""
    return not target.is_boxed and not 0 < (source.type.valid_rows or 0) < source.type.rows


def with_options(
    x: Expansion, op: Copy, drain: Drain, corner: Pair | None = None, *, has_phase: bool
) -> Drain:
    """`has_phase`: the library hands this form's phase to the hardware."""
    row, col = corner or (x.number(0), x.number(0))
    if col.cuts(ACC_LINE):
        raise x.refuse(f"from a column of acc that is no multiple of {ACC_LINE}")
    if (relu := op.relu_pre_mode.data) not in (NO_RELU, "normal_relu"):
        raise x.refuse(f"with {relu}", "use no_relu or normal_relu")
    scale = op.pre_quant_scalar
    if op.fp is not None:
        scale = x.pointer(x.tile(op.fp).address + col * _WORD_BYTES, "f32", Space.SCALING)
    address = drain.address + (col * drain.pitch + row * ACC_LINE) * 4
    phase = unwrap(getattr(op, "st_phase", None)) if has_phase else None
    return drain._replace(address=address, scale=scale, relu=relu, phase=phase)


def _quant_mode(x: Expansion, drain: Drain, dtype: str) -> str | None:
    source, target = (name.replace("si", "i") for name in (drain.dtype, dtype))
    if drain.scale is None and source == target:
        return None
    if drain.scale is None and source == "f32" and target in _CASTS:
        return _CASTS[target]
    kind = "vec" if drain.scale and isinstance(drain.scale.type, PtrType) else "scalar"
    for name in (f"{family}_{kind}" for family in _SCALED.split()) if drain.scale else ():
        if QUANT_MODES[name].source == source and target in QUANT_MODES[name].results.split():
            return name
    raise x.refuse(f"that makes {dtype} of {drain.dtype} {'with' if drain.scale else 'without'} a scale")


def fields(x: Expansion, drain: Drain, dtype: str) -> dict[str, object]:
    """Those that all three stores have, for a destination of this type."""
    mode = _quant_mode(x, drain, dtype)
    return {
        "src": x.pointer(drain.address, drain.dtype, Space.ACC),
        "m": drain.shape[0],
        "n": drain.shape[1],
        "src_stride": drain.pitch,
        "scale": drain.scale or (x.constant(1.0, scalar_type("f32")) if mode else None),
        "quant_mode": mode,
        "relu_mode": None if drain.relu == NO_RELU else drain.relu,
        "unit_flag": _UNIT_FLAGS.get(drain.phase or ""),
    }


def into_strips(x: Expansion, dtype: str, width: int | None) -> dict[str, object]:
    """The fields for a destination in NZ order. The hardware can only halve the strips of f32."""
    natural = max(ACC_LINE, BLOCK_BYTES // DTYPES[dtype].size)
    is_halved = dtype == "f32" and width == ACC_LINE // 2
    if width != natural and not is_halved:
        raise x.refuse(f"from acc into boxes of {dtype} that are not {natural} wide")
    return {"layout": "nz2nz", "layout_option": 1 if is_halved else None}


def to_tile(x: Expansion, drain: Drain, target: Tile, mode: str | None = None) -> None:
    """`mode` is an accToVecMode."""
    (rows, cols), dtype = drain.shape, target.type.dtype
    if target.address.cuts(BLOCK_BYTES):
        raise x.refuse(f"from acc to an address that is no multiple of {BLOCK_BYTES} bytes")
    may_be_odd = rows.known is None or rows.cuts(2)  # the instruction halves only an even number
    if mode == "dual_mode_split_m" and may_be_odd and drain.phase not in _UNIT_FLAGS:
        first = rows.units(2)
        to_tile(x, drain.rows(x.number(0), first), target)
        to_tile(x, drain.rows(first, rows - first), target, "single_mode_vec1")
        return
    form: dict[str, object]
    if target.is_plain:
        form = {"layout": "nz2nd"} if target.order == 1 else {"layout": "nz2dn", "layout_option": 1}
        form["dst_stride"] = target.pitch
    elif target.is_in_strips and target.order == 1:
        form = into_strips(x, dtype, target.width) | {"dst_stride": target.pitch * target.width}
        drain = drain._replace(shape=(rows, cols.round_up(target.width)))
    else:
        raise x.refuse("from acc into boxes that are not in NZ order")
    form |= fields(x, drain, dtype) | {"dst": x.start(target)}
    if target.type.space is Space.MAT:
        x.emit(MteL0cL1Op, **form)
    elif mode and mode.startswith("dual"):
        x.emit(MteL0cUbOp, halves=mode.removeprefix("dual_mode_"), **form)
    else:
        x.emit(MteL0cUbOp, sub_block=int(mode == "single_mode_vec1"), **form)
