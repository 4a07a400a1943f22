// RUN: ptopy-opt %s --split-input-file -p pto-insert-sync | filecheck %s

!t = !pto.tile_buf<vec, 16x16xf32>
!w = !pto.partition_tensor_view<16x16xf32>

func.func private @prime() {
  pto.set_flag[<PIPE_MTE2>, <PIPE_MTE3>, <EVENT_ID0>]
  return
}

func.func private @drain() {
  pto.wait_flag[<PIPE_MTE2>, <PIPE_MTE3>, <EVENT_ID0>]
  return
}

// Id 0 is up from one call to the other, for the caller and for its other callees.
// CHECK-LABEL: func.func private @copy(
// CHECK: pto.set_flag[<PIPE_MTE2>, <PIPE_MTE3>, <EVENT_ID1>]
// Other cores can see GM, so its stores end before it returns.
// CHECK: pto.barrier <PIPE_ALL>
func.func private @copy(%in: !w, %out: !w, %x: !t) {
  pto.tload ins(%in : !w) outs(%x : !t)
  pto.tstore ins(%x : !t) outs(%out : !w)
  return
}

// CHECK-LABEL: func.func @flag_held_across_calls(
// CHECK: pto.tload
// CHECK-NEXT: pto.set_flag[<PIPE_MTE2>, <PIPE_MTE3>, <EVENT_ID1>]
func.func @flag_held_across_calls(%in: !w, %out: !w, %other: !w, %x: !t, %y: !t) {
  func.call @prime() : () -> ()
  pto.tload ins(%in : !w) outs(%x : !t)
  pto.tstore ins(%x : !t) outs(%out : !w)
  func.call @copy(%in, %other, %y) : (!w, !w, !t) -> ()
  func.call @drain() : () -> ()
  return
}

// -----

!t = !pto.tile_buf<vec, 16x16xf32>
!w = !pto.partition_tensor_view<16x16xf32>

func.func private @unknown()

// %x is its own tile.
// CHECK-LABEL: func.func private @calls_the_unknown(
// CHECK: pto.wait_flag[<PIPE_MTE2>, <PIPE_MTE3>
// CHECK-NEXT: pto.tstore
func.func private @calls_the_unknown(%in: !w, %out: !w, %x: !t) {
  %zero = arith.constant 0 : i64
  %own = pto.alloc_tile addr = %zero : !t
  pto.tload ins(%in : !w) outs(%own : !t)
  pto.tstore ins(%x : !t) outs(%out : !w)
  func.call @unknown() : () -> ()
  return
}

func.func @passes_the_same_bytes(%in: !w, %out: !w) {
  %zero = arith.constant 0 : i64
  %x = pto.alloc_tile addr = %zero : !t
  func.call @calls_the_unknown(%in, %out, %x) : (!w, !w, !t) -> ()
  return
}

// -----

!t = !pto.tile_buf<vec, 16x16xf32>

// Its callers wait for what it leaves in flight.
// CHECK-LABEL: func.func private @guards_itself(
// CHECK-NOT: pto.barrier
// CHECK: return
func.func private @guards_itself(%x: !t) {
  pto.section.vector {
    pto.texp ins(%x : !t) outs(%x : !t)
  }
  return
}

// The Cube core runs this too, and has no PIPE_V.
// CHECK-LABEL: func.func @on_both_cores(
// CHECK-NEXT: call @guards_itself
// CHECK-NEXT: pto.barrier <PIPE_ALL>
// CHECK-NEXT: call @guards_itself
// CHECK-NEXT: pto.barrier <PIPE_ALL>
func.func @on_both_cores(%x: !t) {
  func.call @guards_itself(%x) : (!t) -> ()
  func.call @guards_itself(%x) : (!t) -> ()
  return
}
