"""Reading and changing the IR. These do what xDSL's methods do, typed for `Op` and several times faster."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeVar

from xdsl.dialects.builtin import UNKNOWN_LOC, IntegerAttr
from xdsl.ir import Attribute, Block, SSAValue

from ptopy.ir.create import FastArgument, Values

if TYPE_CHECKING:
    from ptopy.ir.op import Op

OpT = TypeVar("OpT", bound="Op")


def ops_in(block: Block) -> list[Op]:
    """The block's own ops. The list is a snapshot, so the block may be edited meanwhile."""
    found = []
    op: Any = block._first_op
    while op is not None:
        found.append(op)
        op = op._next_op
    return found


def walk(root: Op) -> list[Op]:
    """A snapshot of the ops nested in `root`, in text order, without `root` itself."""
    found: list[Op] = []
    _collect(root, found)
    return found


def _collect(parent: Op, found: list[Op]) -> None:
    for region in parent.regions:
        block = region._first_block
        while block is not None:
            op: Any = block._first_op
            while op is not None:
                found.append(op)
                if op.regions:
                    _collect(op, found)
                op = op._next_op
            block = block._next_block


def parent_of(op: Op, kind: type[OpT] | tuple[type[OpT], ...]) -> OpT | None:
    """The nearest op of this kind around `op`."""
    around = op.enclosing
    while around is not None and not isinstance(around, kind):
        around = around.enclosing
    return around


def defining_op(value: SSAValue) -> Op | None:
    """None for a block argument."""
    return getattr(value, "op", None)


def constant_of(value: SSAValue | None) -> int | None:
    """The integer that a constant op gives `value`, if one does."""
    op = getattr(value, "op", None)
    if op is None:
        return None
    try:
        return op.integer  # type: ignore[no-any-return]
    except AttributeError:  # under xdsl-opt, xDSL's stock ops stand beside ours
        stored = op.properties.get("value") if op.name == "arith.constant" else None
        return stored.value.data if isinstance(stored, IntegerAttr) else None


def users(value: SSAValue) -> list[Op]:
    """An op appears once for each of its uses."""
    found: list[Any] = []
    use = value.first_use
    while use is not None:
        found.append(use._operation)
        use = use._next_use
    return found


def is_unused(op: Op) -> bool:
    for result in op.results:  # noqa: SIM110 (a generator costs more than the test)
        if result.first_use is not None:
            return False
    return True


def name_of(value: SSAValue) -> str | None:
    """The value's name in the input, without its `%`. Numbers are not names."""
    return value._name


def set_name(value: SSAValue, name: str | None) -> None:
    """Unlike `name_hint`, this keeps a numeric suffix."""
    value._name = name


def set_type(value: SSAValue, type_: Attribute) -> None:
    """The caller keeps the ops that define and use the value consistent."""
    value._type = type_


def new_block(argument_types: Iterable[Attribute] = ()) -> Block:
    block = Block()
    block._args = tuple(
        [FastArgument(type_, block, index, UNKNOWN_LOC) for index, type_ in enumerate(argument_types)]
    )
    return block


def _link(op: Op, block: Block, before: Any, after: Any) -> None:
    op.parent, op._prev_op, op._next_op = block, before, after
    if before is None:
        block._first_op = op
    else:
        before._next_op = op
    if after is None:
        block._last_op = op
    else:
        after._prev_op = op


def append(block: Block, op: OpT) -> OpT:
    _link(op, block, block._last_op, None)
    return op


def insert_before(anchor: Op, op: OpT) -> OpT:
    """Insert a detached op. If it has no location, errors on it point at `anchor`."""
    assert anchor.parent is not None
    _link(op, anchor.parent, anchor._prev_op, anchor)
    return op.located_at(anchor) if op.origin is None else op


def insert_after(anchor: Op, op: OpT) -> OpT:
    """Insert a detached op. If it has no location, errors on it point at `anchor`."""
    assert anchor.parent is not None
    _link(op, anchor.parent, anchor, anchor._next_op)
    return op.located_at(anchor) if op.origin is None else op


def detach(op: OpT) -> OpT:
    """Take the op out of its block, if it is in one. It keeps its operands and its uses."""
    if op.parent is not None:
        op.parent.detach_op(op)
    return op


def move_before(anchor: Op, op: Op) -> None:
    detach(op)
    insert_before(anchor, op)


def replace_uses(old: SSAValue, new: SSAValue) -> None:
    if old is new:
        return
    while (use := old.first_use) is not None:
        old.first_use = use._next_use
        new.add_use(use)
        operands = list(use._operation._operands)
        operands[use._index] = new
        use._operation._operands = Values(operands)


def erase(op: Op) -> None:
    """Remove an op whose results have no uses. Afterwards its `parent` is None."""
    assert is_unused(op), f"{op.name} is still used"
    detach(op)
    op.drop_all_references()
