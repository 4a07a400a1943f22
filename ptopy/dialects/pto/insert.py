"""Copies into a window of a tile."""

from __future__ import annotations

from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import TILE
from ptopy.dialects.pto.enums import Enum
from ptopy.dialects.pto.fixpipe import LOW_PRECISION, acc_to_vec_mode, by_route, fixpipe_options
from ptopy.dialects.pto.layout_rules import fractal, layout_name, layouts
from ptopy.dialects.pto.moves import FROM_ACCUMULATOR
from ptopy.dialects.pto.rules import dtypes, known_elements, on_a3, on_a5, same_dtype
from ptopy.dialects.pto.window_copies import WindowCopy
from ptopy.dialects.utils.constraints import I64, INDEX
from ptopy.dialects.utils.fields import READ, SEGMENTED, WRITE, operand_def, opt_operand_def, opt_prop_def
from ptopy.target import Arch, Space

_FROM_VEC = [
    same_dtype("src dst"),
    on_a5(dtypes("src", "i8 i32 f16 bf16 f32", a5=LOW_PRECISION)),
    layouts("src", "ND NZ"),
]


def _same_layout(op: TInsertOp, arch: Arch) -> None:
    layouts("dst", layout_name(op.src.type))(op, arch)


def _split_mode(op: TInsertOp, arch: Arch) -> None:
    if op.tinsert_mode is None:
        return
    source, target = op.src.type.space, op.dst.type.space
    if (source, target) != (Space.VEC, Space.MAT):
        raise op.error(f"expects tinsertMode only on a copy from vec to mat, got {source} to {target}")
    layouts("src", "NZ")(op, arch)


@irdl_op_definition
class TInsertOp(WindowCopy):
    """Write a tile into the window of a larger one that starts at a row and a column."""

    name = "pto.tinsert"
    src = operand_def(TILE, READ)
    index_row = operand_def(INDEX)
    index_col = operand_def(INDEX)
    dst = operand_def(TILE, WRITE)
    fp = opt_operand_def(TILE, READ)
    pre_quant_scalar = opt_operand_def(I64)
    irdl_options = SEGMENTED
    tinsert_mode = opt_prop_def(Enum[str]("tinsert_mode"), prop_name="tinsertMode")

    SYNTAX = (
        " ins($(src, index_row, index_col) : type(src, index_row, index_col)[? fp $fp : type(fp)?]"
        "[? pre_quant $pre_quant_scalar : type(pre_quant_scalar)?]) outs($dst : type(dst)) attr-dict"
    )
    LARGER = "dst"
    KEEPS_DESTINATION = True
    RULES = [
        known_elements("src dst"),
        fixpipe_options,
        acc_to_vec_mode,
        by_route(
            {
                (Space.VEC, Space.VEC): [*_FROM_VEC, _same_layout],
                (Space.VEC, Space.MAT): [*_FROM_VEC, layouts("dst", "NZ")],
                (Space.ACC, Space.MAT): [*FROM_ACCUMULATOR, layouts("dst", "NZ"), on_a3(fractal("dst", 512))],
                (Space.ACC, Space.VEC): [*FROM_ACCUMULATOR, layouts("dst", "ND DN NZ")],
            }
        ),
        _split_mode,
    ]
