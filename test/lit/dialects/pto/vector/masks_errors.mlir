// RUN: DIAGNOSTICS

!i32 = !pto.tile_buf<vec, 8x16xi32>
!mask = !pto.tile_buf<vec, 8x32xui8>
func.func @f(%a: !i32, %m: !mask) {
  // expected-error @+1 {{cmpMode to be eq or ne for i32 on A2/A3, got lt}}
  pto.tcmp ins(%a, %a {cmpMode = #pto<cmp lt>} : !i32, !i32) outs(%m : !mask)
  return
}

// -----

!f32 = !pto.tile_buf<vec, 8x16xf32>
!i32 = !pto.tile_buf<vec, 8x16xi32>
func.func @f(%a: !f32, %m: !i32) {
  // expected-error @+1 {{element type of dst to be i8 or ui8 on A2/A3, got i32}}
  pto.tcmp ins(%a, %a : !f32, !f32) outs(%m : !i32)
  return
}

// -----

!part = !pto.tile_buf<vec, 8x16xf32, valid=4x16>
!mask = !pto.tile_buf<vec, 8x32xui8>
func.func @f(%a: !part, %s_f32: f32, %m: !mask) {
  // expected-error @+1 {{as many valid rows, got 4 and 8}}
  pto.tcmps ins(%a, %s_f32 : !part, f32) outs(%m : !mask)
  return
}

// -----

!mask = !pto.tile_buf<vec, 8x32xui8>
!f16 = !pto.tile_buf<vec, 8x16xf16>
!tiny = !pto.tile_buf<vec, 1x2xi32>
func.func @f(%m: !mask, %a: !f16, %t: !tiny) {
  // expected-error @+1 {{tmp to hold at least 16 bytes on A2/A3, got 8}}
  pto.tsel ins(%m, %a, %a, %t : !mask, !f16, !f16, !tiny) outs(%a : !f16)
  return
}
