// RUN: DIAGNOSTICS

!f32 = !pto.tile_buf<vec, 8x16xf32>
func.func @f(%a: !f32) {
  // expected-error @+1 {{got f32}}
  pto.tor ins(%a, %a : !f32, !f32) outs(%a : !f32)
  return
}

// -----

!i16 = !pto.tile_buf<vec, 8x16xi16>
func.func @f(%a: !i16, %s_i16: i16) {
  // expected-error @+1 {{src and dst to use different memory}}
  pto.tands ins(%a, %s_i16 : !i16, i16) outs(%a : !i16)
  return
}

// -----

!i16 = !pto.tile_buf<vec, 8x16xi16>
!i32 = !pto.tile_buf<vec, 8x16xi32>
func.func @f(%a: !i16, %t: !i32, %d: !i16) {
  // expected-error @+1 {{tmp and dst to have the same element type, got i32 and i16}}
  pto.txor ins(%a, %a, %t : !i16, !i16, !i32) outs(%d : !i16)
  return
}

// -----

!i16 = !pto.tile_buf<vec, 8x16xi16>
func.func @f(%a: !i16, %s_f32: f32, %d: !i16) {
  // expected-error @+1 {{scalar to be an integer or index, got f32}}
  pto.tshls ins(%a, %s_f32 : !i16, f32) outs(%d : !i16)
  return
}
