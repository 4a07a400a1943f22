// RUN: ptopy-opt %s -p pto-insert-sync | filecheck %s

!t = !pto.tile_buf<vec, 16x16xf32>
!half = !pto.tile_buf<vec, 16x8xf32>
!w = !pto.partition_tensor_view<16x16xf32>
!hw = !pto.partition_tensor_view<16x8xf32>
!mat = !pto.tile_buf<mat, 32x16xf32, blayout=col_major, slayout=row_major>
!row = !pto.tile_buf<mat, 16x16xf32, valid=1x16, blayout=col_major, slayout=row_major>
!rw = !pto.partition_tensor_view<1x16xf32>

// CHECK-LABEL: func.func @reused_bytes(
// CHECK: pto.tstore
// CHECK-NEXT: pto.set_flag[<PIPE_MTE3>, <PIPE_MTE2>, <EVENT_ID0>]
// CHECK-NEXT: pto.tload
// CHECK-NEXT: pto.wait_flag[<PIPE_MTE3>, <PIPE_MTE2>, <EVENT_ID0>]
// CHECK-NEXT: pto.tload
func.func @reused_bytes(%in: !w, %out: !w) {
  %at0 = arith.constant 0 : i64
  %at1024 = arith.constant 1024 : i64
  %at2016 = arith.constant 2016 : i64
  %before = pto.alloc_tile addr = %at0 : !t
  %x = pto.alloc_tile addr = %at1024 : !t
  %overlapping = pto.alloc_tile addr = %at2016 : !t
  pto.tstore ins(%x : !t) outs(%out : !w)
  pto.tload ins(%in : !w) outs(%before : !t)
  pto.tload ins(%in : !w) outs(%overlapping : !t)
  return
}

// The columns of the two halves interleave, and share no byte.
// CHECK-LABEL: func.func @halves(
// CHECK-NOT: pto.set_flag
// CHECK: return
func.func @halves(%in: !hw, %out: !hw, %x: !t) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %first = pto.subview %x[%c0, %c0] sizes [16, 8] : !t -> !half
  %second = pto.subview %x[%c0, %c8] sizes [16, 8] : !t -> !half
  pto.tload ins(%in : !hw) outs(%first : !half)
  pto.tstore ins(%second : !half) outs(%out : !hw)
  return
}

// CHECK-LABEL: func.func @selected(
// CHECK: pto.wait_flag[<PIPE_MTE2>, <PIPE_MTE3>, <EVENT_ID0>]
// CHECK-NEXT: pto.tstore
func.func @selected(%in: !w, %out: !w, %x: !t, %y: !t, %p: i1) {
  %either = arith.select %p, %x, %y : !t
  pto.tload ins(%in : !w) outs(%y : !t)
  pto.tstore ins(%either : !t) outs(%out : !w)
  return
}

// CHECK-LABEL: func.func @rebound(
// CHECK: pto.wait_flag[<PIPE_MTE2>, <PIPE_MTE3>, <EVENT_ID0>]
// CHECK-NEXT: pto.tstore
func.func @rebound(%in: !w, %out: !w) {
  %at0 = arith.constant 0 : i64
  %at4096 = arith.constant 4096 : i64
  %x = pto.alloc_tile addr = %at0 : !t
  %y = pto.alloc_tile addr = %at4096 : !t
  pto.tload ins(%in : !w) outs(%x : !t)
  %moved = pto.tassign %y, %at0 : !t -> !t
  pto.tstore ins(%y : !t) outs(%out : !w)
  return
}

// CHECK-LABEL: func.func @gathered_rows(
// CHECK: scf.for
// CHECK-NEXT: pto.subview
// CHECK-NEXT: pto.tload
func.func @gathered_rows(%in: !rw, %rows: !mat) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %c32 = arith.constant 32 : index
  scf.for %r = %c0 to %c32 step %c1 {
    %row = pto.subview %rows[%r, %c0] sizes [16, 16] valid [%c1, %c16] : !mat -> !row
    pto.tload ins(%in : !rw) outs(%row : !row)
  }
  return
}
