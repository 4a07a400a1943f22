"""Checks a whole module: each op's fields and own rules, terminators, and dominance."""

from __future__ import annotations

from collections.abc import Container, Mapping
from typing import Any

from xdsl.dialects.builtin import DenseArrayBase, StringAttr
from xdsl.ir import Block, Region, SSAValue

from ptopy.diagnostics import CompileError, either
from ptopy.ir.attrs import I32, same_type, text_of
from ptopy.ir.dominance import dominator_tree
from ptopy.ir.edit import defining_op, ops_in
from ptopy.ir.fields import SEGMENT_SIZES, Field
from ptopy.ir.op import Op
from ptopy.target import A3, A5, ARCHS, Arch

ARCH_ATTRIBUTE = "pto.target_arch"
_DEVICE_ATTRIBUTE = "pto.device-spec"


def arch_of(op: Any) -> Arch:
    """The architecture that the nearest module names, or else that of its device, or else A2/A3."""
    start = op
    while op is not None:
        named = op.attributes.get(ARCH_ATTRIBUTE)
        if named is not None:
            if getattr(named, "data", None) == "a2a3":  # the library's name for the family
                return A3
            if not isinstance(named, StringAttr) or named.data.lower() not in ARCHS:
                raise op.error(f"expects {ARCH_ATTRIBUTE} to be {either(list(ARCHS))}, got {named}")
            return ARCHS[named.data.lower()]
        op = op.parent_op()
    return A5 if names_a5_device(start) else A3


def names_a5_device(op: Any) -> bool:
    """Whether the nearest `pto.device-spec` is a chip of the A5 family."""
    while op is not None and _DEVICE_ATTRIBUTE not in op.attributes:
        op = op.parent_op()
    device = op and op.attributes[_DEVICE_ATTRIBUTE]
    return isinstance(device, StringAttr) and device.data.startswith(("Ascend950", "Ascend910_95"))


def verify(root: Op, checked: Mapping[Arch, Container[Op]] = {}) -> None:
    """Raise on the first fault. `checked` are ops known to pass `check_alone` on an architecture."""
    arch = arch_of(root)
    check_alone(root, arch)
    _Walker(checked).regions_of(root, set(), arch)
    root.check_context(arch)


def check_alone(op: Op, arch: Arch) -> None:
    """The checks that need no other op."""
    if len(op.regions) != op.region_count or len(op._successors) != op.successor_count:
        raise op.error(f"expects {op.region_count} regions and {op.successor_count} successors")
    if op.has_segments:
        _check_segments(op)
    else:
        _check_count(op, op.operand_fields, len(op._operands), "operands")
    _check_count(op, op.result_fields, len(op.results), "results")
    for field in (*op.operand_fields, *op.result_fields):
        for value in field.values(op):
            _check_type(op, field, value)
    _check_properties(op)
    op.check(arch)


def _check_count(op: Op, fields: list[Field[Any]], count: int, what: str) -> None:
    least = sum(field.least for field in fields)
    if count < least or (count > len(fields) and all(field.most for field in fields)):
        names = ", ".join(field.name for field in fields)
        raise op.error(f"expects the {what} ({names}), got {count}")


def _check_segments(op: Op) -> None:
    stored: Any = op.properties.get(SEGMENT_SIZES)
    if not isinstance(stored, DenseArrayBase) or not same_type(stored.elt_type, I32):
        raise op.error(f"requires attribute '{SEGMENT_SIZES}', an array of i32")
    sizes, fields = stored.get_values(), op.operand_fields
    fits = len(sizes) == len(fields) and all(
        field.least <= size <= (field.most or size) for field, size in zip(fields, sizes, strict=True)
    )
    if not fits or sum(sizes) != len(op._operands):
        names = ", ".join(field.name for field in fields)
        raise op.error(f"has '{SEGMENT_SIZES}' that do not fit its {len(op._operands)} operands ({names})")


def _check_type(op: Op, field: Field[Any], value: SSAValue) -> None:
    if not field.constraint.accepts(value.type):
        raise op.error(
            f"expects {field.name} to be {field.constraint.description}, got {text_of(value.type)}"
        )
    if field.same_as and not same_type(value.type, wanted := getattr(op, field.same_as).type):
        raise op.error(
            f"expects {field.name} to have the type of {field.same_as}, "
            f"{text_of(wanted)}, got {text_of(value.type)}"
        )


def _check_properties(op: Op) -> None:
    unknown = set(op.properties) - {SEGMENT_SIZES}
    for prop in op.prop_fields.values():
        unknown.discard(prop.key)
        stored = op.properties.get(prop.key)
        if stored is None:
            if prop.required and prop.default is None:
                raise op.error(f"requires attribute '{prop.key}'")
        elif not prop.kind.accepts(stored):
            raise op.error(f"expects '{prop.key}' to be {prop.kind.description}, got {stored}")
    if unknown:
        raise op.error(f"has no property '{min(unknown)}'")


class _Walker:
    """Context checks come after all of a region's ops are known to be well formed, as they read them."""

    def __init__(self, checked: Mapping[Arch, Container[Op]]) -> None:
        self.checked = checked
        self.waiting: list[tuple[Op, Arch]] = []
        self.depth = 0

    def regions_of(self, parent: Op, visible: set[SSAValue], arch: Arch) -> None:
        if parent.is_isolated:
            visible, arch = set(), arch_of(parent)
        self.depth += 1
        for region in parent.regions:
            if region.first_block is region.last_block:
                if region.first_block is not None:
                    visible.difference_update(self.block(region.first_block, parent, visible, arch))
            else:
                self.branching_region(region, parent, visible, arch)
        self.depth -= 1
        if self.depth == 0:
            for op, its_arch in self.waiting:
                op.check_context(its_arch)

    def branching_region(self, region: Region, parent: Op, visible: set[SSAValue], arch: Arch) -> None:
        tree = dominator_tree(region)
        pending: list[Any] = [region.first_block]  # blocks to enter, and the values to forget on leaving one
        while pending:
            if isinstance(entry := pending.pop(), Block):
                pending += [self.block(entry, parent, visible, arch), *reversed(tree[entry])]
            else:
                visible.difference_update(entry)
        unreachable = [block for block in region.blocks if block not in tree]
        everything = [value for block in region.blocks for value in _defined_in(block)] if unreachable else []
        for block in unreachable:
            self.block(block, parent, visible.union(everything), arch)

    def block(self, block: Block, parent: Op, visible: set[SSAValue], arch: Arch) -> list[SSAValue]:
        """Check a block, and return the values that it has added to `visible`."""
        added: list[SSAValue] = list(block.args)
        visible.update(added)
        checked = self.checked.get(arch, ())
        ops = ops_in(block)
        for op in ops:
            if not visible.issuperset(op._operands):
                raise _dominance_error(op, visible)
            if op not in checked:
                check_alone(op, arch)
            if op.is_terminator and op is not ops[-1]:
                raise op.error("must be the last operation in its block")
            if type(op).check_context is not Op.check_context:
                self.waiting.append((op, arch))
            if op.regions:
                self.regions_of(op, visible, arch)
            if op.results:
                added += op.results
                visible.update(op.results)
        if parent.needs_terminator and not (ops and ops[-1].is_terminator):
            raise parent.error("has a block with no terminator", "end it with a return, a yield or a branch")
        return added


def _defined_in(block: Block) -> list[SSAValue]:
    return [*block.args, *(result for op in ops_in(block) for result in op.results)]


def _dominance_error(op: Op, visible: set[SSAValue]) -> CompileError:
    index, value = next((i, value) for i, value in enumerate(op._operands) if value not in visible)
    made = op.error(f"operand #{index} does not dominate this use")
    source = defining_op(value)
    return made.note("the operand is defined here", source.where) if source else made
