// RUN: ptopy-opt %s -p pto-normalize-uncovered-tile-sections 2>&1 | filecheck %s --check-prefix=CUT
// RUN: ptopy-opt %s -p pto-normalize-uncovered-tile-sections --review cohesive-segments=reviewed 2>&1 | filecheck %s --check-prefix=CUT
// RUN: ptopy-opt %s -p pto-normalize-uncovered-tile-sections --review cohesive-segments=suggested 2>&1 | filecheck %s --check-prefix=ABSORBED
// RUN: ptopy-opt %s -p pto-normalize-uncovered-tile-sections --review cohesive-segments=fixed 2>&1 | filecheck %s --check-prefix=JOINED

!vec = !pto.tile_buf<vec, 16x16xf32>
!mat = !pto.tile_buf<mat, 16x16xf16, blayout=col_major, slayout=row_major>
!win16 = !pto.partition_tensor_view<16x16xf16>

// CUT-COUNT-3: pto.section.vector

// The suggestion also takes the scalar store away from the Cube core.
// ABSORBED:      pto.section.vector {
// ABSORBED-NEXT:   pto.tadd
// ABSORBED-NEXT:   arith.constant
// ABSORBED-NEXT:   pto.tadds
// ABSORBED-NEXT:   pto.store_scalar
// ABSORBED-NEXT:   pto.tmul

// JOINED:      arith.constant
// JOINED-NEXT: pto.section.vector {
// JOINED-NEXT:   pto.tadd
// JOINED-NEXT:   pto.tadds
// JOINED-NEXT: }
// JOINED-NEXT: pto.store_scalar
// JOINED-NEXT: pto.section.vector {
func.func @shift(%x: !vec, %w: !win16, %m: !mat, %p: !pto.ptr<f32>, %k: index) {
  pto.tload ins(%w : !win16) outs(%m : !mat)
  pto.tadd ins(%x, %x : !vec, !vec) outs(%x : !vec)
  %by = arith.constant 2.5 : f32
  pto.tadds ins(%x, %by : !vec, f32) outs(%x : !vec)
  pto.store_scalar %by, %p[%k] : !pto.ptr<f32>, f32
  pto.tmul ins(%x, %x : !vec, !vec) outs(%x : !vec)
  return
}
