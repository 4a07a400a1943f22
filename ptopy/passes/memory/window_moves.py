"""A window that keeps its source's shape cannot be moved, so a move becomes an extract or an insert."""

from ptopy.diagnostics import CompileError
from ptopy.dialects.pto.handles import valid_extent
from ptopy.dialects.pto.insert import TInsertOp
from ptopy.dialects.pto.moves import TExtractOp, TMovOp
from ptopy.dialects.pto.types import shape_text
from ptopy.dialects.scalars import make_constant
from ptopy.dialects.utils.editing import erase, insert_before
from ptopy.dialects.verifier import check_alone
from ptopy.target import Arch, Space


def replace_unlike_move(op: TMovOp, arch: Arch) -> None:
    source, target = op.src.type, op.dst.type
    if source.shape == target.shape or not op.needs_one_shape(arch):
        return
    takes_part = source.rows >= target.rows and source.cols >= target.cols
    fills_part = source.rows <= target.rows and source.cols <= target.cols
    problem = op.error(
        f"moves between tiles that are laid out as {shape_text(source.shape)} "
        f"and {shape_text(target.shape)}, "
        "and the library has no instruction for that",
        "copy through a tile of the window's own shape",
    )
    # Within vec a move copies what is valid in both, and the others what is valid in the smaller.
    is_same = source.space is not Space.VEC or all(
        (extent := valid_extent(op.src, axis)) is not None and extent == valid_extent(op.dst, axis)
        for axis in (0, 1)
    )
    if not ((takes_part or fills_part) and is_same):
        raise problem
    corner = insert_before(op, make_constant(0))
    made = (TExtractOp if takes_part else TInsertOp)(
        op.src,
        corner,
        corner,
        op.dst,
        fp=op.fp,
        pre_quant_scalar=op.pre_quant_scalar,
        relu_pre_mode=op.relu_pre_mode,
    )
    try:
        check_alone(insert_before(op, made), arch)
    except CompileError:
        raise problem from None
    erase(op)
