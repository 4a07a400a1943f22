// RUN: ptopy-opt %s -p pto-lower --explain-sync -t cpp | filecheck %s
// RUN: ptopy-opt %s -p pto-lower --explain-sync | ptopy-opt -t cpp | filecheck %s
// RUN: ptopy-opt %s -p pto-bufid-sync --pto-arch a5 --explain-sync | filecheck %s --check-prefix LOCKS
// RUN: ptopy-opt %s -p pto-inject-barrier-all-sync --explain-sync | filecheck %s --check-prefix ALL
// RUN: ptopy-opt %s -p pto-lower | filecheck %s --check-prefix PLAIN
// RUN: not ptopy compile %s --explain-sync 2>&1 | filecheck %s --check-prefix NO-MODE

!t = !pto.tile_buf<vec, 16x16xf32>
!w = !pto.partition_tensor_view<16x16xf32>
!ring = !pto.multi_tile_buf<vec, 16x16xf32, count=3>

func.func private @unknown(!t)

func.func @relay(%in: !w, %out: !w, %x: !t, %y: !t) {
  pto.tload ins(%in : !w) outs(%x : !t)
  pto.texp ins(%x : !t) outs(%y : !t)
  pto.tstore ins(%y : !t) outs(%out : !w)
  return
}

func.func @read_ahead(%in: !w, %y: !t, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %ring = pto.alloc_multi_tile : !ring
  %0 = pto.multi_tile_get %ring[%c0] : !ring -> !t
  pto.tload ins(%in : !w) outs(%0 : !t)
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

func.func @calls_out(%x: !t) {
  func.call @unknown(%x) : (!t) -> ()
  return
}

// CHECK-LABEL: void relay(
// CHECK: set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);  // pto.tload (line 15) writes %x, then pto.texp (line 16) reads %x
// CHECK-NEXT: wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);  // pto.tload (line 15) writes %x, then pto.texp (line 16) reads %x
// CHECK: pipe_barrier(PIPE_ALL);  // pto.tstore (line 17) writes %out, and all work ends before func.return (line 18)

// CHECK-LABEL: void read_ahead(
// CHECK: set_flag(PIPE_V, PIPE_MTE2, {{.*}}  // primed for: pto.texp (line 36) reads %now, then pto.tload (line 35) writes %ahead in a later trip
// CHECK: // primed for trip 0: pto.tload (line 28) writes the result of pto.multi_tile_get (line 27), then pto.texp (line 36) reads %now
// CHECK: for (
// CHECK: set_flag(PIPE_MTE2, PIPE_V, {{.*}}  // pto.tload (line 35) writes %ahead, then pto.texp (line 36) reads %now 2 trips later, carried by scf.for (line 29)
// CHECK: pipe_barrier(PIPE_V);  // pto.texp (line 36) writes %y, then pto.texp (line 36) writes %y in a later trip, carried by scf.for (line 29)
// CHECK: wait_flag(PIPE_V, PIPE_MTE2, {{.*}}  // drained after: pto.texp (line 36) reads %now, then pto.tload (line 35) writes %ahead

// CHECK-LABEL: void calls_out(
// CHECK-COUNT-2: pipe_barrier(PIPE_ALL);  // func.call (line 42) may read and write anything

// LOCKS-COUNT-4: _buf[{{.*}} {pto.explanation = "pto.tload (line 15) writes %x, then pto.texp (line 16) reads %x"}
// ALL: pto.barrier <PIPE_ALL> {pto.explanation = "all work ends before pto.tload (line 15)"}
// PLAIN-NOT: explanation
// NO-MODE: error: --explain-sync has nothing to explain without a sync mode
