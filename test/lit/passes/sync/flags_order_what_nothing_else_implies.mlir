// RUN: ptopy-opt %s -p pto-insert-sync | filecheck %s
// RUN: ptopy-opt %s -p pto-graph-sync-solver | filecheck %s

!t = !pto.tile_buf<vec, 16x16xf32>
!w = !pto.partition_tensor_view<16x16xf32>
!p = !pto.ptr<f32>

// The store reads what the load wrote, but the two flags through V already order that.
// CHECK-LABEL: func.func @through_another_pipe(
// CHECK-NEXT: pto.tload
// CHECK-NEXT: pto.set_flag[<PIPE_MTE2>, <PIPE_V>, <EVENT_ID0>]
// CHECK-NEXT: pto.wait_flag[<PIPE_MTE2>, <PIPE_V>, <EVENT_ID0>]
// CHECK-NEXT: pto.texp
// CHECK-NEXT: pto.set_flag[<PIPE_V>, <PIPE_MTE3>, <EVENT_ID0>]
// CHECK-NEXT: pto.wait_flag[<PIPE_V>, <PIPE_MTE3>, <EVENT_ID0>]
// CHECK-NEXT: pto.tstore
// CHECK-NEXT: pto.barrier <PIPE_ALL> {pto.auto_sync_tail_barrier}
// CHECK-NEXT: return
func.func @through_another_pipe(%in: !w, %out: !w, %x: !t) {
  pto.tload ins(%in : !w) outs(%x : !t)
  pto.texp ins(%x : !t) outs(%x : !t)
  pto.tstore ins(%x : !t) outs(%out : !w)
  return
}

// One flag closes the loop: the store's flag also tells the next load that V is done.
// CHECK-LABEL: func.func @across_trips(
// CHECK: scf.for
// CHECK-NEXT: pto.set_flag[<PIPE_MTE3>, <PIPE_MTE2>, <EVENT_ID0>]
// CHECK-NEXT: pto.wait_flag[<PIPE_MTE3>, <PIPE_MTE2>, <EVENT_ID0>]
// CHECK-NEXT: pto.tload
// CHECK-NEXT: pto.set_flag[<PIPE_MTE2>, <PIPE_V>, <EVENT_ID0>]
// CHECK-NEXT: pto.wait_flag[<PIPE_MTE2>, <PIPE_V>, <EVENT_ID0>]
// CHECK-NEXT: pto.texp
// CHECK-NEXT: pto.set_flag[<PIPE_V>, <PIPE_MTE3>, <EVENT_ID0>]
// CHECK-NEXT: pto.wait_flag[<PIPE_V>, <PIPE_MTE3>, <EVENT_ID0>]
// CHECK-NEXT: pto.tstore
// CHECK-NEXT: }
func.func @across_trips(%in: !w, %out: !w, %x: !t, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    pto.tload ins(%in : !w) outs(%x : !t)
    pto.texp ins(%x : !t) outs(%x : !t)
    pto.tstore ins(%x : !t) outs(%out : !w)
  }
  return
}

// CHECK-LABEL: func.func @nothing_in_flight(
// CHECK-NEXT: pto.load_scalar
// CHECK-NEXT: return
func.func @nothing_in_flight(%p: !p, %i: index) -> f32 {
  %x = pto.load_scalar %p[%i] : !p -> f32
  return %x : f32
}
