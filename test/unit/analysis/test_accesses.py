"""What `Accesses` allows keeps a kernel's results."""

import random

import pytest
from sync_variants import kernel_for

import ptopy
from ptopy.dialects import pto
from ptopy.plugin import Accesses
from ptopy.sim.compare.verdict import Reference, Subject
from ptopy.syntax import print_ir

TYPES = "!t = !pto.tile_buf<vec, 8x8xf32>\n!w = !pto.partition_tensor_view<8x8xf32>\n"


def facts_of(body):
    head = (
        "func.func @k(%in: !w, %out: !w, %n: index) {\n%x = pto.alloc_tile : !t\n%y = pto.alloc_tile : !t\n"
    )
    module = ptopy.parse(f"{TYPES}{head}{body}\nreturn\n}}\nfunc.func private @use(!t)")
    function = module.body.block.first_op
    x, y, *rest = function.body.walk()
    return Accesses(function), x.results[0], y.results[0], rest


LOAD, STORE = "pto.tload ins(%in : !w) outs(%x : !t)\n", "pto.tstore ins(%y : !t) outs(%out : !w)\n"
COPY = "pto.tabs ins(%x : !t) outs(%y : !t)\n"


def test_ops_depend_through_bytes_values_and_flags():
    facts, x, y, (load, store, copy, barrier, *_) = facts_of(LOAD + STORE + COPY + "pto.barrier <PIPE_V>")
    assert (facts.may_alias(x, x), facts.may_alias(x, y)) == (True, False)
    assert [facts.depends(load, other) for other in (store, copy, barrier, x.op, y.op)] == [
        False,
        True,
        True,
        True,
        False,
    ]
    assert facts.can_move_before(store, load)
    assert facts.can_move_before(load, copy)
    assert not facts.can_move_before(copy, store)
    assert not facts.can_move_before(load, barrier)


@pytest.mark.parametrize(
    ("body", "is_live"),
    [
        (LOAD + COPY + STORE, False),
        (LOAD + COPY + COPY, True),
        (LOAD + COPY + LOAD + COPY, False),
        (f"{LOAD}scf.for %i = %n to %n step %n {{\n{COPY}}}", True),
        (f"scf.for %i = %n to %n step %n {{\n{LOAD}{COPY}}}", False),
        (LOAD + COPY + "func.call @use(%x) : (!t) -> ()", True),
    ],
)
def test_a_tile_is_live_while_something_may_read_it(body, is_live):
    facts, x, _, ops = facts_of(body)
    assert facts.is_live_after(x, next(op for op in ops if isinstance(op, pto.TAbsOp))) == is_live


@pytest.mark.parametrize("seed", range(0, 24, 3))
def test_random_legal_moves_keep_the_results(seed):
    kernel, generator = kernel_for(seed), random.Random(seed)
    original, module = ptopy.parse(kernel.text), ptopy.parse(kernel.text)
    function = next(op for op in reversed(list(module.walk())) if op.name == "func.func" and op.body.blocks)
    ops = [op for op in function.body.walk() if op.prev_op]
    for op in generator.choices(ops, k=60):
        if (above := op.prev_op) and Accesses(function).can_move_before(op, above):
            op.detach()
            above.parent.insert_op_before(op, above)
    assert ptopy.to_mlir(module) != ptopy.to_mlir(original)
    # Faults are looked for on the kernel's own inputs, as the search of `ptopy.compare` takes far longer.
    reference, moved = Reference(Subject(original, awaits_sync=True), 0, {}, 0, None), Subject(module, True)
    assert (comparison := reference.compare(moved, ("before", "after"), earlier=moved)).same, comparison
    kernel.text = print_ir(module, names=True)
    assert not [str(fault) for fault in kernel.faults()]
