"""Whether all blocks of a launch take the same time, so that timing one is enough."""

from xdsl.dialects.func import CallOp
from xdsl.ir import Operation, SSAValue

from ptopy.dialects import pto
from ptopy.dialects.pto.base import TileOp
from ptopy.dialects.utils.attributes import dtype_of
from ptopy.dialects.utils.traversal import users
from ptopy.sim.launch import Launch
from ptopy.sim.program import Program

_ARITHMETIC = ("arith", "math")
_SAME_IN_EACH_BLOCK = (pto.GetBlockNumOp, pto.GetSubblockIdxOp, pto.GetSubblockNumOp)


def are_blocks_alike(program: Program, launch: Launch) -> bool:
    """They are if the block's index and all loaded numbers choose only addresses and values.

    Then no branch, trip count or extent can differ.
    """
    ops = (op for function in launch.functions for op in program.ops_under(function))
    pending: list[SSAValue] = [
        result for op in ops if _may_differ(op) for result in op.results if dtype_of(result.type)
    ]
    for function in launch.functions:
        pending += [
            function.args[at] for at, query in launch.queries(function).items() if query == "block_idx"
        ]
    seen = set(pending)
    while pending:
        value = pending.pop()
        for user in users(value):
            if (reached := _reached(program, user, value)) is None:
                return False
            pending += [each for each in reached if each not in seen]
            seen.update(reached)
    return not launch.is_joined


def _may_differ(op: Operation) -> bool:
    passes_on = op.dialect_name() in (*_ARITHMETIC, "scf", "func")
    return not passes_on and not isinstance(op, _SAME_IN_EACH_BLOCK)


def _reached(program: Program, user: Operation, value: SSAValue) -> list[SSAValue] | None:
    """The values that `user` makes of it. None if it may change what `user` costs, or what runs."""
    if user.dialect_name() in _ARITHMETIC:
        return list(user.results) if all(dtype_of(result.type) for result in user.results) else None
    if isinstance(user, CallOp):
        places = [at for at, operand in enumerate(user.operands) if operand is value]
        return [callee.args[at] for callee in program.definitions(user) for at in places]
    is_float = (dtype := dtype_of(value.type)) is not None and dtype.is_float
    is_harmless = (
        isinstance(user, pto.AddPtrOp | pto.LoadScalarOp | pto.StoreScalarOp | pto.TraceMarkerOp)
        or (isinstance(user, pto.PartitionViewOp) and value not in user.sizes)
        or (isinstance(user, TileOp) and is_float)
    )
    return [] if is_harmless else None
