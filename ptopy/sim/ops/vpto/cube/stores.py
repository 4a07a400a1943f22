"""Stores from the accumulator. A wrapper's clauses and a raw op's words and registers make one `_Form`."""

from dataclasses import dataclass

import numpy as np
from xdsl.ir import SSAValue

from ptopy.dialects import pto
from ptopy.dialects.utils.properties import unwrap
from ptopy.dialects.vpto.cube.stores import HALVED, AccumulatorStore, ShapedStore
from ptopy.sim.dtypes import Array, numpy_dtype
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.boxes import Boxed
from ptopy.sim.ops.fixpipe import VECTOR_SCALE_BITS, scaled, table_words
from ptopy.sim.ops.unit_flags import unit_flags
from ptopy.sim.ops.vector.rounding import HIF8, converted
from ptopy.sim.ops.vpto.control import mode
from ptopy.sim.ops.vpto.cube.products import PHASES, saturated
from ptopy.sim.ops.vpto.cube.state import aligned, counted, on_owner, overwrite, register
from ptopy.sim.processor import Processor
from ptopy.sim.values import Pointer
from ptopy.target import Pipe, Space, cube
from ptopy.target.control import ATOMIC_KIND, ATOMIC_TYPE
from ptopy.target.cube import ACC_LINE, QUANT_MODES, RELU_MODES, QuantMode
from ptopy.target.units import BLOCK_BYTES

_BY_CODE = {each.code: each for each in QUANT_MODES.values()}
_UNDOCUMENTED = ("deqs32_int", "qf162s16_pre", "qf162s4_pre", "qf322s4_pre", "req4", "qf322hif8_pre_hybrid")
_UPDATES = {"add": np.add, "max": np.maximum, "min": np.minimum}


@dataclass
class _Form:
    """`scale` is a word and `slope` a float, unless they point to a table with one for each column."""

    m: int
    n: int
    src_stride: int
    dst_stride: int
    layout: str
    phase: str | None
    quant: QuantMode | None
    relu: str
    scale: int | Pointer = 0
    slope: float | Pointer = 0.0
    clip: float | None = None
    row_step: int = 1
    splits_boxes: bool = False
    loop: tuple[int, ...] = (1, 0, 0)
    saturation: str | None = None
    update: str | None = None
    halves: str | None = None
    lane: int = 0


def _word(number: float | Pointer) -> int | Pointer:
    return int(np.float32(number).view(np.uint32)) if isinstance(number, float) else number


def _atomic_update(core: Processor) -> str | None:
    """What CTRL makes of a store to GM."""
    return None if mode(core, ATOMIC_TYPE) == "none" else mode(core, ATOMIC_KIND)


def _scaled(content: Array, words: Array, form: _Form, dtype: np.dtype) -> Array:
    assert form.quant is not None
    if form.quant.family == "qf162b8_pre":
        content = content.astype(np.float16)
    if dtype.kind in "iu" or form.saturation is None:
        return scaled(content, words, dtype)
    return np.asarray(content.astype(np.float32) * words.astype(np.uint32).view(np.float32))


def _converted(core: Processor, op: AccumulatorStore, form: _Form, content: Array) -> Array:
    name = op.dst.type.dtype
    dtype = numpy_dtype("f32" if name == HIF8 else name)  # which is encoded last
    words = table_words(core, form.scale, form.n) if isinstance(form.scale, Pointer) else np.int64(form.scale)
    slopes: Array | np.float32
    if isinstance(form.slope, Pointer):
        bits = core.read(form.slope._replace(dtype="ui32").view((form.n,)))
        slopes = (bits & VECTOR_SCALE_BITS).view(np.float32)
    else:
        slopes = np.float32(form.slope)
    if form.quant is None and dtype.itemsize != content.itemsize:
        core.depart(f"converts to {name}, which the NPU does only in a mode of pre_quant")
    if not core.has_data:
        return content
    if form.quant and form.quant.family in _UNDOCUMENTED:
        raise op.error(f"has no defined result for {form.quant.family}")
    if form.quant and form.quant.scales:
        content = _scaled(content, np.asarray(words), form, dtype)
    if form.relu == "normal_relu":
        content = np.maximum(content, 0)
    elif form.relu != "no_relu":
        sloped = content * slopes
        content = np.where(content < 0, np.rint(sloped) if dtype.kind in "iu" else sloped, content)
    if form.clip is not None:
        content = np.minimum(content, form.clip)
    if form.saturation in ("sat", "preserve_nan") and dtype.kind not in "iu" and name != "f32":
        content = saturated(content, name, form.saturation == "preserve_nan")
    return converted(content, "f32", name, "ROUND", False) if name == HIF8 else content.astype(dtype)


def _laid_out(form: _Form, start: Pointer, rows: int, cols: int) -> Boxed:
    if form.layout != "nz2nz":
        steps = (form.dst_stride, 1) if form.layout == "nz2nd" else (1, form.dst_stride)
        return Boxed(start, rows, cols, cols, 0, *steps)
    width = BLOCK_BYTES // numpy_dtype(start.dtype).itemsize
    width = width if form.splits_boxes else max(width, ACC_LINE)
    return Boxed(start, rows, cols, width, form.dst_stride, width)


def _deliver(core: Processor, form: _Form, start: Pointer, content: Array) -> None:
    parts = {form.lane: content}
    if form.halves:
        name, unit = HALVED[form.halves]
        if getattr(form, name) % unit and not core.machine.has_guessed:
            raise ValueError(f"{form.halves} needs {name} to be a multiple of {unit}")
        parts = dict(enumerate(np.array_split(content, 2, "mn".index(name))))
    for lane, part in parts.items():
        if part.size and (own := on_owner(core, start, lane)) is not None:
            target = _laid_out(form, own, *part.shape)
            if form.update:
                before = target.read(core)
                part = _UPDATES[form.update](before, part) if core.has_data else part
            target.write(core, part)
            if form.update:
                core.end_atomically()


def _store(core: Processor, op: AccumulatorStore, form: _Form) -> None:
    count, source_jump, target_jump = form.loop
    start: Pointer = core[op.dst]
    if start.memory.space is not Space.GM:
        aligned(core, start)
    for index in range(count if form.m and form.n else 0):
        first = aligned(core, core[op.src], 2 * BLOCK_BYTES).moved(index * source_jump * ACC_LINE)
        source = Boxed(first, form.m, form.n, ACC_LINE, form.src_stride * ACC_LINE, form.row_step * ACC_LINE)
        with unit_flags(core, form.phase, source.span):
            if is_padded := form.layout == "nz2nz":  # N is rounded up to a box, of at most 32 columns
                source._replace(cols=max(1, form.n - BLOCK_BYTES + 1)).read(core)
            content = _converted(core, op, form, source.read(core, may_be_unwritten=is_padded))
            _deliver(core, form, start.moved(index * target_jump), content)


@meaning(ShapedStore, pipe=Pipe.FIX)
def mte_l0c(core: Processor, op: ShapedStore) -> None:
    def field(name: str, bits: int, default: int = 0) -> int:
        value: SSAValue | None = getattr(op, name, None)
        return default if value is None else counted(core, name, value, bits)

    layout = unwrap(op.layout) or "nz2nd"
    form = _Form(
        field("m", 16),
        field("n", 12),
        field("src_stride", 16),
        field("dst_stride", 32),
        layout,
        phase=PHASES.get(unwrap(op.unit_flag)),
        quant=QUANT_MODES.get(unwrap(op.quant_mode) or ""),
        relu=unwrap(op.relu_mode) or "no_relu",
        scale=0 if op.scale is None else _word(core[op.scale]),
        slope=0.0 if op.slope is None else core[op.slope],
        clip=None if op.clip is None else core[op.clip],
        row_step=field("layout_option", 16) if layout == "nz2dn" else 1,
        splits_boxes=layout == "nz2nz" and bool(field("layout_option", 1)),
        loop=(field("repeats", 16, 1), field("src_jump", 16), field("dst_jump", 32)),
        saturation=unwrap(op.nans or op.saturation),
        halves=unwrap(getattr(op, "halves", None)),
        lane=field("sub_block", 1),
    )
    if isinstance(op, pto.MteL0cGmOp):
        form.update = unwrap(op.atomic_op) or _atomic_update(core)
    _store(core, op, form)
    overwrite(core, pto.SetLoop3ParaOp, pto.SetChannelParaOp)
    for setter, value in ((pto.SetQuantPreOp, op.scale), (pto.SetReluAlphaOp, op.slope)):
        overwrite(
            core, *([] if value is None else [pto.SetFpcOp if type(core[value]) is Pointer else setter])
        )
    overwrite(core, *([] if op.clip is None else [pto.SetFixClipReluOp]))


@meaning(pto.CopyMatrixCcToCbufOp, pto.CopyMatrixCcToGmOp, pto.CopyMatrixCcToUbOp, pipe=Pipe.FIX)
def copy_matrix_cc(core: Processor, op: AccumulatorStore) -> None:
    shape, modes = (
        cube.STORE_SHAPE.unpack(core[op.operands[2]]),
        cube.STORE_MODES.unpack(core[op.operands[3]]),
    )
    code, space = modes["quant_high"] << 5 | modes["quant_low"], op.dst.type.space
    if (code and code not in _BY_CODE) or modes["relu"] >= len(RELU_MODES):
        raise op.error(f"has no defined result for the modes {code} of pre_quant and {modes['relu']} of ReLU")
    form = _Form(
        shape["m"],
        shape["n"],
        modes["src_stride"],
        shape["dst_stride"],
        layout="nz2nd" if modes["nz2nd"] else "nz2dn" if modes["nz2dn"] else "nz2nz",
        phase=PHASES.get(modes["unit_flag"]),
        quant=_BY_CODE.get(code),
        relu=RELU_MODES[modes["relu"]],
        splits_boxes=bool(modes["split"]),
        update=_atomic_update(core) if space is Space.GM else None,
    )
    if space is Space.VEC:
        form.halves, form.lane = cube.HALVES[modes["halves"]], modes["sub_block"]
    results = form.quant.results if form.quant else f"{op.src.type.dtype} f16 bf16"
    if op.dst.type.dtype.replace("si", "i") not in results.replace("si", "i").split():
        raise op.error(f"cannot write {op.dst.type.dtype} in mode {code} of pre_quant")
    _read_registers(core, op, form, clips=bool(modes["clip"]))
    _store(core, op, form)


def _read_registers(core: Processor, op: AccumulatorStore, form: _Form, clips: bool) -> None:
    def table(name: str, start: int, unit: int) -> Pointer:
        address = start + cube.FPC.unpack(*register(core, pto.SetFpcOp))[name] * unit
        return Pointer(*core.machine.locate(core, Space.SCALING, address), "ui8")

    if form.layout != "nz2nz":
        form.loop = tuple(cube.LOOP3_PARA.unpack(*register(core, pto.SetLoop3ParaOp)).values())
    if form.layout == "nz2dn":
        form.row_step = cube.CHANNEL_PARA.unpack(*register(core, pto.SetChannelParaOp))["row_step"]
    if form.quant and form.quant.scales:
        is_table = form.quant.scales == "vec"
        form.scale = table("scales", 0, 128) if is_table else _word(*register(core, pto.SetQuantPreOp))
    if form.relu == "vector_relu":
        form.slope = table("slopes", cube.RELU_TABLE, 64)
    elif form.relu == "scalar_relu":
        bits = np.array(_word(*register(core, pto.SetReluAlphaOp)), np.int64)
        form.slope = float(bits.astype(np.uint32).view(np.float32))
    if clips:
        bits = np.array(register(core, pto.SetFixClipReluOp)[0], np.int64).astype(np.uint16)
        form.clip = bits.view({"f16": "f2", "ui8": "u2"}.get(op.dst.type.dtype, "i2")).item()
