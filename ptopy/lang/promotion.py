"""Turns the memory of each `pto.var` into values, which loops carry and branches give back.

    %n = memref.alloca                     %n = scf.for %i = ... iter_args(%m = %c0) {
    memref.store %c0, %n                     %next = arith.addi %m, %i
    scf.for %i = ... {                       scf.yield %next
      %m = memref.load %n                  }
      memref.store %m + %i, %n
    }

It runs once a function has been split between the cores, so each carries only what it needs.
"""

from typing import Any

from xdsl.dialects.func import FuncOp
from xdsl.dialects.memref import AllocaOp, LoadOp, StoreOp
from xdsl.dialects.scf import ForOp, IfOp, WhileOp, YieldOp
from xdsl.ir import Block, Operation, SSAValue

from ptopy.dialects.utils.editing import append, erase, insert_before, replace
from ptopy.dialects.utils.locations import located_at, op_error
from ptopy.dialects.utils.traversal import ops_in, ops_of, ops_under

_Values = dict[SSAValue, SSAValue]  # what each cell holds


def promote_variables(function: FuncOp) -> None:
    if cells := ops_of(function, AllocaOp):
        _promote(ops_under(function), {})
    for cell in cells:
        erase(cell)


def _promote(ops: list[Operation], values: _Values) -> None:
    for op in ops:
        if isinstance(op, LoadOp):
            replace(op, [values[op.memref]])
        elif isinstance(op, StoreOp):
            values[op.memref] = op.value
            erase(op)
        elif changed := [*dict.fromkeys(it.memref for it in ops_of(op, StoreOp) if it.memref in values)]:
            values.update(zip(changed, _carry(op, changed, values).results, strict=True))
        else:
            _promote(ops_under(op), dict(values))


def _carry(op: Operation, cells: list[Any], values: _Values) -> Operation:
    """The op again, with a result for each cell."""
    if not isinstance(op, ForOp | WhileOp | IfOp):
        raise op_error(op, "cannot change a pto.var that was made outside it")
    first, is_loop = [values[cell] for cell in cells], not isinstance(op, IfOp)
    for region in op.regions:
        if not region.blocks:
            region.add_block(Block())
            append(region.block, located_at(YieldOp(), op))
        block, inside = region.block, dict(values)
        for cell in cells if is_loop else ():
            inside[cell] = block.insert_arg(values[cell].type, len(block.args))
        ops = ops_in(block)
        _promote(ops, inside)
        ops[-1].operands = [*ops[-1].operands, *(inside[cell] for cell in cells)]
    made = type(op).create(
        operands=[*op.operands, *first * is_loop],
        result_types=[each.type for each in first],
        properties=op.properties,
        regions=[op.detach_region(region) for region in op.regions],
    )
    insert_before(op, made)
    erase(op)
    return made
