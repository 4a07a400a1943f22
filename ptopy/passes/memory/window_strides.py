"""Keeps the strides of a subview once it is a tile of its own.

The library reads a tile's strides from its shape. So an 8x8 window on a 16x16 tile is *widened*: it becomes
a 16x16 tile whose valid shape is 8x8. Whatever hands that tile on has to take the wider type too.
"""

from typing import Any

from xdsl.dialects.arith import SelectOp
from xdsl.dialects.scf import ForOp, IfOp, YieldOp
from xdsl.ir import Operation, SSAValue

from ptopy.analysis.region_flow import yield_targets
from ptopy.diagnostics import CompileError
from ptopy.dialects.pto.base import PtoOp, TileOp
from ptopy.dialects.pto.effects import runs_on
from ptopy.dialects.pto.moves import TMovOp
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.tile_views import Reinterpretation, SubviewOp, TReshapeOp
from ptopy.dialects.pto.tiles import SetValidShapeOp, TAssignOp
from ptopy.dialects.scalars import make_constant
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.editing import insert_after, insert_before
from ptopy.dialects.utils.locations import op_error
from ptopy.dialects.utils.traversal import defining_op, users
from ptopy.passes.base import PassContext
from ptopy.syntax.internals import operands_of, set_type
from ptopy.target import Pipe


def physical_type(view: SubviewOp) -> TileBufType:
    source, window = view.source.type, view.result.type
    if window.strides == source.strides:
        return window
    is_one_run = not window.is_boxed and source.span_of(*window.shape) == window.size
    widened = window.replace(rows=source.rows, cols=source.cols)
    if is_one_run and any(
        _needs_declared_type(user) or _has_unlike_partner(user, view) or _refuses(user, view.result, widened)
        for user in users(view.result)
    ):
        return window
    return widened


def _refuses(user: Operation, window: SSAValue, widened: TileBufType) -> bool:
    declared = window.type
    set_type(window, widened)
    problem = _problem_of(user)
    set_type(window, declared)
    return problem is not None


def _problem_of(op: Operation) -> CompileError | None:
    """What the op's verifier says of the types that its operands now have."""
    try:
        if isinstance(op, PtoOp):
            op.verify_op(arch_of(op))
    except CompileError as problem:
        return problem
    return None


def _has_unlike_partner(user: Operation, view: SubviewOp) -> bool:
    if not isinstance(user, TMovOp) or not user.needs_one_shape(arch_of(user)):
        return False
    partner = user.dst if user.src is view.result else user.src
    around = maker.source if isinstance(maker := defining_op(partner), SubviewOp) else partner
    return around.type.shape != view.source.type.shape


def _needs_declared_type(user: Operation) -> bool:
    if isinstance(user, TileOp):
        return user.covered() is not None
    return isinstance(user, Reinterpretation) or not isinstance(user, PtoOp)


class WidenedTiles:
    """Is shown the ops of a function, each after those that define its operands."""

    def __init__(self, ctx: PassContext) -> None:
        self.ctx = ctx
        self.declared: dict[SSAValue, TileBufType] = {}

    def note(self, value: SSAValue, declared: TileBufType) -> None:
        if value.type is not declared:
            self.declared[value] = declared

    def pass_through(self, op: Operation) -> None:
        if not self.declared:
            return
        if type(op) is YieldOp:
            self._yield(op)
        elif self.declared.keys().isdisjoint(operands_of(op)):
            return
        elif isinstance(op, ForOp):
            for start, argument, result in zip(op.iter_args, op.body.block.args[1:], op.res, strict=True):
                self._widen(argument, start.type)
                self._widen(result, start.type)
        elif isinstance(op, SelectOp) and op.lhs.type is op.rhs.type:
            self._widen(op.result, op.lhs.type)
        elif isinstance(op, TAssignOp):
            self._widen(op.result, op.tile.type)
        elif isinstance(op, Reinterpretation):
            self._reinterpret(op)
        elif isinstance(op, TileOp) and op.covered() in self.declared:
            raise op.error(
                "writes whole rows, so it would overrun a subview that is narrower than its source",
                "work in a tile of its own, and copy that into the window with pto.tmov",
            )
        elif problem := _problem_of(op):
            raise problem.note(
                "the library sees a subview in the shape of its source: work in a tile of its own, "
                "and copy with pto.tmov"
            )
        elif runs_on(op) is Pipe.M and any(map(self._has_gaps, op.operands)):
            self.ctx.warn(
                op, "uses a subview with gaps between its boxes, but the Cube unit takes no strides"
            )
        elif not isinstance(op, PtoOp):
            raise _lost_strides(op)

    def _has_gaps(self, value: SSAValue[Any]) -> bool:
        window = self.declared.get(value)
        return window is not None and value.type.span_of(*window.shape) != window.size

    def _widen(self, value: SSAValue[Any], physical: object) -> None:
        if isinstance(physical, TileBufType):
            declared = value.type
            set_type(value, physical)
            self.note(value, declared)

    def _yield(self, op: YieldOp) -> None:
        branch = op.parent_op()
        for value, target in zip(op.arguments, yield_targets(op), strict=True):
            if isinstance(branch, IfOp) and op.parent is branch.true_region.block:
                self._widen(target, value.type)
            elif isinstance(value.type, TileBufType) and value.type is not target.type:
                raise _lost_strides(op)

    def _reinterpret(self, op: Reinterpretation) -> None:
        """A reshaped tile starts out all valid, which must not come to mean all of the wider type."""
        declared, physical = op.result.type, self._reinterpreted(op)
        if isinstance(op, TReshapeOp) and declared.valid_shape == (None, None):
            rows, cols = (insert_before(op, make_constant(n)).result for n in declared.shape)
            insert_after(op, SetValidShapeOp(source=op.result, valid_row=rows, valid_col=cols))
        elif isinstance(op, TReshapeOp):
            valid = [n if v is None else v for v, n in zip(declared.valid_shape, declared.shape, strict=True)]
            physical = physical.replace(valid_rows=valid[0], valid_cols=valid[1])
        self._widen(op.result, physical)

    def _reinterpreted(self, op: Reinterpretation) -> TileBufType:
        """Only a change of element type or a transposition keeps each row of the window in its place."""
        window, physical, result = self.declared[op.src], op.src.type, op.result.type
        if result.element_size == window.element_size:
            if (result.shape, result.strides) == (window.shape, window.strides):
                return result.replace(rows=physical.rows, cols=physical.cols)
            if not window.is_boxed and (result.shape[::-1], result.strides[::-1]) == (
                window.shape,
                window.strides,
            ):
                return result.replace(rows=physical.cols, cols=physical.rows)
        raise _lost_strides(op)


def _lost_strides(op: Operation) -> Exception:
    return op_error(
        op,
        "would lose the strides of a subview that is narrower than its source",
        "copy the window into a tile of its own with pto.tmov, or take the subview afterwards",
    )
