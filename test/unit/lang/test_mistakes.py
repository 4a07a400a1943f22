"""Wrong scopes, shapes, types, memories and calls are refused at the user's line."""

import copy

import numpy as np
import pytest
from lang_mistakes import Mistakes, assert_refused

import ptopy.lang as pto

MISTAKES = Mistakes()
refused = MISTAKES.refused

# Scopes


@refused("tile is used outside the loop")
def tile_after_its_loop(x, y, n):
    for _ in pto.range(4):
        made = pto.load(x)
    y[...] = made  # here


@refused("integer is used outside the loop")
def index_after_its_loop(x, y, n):
    for i in pto.range(4):  # noqa: B007
        pass
    y[i, 0] = 1.0  # here


@refused("tensor is used outside the branch")
def slice_after_its_branch(x, y, n):
    with pto.when(n > 0):
        part = x[n : n + 4]
    pto.load(part)  # here


@refused("outside the vector section")
def tile_after_its_section(x, y, n):
    with pto.section("vector"):
        made = pto.load(x)
    y[...] = made  # here


@refused("after its pop has ended")
def tile_after_its_pop(x, y, n):
    with pto.fifo("cube", (32, 32), pto.f32).pop() as half:
        top = half[:8]
    y[:8] = top  # here


# Shapes and types


@refused("(32, 32) and (16, 32) do not broadcast")
def shapes_differ(x, y, n):
    pto.load(x) + pto.load(x[:16])  # here


@refused("a tail is not known to match")
def tails_differ(x, y, n):
    pto.load(x[n : n + 8]) + pto.load(x[:8])  # here


@refused("f32 and f16")
def types_differ(x, y, n):
    pto.load(x) + pto.load(x).astype(pto.f16)  # here


@refused("call .astype first")
def store_of_another_type(x, y, n):
    y[...] = pto.load(x).astype(pto.f16)  # here


@refused("cannot copy a (16, 32) f32 tile")
def store_of_another_shape(x, y, n):
    y[...] = pto.load(x[:16])  # here


@refused("give pad=")
def tail_into_a_whole_tile(x, y, n):
    pto.tile((8, 32), pto.f32)[...] = x[n : n + 8]  # here


@refused("cannot go into")
def broadcast_into_a_column(x, y, n):
    column = pto.load(x).sum(axis=1)
    column += pto.load(x)  # here


@refused("cannot multiply the shapes")
def inner_extents_differ(x, y, n):
    pto.load(x, "mat") @ pto.load(x[:16], "mat")  # here


@refused("may be empty")
def maximum_of_nothing(x, y, n):
    pto.load(x[:, :n]).max(axis=1)  # here


@refused("expected an integer for i32")
def float_for_integers(x, y, n):
    pto.arange(0, 8) * 0.5  # here


@refused("does not fit in f16")
def number_too_large(x, y, n):
    pto.full(8, 1e6, pto.f16)  # here


@refused("no known limit")
def unbounded_tile(x, y, n):
    pto.tile((n, 8), pto.f32)  # here


@refused("outside axis 0")
def index_past_the_end(x, y, n):
    x[32]  # here


@refused("index reaches 32")
def neighbour_past_the_end(x, y, n):
    for i in pto.range(32):
        y[0, i] = x[0, i + 1]  # here


@refused("goes down to -1")
def halo_before_the_start(x, y, n):
    first = 8 * pto.grid(4)
    pto.load(x[1:, first - 1 : first + 9])  # here


@refused("only a Python integer counts from the end")
def run_time_count_from_the_end(x, y, n):
    x[:-n]  # here


@refused("takes no dim=")
def unknown_keyword(x, y, n):
    pto.load(x).sum(dim=1)  # here


@refused("takes no out=")
def function_of_numpy(x, y, n):
    np.sum(pto.load(x))  # here


@refused("a reduction keeps")
def dropped_axis(x, y, n):
    pto.load(x).sum(1, keepdims=False)  # here


@refused("to NumPy 'i8' is int64")
def type_with_two_meanings(x, y, n):
    pto.tile(32, "i8")  # here


@refused("Python cannot copy")
def copy_by_python(x, y, n):
    copy.copy(pto.load(x))  # here


@refused("backwards")
def reversed_tensor(x, y, n):
    x[::-1]  # here


@refused("must be adjacent")
def scattered_row_into_mat(x, y, n):
    pto.load(x[:, ::2], "mat")  # here


@refused("a slice with a step is a copy")
def write_to_every_second_column(x, y, n):
    pto.load(x)[:, ::2] += 1  # here


@refused("cannot reshape (32, 32) to (5, -1)")
def uneven_reshape(x, y, n):
    pto.load(x).reshape(5, -1)  # here


@refused("takes tiles of integers")
def bits_of_floats(x, y, n):
    pto.load(x) & 1  # here


@refused("need parentheses")
def mask_and_a_tile(x, y, n):
    (pto.load(x) > 0) & pto.load(x)  # here


@refused("expected rounding to be")
def unknown_rounding(x, y, n):
    pto.load(x).astype(pto.i32, rounding="up")  # here


@refused("expected indices of i32")
def floats_as_indices(x, y, n):
    pto.load(x[pto.load(x[0])])  # here


@refused("the name of a pto op")
def unknown_op(x, y, n):
    pto.op("tnothing")  # here


@refused("has no field 'source'")
def unknown_field(x, y, n):
    pto.op("tabs", source=pto.load(x))  # here


@refused("needs the operands")
def missing_operand(x, y, n):
    pto.op("tabs", pto.load(x))  # here


@refused("'x' is an input")
def op_that_writes_an_input(x, y, n):
    pto.op("tstore", pto.load(y), x)  # here


@refused("to follow from the kernel's sizes")
def grid_from_memory(x, y, n):
    pto.grid(pto.where(x[0, 0] > 0, 1, 2))  # here


@refused("multiple of 8 on axis 1")
def unaligned_slice_of_a_tile(x, y, n):
    pto.load(x)[:, 3:]  # here


@refused("it is a transpose")
def write_to_a_transpose(x, y, n):
    pto.load(x).T[...] = 0  # here


@refused("'pto.texp' op expects")
def verifier_error(x, y, n):
    pto.exp(pto.arange(0, 8))  # here


# Memories and cores


@refused("'x' is an input")
def write_to_an_input(x, y, n):
    x[...] = pto.load(y)  # here


@refused("bring it into a tile")
def arithmetic_in_gm(x, y, n):
    x + 1  # here


@refused("left is filled from mat")
def no_such_copy(x, y, n):
    pto.load(x, "left")  # here


@refused("at most 65535 elements apart")
def rows_too_far_apart_for_mat(x, y, n):
    pto.load(pto.workspace((16, 151936), pto.f16)[:, :128], "mat")  # here


@refused("at most 4095 rows")
def too_many_rows(x, y, n):
    pto.workspace((4096, 16), pto.f16)[...] = pto.full((4096, 16), 0, pto.f16)  # here


@refused("gm is filled from vec or acc")
def store_from_mat(x, y, n):
    y[...] = pto.load(x, "mat")  # here


@refused("i32 leaves acc as i32")
def integer_product_stored_as_floats(x, y, n):
    a = pto.tile((32, 32), pto.i8, "mat")
    y[...] = a @ a  # here


@refused("f32 leaves acc as f16 or bf16")
def product_moved_to_mat_as_f32(x, y, n):
    a = pto.load(x, "mat")
    a[...] = a @ a  # here


@refused("expected factors of f16, bf16, f32 or i8")
def product_of_wide_integers(x, y, n):
    a = pto.tile((16, 16), pto.i32, "mat")
    a @ a  # here


@refused("can only multiply it")
def arithmetic_in_mat(x, y, n):
    pto.load(x, "mat") + 1  # here


@refused("only the other core has")
def lane_on_the_cube_core(x, y, n):
    pto.load(x[pto.lane() * 16 :][:16], "mat")  # here


@refused("no Cube work")
def lane_without_a_cube_core(x, y, n):
    row = pto.lane()  # here
    y[row] = pto.load(x[row])


@refused("stands in a cube section")
def work_in_the_wrong_section(x, y, n):
    with pto.section("cube"):
        y[...] = pto.load(x)  # here


@refused("only pushed to")
def fifo_with_one_end(x, y, n):
    queue = pto.fifo("vector", (64, 32), pto.f32)  # here
    queue.push(pto.load(x))


@refused("cross-core ids")
def too_many_flags(x, y, n):
    for _ in range(12):
        pto.flag("cube")  # here


@refused("overflow")
def tiles_that_do_not_fit(x, y, n):
    y[0] = pto.full((512, 512), 1, pto.f32)[0, :32]  # here


@refused("a block is one core")
def threads(x, y, n):
    pto.grid(4, threads=128)  # here


@refused("1 to 3 axes")
def four_axes(x, y, n):
    pto.grid(1, 2, 3, 4)  # here


@refused("top level")
def workspace_in_a_loop(x, y, n):
    for _ in pto.range(2):
        pto.workspace(8, pto.f32)  # here


# Calls


@refused("cannot use its caller's tiles")
def tile_for_a_module(x, y, n):
    pto.jit(entry=False)(lambda tile: pto.copy(0, tile))(pto.load(x))  # here


@refused("a cube subkernel cannot hold")
def vector_work_in_a_cube_subkernel(x, y, n):
    pto.subkernel("cube")(lambda tile: pto.copy(0, tile))(pto.load(x))  # here


@refused("only the host can start")
def call_of_an_entry(x, y, n):
    double(x, y)  # here


@pytest.mark.parametrize(("kernel", "phrase"), MISTAKES)
def test_mistake_in_a_kernel(kernel, phrase):
    assert_refused(kernel.cpp, phrase)


@pto.jit
def double(x: pto.In(pto.f32, "n"), y: pto.Out(pto.f32, "n")):
    y[...] = 2 * pto.load(x)


@pto.jit
def rebinds_its_output(x: pto.In(pto.f32, 8), y: pto.Out(pto.f32, 8)):
    y = 2 * pto.load(x)  # noqa: F841  # here


@pto.jit
def store(y: pto.Out(pto.i32, 1), n: pto.i32):
    y[0] = n


def late_tensor(*, y: pto.Out(pto.f32, 8)): ...  # here
def size_and_scalar(x: pto.In(pto.f32, "n"), n: pto.i32): ...  # here
def postponed_mistake(x: "pto.In(pto.f32, (8, 8))"): ...  # here
def postponed_unknown(x: "pto.In(dtype, 8)"): ...  # noqa: F821  # here


ONES = np.ones(8, np.float32)


@pytest.mark.parametrize(
    ("action", "phrase"),
    [
        (lambda: double(np.ones(8)), "to hold float32, got float64"),  # here
        (lambda: double([1.0]), "expected an array for 'x'"),  # here
        (lambda: double(ONES[None]), "to have the shape"),  # here
        (lambda: double(ONES[:0]), "positive"),  # here
        (lambda: double(ONES, np.ones(9, np.float32)), "which is 'n' from 'x'"),  # here
        (lambda: double(ONES, ONES), "share memory"),  # here
        (lambda: double(ONES[:4], ONES.copy()[::2]), "contiguous"),  # here
        (lambda: double(n=8), "'x' is missing"),  # here
        (lambda: double.cpp(), "needs a value for 'n'"),  # here
        (lambda: double.cpp(m=8), "no parameter or size 'm'"),  # here
        (lambda: store(n=2**31), "a number that int32 holds for 'n'"),  # here
        (lambda: store(n=1.5), "a number that int32 holds for 'n'"),  # here
        (lambda: pto.jit(late_tensor), "must stand before *"),
        (lambda: pto.jit(size_and_scalar), "both a size and a run-time parameter"),
        (lambda: pto.jit(postponed_mistake), "expected an extent"),
        (lambda: pto.jit(postponed_unknown), "name 'dtype' is not defined"),
        (rebinds_its_output.cpp, "write y[...] = tile"),
        (lambda: double(ONES, threads=128), "a block is one core"),  # here
        (lambda: pto.jit(threads=128), "a block is one core"),  # here
        (lambda: pto.jit(target="h100"), "expected target to be"),  # here
        (lambda: pto.jit(lambda x: None), "needs an annotation"),  # here
        (lambda: pto.jit(lambda: 1).cpp(), "returns nothing"),  # here
        (lambda: pto.In(np.complex64, 4), "expected an element type"),  # here
        (lambda: pto.tile(8, pto.f32), "only inside a kernel"),  # here
    ],
)
def test_mistake_on_the_host(action, phrase):
    assert_refused(action, phrase)
