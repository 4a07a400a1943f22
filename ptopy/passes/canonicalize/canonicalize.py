"""Constant folding, and the removal of code that cannot run or does nothing."""

from collections.abc import Hashable, Sequence
from functools import cached_property

from xdsl.dialects.arith import ConstantOp
from xdsl.dialects.func import FuncOp
from xdsl.dialects.scf import ForOp, IfOp
from xdsl.ir import Attribute, Block, Operation, SSAValue

from ptopy.analysis.region_flow import only_block, trip_count
from ptopy.dialects.pto.handles import changed_handles
from ptopy.dialects.pto.regions import FusionRegionOp
from ptopy.dialects.pto.types import BufferType, PipeType
from ptopy.dialects.scalars import make_constant
from ptopy.dialects.utils.attributes import dtype_of
from ptopy.dialects.utils.by_class import ByClass
from ptopy.dialects.utils.editing import erase, insert_before, move_before, replace, replace_uses
from ptopy.dialects.utils.traits import REMOVABLE, is_removable
from ptopy.dialects.utils.traversal import constant_of, is_unused, ops_in, walk
from ptopy.passes.base import FunctionPass, PassContext
from ptopy.passes.canonicalize.folders import fold
from ptopy.syntax.internals import block_ops, nested_ops
from ptopy.target import Arch

_MAY_GO = ByClass(lambda cls: REMOVABLE[cls] or cls in (ForOp, IfOp))


class Canonicalize(FunctionPass):
    """Fold constants, resolve branches and loops that they decide, and remove dead code."""

    name = "canonicalize"

    def run_on(self, function: FuncOp, arch: Arch, ctx: PassContext) -> None:
        _Folder(function).fold_regions(function)
        for op in reversed(_MAY_GO.select(nested_ops(function, []))):
            if is_unused(op) and (is_removable(op) or _is_empty(op)):
                erase(op)


def _is_empty(op: Operation) -> bool:
    return all(b.first_op is b.last_op for r in op.regions for b in r.blocks)


class _Folder:
    """Keeps one op for each constant, at the top of the function."""

    def __init__(self, function: FuncOp) -> None:
        self.function = function
        self.entry = function.body.blocks[0]
        self.constants: dict[Hashable, ConstantOp] = {}
        self.last_constant: Operation | None = None

    def fold_regions(self, parent: Operation) -> None:
        for region in parent.regions:
            for block in region.blocks:
                self.fold_ops(block_ops(block))

    def fold_ops(self, ops: Sequence[Operation]) -> None:
        for op in ops:
            if type(op) is ConstantOp:
                self.pool(op)
            elif op.regions:
                self.fold_control_flow(op)
            elif op.results and (folded := fold(op)) is not None:
                result = op.results[0]
                value = self.constant(folded, result.type, op) if isinstance(folded, int | float) else folded
                if not self.needs_copy([result, value]):
                    self.replace(op, [value])

    @cached_property
    def changed(self) -> set[SSAValue]:
        return changed_handles(walk(self.function))

    def needs_copy(self, values: Sequence[SSAValue]) -> bool:
        """Whether one of them is a handle that changes, so that it cannot stand for another."""
        return any(isinstance(value.type, BufferType) and value in self.changed for value in values)

    def pool(self, op: ConstantOp) -> SSAValue:
        (result,) = op.results
        known = constant_of(result)
        kept = self.constants.setdefault((dtype_of(result.type), op.value if known is None else known), op)
        if kept is not op:
            self.replace(op, kept.results)
            return kept.result
        place = self.entry.first_op if self.last_constant is None else self.last_constant.next_op
        if place is not op:
            move_before(place, op)  # type: ignore[arg-type]
        self.last_constant = op
        return result

    def constant(self, number: float, type_: Attribute, anchor: Operation) -> SSAValue:
        return self.pool(insert_before(anchor, make_constant(number, type_)))

    def fold_control_flow(self, op: Operation) -> None:
        trips = trip_count(op) if type(op) is ForOp else None
        if type(op) is IfOp and (taken := constant_of(op.cond)) is not None:
            self.dissolve(op, op.true_region.block if taken else op.false_region.first_block, ())
        elif type(op) is ForOp and trips == 0 and not self.needs_copy([*op.iter_args, *op.results]):
            self.replace(op, op.iter_args)
        elif type(op) is ForOp and trips == 1:
            self.dissolve(op, op.body.block, (op.lb, *op.iter_args))
        elif (block := only_block(op)) is not None:
            self.dissolve(op, block, ())
        else:
            self.fold_regions(op)

    def dissolve(self, op: Operation, block: Block | None, arguments: Sequence[SSAValue]) -> None:
        """Put the block's ops in the place of `op`."""
        if block is None:
            erase(op)
            return
        *body, end = ops_in(block)
        # An end of a FIFO collects its credits when its region ends, and a later one may have its flags.
        holds_fifo = any(isinstance(type_, PipeType) for inner in body for type_ in inner.result_types)
        handles = [*arguments, *block.args, *end.operands, *op.results]
        if holds_fifo or (not isinstance(op, FusionRegionOp) and self.needs_copy(handles)):
            self.fold_regions(op)
            return
        for argument, value in zip(block.args, arguments, strict=True):
            replace_uses(argument, value)
        for inner in body:
            move_before(op, inner)
        self.replace(op, end.operands)
        self.fold_ops(body)

    replace = staticmethod(replace)
