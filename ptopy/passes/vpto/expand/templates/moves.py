"""`tmov`, `textract` and `tinsert`: which part each copies. The memory of the source decides how."""

from ptopy.dialects.pto.insert import TInsertOp
from ptopy.dialects.pto.moves import TExtractOp, TMovOp
from ptopy.dialects.utils.properties import unwrap
from ptopy.passes.vpto.expand.expansion import Expansion, template
from ptopy.passes.vpto.expand.templates import fixpipe
from ptopy.passes.vpto.expand.templates.exponents import pack_exponents
from ptopy.passes.vpto.expand.templates.from_mat import copy_from_mat
from ptopy.passes.vpto.expand.templates.from_vec import copy_from_vec
from ptopy.target import Space


@template(TMovOp)
def _tmov(x: Expansion, op: TMovOp) -> None:
    source, target = x.tile(op.src), x.tile(op.dst)
    is_to_vec = target.type.space is Space.VEC
    if op.packs_exponents:
        pack_exponents(x, op)
    elif source.type.space is Space.ACC:
        drain = fixpipe.whole(x, source, fixpipe.is_moved_packed(source, target.type))
        drain = fixpipe.with_options(x, op, drain, has_phase=is_to_vec)
        fixpipe.to_tile(x, drain, target, unwrap(op.acc_to_vec_mode))
    elif source.type.space is Space.MAT:
        copy_from_mat(x, source, (x.number(0), x.number(0)), target)
    else:
        rows, cols = (
            n.at_most(m) if is_to_vec else n for n, m in zip(target.shape, source.shape, strict=True)
        )
        copy_from_vec(x, source, target, (rows, cols))


@template(TExtractOp)
def _textract(x: Expansion, op: TExtractOp) -> None:
    source, target, corner = x.tile(op.src), x.tile(op.dst), (x.number(op.index_row), x.number(op.index_col))
    if source.type.space is Space.ACC:
        mode = unwrap(op.acc_to_vec_mode)
        drain = fixpipe.whole(x, source, source.is_compact and target.type.space is Space.VEC)
        drain = drain if mode and mode.startswith("dual") else drain._replace(shape=target.shape)
        fixpipe.to_tile(x, fixpipe.with_options(x, op, drain, corner, has_phase=False), target, mode)
    elif source.type.space is Space.MAT:
        copy_from_mat(x, source, corner, target)
    else:
        copy_from_vec(x, source, target, target.shape, src_corner=corner)


@template(TInsertOp)
def _tinsert(x: Expansion, op: TInsertOp) -> None:
    source, target, corner = x.tile(op.src), x.tile(op.dst), (x.number(op.index_row), x.number(op.index_col))
    if source.type.space is not Space.ACC:
        copy_from_vec(x, source, target, source.shape, dst_corner=corner)
        return
    if not (target.is_plain or target.is_in_strips) or (target.is_in_strips and corner[1].cuts(target.width)):
        raise x.refuse("from acc to a corner inside a box")
    drain = fixpipe.whole(x, source, target.type.space is Space.VEC and not target.type.is_boxed)
    drain = fixpipe.with_options(x, op, drain, has_phase=False)
    fixpipe.to_tile(x, drain, target.window(corner), unwrap(op.acc_to_vec_mode))
