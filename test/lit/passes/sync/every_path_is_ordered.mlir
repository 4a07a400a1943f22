// RUN: ptopy-opt %s -p pto-insert-sync | filecheck %s

!t = !pto.tile_buf<vec, 16x16xf32>
!w = !pto.partition_tensor_view<16x16xf32>

// The loop may run zero times, so the wait stands before it and serves both readers.
// CHECK-LABEL: func.func @skipped_loop(
// CHECK: pto.wait_flag[<PIPE_MTE2>, <PIPE_V>, <EVENT_ID0>]
// CHECK-NEXT: scf.for
// CHECK-NOT: pto.wait_flag
// CHECK: return
func.func @skipped_loop(%in: !w, %x: !t, %y: !t, %z: !t, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  pto.tload ins(%in : !w) outs(%x : !t)
  scf.for %i = %c0 to %n step %c1 {
    pto.texp ins(%x : !t) outs(%y : !t)
  }
  pto.texp ins(%x : !t) outs(%z : !t)
  return
}

// CHECK-LABEL: func.func @barrier_on_one_branch(
// CHECK: scf.if
// CHECK-NEXT: pto.barrier <PIPE_V>
// CHECK-NEXT: pto.texp
// CHECK-NEXT: }
// CHECK-NEXT: pto.barrier <PIPE_V>
// CHECK-NEXT: pto.texp
func.func @barrier_on_one_branch(%x: !t, %y: !t, %z: !t, %u: !t, %p: i1) {
  pto.texp ins(%x : !t) outs(%y : !t)
  scf.if %p {
    pto.texp ins(%y : !t) outs(%z : !t)
  }
  pto.texp ins(%y : !t) outs(%u : !t)
  return
}

// The ring is primed outside the loops and drained at the end, however often the branch is taken.
// CHECK-LABEL: func.func @ring_in_a_branch(
// CHECK: pto.set_flag[<PIPE_V>, <PIPE_MTE2>, <EVENT_ID0>]
// CHECK-NEXT: scf.for
// CHECK-NEXT: scf.if
// CHECK-NEXT: pto.wait_flag[<PIPE_V>, <PIPE_MTE2>, <EVENT_ID0>]
// CHECK-NEXT: pto.tload
// CHECK: pto.texp
// CHECK-NEXT: pto.set_flag[<PIPE_V>, <PIPE_MTE2>, <EVENT_ID0>]
// CHECK: pto.wait_flag[<PIPE_V>, <PIPE_MTE2>, <EVENT_ID0>]
// CHECK-NEXT: pto.barrier <PIPE_ALL>
func.func @ring_in_a_branch(%in: !w, %x: !t, %y: !t, %n: index, %p: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    scf.if %p {
      pto.tload ins(%in : !w) outs(%x : !t)
      pto.texp ins(%x : !t) outs(%y : !t)
      pto.texp ins(%y : !t) outs(%y : !t)
    }
  }
  return
}

// CHECK-LABEL: func.func @while_loop(
// CHECK: scf.while
// CHECK: pto.set_flag[<PIPE_MTE3>, <PIPE_MTE2>, <EVENT_ID0>]
// CHECK-NEXT: pto.wait_flag[<PIPE_MTE3>, <PIPE_MTE2>, <EVENT_ID0>]
// CHECK-NEXT: pto.tload
// CHECK: } do {
// CHECK-NEXT: pto.set_flag[<PIPE_MTE2>, <PIPE_MTE3>, <EVENT_ID0>]
// CHECK-NEXT: pto.wait_flag[<PIPE_MTE2>, <PIPE_MTE3>, <EVENT_ID0>]
// CHECK-NEXT: pto.tstore
func.func @while_loop(%in: !w, %out: !w, %x: !t, %p: i1) {
  scf.while : () -> () {
    pto.tload ins(%in : !w) outs(%x : !t)
    scf.condition(%p)
  } do {
    pto.tstore ins(%x : !t) outs(%out : !w)
    scf.yield
  }
  return
}

// CHECK-LABEL: func.func @two_returns(
// CHECK: cf.cond_br
// CHECK: pto.wait_flag[<PIPE_MTE2>, <PIPE_MTE3>, <EVENT_ID0>]
// CHECK: pto.tstore
// CHECK-NEXT: pto.barrier <PIPE_ALL>
// CHECK-NEXT: return
// CHECK: pto.barrier <PIPE_ALL>
// CHECK-NEXT: return
func.func @two_returns(%in: !w, %out: !w, %x: !t, %p: i1) {
  pto.tload ins(%in : !w) outs(%x : !t)
  cf.cond_br %p, ^store, ^leave
^store:
  pto.tstore ins(%x : !t) outs(%out : !w)
  return
^leave:
  return
}
