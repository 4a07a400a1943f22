// RUN: ptopy review %s | filecheck %s

!vec = !pto.tile_buf<vec, 16x16xf32>
!mat = !pto.tile_buf<mat, 16x16xf16, blayout=col_major, slayout=row_major>
!win = !pto.partition_tensor_view<16x16xf32>
!win16 = !pto.partition_tensor_view<16x16xf16>

// CHECK:      cohesive-segments: differs
// CHECK-NEXT:   reviewed   computes the same
// CHECK-NEXT:   suggested  refused: 'pto.tload' op operand #1 does not dominate this use
// CHECK-NEXT:   fixed      computes the same, as reviewed
// CHECK-NEXT:     --- cohesive-segments=reviewed
// CHECK-NEXT:     +++ cohesive-segments=suggested
// CHECK:          +{{.*}}note: its definition was moved into a vector section
// CHECK:      ambiguous-op-absorbed: same (computes the same)
// CHECK:      1 of 7 findings change this input
func.func @load_both(%g: !win, %w: !win16) attributes {pto.entry} {
  %x = pto.alloc_tile : !vec
  %m = pto.alloc_tile : !mat
  pto.tload ins(%g : !win) outs(%x : !vec)
  pto.tload ins(%w : !win16) outs(%m : !mat)
  return
}
