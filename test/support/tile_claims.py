"""Runs one tile op in the simulator, and holds the bytes that it touches against the optimiser's claims."""

import numpy as np
from xdsl.dialects import arith
from xdsl.dialects.builtin import ModuleOp, StringAttr, i64
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Block, Region

from ptopy.diagnostics import CompileError
from ptopy.dialects.pto.base import TileOp
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.tiles import AllocTileOp
from ptopy.dialects.pto.types import BufferType, ViewType
from ptopy.dialects.scalars import make_constant
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.attributes import dtype_of
from ptopy.dialects.utils.traversal import ops_of
from ptopy.dialects.verifier import verify
from ptopy.passes.base import PassContext
from ptopy.passes.manager import run_steps, steps_named
from ptopy.passes.memory.buffers import aligned
from ptopy.passes.optimize.storage.body import Body, Use
from ptopy.passes.optimize.storage.runs import reach_of
from ptopy.passes.optimize.surroundings import Surroundings
from ptopy.sim.dtypes import numpy_dtype
from ptopy.sim.events import Observer
from ptopy.sim.program import Program
from ptopy.sim.runner import choose_launch, execute
from ptopy.target import Space

ALONE = Surroundings(frozenset(), frozenset(), False)
# How each variant changes the valid rows and columns. Extents of up to a block are what makes an op's form.
VARIANTS = {"as given": (0, 0), "fewer rows": (3, 0), "fewer columns": (0, 10)}


def _fewer(shape, cut):
    return [extent - less * (extent > 8 and extent > less) for extent, less in zip(shape, cut, strict=True)]


def _kernel(op, cut):
    """The op on tiles of its own, with room after each for what may reach beyond it."""
    block, values, tops = Block(), {}, dict.fromkeys(Space, 0)

    def made(maker):
        block.add_op(maker)
        return maker.results[0]

    for value in dict.fromkeys(op.operands):
        type_ = value.type
        if isinstance(type_, TileBufType):
            stated = [valid or whole for valid, whole in zip(type_.valid_shape, type_.shape, strict=True)]
            valid = _fewer(stated, cut)
            type_ = type_.replace(valid_rows=valid[0], valid_cols=valid[1])
            address = made(make_constant(tops[type_.space], i64))
            tops[type_.space] += aligned(reach_of(type_), 512) + 512
            values[value] = made(AllocTileOp(addr=address, result=type_))
        elif isinstance(type_, ViewType) and None not in type_.shape and len(type_.shape) > 1:
            shape = (*type_.shape[:-2], *_fewer(type_.shape[-2:], cut))
            values[value] = block.insert_arg(type(type_)(type_.dtype, shape, type_.layout), len(block.args))
        elif isinstance(value.owner, arith.ConstantOp):
            values[value] = made(value.owner.clone())
        elif not isinstance(type_, BufferType) and dtype_of(type_):
            values[value] = made(make_constant(0, type_))
        else:
            return None
    block.add_ops([op.clone(values), ReturnOp()])
    function = FuncOp("kernel", ([each.type for each in block.args], []), Region(block))
    return ModuleOp([function], {"pto.target_arch": StringAttr(arch_of(op).name)})


class _Touched(Observer):
    """`reads` are of what was there before the op."""

    def __init__(self):
        self.reads, self.writes = set(), set()

    def work(self, event):
        self.reads |= _bytes_in(event.reads) - self.writes
        self.writes |= _bytes_in([*event.writes, *event.scratch])


def _bytes_in(footprints):
    """MX scales lie where their factors do, whatever their tiles say, and the optimiser moves neither."""
    local = (each for each in footprints if each.memory.space not in (Space.GM, Space.SCALING))
    return _bytes_of(
        (each.memory.space, each.origin + start, each.pattern.length)
        for each in local
        for start in each.pattern.starts().tolist()
    )


def _bytes_of(runs):
    found = set()
    for space, start, length in runs:
        first = (list(Space).index(space) << 32) + start
        found.update(range(first, first + length))
    return found


def _simulated(module):
    """None for an op that is refused or draws a warning, since the optimiser leaves its function alone."""
    ctx, touched = PassContext(), _Touched()
    try:
        verify(module)
        run_steps(steps_named(["pto-lint", "pto-check-operand-overlap"]), module, ctx)
        program = Program(module)
        arrays = [
            np.zeros(each.type.shape, numpy_dtype(each.type.dtype)) for each in program.functions[0].args
        ]
        execute(program, choose_launch(program, "kernel", 1), arrays, [touched])
    except CompileError:
        return None
    return None if ctx.diagnostics else touched


def false_claims(op, variant):
    """The names of those that do not hold, or None if the op cannot be run on its own."""
    module = _kernel(op, VARIANTS[variant])
    if module is None or (touched := _simulated(module)) is None:
        return None
    body, claimed = Body(module.body.block.first_op, ALONE), {"reads": [], "may_write": [], "writes": []}
    for holder, name, runs in (each for each in body.runs if each[1] != "holds"):
        name = name if isinstance(holder, Use) else "may_write"  # the library's own scratch
        starts = (runs.start + number * runs.pitch for number in range(runs.number))
        claimed[name] += [
            (runs.space, start, runs.length) for start in starts if runs.space is not Space.SCALING
        ]
    reads, may_write, writes = map(_bytes_of, claimed.values())
    surplus = {
        "reads": touched.reads - reads,
        "may_write": touched.writes - may_write,
        "writes": writes - touched.writes - reads,  # bytes that it reads too stay in their web
    }
    return [name for name, found in surplus.items() if found]


def distinct_ops(modules):
    """One tile op for each target, name, types and settings."""
    found = {}
    for op in (op for module in modules for op in ops_of(module, TileOp) if op.rebound() is None):
        key = (arch_of(op).name, op.name, *op.operand_types, *op.properties.items())
        found.setdefault(key, op)
    return list(found.values())
