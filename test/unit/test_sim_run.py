"""The simulator's memories, arguments and control flow."""

import numpy as np
import pytest
from simulate import pointer, run_op, scalar, tile, view

from ptopy import CompileError

X = np.arange(32, dtype=np.float32).reshape(4, 8)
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
