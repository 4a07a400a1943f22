"""The conversion that the fixpipe applies to an acc tile as it is pushed, and the scales that it uses."""

from __future__ import annotations

from typing import Any

from xdsl.ir import Operation, SSAValue, TypeAttribute
from xdsl.irdl import irdl_op_definition
from xdsl.parser import AttrParser

from ptopy.diagnostics import either
from ptopy.dialects.pto.base import TILE, PtoOp
from ptopy.dialects.pto.fifo import C2V, PipeInit, Transfer, init_with_id, no_unsupported_settings
from ptopy.dialects.pto.frontend_pipes import check_placed_on
from ptopy.dialects.pto.rules import dtypes, in_space
from ptopy.dialects.pto.tile_type import COL_MAJOR, NONE_BOX, ROW_MAJOR, TileType
from ptopy.dialects.pto.types import parse_choice
from ptopy.dialects.utils.arch import names_a5_device
from ptopy.dialects.utils.attributes import Interned
from ptopy.dialects.utils.constraints import F32
from ptopy.dialects.utils.fields import READ, operand_def, opt_prop_def, prop_def
from ptopy.dialects.utils.properties import INT32, Kind
from ptopy.target import A5, Arch, Core, Pipe, Space

# The block layout and box layout of the popped tile.
LAYOUTS = {"nz2nd": (ROW_MAJOR, NONE_BOX), "nz2dn": (COL_MAJOR, NONE_BOX), "nz2nz": (COL_MAJOR, ROW_MAJOR)}

# The acc element types and the popped ones.
_MODES = {
    "no_convert": ("f32 i32 si32", "f32 i32 si32"),
    "f32_f16": ("f32", "f16"),
    "f32_bf16": ("f32", "bf16"),
    "req8_scalar": ("i32 si32", "si8 ui8"),
    "req8_vec": ("i32 si32", "si8"),
    "deqf16_scalar": ("i32 si32", "f16"),
    "deqf16_vec": ("i32 si32", "f16"),
    "qf322b8_pre_scalar": ("f32", "si8 ui8"),
    "qf322b8_pre_vec": ("f32", "si8"),
    "qf322f16_pre_scalar": ("f32", "f16"),
    "qf322bf16_pre_scalar": ("f32", "bf16"),
    "qs322bf16_pre_scalar": ("i32 si32", "bf16"),
    "qs322bf16_pre_vec": ("i32 si32", "bf16"),
    "qf322hif8_pre_scalar": ("f32", "!pto.hif8"),
    "qf322fp8_pre_scalar": ("f32", "f8E4M3FN"),
}
_A5_MODES = ("qs322bf16", "qf322hif8", "qf322fp8")
_CHOICES = {"layout": LAYOUTS, "quant": _MODES, "relu": ("no_relu", "normal_relu")}


def _device(op: Operation, arch: Arch) -> Arch:
    """PTOAS prints its default target beside the device that the input named, and such IR must read."""
    return A5 if names_a5_device(op) else arch


class Epilogue(Interned):
    """`Epilogue((layout, quant, relu))`. Both ends of the FIFO state it."""

    name = "pto.acc_push_epilogue"

    layout: str
    quant: str
    relu: str
    sources: list[str]
    targets: list[str]

    def derive(self) -> dict[str, Any]:
        sources, targets = _MODES[self.data[1]]
        derived = {"sources": sources.split(), "targets": targets.split()}
        return dict(zip(_CHOICES, self.data, strict=True)) | derived

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> tuple[str, ...]:
        start, given = parser.pos, dict[str, str]()

        def entry() -> None:
            key = parse_choice(parser, [key for key in _CHOICES if key not in given] or [">"], "the field")
            parser.parse_characters("=")
            given[key] = parse_choice(parser, _CHOICES[key], key)

        parser.parse_comma_separated_list(parser.Delimiter.ANGLE, entry)
        if len(given) < len(_CHOICES):
            parser.raise_error("acc_push_epilogue needs layout, quant and relu", start)
        return tuple(given[key] for key in _CHOICES)

    def parameter_text(self) -> str:
        return f"<layout = {self.layout}, quant = {self.quant}, relu = {self.relu}>"

    @property
    def setter(self) -> type[SetQuant] | None:
        """The op that gives this mode its scales."""
        return {"scalar": SetQuantScalarOp, "vec": SetQuantVectorOp}.get(self.quant.rpartition("_")[2])

    def check_init(self, init: PipeInit, arch: Arch) -> None:
        if init.dir_mask.value.data != C2V:
            raise init.error(f"expects dir_mask = 1 with 'acc_push_epilogue', got {init.dir_mask.value.data}")
        if not init.nosplit:
            raise init.error("expects nosplit = true with 'acc_push_epilogue'")
        if self.quant.startswith(_A5_MODES) and not _device(init, arch).is_a5:
            raise init.error(f"needs A5 for quant = {self.quant}, but the target is {arch}")

    def check_transfer(self, op: Transfer) -> None:
        if op.split.value.data != 0:
            raise op.error(f"expects split = 0 on a FIFO with 'acc_push_epilogue', got {op.split.value.data}")
        if not (op.PRODUCES and op.HANDS_OVER and op.payload is not None):
            return
        tile = op.payload.type
        if not isinstance(tile, TileType) or tile.space is not Space.ACC:
            raise op.error(f"expects an acc tile on a FIFO with 'acc_push_epilogue', got {tile}")
        if tile.dtype not in self.sources:
            raise op.error(
                f"expects {either(self.sources)} elements for quant = {self.quant}, got {tile.dtype}"
            )
        if self.setter is not None and self._earlier(op, or_push=True) is None:
            raise op.error(
                f"expects a preceding {self.setter.name} with id = {op.init.pipe_id or 0} in the same block"
            )

    def _earlier(self, push: Transfer, *, or_push: bool) -> Any:
        """The nearest setter before `push` in its block. An earlier push shows that there is one, too."""
        init, op = push.init, push.prev_op
        while op is not None:
            if isinstance(op, SetQuant) and op.id.value.data == init.pipe_id:
                break
            if or_push and type(op) is type(push) and op.init is init:
                break
            op = op.prev_op
        return op

    def tiles_read_by(self, push: Transfer) -> list[SSAValue]:
        """The setter only stores an address: it is the push that reads the scales."""
        setter = self._earlier(push, or_push=False) if self.setter is SetQuantVectorOp else None
        return [] if setter is None else [setter.scaling_tile]


class SetQuant(PtoOp):
    """Gives the scales of the later pushes to the FIFO `id` in its block."""

    id = prop_def(INT32, 0)

    def core(self, arch: Arch) -> Core:
        return Core.CUBE

    def verify_context(self, arch: Arch) -> None:
        check_placed_on(self, Core.CUBE)
        epilogue = init_with_id(self, self.id.value.data).acc_push_epilogue
        if epilogue is None or epilogue.setter is not type(self):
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
