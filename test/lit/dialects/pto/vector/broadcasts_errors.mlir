// RUN: DIAGNOSTICS

!column = !pto.tile_buf<vec, 8x1xf32, blayout=col_major>
!part = !pto.tile_buf<vec, 8x16xf32, valid=4x16>
func.func @f(%a: !column, %d: !part) {
  // expected-error @+1 {{as many valid rows, got 8 and 4}}
  pto.trowexpand ins(%a : !column) outs(%d : !part)
  return
}

// -----

!small = !pto.tile_buf<vec, 1x8xf32>
!f32 = !pto.tile_buf<vec, 8x16xf32>
func.func @f(%a: !small, %d: !f32) {
  // expected-error @+1 {{as many valid columns, got 8 and 16}}
  pto.tcolexpand ins(%a : !small) outs(%d : !f32)
  return
}

// -----

!f32 = !pto.tile_buf<vec, 8x16xf32>
func.func @f(%a: !f32) {
  // expected-error @+1 {{src1 to be one col_major column or one row_major 32-byte block for each row}}
  pto.trowexpandadd ins(%a, %a : !f32, !f32) outs(%a : !f32)
  return
}

// -----

!f32 = !pto.tile_buf<vec, 8x16xf32>
!block = !pto.tile_buf<vec, 8x8xf32>
!work = !pto.tile_buf<vec, 1x256xf32>
func.func @f(%a: !f32, %b: !block, %t: !work) {
  // expected-error @+1 {{takes tmp on A2/A3 only with a col_major src1}}
  pto.trowexpandadd ins(%a, %b, %t : !f32, !block, !work) outs(%a : !f32)
  return
}

// -----

!f32 = !pto.tile_buf<vec, 8x16xf32>
!column = !pto.tile_buf<vec, 8x1xf32, blayout=col_major>
!small = !pto.tile_buf<vec, 1x8xf32>
func.func @f(%a: !f32, %b: !column, %t: !small) {
  // expected-error @+1 {{tmp to hold at least 256 bytes on A2/A3, got 32}}
  pto.trowexpandadd ins(%a, %b, %t : !f32, !column, !small) outs(%a : !f32)
  return
}

// -----

!i32 = !pto.tile_buf<vec, 8x16xi32>
!row_i32 = !pto.tile_buf<vec, 1x16xi32>
func.func @f(%a: !i32, %b: !row_i32) {
  // expected-error @+1 {{element type of dst to be f16 or f32 on A2/A3, got i32}}
  pto.tcolexpanddiv ins(%a, %b : !i32, !row_i32) outs(%a : !i32)
  return
}

// -----

!f32 = !pto.tile_buf<vec, 8x16xf32>
!column = !pto.tile_buf<vec, 8x1xf32, blayout=col_major>
!f16 = !pto.tile_buf<vec, 8x16xf16>
func.func @f(%a: !f32, %b: !column, %t: !f16) {
  // expected-error @+1 {{tmp and dst to have the same element type, got f16 and f32}}
  pto.trowexpandmax ins(%a, %b, %t : !f32, !column, !f16) outs(%a : !f32)
  return
}
