// RUN: DIAGNOSTICS

!f32 = !pto.tile_buf<vec, 8x16xf32>
func.func @f(%a: !f32, %d: !f32) {
  // expected-error @+1 {{expects dst to have 1 valid column, got 16}}
  pto.trowsum ins(%a : !f32) outs(%d : !f32)
  return
}

// -----

!f32 = !pto.tile_buf<vec, 8x16xf32>
!flipped = !pto.tile_buf<vec, 8x16xf32, blayout=col_major>
func.func @f(%a: !f32, %d: !flipped) {
  // expected-error @+1 {{a col_major dst to have 1 column, got 16}}
  pto.trowsum ins(%a : !f32) outs(%d : !flipped)
  return
}

// -----

!part = !pto.tile_buf<vec, 8x16xf32, valid=4x16>
!column = !pto.tile_buf<vec, 8x1xf32, blayout=col_major>
func.func @f(%a: !part, %d: !column) {
  // expected-error @+1 {{as many valid rows, got 4 and 8}}
  pto.trowmax ins(%a : !part) outs(%d : !column)
  return
}

// -----

!idle = !pto.tile_buf<vec, 8x16xf32, valid=0x0>
!column = !pto.tile_buf<vec, 8x1xf32, blayout=col_major>
func.func @f(%a: !idle, %d: !column) {
  // expected-error @+1 {{expects src to have a valid element, got valid=0x0}}
  pto.trowmin ins(%a : !idle) outs(%d : !column)
  return
}

// -----

!narrow = !pto.tile_buf<vec, 8x16xf32, valid=8x4>
!row = !pto.tile_buf<vec, 1x16xf32>
func.func @f(%a: !narrow, %d: !row) {
  // expected-error @+1 {{as many valid columns, got 4 and 16}}
  pto.tcolmax ins(%a : !narrow) outs(%d : !row)
  return
}

// -----

!f32 = !pto.tile_buf<vec, 8x16xf32>
!block = !pto.tile_buf<vec, 8x8xf32>
!row = !pto.tile_buf<vec, 1x16xf32>
module attributes {pto.target_arch = "a5"} {
  func.func @f(%a: !f32, %t: !block, %d: !row) {
    // expected-error @+1 {{tmp to have at least 16 columns}}
    pto.tcolsum ins(%a, %t {isBinary = true} : !f32, !block) outs(%d : !row)
    return
  }
}

// -----

!f32 = !pto.tile_buf<vec, 8x16xf32>
!column = !pto.tile_buf<vec, 8x1xf32, blayout=col_major>
func.func @f(%a: !f32, %d: !column) {
  // expected-error @+1 {{element type of dst to be i32 or ui32 on A2/A3, got f32}}
  pto.trowargmax ins(%a : !f32) outs(%d : !column)
  return
}

// -----

!long = !pto.tile_buf<vec, 8x128xf32>
!block = !pto.tile_buf<vec, 8x8xf32>
!places = !pto.tile_buf<vec, 8x1xi32, blayout=col_major>
func.func @f(%a: !long, %t: !block, %d: !places) {
  // expected-error @+1 {{tmp to have at least 16 valid columns for 128 valid columns of src, got 8}}
  pto.trowargmax ins(%a, %t : !long, !block) outs(%d : !places)
  return
}

// -----

!long = !pto.tile_buf<vec, 8x128xf32>
!small = !pto.tile_buf<vec, 1x8xf32>
!long_i32 = !pto.tile_buf<vec, 1x128xi32>
func.func @f(%a: !long, %t: !small, %d: !long_i32) {
  // expected-error @+1 {{tmp to have at least 16 valid columns for 128 valid columns of src, got 8}}
  pto.tcolargmin ins(%a, %t : !long, !small) outs(%d : !long_i32)
  return
}

// -----

!f32 = !pto.tile_buf<vec, 8x16xf32>
!column = !pto.tile_buf<vec, 8x1xf32, blayout=col_major>
!f16 = !pto.tile_buf<vec, 8x16xf16>
func.func @f(%a: !f32, %t: !f16, %d: !column) {
  // expected-error @+1 {{src and tmp to have the same element type, got f32 and f16}}
  pto.trowmax ins(%a, %t : !f32, !f16) outs(%d : !column)
  return
}
