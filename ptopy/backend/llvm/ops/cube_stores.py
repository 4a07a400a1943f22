"""Stores from the accumulator, and the fixpipe's registers."""

from xdsl.dialects import llvm
from xdsl.dialects.builtin import IntegerType, f32, i16
from xdsl.ir import Operation, SSAValue

from ptopy.backend.llvm.builder import Operand
from ptopy.backend.llvm.lowering import Lowering, lowers
from ptopy.backend.llvm.ops.control import control_restored, with_field
from ptopy.backend.llvm.ops.products import UNIT_FLAGS
from ptopy.backend.llvm.types import NATIVE_FLOATS, bits_in
from ptopy.dialects.pto.types import PtrType
from ptopy.dialects.utils.properties import unwrap
from ptopy.dialects.vpto.cube import registers
from ptopy.dialects.vpto.cube.stores import ATOMIC_TYPES, AccumulatorStore, MteL0cGmOp, ShapedStore
from ptopy.target import Space, cube
from ptopy.target.control import ATOMIC_KIND, ATOMIC_TYPE
from ptopy.target.words import KEEPS_NAN, NO_SATURATION

_REGISTERS: dict[type[Operation], str] = {
    registers.SetLoop3ParaOp: "SET.LOOP3.PARA",
    registers.SetChannelParaOp: "SET.CHANNEL.PARA",
    registers.SetFpcOp: "SET.FPC",
    registers.SetQuantPreOp: "SET.QUANT.PRE.v300",
    registers.SetReluAlphaOp: "SET.RELU.ALPHA",
    registers.SetFixClipReluOp: "SET.FIX.CLIP.RELU",
}
_TARGETS = {Space.GM: "OUT", Space.MAT: "L1", Space.VEC: "UB"}
_SATURATIONS = {"sat": 0, "nosat": 1 << NO_SATURATION, "preserve_nan": 1 << KEEPS_NAN}


def _set(b: Lowering, register: type[Operation], value: SSAValue) -> None:
    """A float goes as the bits of an f32."""
    if not isinstance(value.type, IntegerType):
        if value.type.name not in NATIVE_FLOATS:
            raise b.refuse("for a number of 8 bits")
        if (bits := bits_in(value.type)) != bits_in(f32):
            value = b.make(llvm.FPExtOp if bits < bits_in(f32) else llvm.FPTruncOp, [value], f32)
    b.issue(_REGISTERS[register], b.bits(value))


@lowers(*_REGISTERS)
def _set_register(op: Operation, b: Lowering) -> None:
    _set(b, type(op), b[op.operands[0]])


def _store(op: AccumulatorStore, b: Lowering, *words: SSAValue) -> None:
    target = op.dst.type
    types = "f322f16" if target.space is Space.VEC and target.dtype == "f16" else "f32"
    b.issue(f"FIX.L0C.TO.{_TARGETS[target.space]}.{types}.EXT", b[op.dst], b[op.src], *words)


@lowers(AccumulatorStore)
def _raw_store(op: AccumulatorStore, b: Lowering) -> None:
    _store(op, b, *b.fields("shape modes").values())


def _set_numbers(op: ShapedStore, b: Lowering) -> None:
    """The scale, the slope and the clip, or the places of their tables."""
    tables = {}
    for value, register, field, unit in (
        (op.scale, registers.SetQuantPreOp, "scales", 2 * cube.TABLE_UNIT),
        (op.slope, registers.SetReluAlphaOp, "slopes", cube.TABLE_UNIT),
    ):
        if value is not None and isinstance(value.type, PtrType):
            tables[field] = b.binary(llvm.UDivOp, b.address(b[value]), unit)
        elif value is not None:
            _set(b, register, b[value])
    if op.clip is not None:
        clip = b[op.clip]
        is_integer = isinstance(clip.type, IntegerType)
        _set(b, registers.SetFixClipReluOp, b.resized(clip, i16, signed=True) if is_integer else b.bits(clip))
    if tables:
        _set(b, registers.SetFpcOp, b.pack_low_bits(cube.FPC, **tables))


def _control_field(op: ShapedStore) -> tuple[int, int]:
    """The bits of the control register that its clauses decide, and their values."""
    mask = bits = 0
    if (saturation := unwrap(op.nans or op.saturation)) is not None:
        mask, bits = sum(_SATURATIONS.values()), _SATURATIONS[saturation]
    if isinstance(op, MteL0cGmOp) and op.atomic_type is not None and op.atomic_op is not None:
        mask |= ATOMIC_TYPE.mask | ATOMIC_KIND.mask
        bits |= ATOMIC_TYPE.bits(ATOMIC_TYPES[op.atomic_type.data]) | ATOMIC_KIND.bits(op.atomic_op.data)
    return mask, bits


def _modes(op: ShapedStore, b: Lowering, layout: str, option: Operand) -> SSAValue:
    quant_high, quant_low = divmod(cube.QUANT_MODES[op.quant_mode.data].code if op.quant_mode else 0, 32)
    return b.pack(
        cube.STORE_MODES,
        **b.fields("src_stride cache sub_block"),
        halves=cube.HALVES.index(unwrap(getattr(op, "halves", None))),
        quant_high=quant_high,
        quant_low=quant_low,
        clip=op.clip is not None,
        unit_flag=UNIT_FLAGS[unwrap(op.unit_flag)],
        relu=cube.RELU_MODES.index(unwrap(op.relu_mode) or "no_relu"),
        split=option if layout == "nz2nz" else 0,
        nz2nd=layout == "nz2nd",
        nz2dn=layout == "nz2dn",
    )


def _laid_out_store(op: ShapedStore, b: Lowering) -> None:
    layout, option = unwrap(op.layout) or "nz2nd", b.fields("layout_option").get("layout_option", 0)
    loop: list[Operand] = [*b.fields("repeats src_jump dst_jump").values()] or [1, 0, 0]
    _set(
        b,
        registers.SetLoop3ParaOp,
        b.pack(cube.LOOP3_PARA, count=loop[0], src_stride=loop[1], dst_stride=loop[2]),
    )
    _set(
        b, registers.SetChannelParaOp, b.pack(cube.CHANNEL_PARA, row_step=option if layout == "nz2dn" else 0)
    )
    _store(op, b, b.pack(cube.STORE_SHAPE, **b.fields("sid n m dst_stride")), _modes(op, b, layout, option))


@lowers(ShapedStore)
def _shaped_store(op: ShapedStore, b: Lowering) -> None:
    _set_numbers(op, b)
    mask, bits = _control_field(op)
    if not mask:
        _laid_out_store(op, b)
        return
    with control_restored(b) as control:
        b.issue("SET.CTRL", with_field(b, control, mask, bits))
        _laid_out_store(op, b)
