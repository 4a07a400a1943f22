"""Run and check kernels on the CPU. Only the names in `__all__` are public.

How to add a meaning
--------------------

Write a function in the module of `sim/ops/` that mirrors the op's family. Every module there is loaded.

    @meaning(pto.TMaxOp, pipe=Pipe.V)
    def tmax(core: Processor, op: pto.TMaxOp) -> None:
        shape = core.tile(op.dst).shape  # the valid shape, which may be empty
        core.write(op.dst, np.maximum(core.read(op.src0, shape), core.read(op.src1, shape)))

- `pipe` is the pipe that really executes the op, or a function of the op and the architecture. State it
  from the machine model, not by asking the op: a test compares the two.
- `core[value]` is a Python number, a `Tile`, a `View` or a `Pointer`; `core[op.result] = ...` sets one.
- `core.read` gives a fresh array in the element type, and `core.write` casts to it. Both take a value,
  or a part of one: `Tile.window`, `Tile.whole`, `View.crop`, `Pointer.view`. What they are given is what
  the checker takes the op to touch, so where data picks the elements, give all that it could pick.
- `core.scratch(op.tmp)` spoils a scratch tile. Call it between the reads and the writes.
- `core.load` and `core.store` move one element to or from a scalar value.
- `core.then(pipe)` starts the next phase of a library macro, which waits for the phase before.
- An op that waits is a generator: `yield from core.wait_until(...)`.
- An op that loops are full of may use `prepared_meaning`, which reads its fields only once.
- A fault is `raise op.error(...)`. Where the library would not do what the op means, `core.depart` warns.

The checker runs the same function with no data (`core.has_data` is false): reads give zeros, writes keep
nothing, and an op on tiles runs once for each distinct set of operands. Raise no error that depends on
data then, and keep state between ops through `core.always`. Test a meaning with `run_op` from
`test/support/simulate.py`.
"""

from ptopy.sim.checker.api import check
from ptopy.sim.checker.report import Finding, Report
from ptopy.sim.runner import run

__all__ = ["Finding", "Report", "check", "run"]
