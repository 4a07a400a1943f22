// RUN: ptopy-opt %s -p pto-lower | filecheck %s

// The wait is for the load of two trips ago, so its id is computed.
// CHECK:     scf.for
// CHECK-NOT: pto.wait_flag[<PIPE_MTE2>, <PIPE_V>
// CHECK:     pto.wait_flag_dyn[<PIPE_MTE2>, <PIPE_V>
// CHECK-NOT: pto.wait_flag[<PIPE_MTE2>, <PIPE_V>
// CHECK:     pto.tabs
!vec = !pto.tile_buf<vec, 8x8xf32>
!ring = !pto.multi_tile_buf<!vec, count=3>
!part = !pto.partition_tensor_view<8x8xf32>
func.func @ahead(%in: !part, %out: !part, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %ring = pto.alloc_multi_tile : !ring
  %result = pto.alloc_tile : !vec
  scf.for %i = %c0 to %n step %c1 {
    %j = arith.addi %i, %c2 : index
    %now = arith.remui %i, %c3 : index
    %later = arith.remui %j, %c3 : index
    %x = pto.multi_tile_get %ring[%now] : !ring -> !vec
    %y = pto.multi_tile_get %ring[%later] : !ring -> !vec
    pto.tload ins(%in : !part) outs(%y : !vec)
    pto.tabs ins(%x : !vec) outs(%result : !vec)
    pto.tstore ins(%result : !vec) outs(%out : !part)
  }
  return
}
