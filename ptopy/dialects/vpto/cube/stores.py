"""Stores from the accumulator, which scale, rectify, clip and convert on the way, in that order."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, ClassVar

from xdsl.ir import SSAValue
from xdsl.irdl import irdl_op_definition
from xdsl.printer import Printer

from ptopy.diagnostics import either
from ptopy.dialects.pto.base import PipeEffects
from ptopy.dialects.pto.rules import dtypes
from ptopy.dialects.pto.types import PtrType
from ptopy.dialects.utils.attributes import text_of
from ptopy.dialects.utils.constraints import FLOAT, I64, SCALAR
from ptopy.dialects.utils.fields import FIELDS, READ, SEGMENTED, opt_operand_def, opt_prop_def
from ptopy.dialects.utils.format import Parsed, write
from ptopy.dialects.utils.properties import Keyword, unwrap
from ptopy.dialects.utils.traversal import constant_of
from ptopy.dialects.vpto.base import UB
from ptopy.dialects.vpto.cube.base import FB, GM, L0C, L1, CubeOp, ends, numbers
from ptopy.target import Arch, Pipe
from ptopy.target.cube import QUANT_MODES, RELU_MODES

_PLAIN_RELU = "[?, pre_relu(mode = $relu_mode[?, clip = $clip?])?]"
_SLOPED_RELU = _PLAIN_RELU.replace("(mode", "($slope, mode")
HALVED = {"split_m": ("m", 2), "split_n": ("n", 32)}  # the extent, and what it must be a multiple of
ATOMIC_TYPES = {"f32": "f32", "f16": "f16", "bf16": "bf16", "s32": "i32", "s16": "i16", "s8": "i8"}
_CLIPS = {"f16": "f16", "ui8": "ui16 i16", "i8": "i8 i16", "i16": "i8 i16"}  # by the type of dst


def _options() -> tuple[SSAValue | None, ...]:
    """The operands of the clauses."""
    scale, slope = (opt_operand_def(each, READ) for each in (FLOAT | I64 | FB, FLOAT | FB))
    return scale, slope, opt_operand_def(SCALAR), *(opt_operand_def(I64) for _ in range(4))


class AccumulatorStore(CubeOp):
    if TYPE_CHECKING:
        src: SSAValue[PtrType]
        dst: SSAValue[PtrType]

    RUNS_ON = Pipe.FIX

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        dtypes("src", "f32 i32")(self, arch)


class ShapedStore(AccumulatorStore):
    """`src_stride` is the rows from one column of boxes to the next, and `dst_stride` is in elements.

    `scale` is a float, a word of 64 bits, or a table of such words. `layout_option` is the step between
    the rows read for `nz2dn`, and says for `nz2nz` whether boxes of f32 are halved.
    """

    if TYPE_CHECKING:
        m: SSAValue
        n: SSAValue
        src_stride: SSAValue
        dst_stride: SSAValue
        scale: SSAValue | None
        slope: SSAValue | None
        clip: SSAValue | None
        layout_option: SSAValue | None
        repeats: SSAValue | None
        src_jump: SSAValue | None
        dst_jump: SSAValue | None
    unit_flag = opt_prop_def(Keyword(("check_only", "check_and_clear")))
    quant_mode = opt_prop_def(Keyword(QUANT_MODES))
    relu_mode = opt_prop_def(Keyword(RELU_MODES))
    layout = opt_prop_def(Keyword(("nz2nd", "nz2dn", "nz2nz")))
    saturation = opt_prop_def(Keyword(("sat", "nosat")))
    nans = opt_prop_def(Keyword(("preserve_nan",)))

    BEFORE: ClassVar[str] = ""  # its own clauses, around those that all have
    AFTER: ClassVar[str] = ""
    RANGES = {"m": range(1 << 16), "n": range(1 << 12), "src_stride": range(1 << 16)}

    @classmethod
    @cache
    def syntax(cls) -> str:
        fields = FIELDS[cls].operands
        return (
            f" $({', '.join(field.name for field in fields if field.least)}){cls.BEFORE}"
            "[?, unit_flag($unit_flag)?][?, pre_quant($scale, mode = $quant_mode)?]"
            f"{_PLAIN_RELU}[?, $layout?][?($layout_option)?][?, loop3($repeats, $src_jump, $dst_jump)?]"
            f"[?, $saturation?][?($nans)?]{cls.AFTER} attr-dict"
            f" : type({', '.join(field.name for field in fields)})"
        )

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parsed.read(cls.syntax().replace(_PLAIN_RELU, _PLAIN_RELU + _SLOPED_RELU))

    def print(self, printer: Printer) -> None:
        syntax = self.syntax()
        write(printer, self, syntax if self.slope is None else syntax.replace(_PLAIN_RELU, _SLOPED_RELU))

    def pipe_effects(self, arch: Arch) -> Sequence[PipeEffects]:
        tables = [each for each in (self.scale, self.slope) if each and isinstance(each.type, PtrType)]
        return (PipeEffects(Pipe.FIX, [self.src, *tables], [self.dst]),)

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        self._verify_quant(arch)
        self._verify_relu()
        layout = unwrap(self.layout)
        if layout != "nz2nz" and (layout == "nz2dn") != (self.layout_option is not None):
            raise self.error("expects nz2nd, nz2dn(stride), nz2nz or nz2nz(split)")
        if len({each is None for each in (self.repeats, self.src_jump, self.dst_jump)}) > 1:
            raise self.error("expects loop3(count, source stride, destination stride)")
        if layout == "nz2nz" and self.repeats is not None:
            raise self.error("cannot repeat a store of boxes, so it takes no loop3 with nz2nz")
        if self.nans is not None and unwrap(self.saturation) != "sat":
            raise self.error("expects preserve_nan only in sat(preserve_nan)")

    def _verify_quant(self, arch: Arch) -> None:
        if (self.scale is None) != (self.quant_mode is None):
            raise self.error("expects pre_quant to have both a value and a mode")
        if self.scale is None or self.quant_mode is None:
            dtypes("dst", "f32 f16 bf16" if self.src.type.dtype == "f32" else "i32")(self, arch)
            return
        mode = QUANT_MODES[self.quant_mode.data]
        self._check_table(self.quant_mode.data, self.scale, mode.scales == "vec")
        source, target = (each.type.dtype.replace("si", "i") for each in (self.src, self.dst))
        if source != mode.source or target not in mode.results.split():
            raise self.error(
                f"converts {source} to {target}, but {self.quant_mode.data} converts {mode.source} to "
                f"{either(mode.results.split())}"
            )

    def _verify_relu(self) -> None:
        mode = unwrap(self.relu_mode)
        if (self.slope is not None) != (mode in ("scalar_relu", "vector_relu")):
            raise self.error("expects a slope with scalar_relu and vector_relu, and with no other mode")
        if self.slope is not None:
            self._check_table(str(mode), self.slope, mode == "vector_relu")
        if self.clip is None:
            return
        target, given = (each.replace("si", "i") for each in (self.dst.type.dtype, text_of(self.clip.type)))
        if mode is None or given not in _CLIPS.get(target, "").split():
            raise self.error(
                f"cannot clip {target} at a value of {given}",
                "in pre_relu, f16 is clipped at an f16, and i8, ui8 and i16 at an i16",
            )

    def _check_table(self, mode: str, value: SSAValue, wants_table: bool) -> None:
        if isinstance(value.type, PtrType) != wants_table or text_of(value.type) == "f64":
            wanted = "a pointer into scaling" if wants_table else "a scalar of at most 32 bits"
            raise self.error(f"expects {wanted} for {mode}, got {text_of(value.type)}")

    def verify_context(self, arch: Arch) -> None:
        super().verify_context(arch)
        layout, option = unwrap(self.layout), constant_of(self.layout_option)
        if layout == "nz2dn" and self.unit_flag is not None and option not in (None, 1):
            raise self.error(f"can use a unit flag with nz2dn only at a stride of 1, got {option}")
        may_split = layout == "nz2nz" and self.layout_option is not None and option != 0
        if may_split and self.dst.type.dtype != "f32":
            raise self.error(f"can split only boxes of f32, got {self.dst.type.dtype}")


@irdl_op_definition
class MteL0cL1Op(ShapedStore):
    """A matrix from acc to mat."""

    name = "pto.mte_l0c_l1"
    src, dst = ends(L0C, L1)
    m, n, src_stride, dst_stride = numbers(4)
    scale, slope, clip, layout_option, repeats, src_jump, dst_jump = _options()
    irdl_options = SEGMENTED


@irdl_op_definition
class MteL0cGmOp(ShapedStore):
    """A matrix from acc to GM, which it may update atomically."""

    name = "pto.mte_l0c_gm"
    src, dst = ends(L0C, GM)
    m, n, src_stride, dst_stride, sid, cache = numbers(6)
    scale, slope, clip, layout_option, repeats, src_jump, dst_jump = _options()
    atomic_type = opt_prop_def(Keyword(ATOMIC_TYPES))
    atomic_op = opt_prop_def(Keyword(("add", "max", "min")))
    irdl_options = SEGMENTED

    AFTER = "[?, atomic(type = $atomic_type, op = $atomic_op)?]"
    RANGES = ShapedStore.RANGES | {"sid": range(4), "cache": range(16)}

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        if (self.atomic_type is None) != (self.atomic_op is None):
            raise self.error("expects atomic to have both a type and an op")
        if self.atomic_type is not None:
            dtypes("dst", ATOMIC_TYPES[self.atomic_type.data])(self, arch)


@irdl_op_definition
class MteL0cUbOp(ShapedStore):
    """A matrix from acc to the Vector core `sub_block`, or one half of it to each."""

    name = "pto.mte_l0c_ub"
    src, dst = ends(L0C, UB)
    m, n, src_stride, dst_stride = numbers(4)
    sub_block = opt_operand_def(I64)
    scale, slope, clip, layout_option, repeats, src_jump, dst_jump = _options()
    halves = opt_prop_def(Keyword(("split_m", "split_n")))
    irdl_options = SEGMENTED

    BEFORE = "[?, dst_mode($sub_block)?][?, dst_mode($halves)?]"
    RANGES = ShapedStore.RANGES | {"sub_block": range(2)}

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        if (self.sub_block is None) == (self.halves is None):
            raise self.error("expects one dst_mode: a Vector core, split_m or split_n")
        is_converted = self.scale is not None or self.src.type.dtype != self.dst.type.dtype
        if self.halves is not None and (is_converted or unwrap(self.layout) == "nz2dn"):
            raise self.error(f"can neither convert nor transpose with {self.halves.data}")

    def verify_context(self, arch: Arch) -> None:
        super().verify_context(arch)
        if self.halves is not None:
            name, unit = HALVED[self.halves.data]
            if (extent := constant_of(getattr(self, name)) or 0) % unit:
                raise self.error(f"expects {name} to be a multiple of {unit} to split it, got {extent}")


@irdl_op_definition
class CopyMatrixCcToCbufOp(AccumulatorStore):
    """`mte_l0c_l1`, by two words of controls and the fixpipe's registers."""

    name = "pto.copy_matrix_cc_to_cbuf"
    src, dst = ends(L0C, L1)
    shape, modes = numbers(2)


@irdl_op_definition
class CopyMatrixCcToGmOp(AccumulatorStore):
    """`mte_l0c_gm`, by two words of controls and the fixpipe's registers."""

    name = "pto.copy_matrix_cc_to_gm"
    src, dst = ends(L0C, GM)
    shape, modes = numbers(2)


@irdl_op_definition
class CopyMatrixCcToUbOp(AccumulatorStore):
    """`mte_l0c_ub`, by two words of controls and the fixpipe's registers."""

    name = "pto.copy_matrix_cc_to_ub"
    src, dst = ends(L0C, UB)
    shape, modes = numbers(2)
