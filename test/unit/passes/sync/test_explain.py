"""`--explain-sync` on random kernels."""

import re

import pytest
from sync_kernels import Kernel

import ptopy
from ptopy.dialects.pto.effects import pipe_effects
from ptopy.dialects.pto.flags import EXPLANATION, BarrierOp, FlagOp
from ptopy.dialects.pto.locks import LockOp
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.locations import place_of
from ptopy.dialects.utils.traversal import walk
from ptopy.passes.base import PassContext
from ptopy.passes.manager import run_steps, steps_named
from ptopy.passes.options import Options

ACCESS = r"(\S+) \(line (\d+)\) (reads|writes) "


def synchronized(kernel, explain):
    """The module, its own ops by line, and the sync that was added."""
    module = ptopy.parse(kernel.text)
    given = set(walk(module))
    lines = {place_of(op).line: op for op in reversed(walk(module))}
    ctx = PassContext(Options(event_ids=kernel.event_ids, explain_sync=explain))
    run_steps(steps_named([f"pto-{kernel.sync}-sync"]), module, ctx)
    added = [op for op in walk(module) if op not in given and isinstance(op, FlagOp | BarrierOp | LockOp)]
    return module, lines, added


@pytest.mark.parametrize("seed", range(40))
def test_all_added_sync_is_explained_by_accesses_on_its_pipes_and_is_otherwise_the_same(seed):
    module, lines, added = synchronized(kernel := Kernel(seed), True)
    for op in added:
        text = op.attributes.pop(EXPLANATION).data
        if not isinstance(op, FlagOp):
            continue
        for (name, line, verb), pipe in zip(re.findall(ACCESS, text), op.signalled_pipes(), strict=True):
            named = lines[int(line)]
            assert named.name == name
            effects = pipe_effects(named, arch_of(named))
            assert name == "func.call" or any(each.pipe is pipe and getattr(each, verb) for each in effects)
    assert ptopy.to_mlir(module) == ptopy.to_mlir(synchronized(kernel, False)[0])
