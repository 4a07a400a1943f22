// RUN: ptopy-opt %s -p pto-normalize-uncovered-tile-sections | filecheck %s

!vec = !pto.tile_buf<vec, 16x16xf16>
!mat = !pto.tile_buf<mat, 16x16xf16, blayout=col_major, slayout=row_major>
!left = !pto.tile_buf<left, 16x16xf16, slayout=row_major>

// A marker between two ops of one core joins their section, and the other core gets a copy of its own.
// CHECK:      %[[TWICE:.*]] = arith.addi
// CHECK-NEXT: pto.section.vector {
// CHECK-NEXT:   pto.texp
// CHECK-NEXT:   pto.trace_marker begin "both" payload(%[[TWICE]] : i32){{$}}
// CHECK-NEXT:   pto.tabs
// CHECK-NEXT: }
// CHECK-NEXT: pto.trace_marker begin "both" payload(%[[TWICE]] : i32) {only_on = #pto.kernel_kind<cube>}
// CHECK-NEXT: pto.section.cube {
// CHECK-NEXT:   pto.tmov
// CHECK-NEXT: }
// CHECK-NEXT: pto.trace_marker end "both"{{$}}
func.func @mixed(%v: !vec, %m: !mat, %l: !left, %n: i32) {
  pto.texp ins(%v : !vec) outs(%v : !vec)
  %twice = arith.addi %n, %n : i32
  pto.trace_marker begin "both" payload(%twice : i32)
  pto.tabs ins(%v : !vec) outs(%v : !vec)
  pto.tmov ins(%m : !mat) outs(%l : !left)
  pto.trace_marker end "both"
  return
}
