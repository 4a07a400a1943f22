"""Random mixed functions keep each core's sequence of effects through every section pass."""

from itertools import count

from hypothesis import given, settings
from hypothesis import strategies as st
from xdsl.dialects.func import CallOp

import ptopy
from ptopy.dialects.pto.functions import callee_of, children_of, find_function
from ptopy.dialects.pto.sections import Section, own_kind
from ptopy.dialects.utils.traversal import ops_in, walk
from ptopy.dialects.verifier import verify
from ptopy.passes.base import PassContext
from ptopy.passes.manager import run_steps, steps_named
from ptopy.passes.options import Options
from ptopy.review.bench import Bench
from ptopy.target import Core

NORMALIZE = "pto-normalize-uncovered-tile-sections"
MERGING = Bench().policies({"cohesive-segments": "fixed"})
VECTOR, CUBE = Core.VECTOR, Core.CUBE

TYPES = """
!vec = !pto.tile_buf<vec, 16x16xf32>
!mat = !pto.tile_buf<mat, 16x16xf16, blayout=col_major, slayout=row_major>
!win = !pto.partition_tensor_view<16x16xf16>
"""
PARAMETERS = "%x: !vec, %m: !mat, %w: !win, %p: !pto.ptr<f32>, %k: index, %v: f32"
CALL = "(%x, %m, %w, %p, %k, %v) : (!vec, !mat, !win, !pto.ptr<f32>, index, f32) -> ()"

cores = st.sampled_from([VECTOR, CUBE])
owned = st.tuples(st.sampled_from(["work", "work", "loop", "section", "call", "helper"]), cores)
neutral = st.tuples(st.sampled_from(["constant", "tile", "store", "read"]), st.just(VECTOR))
programs = st.lists(st.tuples(owned | neutral, st.integers(0, 7)), min_size=1, max_size=12)


class Program:
    """The text of a function, and the effects that each core should have, in order."""

    def __init__(self, steps):
        self.numbers = count()
        self.scalars, self.tiles, self.callees = ["%v"], ["%x"], []
        self.effects = {VECTOR: [], CUBE: []}
        self.used = set()
        body = "\n".join(getattr(self, what)(core, pick) for (what, core), pick in steps)
        kernel = f"func.func @kernel({PARAMETERS}) {{\n{body}\nreturn\n}}"
        self.text = "\n".join([TYPES, kernel, *self.callees])

    def effect(self, *cores):
        number = next(self.numbers)
        for core in cores:
            self.effects[core].append(number)
        return f"{{effect = {number}}}"

    def work(self, core, pick, scalar=None):
        self.used.add(core)
        if core is CUBE:
            return f"pto.tload ins(%w : !win) outs(%m : !mat) {self.effect(core)}"
        tile, scalar = self.tiles[pick % len(self.tiles)], scalar or self.scalars[pick % len(self.scalars)]
        return f"pto.tadds ins({tile}, {scalar} : !vec, f32) outs({tile} : !vec) {self.effect(core)}"

    def loop(self, core, pick):
        return f"scf.for %i = %k to %k step %k {{\n{self.work(core, pick)}\n}}"

    def section(self, core, pick):
        return f"pto.section.{core} {{\n{self.work(core, pick)}\n}}"

    def call(self, core, pick, marks=""):
        name = f"@callee{len(self.callees)}"
        self.callees.append(
            f"func.func private {name}({PARAMETERS}) {marks} {{\n{self.work(core, 0)}\nreturn\n}}"
        )
        return f"func.call {name}{CALL}"

    def helper(self, core, pick):
        return self.call(core, pick, 'attributes {pto.ptodsl.subkernel_helper = "simt"}')

    def constant(self, core, pick):
        self.scalars.append(f"%c{next(self.numbers)}")
        return f"{self.scalars[-1]} = arith.constant {pick}.0 : f32"

    def tile(self, core, pick):
        self.tiles.append(f"%t{next(self.numbers)}")
        return f"{self.tiles[-1]} = pto.alloc_tile : !vec"

    def store(self, core, pick):
        scalar = self.scalars[pick % len(self.scalars)]
        return f"pto.store_scalar {scalar}, %p[%k] {self.effect(VECTOR, CUBE)} : !pto.ptr<f32>, f32"

    def read(self, core, pick):
        """A value that only Vector has, with a constant between it and its use that others use later."""
        name = f"%r{next(self.numbers)}"
        return "\n".join(
            [
                f"{name} = pto.tgetval ins(%x, %k : !vec, index) outs : f32",
                self.constant(core, pick),
                f"{name}s = arith.mulf {name}, {self.scalars[-1]} : f32",
                self.work(VECTOR, pick, f"{name}s"),
            ]
        )


def effects_of(op, core):
    """What this core does in `op`, going by kinds and sections alone."""
    if (op.KIND if isinstance(op, Section) else own_kind(op)) not in (None, core):
        return []
    if isinstance(op, CallOp):
        return effects_of(callee_of(op), core)
    own = [op.attributes["effect"].value.data] if "effect" in op.attributes else []
    inner = (each for region in op.regions for block in region.blocks for each in ops_in(block))
    return own + [effect for each in inner for effect in effects_of(each, core)]


def check_effects(module, program):
    """A core with no work is not launched, so it owes no neutral effect."""
    for core in program.used:
        modules = children_of(module) or [module]
        (running,) = (each for each in modules if own_kind(each) in (None, core))
        assert effects_of(find_function(running, "kernel"), core) == program.effects[core]


def run(module, *passes, policies=()):
    run_steps(steps_named(passes), module, PassContext(Options(policies=policies)))
    verify(module)


def sections_in(module):
    return sum(isinstance(op, Section) for op in walk(module))


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(programs, st.booleans())
def test_each_core_keeps_its_effects_and_normalizing_twice_changes_nothing(steps, inline):
    program = Program(steps)
    counts = []
    for policies in ((), MERGING):
        module = ptopy.parse(program.text)
        run(module, NORMALIZE, policies=policies)
        check_effects(module, program)
        counts.append(sections_in(module))
        once = ptopy.to_mlir(module)
        run(module, NORMALIZE, policies=policies)
        assert ptopy.to_mlir(module) == once
        if inline:
            run(module, "pto-inline-backend-helpers")
            check_effects(module, program)
        run(module, "vpto-split-cv-module")
        check_effects(module, program)
        assert sections_in(module) == 0
    assert counts[1] <= counts[0]
