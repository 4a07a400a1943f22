// RUN: ptopy-opt %s --split-input-file -p pto-normalize-uncovered-tile-sections | filecheck %s

!vec = !pto.tile_buf<vec, 16x16xf32>
!mat = !pto.tile_buf<mat, 16x16xf16, blayout=col_major, slayout=row_major>
!win16 = !pto.partition_tensor_view<16x16xf16>

// CHECK-LABEL: func.func @through_two_calls(
// CHECK-NOT: kernel_kind
// CHECK-NEXT: call @middle
// CHECK-NEXT: pto.section.vector {
// CHECK-NEXT: pto.tadd
func.func @through_two_calls(%x: !vec, %w: !win16, %m: !mat) {
  func.call @middle(%w, %m) : (!win16, !mat) -> ()
  pto.tadd ins(%x, %x : !vec, !vec) outs(%x : !vec)
  return
}
func.func private @middle(%w: !win16, %m: !mat) {
  func.call @fetch(%w, %m) : (!win16, !mat) -> ()
  func.call @fetch(%w, %m) : (!win16, !mat) -> ()
  return
}
func.func private @fetch(%w: !win16, %m: !mat) {
  pto.tload ins(%w : !win16) outs(%m : !mat)
  return
}

// -----

!vec = !pto.tile_buf<vec, 16x16xf32>

// CHECK-LABEL: func.func @into_a_sibling(
// CHECK-NEXT: call @on_cube
// CHECK-NEXT: pto.section.vector {
module {
  module {
    func.func private @on_cube()
    func.func @into_a_sibling(%x: !vec) {
      func.call @on_cube() : () -> ()
      pto.tadd ins(%x, %x : !vec, !vec) outs(%x : !vec)
      return
    }
  }
  module attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    func.func @on_cube() {
      return
    }
  }
}
// EXAMPLE: pto-normalize-uncovered-tile-sections
