"""The simulator's memories, arguments and control flow."""

import numpy as np
import pytest
from simulate import pointer, run_op, scalar, tile, view

from ptopy import CompileError, sim

X = np.arange(32, dtype=np.float32).reshape(4, 8)
FIRST = scalar(0, "index")
ADD = "pto.tadd ins(%a, %a : $a, $a) outs(%d : $d)"


def test_an_op_writes_only_the_valid_shape():
    out = run_op(ADD, a=tile(X, valid=(2, 3)), d=tile(-X, valid=(2, 3)))
    expected = -X
    expected[:2, :3] = 2 * X[:2, :3]
    assert (out["d"] == expected).all()


def test_a_load_fills_a_boxed_tile():
    data = np.arange(32 * 32, dtype=np.float16).reshape(32, 32)
    boxed = tile(np.zeros_like(data), "mat", blayout="col_major", slayout="row_major")
    out = run_op("pto.tload ins(%g : $g) outs(%d : $d)", g=view(data), d=boxed)
    assert (out["d"] == data).all()


def test_tiles_that_overlap_alias():
    body = """
      %c0 = arith.constant 0 : i64
      %c64 = arith.constant 64 : i64
      %all = pto.alloc_tile addr = %c0 : !pto.tile_buf<vec, 4x8xf32>
      %half = pto.alloc_tile addr = %c64 : !pto.tile_buf<vec, 2x8xf32>
      pto.tload ins(%g : $g) outs(%all : !pto.tile_buf<vec, 4x8xf32>)
      pto.tstore ins(%half : !pto.tile_buf<vec, 2x8xf32>) outs(%o : $o)
    """
    assert (run_op(body, g=view(X), o=view(np.zeros((2, 8), np.float32)))["o"] == X[2:]).all()


def test_a_loop_carries_values():
    body = """
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %zero = arith.constant 0 : i32
      %sum = scf.for %i = %c0 to %n step %c1 iter_args(%s = %zero) -> i32 {
        %x = pto.load_scalar %p[%i] : $p -> i32
        %t = arith.addi %s, %x : i32
        scf.yield %t : i32
      }
      pto.store_scalar %sum, %p[%c0] : $p, i32
    """
    assert run_op(body, p=pointer(np.array([1, 2, 3, 4], np.int32)), n=scalar(3, "index"))["p"][0] == 6


def test_an_access_out_of_bounds_is_located():
    with pytest.raises(CompileError, match=r":2:6: error: .* reads out of bounds: bytes 128 to 132 of %p"):
        run_op("%x = pto.load_scalar %p[%i] : $p -> f32", p=pointer(X), i=scalar(32, "index"))


def test_a_read_of_unwritten_bytes_warns():
    with pytest.warns(UserWarning, match="'pto.tadd' op reads bytes of %a that hold nothing yet"):
        run_op("%a = pto.alloc_tile : $d\n" + ADD.replace("$a", "$d"), d=tile(X))


@pytest.mark.parametrize(
    ("op", "lhs", "rhs", "result"),
    [
        ("addi", 127, 1, -128),
        ("divsi", -7, 2, -3),
        ("remsi", -7, 2, -1),
        ("floordivsi", -7, 2, -4),
        ("ceildivsi", -7, 2, -3),
        ("divui", -7, 2, 124),
        ("shrsi", -8, 1, -4),
        ("shrui", -8, 1, 124),
        ("maxui", -1, 1, -1),
        ("minsi", -1, 1, -1),
    ],
)
def test_integers_have_their_width_and_sign(op, lhs, rhs, result):
    body = f"%r = arith.{op} %a, %b : i8\npto.store_scalar %r, %p[%i] : $p, i8"
    out = run_op(body, a=scalar(lhs, "i8"), b=scalar(rhs, "i8"), p=pointer(np.zeros(1, np.int8)), i=FIRST)
    assert out["p"][0] == result


def test_a_float_scalar_rounds_to_its_type():
    body = (
        "%r = arith.addf %a, %b : f16\n%w = arith.extf %r : f16 to f32\npto.store_scalar %w, %p[%i] : $p, f32"
    )
    assert run_op(body, a=scalar(2048, "f16"), b=scalar(1, "f16"), p=pointer(X), i=FIRST)["p"][0, 0] == 2048


@pytest.mark.parametrize(
    "count",
    [
        """%r = scf.while (%k = %i) : (index) -> index {
          %more = arith.cmpi slt, %k, %n : index
          scf.condition(%more) %k : index
        } do {
        ^bb0(%k: index):
          %next = arith.addi %k, %two : index
          scf.yield %next : index
        }""",
        """cf.br ^test(%i : index)
        ^test(%k: index):
          %more = arith.cmpi slt, %k, %n : index
          %next = arith.addi %k, %two : index
          cf.cond_br %more, ^test(%next : index), ^done(%k : index)
        ^done(%r: index):""",
    ],
)
def test_unstructured_loops_count_alike(count):
    body = f"{count}\n%w = arith.index_cast %r : index to i32\npto.store_scalar %w, %p[%i] : $p, i32"
    out = run_op(
        body, i=FIRST, n=scalar(5, "index"), two=scalar(2, "index"), p=pointer(np.zeros(1, np.int32))
    )
    assert out["p"][0] == 6


def test_a_subview_keeps_the_strides_of_its_source():
    wide = np.arange(64, dtype=np.float32).reshape(4, 16)
    body = f"%a = pto.subview %w[%r, %c] sizes [2, 8] : $w -> $d\n{ADD.replace('$a', '$d')}"
    out = run_op(body, w=tile(wide), r=scalar(1, "index"), c=scalar(8, "index"), d=tile(X[:2]))
    assert (out["d"] == 2 * wide[1:3, 8:]).all()


def test_the_slots_of_a_multi_buffer_are_apart():
    slots = "!pto.multi_tile_buf<$d, count=2>"
    body = f"""%m = pto.alloc_multi_tile : {slots}
      %a = pto.multi_tile_get %m[%i] : {slots} -> $d
      %b = pto.multi_tile_get %m[%j] : {slots} -> $d
      pto.tload ins(%g : $g) outs(%a : $d)
      pto.tneg ins(%a : $d) outs(%b : $d)
      {ADD.replace("$a", "$d")}"""
    for second, sign in ((1, 1), (0, -1)):
        assert (
            run_op(body, g=view(X), d=tile(X), i=FIRST, j=scalar(second, "index"))["d"] == sign * 2 * X
        ).all()


def test_a_pointer_survives_a_trip_through_an_integer():
    body = """%at = pto.ptrtoint %p : $p -> i64
      %later = arith.addi %at, %bytes : i64
      %q = pto.inttoptr %later : i64 -> $p
      %x = pto.load_scalar %q[%i] : $p -> f32
      pto.store_scalar %x, %p[%i] : $p, f32"""
    assert run_op(body, p=pointer(X), bytes=scalar(20, "i64"), i=FIRST)["p"][0, 0] == 5


def test_a_valid_shape_beyond_the_tile_warns():
    body = "pto.set_validshape %a, %n, %n : $a\npto.tstore ins(%a : $a) outs(%g : $g)"
    with pytest.warns(UserWarning, match="expects valid_row to be from 0 to 4, got 8; 4 is used"):
        out = run_op(body, a=tile(X, valid=(None, None)), n=scalar(8, "index"), g=view(-X))
    assert (out["g"] == X).all()


def test_an_op_with_no_meaning_is_refused_by_name():
    lanes = "!pto.vreg<64xi32>"
    body = f"%v = pto.vbr %n : i32 -> {lanes}\n%r = pto.vselrv2 %v, %v : {lanes}, {lanes} -> {lanes}"
    with pytest.raises(CompileError, match=r"'pto\.vselrv2' op has no meaning in the simulator"):
        run_op(body, arch="a5", n=scalar(1, "i32"))


def test_each_call_of_an_inlined_helper_has_its_own_tiles():
    row = "!pto.tile_buf<vec, 1x8xf32>"
    text = f"""func.func private @filled(%x: f32) -> {row}
      attributes {{pto.ptodsl.subkernel_helper = "simd"}} {{
      %t = pto.alloc_tile : {row}
      pto.texpands ins(%x : f32) outs(%t : {row})
      return %t : {row}
    }}
    func.func @kernel(%x: f32, %y: f32, %sum: {row}) {{
      %a = call @filled(%x) : (f32) -> {row}
      %b = call @filled(%y) : (f32) -> {row}
      pto.tadd ins(%a, %b : {row}, {row}) outs(%sum : {row})
      return
    }}"""
    total = np.zeros(8, np.float32)
    sim.run(text, 1.0, 10.0, total)
    assert (total == 11).all()
