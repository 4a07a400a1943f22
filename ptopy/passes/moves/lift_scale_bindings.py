"""A scale tile must point at its factor's place before it is filled, and PyPTO binds it only later."""

from xdsl.dialects.func import FuncOp
from xdsl.ir import BlockArgument, Operation

from ptopy.dialects.pto.effects import pipe_effects
from ptopy.dialects.pto.handles import is_moved
from ptopy.dialects.pto.matmul import Product
from ptopy.dialects.pto.matmul_mx import TGetScaleAddrOp
from ptopy.dialects.utils.editing import erase, move_before
from ptopy.dialects.utils.traits import is_removable
from ptopy.dialects.utils.traversal import defining_op, ops_of, walk
from ptopy.passes.base import FunctionPass, PassContext
from ptopy.target import Arch


class LiftScaleBindings(FunctionPass):
    """Move each tget_scale_addr in front of the copy that fills its tile, and drop one that repeats."""

    name = "pto-lift-scale-bindings"
    keeps_functions = True
    acts_on = (TGetScaleAddrOp,)

    def run_on(self, function: FuncOp, arch: Arch, ctx: PassContext) -> None:
        for binding in ops_of(function, TGetScaleAddrOp) if arch.is_a5 else ():
            ops = walk(function)
            before = ops[: ops.index(binding)]
            fill = None
            for op in (op for op in reversed(before) if binding.dst in op.operands):
                if isinstance(op, TGetScaleAddrOp) and op.src is binding.src and not is_moved(op.src):
                    if op.parent is binding.parent:
                        erase(binding)
                    fill = None
                    break
                if isinstance(op, TGetScaleAddrOp | Product):  # what came earlier served another product
                    break
                if any(binding.dst in effect.writes for effect in pipe_effects(op, arch)):
                    fill = op
            if fill is not None and not _lift(binding, fill, before):
                ctx.warn(
                    binding, "moves the scale tile away from what was copied into it: bind it before the copy"
                )


def _lift(binding: TGetScaleAddrOp, fill: Operation, before: list[Operation]) -> bool:
    """To the block that holds both. The factor's allocation goes along, if it is made in between."""
    point = fill
    while not (point.parent and point.parent.is_ancestor(binding)):
        point = point.parent_op() or point
    late = set(before[before.index(point) :])
    needed: list[Operation] = [binding]
    for op in needed:
        for maker in (defining_op(value) for value in op.operands):
            if maker in late and maker is not None:
                needed.append(maker)
    is_computed_late = any(
        isinstance(value, BlockArgument) and value.block.parent_op() in late
        for op in needed
        for value in op.operands
    )
    if (
        is_computed_late
        or is_moved(binding.src)
        or not all(is_removable(op) and not op.regions for op in needed[1:])
    ):
        return False
    for op in [*(op for op in before if op in needed), binding]:
        move_before(point, op)
    return True
