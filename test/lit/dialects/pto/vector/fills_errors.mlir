// RUN: DIAGNOSTICS

!flipped = !pto.tile_buf<vec, 8x16xf32, blayout=col_major>
func.func @f(%s_f32: f32, %d: !flipped) {
  // expected-error @+1 {{expects dst to be row_major}}
  pto.texpands ins(%s_f32 : f32) outs(%d : !flipped)
  return
}

// -----

!part = !pto.tile_buf<vec, 8x16xf32, valid=4x16>
!f32 = !pto.tile_buf<vec, 8x16xf32>
func.func @f(%a: !part, %d: !f32) {
  // expected-error @+1 {{dst to name the value to fill with, got pad=0}}
  pto.tfillpad ins(%a : !part) outs(%d : !f32)
  return
}

// -----

!wide = !pto.tile_buf<vec, 8x32xf32>
!padded = !pto.tile_buf<vec, 8x16xf32, pad=1>
func.func @f(%a: !wide, %d: !padded) {
  // expected-error @+1 {{dst to be at least 8x32, got 8x16}}
  pto.tfillpad ins(%a : !wide) outs(%d : !padded)
  return
}

// -----

!f16 = !pto.tile_buf<vec, 8x16xf16>
!padded = !pto.tile_buf<vec, 8x16xf32, pad=1>
func.func @f(%a: !f16, %d: !padded) {
  // expected-error @+1 {{one element size, of 1, 2 or 4 bytes, got 2 and 4}}
  pto.tfillpad ins(%a : !f16) outs(%d : !padded)
  return
}

// -----

!f32 = !pto.tile_buf<vec, 8x16xf32>
!padded = !pto.tile_buf<vec, 8x16xf32, pad=1>
func.func @f(%a: !f32, %d: !padded) {
  // expected-error @+1 {{takes padValue only for tiles in mat}}
  pto.tfillpad ins(%a : !f32) outs(%d : !padded) {padValue = #pto.pad_value<zero>}
  return
}

// -----

!mat = !pto.tile_buf<mat, 16x16xf16, valid=8x8, blayout=col_major, slayout=row_major, pad=1>
func.func @f(%a: !mat) {
  // expected-error @+1 {{padValue to be zero, the pad of dst, got max}}
  pto.tfillpad ins(%a : !mat) outs(%a : !mat) {padValue = #pto.pad_value<max>}
  return
}

// -----

!f32 = !pto.tile_buf<vec, 8x16xf32>
!padded = !pto.tile_buf<vec, 8x16xf32, pad=1>
func.func @f(%a: !f32, %d: !padded) {
  // expected-error @+1 {{does not accept 'mode'}}
  pto.tfillpad ins(%a : !f32) outs(%d : !padded) {mode = 1 : i32}
  return
}

// -----

!row_i32 = !pto.tile_buf<vec, 1x16xi32>
func.func @f(%s_i16: i16, %d: !row_i32) {
  // expected-error @+1 {{same element type, got i16 and i32}}
  pto.tci ins(%s_i16 : i16) outs(%d : !row_i32)
  return
}

// -----

!row = !pto.tile_buf<vec, 1x16xf32>
!row_i32 = !pto.tile_buf<vec, 1x16xi32>
func.func @f(%s_i32: i32, %t: !row, %d: !row_i32) {
  // expected-error @+1 {{tmp to hold at least 768 bytes on A2/A3, got 64}}
  pto.tci ins(%s_i32, %t : i32, !row) outs(%d : !row_i32)
  return
}

// -----

!f32 = !pto.tile_buf<vec, 8x16xf32>
func.func @f(%s_i32: i32, %d: !f32) {
  // expected-error @+1 {{upperOrLower to be 0 or 1, got 2}}
  pto.ttri ins(%s_i32 {upperOrLower = 2 : i32} : i32) outs(%d : !f32)
  return
}

// -----

!i32 = !pto.tile_buf<vec, 8x16xi32>
func.func @f(%s_i32: i32, %d: !i32) {
  // expected-error @+1 {{needs A5}}
  pto.trandom ins(%s_i32, %s_i32, %s_i32, %s_i32, %s_i32, %s_i32 : i32, i32, i32, i32, i32, i32) outs(%d : !i32)
  return
}

// -----

!i32 = !pto.tile_buf<vec, 8x16xi32>
module attributes {pto.target_arch = "a5"} {
  func.func @f(%s_i32: i32, %d: !i32) {
    // expected-error @+1 {{rounds to be 7 or 10, got 8}}
    pto.trandom ins(%s_i32, %s_i32, %s_i32, %s_i32, %s_i32, %s_i32 {rounds = 8 : i32} : i32, i32, i32, i32, i32, i32) outs(%d : !i32)
    return
  }
}
