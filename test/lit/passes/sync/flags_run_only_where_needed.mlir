// RUN: ptopy-opt %s -p pto-insert-sync | filecheck %s

!t = !pto.tile_buf<vec, 16x16xf32>
!w = !pto.partition_tensor_view<16x16xf32>

// CHECK-LABEL: func.func @each_arm_has_its_own(
// CHECK: pto.tstore
// CHECK-NEXT: scf.if
// CHECK-NEXT: pto.set_flag[<PIPE_MTE3>, <PIPE_MTE2>, <EVENT_ID0>]
// CHECK-NEXT: pto.wait_flag[<PIPE_MTE3>, <PIPE_MTE2>, <EVENT_ID0>]
// CHECK-NEXT: pto.tload
// CHECK-NEXT: else
// CHECK-NEXT: pto.set_flag[<PIPE_MTE3>, <PIPE_V>, <EVENT_ID0>]
// CHECK-NEXT: pto.wait_flag[<PIPE_MTE3>, <PIPE_V>, <EVENT_ID0>]
// CHECK-NEXT: pto.texp
func.func @each_arm_has_its_own(%in: !w, %out: !w, %x: !t, %y: !t, %p: i1) {
  pto.tstore ins(%x : !t) outs(%out : !w)
  scf.if %p {
    pto.tload ins(%in : !w) outs(%x : !t)
  } else {
    pto.texp ins(%y : !t) outs(%x : !t)
  }
  return
}

// CHECK-LABEL: func.func @needed_after_the_branch_too(
// CHECK: pto.wait_flag[<PIPE_MTE2>, <PIPE_V>, <EVENT_ID0>]
// CHECK-NEXT: scf.if
// CHECK-NOT: pto.wait_flag
func.func @needed_after_the_branch_too(%in: !w, %x: !t, %y: !t, %z: !t, %p: i1) {
  pto.tload ins(%in : !w) outs(%x : !t)
  scf.if %p {
    pto.texp ins(%x : !t) outs(%y : !t)
  }
  pto.texp ins(%x : !t) outs(%z : !t)
  return
}

// A set in the arm would also wait for the second load.
// CHECK-LABEL: func.func @an_early_set_stays(
// CHECK: pto.tload
// CHECK-NEXT: pto.set_flag[<PIPE_MTE2>, <PIPE_V>, <EVENT_ID0>]
// CHECK-NEXT: pto.tload
// CHECK-NEXT: pto.wait_flag[<PIPE_MTE2>, <PIPE_V>, <EVENT_ID0>]
// CHECK-NEXT: scf.if
func.func @an_early_set_stays(%in: !w, %x: !t, %y: !t, %z: !t, %p: i1) {
  pto.tload ins(%in : !w) outs(%x : !t)
  pto.tload ins(%in : !w) outs(%z : !t)
  scf.if %p {
    pto.texp ins(%x : !t) outs(%y : !t)
  }
  return
}

// The loops have only their second tile in common, and its ring also orders one loop after the other.
// CHECK-LABEL: func.func @loops_share_a_ring(
// CHECK-NOT: <PIPE_V>, <PIPE_MTE2>, <EVENT_ID1>
// CHECK-COUNT-3: pto.wait_flag[<PIPE_V>, <PIPE_MTE2>, <EVENT_ID0>]
// CHECK-NEXT: pto.barrier <PIPE_ALL>
func.func @loops_share_a_ring(%in: !w, %a: !t, %b: !t, %both: !t, %y: !t, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    pto.tload ins(%in : !w) outs(%a : !t)
    pto.tload ins(%in : !w) outs(%both : !t)
    pto.tadd ins(%a, %both : !t, !t) outs(%y : !t)
    pto.texp ins(%y : !t) outs(%y : !t)
  }
  scf.for %i = %c0 to %n step %c1 {
    pto.tload ins(%in : !w) outs(%b : !t)
    pto.tload ins(%in : !w) outs(%both : !t)
    pto.tadd ins(%b, %both : !t, !t) outs(%y : !t)
    pto.texp ins(%y : !t) outs(%y : !t)
  }
  return
}
