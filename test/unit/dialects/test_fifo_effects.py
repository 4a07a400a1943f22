"""What each FIFO step tells auto-sync: the pipe that it runs on, and whether it reads or writes its entry."""

import pytest

import ptopy
from ptopy.dialects.pto.effects import pipe_effects
from ptopy.dialects.pto.pipes import InternalTransfer, TPopOp
from ptopy.dialects.utils.traversal import constant_of, walk
from ptopy.target import ARCHS, Pipe, Space

VEC = "!pto.tile_buf<vec, 16x16xf32>"
MAT = "!pto.tile_buf<mat, 16x16xf32, blayout=col_major, slayout=row_major>"
ACC = "!pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>"
VIEW = "!pto.tensor_view<16x16xf32>"

SHAPE = "dir_mask = 3, slot_size = 1024, slot_num = 4"
DIRECT = f"l2l_pipe {{{SHAPE}}} (%up : i32, %down : i32)"
STAGED = f"l2g2l_pipe {{{SHAPE}, local_slot_num = 2}} (%ring : {VIEW}, %up : i32, %down : i32)"
VIEWS = f"l2g2l_pipe {{{SHAPE}}} (%ring : {VIEW})"


def steps(arch, core, init, sent, received):
    """A push, a pop and a free."""
    module = ptopy.parse(f"""
    module attributes {{pto.target_arch = "{arch}"}} {{
      func.func @f(%ring: {VIEW}, %sent: {sent}, %received: {received})
          attributes {{pto.kernel_kind = #pto.kernel_kind<{core}>}} {{
        %up = arith.constant 256 : i32
        %down = arith.constant 512 : i32
        %p = pto.initialize_{init} -> !pto.pipe
        pto.tpush(%sent, %p : {sent}, !pto.pipe) {{split = 1}}
        pto.tpop(%received, %p : {received}, !pto.pipe) {{split = 1}}
        pto.tfree(%p : !pto.pipe) {{split = 1}}
        return
      }}
    }}""")
    return [op for op in walk(module) if isinstance(op, InternalTransfer)]


@pytest.mark.parametrize(
    ("fifo", "push", "pop", "free"),
    [
        (("a3", "cube", STAGED, ACC, MAT), Pipe.FIX, Pipe.MTE2, None),
        (("a3", "vector", STAGED, VEC, VEC), Pipe.MTE3, Pipe.MTE2, None),
        (("a5", "cube", DIRECT, ACC, MAT), Pipe.FIX, Pipe.MTE1, Pipe.MTE1),
        (("a5", "vector", DIRECT, VEC, VEC), Pipe.MTE3, Pipe.V, Pipe.V),
        (("a3", "vector", VIEWS, VIEW, VIEW), Pipe.MTE3, None, Pipe.MTE2),
        (("a5", "cube", VIEWS, VIEW, VIEW), Pipe.FIX, Pipe.MTE2, Pipe.MTE1),  # a5/TPush.hpp frees on MTE1
    ],
)
def test_a_push_reads_and_a_pop_or_free_writes(fifo, push, pop, free):
    found = [
        [
            (p.pipe, [*(each.name_hint for each in p.reads)], [*(each.name_hint for each in p.writes)])
            for p in pipe_effects(op, ARCHS[fifo[0]])
        ]
        for op in steps(*fifo)
    ]
    writes = [[(pipe, [], ["received"])] if pipe else [] for pipe in (pop, free)]
    assert found == [[(push, ["sent"], [])], *writes]


@pytest.mark.parametrize(
    ("fifo", "ring"),
    [
        (("a3", "cube", STAGED, ACC, MAT), (Space.MAT, 512, 1024, 2)),
        (("a5", "vector", DIRECT, VEC, VEC), (Space.VEC, 256, 1024, 4)),
    ],
)
def test_a_pop_goes_round_the_buffer_of_its_direction(fifo, ring):
    (slots,) = [op.slots() for op in steps(*fifo) if isinstance(op, TPopOp)]
    assert (slots.space, constant_of(slots.base), slots.size, slots.count) == ring
