"""Tiles and views that are changed in place or handed on keep their meaning as pointers and extents."""

import numpy as np
import pytest

import ptopy
from ptopy.sim import run

# Each body leaves the tile %chosen and the view %target, and one is stored to the other.
FRAME = """
!t = !pto.tile_buf<vec, 4x16xf32, valid=?x?>
!all = !pto.tensor_view<?x?xf32>
!v = !pto.partition_tensor_view<4x?xf32>
func.func private @narrowed(%tile: !t, %view: !v, %cols: index) -> (!t, !v) {
  %c4 = arith.constant 4 : index
  pto.set_validshape %tile, %c4, %cols : !t
  return %tile, %view : !t, !v
}
func.func @kernel(%in: !pto.ptr<f32>, %out: !pto.ptr<f32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c16 = arith.constant 16 : index
  %at0 = arith.constant 0 : i64
  %at1 = arith.constant 256 : i64
  %many = arith.cmpi sgt, %n, %c1 : index
  %a = pto.alloc_tile addr = %at0 valid_row = %c4 valid_col = %c16 : !t
  %b = pto.alloc_tile addr = %at1 valid_row = %c4 valid_col = %c16 : !t
  %ins = pto.make_tensor_view %in, shape = [%c16, %c16], strides = [%c16, %c1] : !all
  %outs = pto.make_tensor_view %out, shape = [%c16, %c16], strides = [%c16, %c1] : !all
  %in0 = pto.partition_view %ins, offsets = [%c0, %c0], sizes = [%c4, %c16] : !all -> !v
  %in1 = pto.partition_view %ins, offsets = [%c4, %c0], sizes = [%c4, %c16] : !all -> !v
  %upper = pto.partition_view %outs, offsets = [%c0, %c0], sizes = [%c4, %c16] : !all -> !v
  %lower = pto.partition_view %outs, offsets = [%c4, %c1], sizes = [%c4, %c4] : !all -> !v
  pto.tload ins(%in0 : !v) outs(%a : !t)
  pto.tload ins(%in1 : !v) outs(%b : !t)
  BODY
  pto.tstore ins(%chosen : !t) outs(%target : !v)
  return
}"""
BODIES = {
    "select": """
  pto.set_validshape %b, %c4, %c2 : !t
  %chosen = arith.select %many, %a, %b : !t
  %target = arith.select %many, %upper, %lower : !v""",
    "loop that swaps": """
  %chosen, %other, %target = scf.for %i = %c0 to %n step %c1
      iter_args(%x = %a, %y = %b, %w = %upper) -> (!t, !t, !v) {
    %cols = arith.addi %i, %c2 : index
    pto.set_validshape %y, %c4, %cols : !t
    scf.yield %y, %x, %lower : !t, !t, !v
  }""",
    "changed in a loop": """
  scf.for %i = %c0 to %n step %c1 {
    %rows, %cols = pto.get_validshape %a : !t
    %fewer = arith.subi %cols, %c2 : index
    pto.set_validshape %a, %rows, %fewer : !t
  }
  %chosen, %target = func.call @narrowed(%a, %lower, %n) : (!t, !v, index) -> (!t, !v)
  pto.tstore ins(%a : !t) outs(%upper : !v)""",
    "rebound in a branch": """
  %chosen = pto.tassign %a, %at0 : !t -> !t
  %target = scf.if %many -> !v {
    %same = pto.tassign %a, %at1 : !t -> !t
    scf.yield %upper : !v
  } else {
    pto.tstore ins(%a : !t) outs(%upper : !v)
    scf.yield %lower : !v
  }""",
    "while": """
  %chosen, %target, %last = scf.while (%x = %a, %w = %upper, %i = %c0) : (!t, !v, index) -> (!t, !v, index) {
    %more = arith.cmpi slt, %i, %n : index
    scf.condition(%more) %x, %w, %i : !t, !v, index
  } do {
  ^bb0(%y: !t, %u: !v, %j: index):
    %next = arith.addi %j, %c1 : index
    %axis = arith.remsi %j, %c2 : index
    %cols = pto.get_tensor_view_stride %u, %axis : !v -> index
    pto.set_validshape %b, %c4, %cols : !t
    scf.yield %b, %u, %next : !t, !v, index
  }""",
    "blocks": """
  cf.cond_br %many, ^narrow, ^done(%a, %lower : !t, !v)
^narrow:
  pto.set_validshape %b, %c4, %n : !t
  cf.br ^done(%b, %upper : !t, !v)
^done(%chosen: !t, %target: !v):""",
    "subview": """
  %part = pto.subview %b[%n, %c0] sizes [1, 16] : !t -> !pto.tile_buf<vec, 1x16xf32>
  %line = pto.subview %a[%c2, %c0] sizes [1, 16] : !t -> !pto.tile_buf<vec, 1x16xf32>
  pto.tmov ins(%part : !pto.tile_buf<vec, 1x16xf32>) outs(%line : !pto.tile_buf<vec, 1x16xf32>)
  %chosen, %target = func.call @narrowed(%a, %upper, %c16) : (!t, !v, index) -> (!t, !v)""",
}


def result_of(module, trips):
    out = np.zeros(256, "f4")
    run(module, np.arange(1, 257, dtype="f4"), out, trips, functions="kernel")
    return out


@pytest.mark.parametrize("name", BODIES)
def test_the_same_bytes_are_stored(name):
    module = ptopy.parse(FRAME.replace("BODY", BODIES[name]), arch="a5")
    expected = [result_of(module, trips) for trips in range(4)]
    assert len({each.tobytes() for each in expected}) > 1
    ptopy.run_passes(module, "pto-resolve-buffer-select,pto-expand-tile-ops")
    text = ptopy.to_mlir(module)
    assert "tile_buf" not in text and "tensor_view" not in text
    module = ptopy.parse(text, arch="a5")
    np.testing.assert_equal([result_of(module, trips) for trips in range(4)], expected)


def test_a_kernel_that_flushes_its_scalar_stores_still_runs():
    text = """func.func @kernel(%out: !pto.ptr<i32>, %at: index, %value: i32) {
      pto.store_scalar %value, %out[%at] : !pto.ptr<i32>, i32
      return
    }"""
    module = ptopy.parse(f'module attributes {{pto.backend = "vpto"}} {{ {text} }}', arch="a5")
    ptopy.run_passes(module, "pto-flush-scalar-stores")
    assert "pto.dcci" in ptopy.to_mlir(module)
    run(module, out := np.zeros(2, np.int32), 1, 7)
    assert out.tolist() == [0, 7]
