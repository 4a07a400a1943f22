"""Checks a whole module: each op's fields and own rules, terminators, and dominance."""

from collections.abc import Callable, Container, Mapping
from typing import Any

from xdsl.dialects.builtin import UnregisteredOp
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.utils.exceptions import VerifyException

from ptopy.diagnostics import CompileError
from ptopy.dialects import standard
from ptopy.dialects.pto.handles import handles_fixed
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.by_class import ByClass
from ptopy.dialects.utils.dominance import dominator_tree
from ptopy.dialects.utils.field_checks import check_fields
from ptopy.dialects.utils.locations import op_error, place_of
from ptopy.dialects.utils.op import DialectOp
from ptopy.dialects.utils.traits import TERMINATOR, is_isolated, is_terminator, needs_terminator
from ptopy.dialects.utils.traversal import defining_op, ops_in
from ptopy.target import Arch

Link = Callable[[Operation], None]


def verify(
    root: Operation,
    checked: Mapping[Arch, Container[int]] = {},
    link: Link | None = None,
    waived: tuple[type, ...] = (),
    is_dominated: bool = False,
) -> None:
    """Raise on the first fault. `checked` has the ids of ops known to pass `check_alone` on an architecture.

    The checks that read other ops come once all are known to be well formed. `link` runs just before them,
    and the ops of the `waived` classes are spared them. With `is_dominated`, each definition is known to
    dominate its uses.
    """
    arch, walker = arch_of(root), _Walker(checked, is_dominated)
    check_alone(root, arch)
    walker.regions_of(root, set(), arch)
    if link:
        link(root)
    with handles_fixed():
        for check, op, its_arch in walker.waiting:
            if not (waived and isinstance(op, waived)):
                check(op, its_arch)
    if own := _CONTEXT_CHECKS[type(root)]:
        own(root, arch)


def check_alone(op: Operation, arch: Arch) -> None:
    """The checks that need no other op."""
    if isinstance(op, DialectOp):
        check_fields(op)
        op.verify_op(arch)
    elif standard.op_named(op.name) is type(op):
        check_fields(op)
        if rule := standard.RULES.get(type(op)):
            rule(op)
    elif not isinstance(op, UnregisteredOp):
        try:
            op.verify(verify_nested_ops=False)
        except VerifyException as problem:
            raise op_error(op, f"does not verify: {problem}") from None


def _context_check(cls: type[Operation]) -> Callable[[Any, Arch], None] | None:
    if issubclass(cls, DialectOp):
        return None if cls.verify_context is DialectOp.verify_context else cls.verify_context
    rule = standard.CONTEXT_RULES.get(cls) if standard.op_named(cls.name) else None
    return rule and (lambda op, _: rule(op))


_CONTEXT_CHECKS = ByClass(_context_check)


class _Walker:
    def __init__(self, checked: Mapping[Arch, Container[int]], is_dominated: bool) -> None:
        self.checked, self.is_dominated = checked, is_dominated
        self.waiting: list[tuple[Callable[[Operation, Arch], None], Operation, Arch]] = []

    def regions_of(self, parent: Operation, visible: set[SSAValue], arch: Arch) -> None:
        if is_isolated(parent):
            visible, arch = set(), arch_of(parent)
        for region in parent.regions:
            if (first := region.first_block) is region.last_block:
                if first is not None:
                    visible.difference_update(self.block(first, parent, visible, arch))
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
        checked, is_dominated = self.checked.get(arch, ()), self.is_dominated
        ops = ops_in(block)
        for op in ops:
            if not (is_dominated or visible.issuperset(op.operands)):
                raise _dominance_error(op, visible)
            if id(op) not in checked:
                check_alone(op, arch)
            if TERMINATOR[type(op)] and op is not ops[-1]:
                raise op_error(op, "must be the last operation in its block")
            if check := _CONTEXT_CHECKS[type(op)]:
                self.waiting.append((check, op, arch))
            if op.regions:
                self.regions_of(op, visible, arch)
            for result in () if is_dominated else op.results:
                added.append(result)
                visible.add(result)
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
