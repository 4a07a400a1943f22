"""Chains of values that are longer than Python's stack is deep."""

import ptopy
from ptopy.passes.base import PassContext
from ptopy.passes.manager import run_steps, steps_named

TILE, WINDOW = "!pto.tile_buf<vec, 16x64xf32>", "!pto.partition_tensor_view<16x64xf32>"
LENGTH = 1100


def changes(name, lines):
    head = [
        f"func.func @kernel(%a: {WINDOW}, %b: {WINDOW}, %out: {WINDOW}, %s0: f32) {{",
        "%c0 = arith.constant 0 : index",
        "%low = arith.constant 0 : i64",
        "%high = arith.constant 4096 : i64",
        f"%x0 = pto.alloc_tile addr = %low : {TILE}",
        f"%y = pto.alloc_tile addr = %high : {TILE}",
    ]
    ctx = PassContext()
    run_steps(steps_named([name]), ptopy.parse("\n".join([*head, *lines, "return", "}"])), ctx)
    return len(ctx.optimized)


def test_scalars_go_along_with_an_op_that_is_scheduled_earlier():
    lines = [
        f"pto.tload ins(%a : {WINDOW}) outs(%x0 : {TILE})",
        f"%first = pto.tgetval ins(%x0, %c0 : {TILE}, index) outs : f32",
        *(f"%s{n + 1} = arith.addf %s{n}, %s0 : f32" for n in range(LENGTH)),
        f"pto.tload ins(%b : {WINDOW}) outs(%y : {TILE})",
        f"pto.tadds ins(%y, %s{LENGTH} : {TILE}, f32) outs(%y : {TILE})",
        f"pto.tmuls ins(%y, %first : {TILE}, f32) outs(%y : {TILE})",
        f"pto.tstore ins(%y : {TILE}) outs(%out : {WINDOW})",
    ]
    assert changes("pto-schedule", lines) == 1


def test_views_are_copied_for_a_tile_that_is_placed_again():
    lines = [f"%x{n + 1} = pto.treshape %x{n} : {TILE} -> {TILE}" for n in range(LENGTH)]
    for source, target in (("a", "b"), ("a", "out")):
        lines.append(f"pto.tload ins(%{source} : {WINDOW}) outs(%x{LENGTH} : {TILE})")
        lines.append(f"pto.tstore ins(%x{LENGTH} : {TILE}) outs(%{target} : {WINDOW})")
    assert changes("pto-separate-tiles", lines) == 1
