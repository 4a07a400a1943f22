"""Random sums through loops and branches compute the same once the planner has joined their tiles."""

import random
import re

import numpy as np
import pytest

import ptopy
from ptopy.passes.base import PassContext
from ptopy.passes.manager import run_steps, steps_named
from ptopy.sim import run

HEAD = """
!mat = !pto.tile_buf<mat, 16x16xf32, blayout=col_major, slayout=row_major>
!l = !pto.tile_buf<left, 16x16xf32, slayout=row_major>
!r = !pto.tile_buf<right, 16x16xf32, slayout=col_major>
!acc = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
!part = !pto.partition_tensor_view<16x16xf32>
func.func @sums(%in: !part, %out0: !part, %out1: !part, %n: index) {
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%m = pto.alloc_tile : !mat
%l = pto.alloc_tile : !l
%r = pto.alloc_tile : !r
pto.tload ins(%in : !part) outs(%m : !mat)
pto.tmov ins(%m : !mat) outs(%l : !l)
pto.tmov ins(%m : !mat) outs(%r : !r)
"""


class Sums:
    """`scope` lists the sums that can be read. Most ops take the latest."""

    def __init__(self, seed):
        self.random, self.lines, scope = random.Random(seed), [], []
        self.product(scope)
        self.block(scope, "%n", 2)
        self.store(scope, 0)
        self.text = HEAD + "\n".join([*self.lines, "return }"])

    def define(self, text):
        self.lines.append(f"{(name := f'%v{len(self.lines)}')} = {text}")
        return name

    def pick(self, scope):
        return scope[-1] if self.random.random() < 0.85 else self.random.choice(scope)

    def product(self, scope):
        scope.append(self.define("pto.alloc_tile : !acc"))
        self.lines.append(f"pto.tmatmul ins(%l, %r : !l, !r) outs({scope[-1]} : !acc)")

    def store(self, scope, output):
        atomic = "{atomicType = #pto<atomic_type atomic_add>}"
        self.lines.append(f"pto.tstore ins({self.pick(scope)} : !acc) outs(%out{output} : !part) {atomic}")

    def block(self, scope, index, depth):
        for _ in range(self.random.randint(1, 3)):
            kind, old = self.random.randrange(7 if depth else 4), self.pick(scope)
            if kind == 0:
                self.random.choice([self.product, lambda scope: self.store(scope, 1)])(scope)
            elif kind < 4:
                scope.append(self.define("pto.alloc_tile : !acc") if kind < 3 else self.pick(scope))
                self.lines.append(
                    f"pto.tmatmul.acc ins({old}, %l, %r : !acc, !l, !r) outs({scope[-1]} : !acc)"
                )
            elif kind == 4:
                test = self.define(f"arith.cmpi eq, {index}, %c1 : index")
                result = self.define(f"scf.if {test} -> !acc {{")
                self.arm(list(scope), index, depth, "} else {")
                self.arm(list(scope), index, depth, "}")
                scope.append(result)
            else:
                inner, carried = f"%i{len(self.lines)}", f"%sum{len(self.lines)}"
                result = self.define(
                    f"scf.for {inner} = %c0 to %n step %c1 iter_args({carried} = {old}) -> !acc {{"
                )
                self.arm([*scope, carried], inner, depth, "}")
                scope.append(result)

    def arm(self, scope, index, depth, end):
        self.block(scope, index, depth - 1)
        self.lines.append(f"scf.yield {self.pick(scope)} : !acc {end}")


def outputs(module, trips):
    first, second = np.zeros((2, 16, 16), np.float32)
    run(module, np.ones((16, 16), np.float32), first, second, trips)
    return first[0, 0], second[0, 0]


@pytest.mark.filterwarnings("ignore:.*accumulator apart from dst")
def test_joining_keeps_every_sum():
    joined = 0
    for seed in range(60):
        text = Sums(seed).text
        before, after = ptopy.parse(text), ptopy.parse(text)
        run_steps(steps_named(["pto-plan-memory"]), after, PassContext())
        for trips in (0, 3):
            assert outputs(after, trips) == outputs(before, trips), (seed, trips)
        addresses = re.findall(r"constant (\d+) : i64", ptopy.to_mlir(after))
        joined += "scf.for" in text and set(addresses) == {"0"}
    assert joined >= 5
