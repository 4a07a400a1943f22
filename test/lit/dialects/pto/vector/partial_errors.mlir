// RUN: DIAGNOSTICS

!part = !pto.tile_buf<vec, 8x16xf32, valid=4x16>
!narrow = !pto.tile_buf<vec, 8x16xf32, valid=8x4>
!f32 = !pto.tile_buf<vec, 8x16xf32>
func.func @f(%p: !part, %n: !narrow, %d: !f32) {
  // expected-error @+1 {{src0 or src1 to have dst's valid shape 8x16 on A2/A3, got 4x16 and 8x4}}
  pto.tpartmin ins(%p, %n : !part, !narrow) outs(%d : !f32)
  return
}

// -----

!f32 = !pto.tile_buf<vec, 8x16xf32>
!part = !pto.tile_buf<vec, 8x16xf32, valid=4x16>
module attributes {pto.target_arch = "a5"} {
  func.func @f(%a: !f32, %p: !part, %d: !part) {
    // expected-error @+1 {{dst to have at least 8 valid rows to cover src0, got 4}}
    pto.tpartmul ins(%a, %p : !f32, !part) outs(%d : !part)
    return
  }
}

// -----

!f32 = !pto.tile_buf<vec, 8x16xf32>
!part = !pto.tile_buf<vec, 8x16xf32, valid=4x16>
!i32 = !pto.tile_buf<vec, 8x16xi32>
func.func @f(%a: !f32, %p: !part, %i: !i32, %d: !f32, %k: !i32) {
  // expected-error @+1 {{src1 and src1_idx to have the same valid shape}}
  pto.tpartargmin ins(%a, %p, %i, %i : !f32, !part, !i32, !i32) outs(%d, %k : !f32, !i32)
  return
}

// -----

!v = !pto.tile_buf<vec, 4x16xf32>
!i = !pto.tile_buf<vec, 4x16xi16>
func.func @narrow_indices(%v: !v, %i: !i) {
  // expected-error @+1 {{expects the element type of dst_idx to be i32 or ui32}}
  pto.tpartargmax ins(%v, %v, %i, %i : !v, !v, !i, !i) outs(%v, %i : !v, !i)
  return
}
