// RUN: ptopy-opt %s --split-input-file -p pto-normalize-uncovered-tile-sections | filecheck %s

!vec = !pto.tile_buf<vec, 16x16xf32>
!mat = !pto.tile_buf<mat, 16x16xf16, blayout=col_major, slayout=row_major>
!win16 = !pto.partition_tensor_view<16x16xf16>

// CHECK-LABEL: @neutral_ops_end_a_section
// CHECK-NEXT: pto.section.cube {
// CHECK-NEXT:   pto.tload
// CHECK-NEXT: }
// CHECK-NEXT: pto.section.vector {
// CHECK-NEXT:   pto.tadd
// CHECK-NEXT:   scf.for
// CHECK-NEXT:     pto.tmul
// CHECK-NEXT:   }
// CHECK-NEXT: }
// CHECK-NEXT: arith.constant
// CHECK-NEXT: pto.section.vector {
func.func @neutral_ops_end_a_section(%x: !vec, %w: !win16, %m: !mat, %n: index) {
  pto.tload ins(%w : !win16) outs(%m : !mat)
  pto.tadd ins(%x, %x : !vec, !vec) outs(%x : !vec)
  scf.for %i = %n to %n step %n {
    pto.tmul ins(%x, %x : !vec, !vec) outs(%x : !vec)
  }
  %unused = arith.constant 1 : index
  pto.tadd ins(%x, %x : !vec, !vec) outs(%x : !vec)
  return
}

// CHECK-LABEL: @a_value_keeps_its_users
// CHECK:      %[[TWO:.*]] = arith.constant 2
// CHECK-NEXT: pto.section.vector {
// CHECK-NEXT:   %[[READ:.*]] = pto.tgetval
// CHECK-NEXT:   %[[TWICE:.*]] = arith.mulf %[[READ]], %[[TWO]]
// CHECK-NEXT:   pto.store_scalar %[[TWICE]]
// CHECK-NEXT: }
func.func @a_value_keeps_its_users(%x: !vec, %w: !win16, %m: !mat, %k: index, %p: !pto.ptr<f32>) {
  pto.tload ins(%w : !win16) outs(%m : !mat)
  %read = pto.tgetval ins(%x, %k : !vec, index) outs : f32
  %two = arith.constant 2.0 : f32
  %twice = arith.mulf %read, %two : f32
  pto.store_scalar %twice, %p[%k] : !pto.ptr<f32>, f32
  return
}

// CHECK-LABEL: @views_stay_outside
// CHECK-NEXT: pto.treshape
// CHECK-NEXT: pto.section.cube {
func.func @views_stay_outside(%x: !vec, %w: !win16, %m: !mat) {
  %flat = pto.treshape %x : !vec -> !pto.tile_buf<vec, 1x256xf32>
  pto.tload ins(%w : !win16) outs(%m : !mat)
  pto.tabs ins(%flat : !pto.tile_buf<vec, 1x256xf32>) outs(%flat : !pto.tile_buf<vec, 1x256xf32>)
  return
}
