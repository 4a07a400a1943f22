// RUN: DIAGNOSTICS

!f32 = !pto.tile_buf<vec, 8x16xf32>
func.func @f(%a: !f32, %d: !f32) {
  // expected-error @+1 {{dst to have room for 32 columns, got 16}}
  pto.tconcat ins(%a, %a : !f32, !f32) outs(%d : !f32)
  return
}

// -----

!f32 = !pto.tile_buf<vec, 8x16xf32>
!part = !pto.tile_buf<vec, 8x16xf32, valid=4x16>
!wide = !pto.tile_buf<vec, 8x32xf32>
func.func @f(%a: !f32, %b: !part, %d: !wide) {
  // expected-error @+1 {{as many valid rows, got 8 and 4}}
  pto.tconcat ins(%a, %b : !f32, !part) outs(%d : !wide)
  return
}

// -----

!f32 = !pto.tile_buf<vec, 8x16xf32>
!wide = !pto.tile_buf<vec, 8x32xf32>
func.func @f(%a: !f32, %d: !wide) {
  // expected-error @+1 {{element type of src0_idx}}
  pto.tconcatidx ins(%a, %a, %a, %a : !f32, !f32, !f32, !f32) outs(%d : !wide)
  return
}

// -----

!square = !pto.tile_buf<vec, 16x16xf32>
!small = !pto.tile_buf<vec, 1x8xf32>
func.func @f(%a: !square, %t: !small, %d: !square) {
  // expected-error @+1 {{tmp to hold at least 1024 bytes on A2/A3, got 32}}
  pto.ttrans ins(%a, %t : !square, !small) outs(%d : !square)
  return
}

// -----

!f32 = !pto.tile_buf<vec, 8x16xf32>
func.func @f(%s_index: index, %s_f16: f16, %a: !f32) {
  // expected-error @+1 {{same element type, got f32 and f16}}
  pto.tsetval ins(%s_index, %s_f16 : index, f16) outs(%a : !f32)
  return
}

// -----

!f32 = !pto.tile_buf<vec, 16x16xf32>
!i32 = !pto.tile_buf<vec, 16x16xi32>
func.func @f(%a: !f32, %t: !i32, %d: !f32) {
  // expected-error @+1 {{src and tmp to have the same element type, got f32 and i32}}
  pto.ttrans ins(%a, %t : !f32, !i32) outs(%d : !f32)
  return
}

// -----

!f32 = !pto.tile_buf<vec, 8x16xf32>
!lengths = !pto.tile_buf<vec, 8x1xi32, blayout=col_major>
func.func @f(%a: !f32, %i: !lengths, %d: !f32) {
  // expected-error @+1 {{src0_idx to be row_major}}
  pto.tconcatidx ins(%a, %a, %i, %i : !f32, !f32, !lengths, !lengths) outs(%d : !f32)
  return
}
