// RUN: ptopy-opt %examples/matmul_relu.mlir -p pto-lower -o %t.once
// RUN: ptopy-opt %examples/matmul_relu.mlir -p pto-lower,pto-lower | cmp %t.once -
// RUN: ptopy-opt %s -p pto-lower -o %t.once
// RUN: filecheck %s < %t.once
// RUN: ptopy-opt %t.once -p pto-lower | cmp %t.once -

// The flags of this ring have ids that are computed, and the second run must still count them.
// CHECK: pto.wait_flag_dyn
!vec = !pto.tile_buf<vec, 8x8xf32>
!ring = !pto.multi_tile_buf<!vec, count=3>
!part = !pto.partition_tensor_view<8x8xf32>
func.func @ring(%in: !part, %sum: !vec, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %ring = pto.alloc_multi_tile : !ring
  scf.for %i = %c0 to %n step %c1 {
    %turn = arith.remui %i, %c3 : index
    %slot = pto.multi_tile_get %ring[%turn] : !ring -> !vec
    pto.tload ins(%in : !part) outs(%slot : !vec)
    pto.tadd ins(%sum, %slot : !vec, !vec) outs(%sum : !vec)
  }
  return
}
