"""Checks a whole module: each op's fields and own rules, terminators, and dominance."""

from collections.abc import Callable, Container, Mapping
from functools import cache
from typing import Any

from xdsl.dialects.builtin import UnregisteredOp
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.utils.exceptions import VerifyException

from ptopy.diagnostics import CompileError
from ptopy.dialects import standard
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.dominance import dominator_tree
from ptopy.dialects.utils.field_checks import check_fields
from ptopy.dialects.utils.locations import op_error, place_of
from ptopy.dialects.utils.op import DialectOp
from ptopy.dialects.utils.traits import is_isolated, is_terminator, needs_terminator
from ptopy.dialects.utils.traversal import defining_op, ops_in
from ptopy.target import Arch

Link = Callable[[Operation], None]


def verify(
    root: Operation,
    checked: Mapping[Arch, Container[Operation]] = {},
    link: Link | None = None,
    waived: tuple[type, ...] = (),
) -> None:
    """Raise on the first fault. `checked` are ops known to pass `check_alone` on an architecture.

    The checks that read other ops come once all are known to be well formed. `link` runs just before them,
    and the ops of the `waived` classes are spared them.
    """
    arch, walker = arch_of(root), _Walker(checked)
    check_alone(root, arch)
    walker.regions_of(root, set(), arch)
    if link:
        link(root)
    for check, op, its_arch in walker.waiting:
        if not isinstance(op, waived):
            check(op, its_arch)
    if own := _context_check(type(root)):
        own(root, arch)


def check_alone(op: Operation, arch: Arch) -> None:
    """The checks that need no other op."""
    if isinstance(op, DialectOp):
        check_fields(op)
        op.verify_op(arch)
    elif standard.OPS.get(op.name) is type(op):
        check_fields(op)
        if rule := standard.RULES.get(type(op)):
            rule(op)
    elif not isinstance(op, UnregisteredOp):
        try:
            op.verify(verify_nested_ops=False)
        except VerifyException as problem:
            raise op_error(op, f"does not verify: {problem}") from None


@cache
def _context_check(cls: type[Operation]) -> Callable[[Any, Arch], None] | None:
    if issubclass(cls, DialectOp):
        return None if cls.verify_context is DialectOp.verify_context else cls.verify_context
    rule = standard.CONTEXT_RULES.get(cls)
    return rule and (lambda op, _: rule(op))


class _Walker:
    def __init__(self, checked: Mapping[Arch, Container[Operation]]) -> None:
        self.checked = checked
        self.waiting: list[tuple[Callable[[Operation, Arch], None], Operation, Arch]] = []

    def regions_of(self, parent: Operation, visible: set[SSAValue], arch: Arch) -> None:
        if is_isolated(parent):
            visible, arch = set(), arch_of(parent)
        for region in parent.regions:
            if region.first_block is region.last_block:
                if region.first_block is not None:
                    visible.difference_update(self.block(region.first_block, parent, visible, arch))
            else:
                self.branching_region(region, parent, visible, arch)

    def branching_region(self, region: Region, parent: Operation, visible: set[SSAValue], arch: Arch) -> None:
        tree = dominator_tree(region)
        # The blocks to enter, and the values to forget on leaving one.
        pending: list[Block | list[SSAValue]] = [region.blocks[0]]
        while pending:
            if isinstance(entry := pending.pop(), Block):
                pending += [self.block(entry, parent, visible, arch), *reversed(tree[entry])]
            else:
                visible.difference_update(entry)
        unreachable = [block for block in region.blocks if block not in tree]
        everything = [value for block in region.blocks for value in _defined_in(block)] if unreachable else []
        for block in unreachable:
            self.block(block, parent, visible.union(everything), arch)

    def block(self, block: Block, parent: Operation, visible: set[SSAValue], arch: Arch) -> list[SSAValue]:
        """Check a block, and return the values that it has added to `visible`."""
        added: list[SSAValue] = list(block.args)
        visible.update(added)
        checked = self.checked.get(arch, ())
        ops = ops_in(block)
        for op in ops:
            if not visible.issuperset(op.operands):
                raise _dominance_error(op, visible)
            if op not in checked:
                check_alone(op, arch)
            if is_terminator(op) and op is not ops[-1]:
                raise op_error(op, "must be the last operation in its block")
            if check := _context_check(type(op)):
                self.waiting.append((check, op, arch))
            if op.regions:
                self.regions_of(op, visible, arch)
            if op.results:
                added += op.results
                visible.update(op.results)
        if needs_terminator(parent) and not (
            ops and (is_terminator(ops[-1]) or isinstance(ops[-1], UnregisteredOp))
        ):
            raise op_error(
                parent, "has a block with no terminator", "end it with a return, a yield or a branch"
            )
        return added


def _defined_in(block: Block) -> list[SSAValue]:
    return [*block.args, *(result for op in ops_in(block) for result in op.results)]


def _dominance_error(op: Operation, visible: set[SSAValue]) -> CompileError:
    index, value = next((i, value) for i, value in enumerate(op.operands) if value not in visible)
    made = op_error(op, f"operand #{index} does not dominate this use")
    source = defining_op(value)
    return made.note("the operand is defined here", place_of(source)) if source else made
