// RUN: DIAGNOSTICS

!f32 = !pto.tile_buf<vec, 8x16xf32>
func.func @f(%a: !f32, %d: !f32) {
  // expected-error @+1 {{needs A5 for precisionType high_precision}}
  pto.tpow ins(%a, %a : !f32, !f32) outs(%d : !f32) {precisionType = #pto<pow_precision high_precision>}
  return
}

// -----

!i32 = !pto.tile_buf<vec, 8x16xi32>
module attributes {pto.target_arch = "a5"} {
  func.func @f(%a: !i32, %d: !i32) {
    // expected-error @+1 {{f16, bf16 or f32 for precisionType high_precision, got i32}}
    pto.tpow ins(%a, %a : !i32, !i32) outs(%d : !i32) {precisionType = #pto<pow_precision high_precision>}
    return
  }
}

// -----

!f32 = !pto.tile_buf<vec, 8x16xf32>
!part = !pto.tile_buf<vec, 8x16xf32, valid=4x16>
func.func @f(%a: !f32, %t: !part, %d: !f32) {
  // expected-error @+1 {{tmp and dst to have the same valid shape}}
  pto.tpow ins(%a, %a, %t : !f32, !f32, !part) outs(%d : !f32)
  return
}

// -----

!f32 = !pto.tile_buf<vec, 8x16xf32>
!row = !pto.tile_buf<vec, 1x16xf32>
func.func @f(%a: !f32, %t: !row, %d: !f32) {
  // expected-error @+1 {{tmp to have at least 2 valid rows on A2/A3, got 1}}
  pto.trem ins(%a, %a, %t : !f32, !f32, !row) outs(%d : !f32)
  return
}

// -----

!f32 = !pto.tile_buf<vec, 8x16xf32>
!small = !pto.tile_buf<vec, 1x8xf32>
func.func @f(%a: !f32, %s_f32: f32, %t: !small, %d: !f32) {
  // expected-error @+1 {{tmp to have at least 16 valid columns to cover dst, got 8}}
  pto.trems ins(%a, %s_f32, %t : !f32, f32, !small) outs(%d : !f32)
  return
}
