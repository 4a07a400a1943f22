"""Auto-sync against the race checker, which shares no code with it."""

import pytest
from sync_kernels import Kernel
from sync_variants import kernel_for

import ptopy
from ptopy.dialects.utils.editing import erase
from ptopy.dialects.utils.traversal import walk
from ptopy.passes.base import PassContext
from ptopy.passes.manager import run_steps, steps_named
from ptopy.syntax.parser import DEEPEST_NESTING


@pytest.mark.parametrize("seed", range(200))
def test_a_random_kernel_has_no_fault(seed):
    assert not [str(fault) for fault in kernel_for(seed).faults()]


def test_the_kernels_reach_every_way_of_making_a_flag():
    results = [Kernel(seed).synchronized() for seed in range(40)]
    remarks = " ".join(remark for _, made in results for remark in made)
    for outcome in ("spills to lock", "is narrowed", "just before the wait", "a full barrier"):
        assert outcome in remarks
    names = {op.name for module, _ in results for op in walk(module)}
    assert {"pto.set_flag_dyn", "pto.get_buf_dyn", "func.call", "pto.section.cube", "scf.while"} <= names


def test_the_checker_sees_missing_sync():
    kernel = Kernel(2)
    assert any(fault.kind == "race" for fault in kernel.faults(ptopy.parse(kernel.text)))
    module = kernel.synchronized()[0]
    for op in walk(module):
        if op.name == "pto.set_flag":
            erase(op)
    assert kernel.faults(module)


def test_the_deepest_nesting_that_parses_is_synchronized():
    tile, window = "!pto.tile_buf<vec, 1x8xf32>", "!pto.partition_tensor_view<1x8xf32>"
    depth = DEEPEST_NESTING - 8
    lines = [
        f"func.func @kernel(%w: {window}, %x: {tile}, %m: index, %n: index) {{",
        *(f"scf.for %i{level} = %m to %n step %m {{" for level in range(depth)),
        f"pto.tload ins(%w : {window}) outs(%x : {tile})",
        f"pto.tstore ins(%x : {tile}) outs(%w : {window})",
        "}" * depth + " return }",
    ]
    module = ptopy.parse("\n".join(lines))
    run_steps(steps_named(["pto-insert-sync"]), module, PassContext())
    assert [op.name for op in walk(module)].count("pto.wait_flag") == 2
