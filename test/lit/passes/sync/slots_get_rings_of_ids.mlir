// RUN: ptopy-opt %s -p pto-insert-sync | filecheck %s

!t = !pto.tile_buf<vec, 16x16xf32>
!w = !pto.partition_tensor_view<16x16xf32>
!ring = !pto.multi_tile_buf<vec, 16x16xf32, count=3>

// Each of the first two trips waits for its own load alone. The slot that trip 0 loads starts free.
// CHECK-LABEL: func.func @read_ahead(
// CHECK: pto.set_flag[<PIPE_V>, <PIPE_MTE2>, <EVENT_ID0>]
// CHECK-NEXT: pto.tload
// CHECK-NEXT: pto.set_flag[<PIPE_MTE2>, <PIPE_V>, <EVENT_ID0>]
// CHECK-NEXT: pto.tload
// CHECK-NEXT: pto.set_flag[<PIPE_MTE2>, <PIPE_V>, <EVENT_ID1>]
// CHECK-NEXT: scf.for
// CHECK-NOT: PIPE_ALL
// CHECK: pto.wait_flag_dyn[<PIPE_V>, <PIPE_MTE2>,
// CHECK-NEXT: pto.tload
// CHECK: pto.set_flag_dyn[<PIPE_MTE2>, <PIPE_V>,
// CHECK: pto.wait_flag_dyn[<PIPE_MTE2>, <PIPE_V>,
// CHECK-NOT: PIPE_ALL
// CHECK: pto.texp
// CHECK: pto.set_flag_dyn[<PIPE_V>, <PIPE_MTE2>,
// CHECK-NEXT: }
// CHECK: pto.wait_flag_dyn[<PIPE_V>, <PIPE_MTE2>,
// CHECK-COUNT-2: pto.wait_flag_dyn[<PIPE_MTE2>, <PIPE_V>,
// CHECK-NEXT: pto.barrier <PIPE_ALL>
func.func @read_ahead(%in: !w, %y: !t, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %ring = pto.alloc_multi_tile : !ring
  %first = pto.multi_tile_get %ring[%c0] : !ring -> !t
  %second = pto.multi_tile_get %ring[%c1] : !ring -> !t
  pto.tload ins(%in : !w) outs(%first : !t)
  pto.tload ins(%in : !w) outs(%second : !t)
  scf.for %i = %c0 to %n step %c1 {
    %j = arith.addi %i, %c2 : index
    %slot_j = arith.remui %j, %c3 : index
    %slot_i = arith.remui %i, %c3 : index
    %ahead = pto.multi_tile_get %ring[%slot_j] : !ring -> !t
    %now = pto.multi_tile_get %ring[%slot_i] : !ring -> !t
    pto.tload ins(%in : !w) outs(%ahead : !t)
    pto.texp ins(%now : !t) outs(%y : !t)
  }
  return
}

// CHECK-LABEL: func.func @swapped_tiles(
// CHECK-COUNT-2: pto.set_flag[<PIPE_MTE3>, <PIPE_MTE2>
// CHECK-NEXT: scf.for
// CHECK: pto.wait_flag_dyn[<PIPE_MTE3>, <PIPE_MTE2>,
// CHECK-NEXT: pto.tload
func.func @swapped_tiles(%in: !w, %out: !w, %ping: !t, %pong: !t, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %last:2 = scf.for %i = %c0 to %n step %c1 iter_args(%x = %ping, %y = %pong) -> (!t, !t) {
    pto.tload ins(%in : !w) outs(%x : !t)
    pto.tstore ins(%x : !t) outs(%out : !w)
    scf.yield %y, %x : !t, !t
  }
  return
}
