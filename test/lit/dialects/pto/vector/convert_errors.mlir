// RUN: DIAGNOSTICS

!wide = !pto.tile_buf<vec, 8x32xf32>
!f8 = !pto.tile_buf<vec, 8x32xf8E4M3FN>
func.func @f(%a: !wide, %d: !f8) {
  // expected-error @+1 {{cannot convert f32 to f8E4M3FN on A2/A3}}
  pto.tcvt ins(%a : !wide) outs(%d : !f8)
  return
}

// -----

!wide_f16 = !pto.tile_buf<vec, 8x32xf16>
!f8 = !pto.tile_buf<vec, 8x32xf8E4M3FN>
module attributes {pto.target_arch = "a5"} {
  func.func @f(%a: !wide_f16, %d: !f8) {
    // expected-error @+1 {{f8E4M3FN converts only from f32}}
    pto.tcvt ins(%a : !wide_f16) outs(%d : !f8)
    return
  }
}

// -----

!wide_bf16 = !pto.tile_buf<vec, 8x32xbf16>
!fp4 = !pto.tile_buf<vec, 8x32x!pto.f4E2M1x2>
module attributes {pto.target_arch = "a5"} {
  func.func @f(%a: !wide_bf16, %d: !fp4) {
    // expected-error @+1 {{same valid shape, counting two values for a packed element, got 8x32 and 8x64}}
    pto.tcvt ins(%a : !wide_bf16) outs(%d : !fp4)
    return
  }
}

// -----

!part = !pto.tile_buf<vec, 8x16xf32, valid=4x16>
!f16 = !pto.tile_buf<vec, 8x16xf16>
func.func @f(%a: !part, %d: !f16) {
  // expected-error @+1 {{same valid shape, got 4x16 and 8x16}}
  pto.tcvt ins(%a : !part) outs(%d : !f16)
  return
}

// -----

!f32 = !pto.tile_buf<vec, 8x16xf32>
!small = !pto.tile_buf<vec, 1x8xf32>
!i16 = !pto.tile_buf<vec, 8x16xi16>
func.func @f(%a: !f32, %t: !small, %d: !i16) {
  // expected-error @+1 {{tmp to hold at least 512 bytes on A2/A3, got 32}}
  pto.tcvt ins(%a, %t : !f32, !small) outs(%d : !i16)
  return
}
