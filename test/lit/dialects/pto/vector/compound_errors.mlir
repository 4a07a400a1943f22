// RUN: DIAGNOSTICS

!f32 = !pto.tile_buf<vec, 8x16xf32>
module attributes {pto.target_arch = "a5"} {
  func.func @f(%a: !f32) {
    // expected-error @+1 {{needs A2/A3}}
    pto.taddrelu ins(%a, %a : !f32, !f32) outs(%a : !f32)
    return
  }
}

// -----

!f32 = !pto.tile_buf<vec, 8x16xf32>
func.func @f(%a: !f32, %d: !f32) {
  // expected-error @+1 {{src2 and dst to use different memory}}
  pto.taddc ins(%a, %a, %d : !f32, !f32, !f32) outs(%d : !f32)
  return
}

// -----

!f32 = !pto.tile_buf<vec, 8x16xf32>
!f16 = !pto.tile_buf<vec, 8x16xf16>
func.func @f(%a: !f32, %s_f32: f32, %d: !f16) {
  // expected-error @+1 {{one type, or f16 and f32, got f32 and f16}}
  pto.taxpy ins(%a, %s_f32 : !f32, f32) outs(%d : !f16)
  return
}

// -----

!f32 = !pto.tile_buf<vec, 8x16xf32>
!mask = !pto.tile_buf<vec, 8x32xui8>
func.func @f(%a: !f32, %t: !mask, %d: !f32) {
  // expected-error @+1 {{tmp to have at least 9 rows on A2/A3, got 8}}
  pto.tprelu ins(%a, %a, %t : !f32, !f32, !mask) outs(%d : !f32)
  return
}
