// RUN: ptopy-opt %s -p pto-insert-sync | filecheck %s

!t = !pto.tile_buf<vec, 16x16xf32>
!w = !pto.partition_tensor_view<16x16xf32>

// The given flag orders the load and the exp. The store's flag is added.
// CHECK-LABEL: func.func @half_done(
// CHECK-NEXT: pto.tload
// CHECK-NEXT: pto.set_flag[<PIPE_MTE2>, <PIPE_V>, <EVENT_ID0>]
// CHECK-NEXT: pto.wait_flag[<PIPE_MTE2>, <PIPE_V>, <EVENT_ID0>]
// CHECK-NEXT: pto.texp
// CHECK-NEXT: pto.set_flag[<PIPE_V>, <PIPE_MTE3>, <EVENT_ID0>]
func.func @half_done(%in: !w, %out: !w, %x: !t) {
  pto.tload ins(%in : !w) outs(%x : !t)
  pto.set_flag[<PIPE_MTE2>, <PIPE_V>, <EVENT_ID0>]
  pto.wait_flag[<PIPE_MTE2>, <PIPE_V>, <EVENT_ID0>]
  pto.texp ins(%x : !t) outs(%x : !t)
  pto.tstore ins(%x : !t) outs(%out : !w)
  return
}

// The given flag is set too early, and its id is not used again.
// CHECK-LABEL: func.func @set_too_early(
// CHECK: pto.tload
// CHECK-NEXT: pto.set_flag[<PIPE_MTE2>, <PIPE_V>, <EVENT_ID1>]
// CHECK: pto.wait_flag[<PIPE_MTE2>, <PIPE_V>, <EVENT_ID1>]
// CHECK-NEXT: pto.texp
func.func @set_too_early(%in: !w, %x: !t) {
  pto.set_flag[<PIPE_MTE2>, <PIPE_V>, <EVENT_ID0>]
  pto.tload ins(%in : !w) outs(%x : !t)
  pto.wait_flag[<PIPE_MTE2>, <PIPE_V>, <EVENT_ID0>]
  pto.texp ins(%x : !t) outs(%x : !t)
  return
}

// CHECK-LABEL: func.func @drained(
// CHECK-NEXT: pto.tload
// CHECK-NEXT: pto.barrier <PIPE_ALL>
// CHECK-NEXT: pto.tstore
// CHECK-NEXT: pto.barrier <PIPE_ALL>
// CHECK-NEXT: return
func.func @drained(%in: !w, %out: !w, %x: !t) {
  pto.tload ins(%in : !w) outs(%x : !t)
  pto.barrier <PIPE_ALL>
  pto.tstore ins(%x : !t) outs(%out : !w)
  pto.barrier <PIPE_ALL>
  return
}
