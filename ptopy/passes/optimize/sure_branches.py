"""Branches on a bound that the loop around them already keeps."""

from xdsl.dialects.arith import CmpiOp
from xdsl.dialects.scf import ForOp, IfOp
from xdsl.ir import Operation

from ptopy.analysis.integers import Integers
from ptopy.dialects.arith_meaning import predicate_of
from ptopy.dialects.utils.editing import erase, move_before
from ptopy.dialects.utils.traversal import defining_op, ops_in


def inline_if_sure(branch: Operation | None) -> None:
    """Put a branch's first arm in its place, if it tests that the counter is below the upper bound."""
    if not isinstance(branch, IfOp) or branch.results or not isinstance(loop := branch.parent_op(), ForOp):
        return
    test, integers = defining_op(branch.cond), Integers()
    if not isinstance(test, CmpiOp) or predicate_of(test) != "slt":
        return
    below, above = (
        integers.linear(one).plus(integers.linear(other), -1).low
        for one, other in ((loop.body.block.args[0], test.lhs), (test.rhs, loop.ub))
    )
    if below >= 0 and above >= 0:
        for op in ops_in(branch.true_region.block)[:-1]:
            move_before(branch, op)
        erase(branch)
