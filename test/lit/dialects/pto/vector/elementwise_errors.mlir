// RUN: DIAGNOSTICS

!bf16 = !pto.tile_buf<vec, 8x16xbf16>
func.func @f(%a: !bf16) {
  // expected-error @+1 {{element type of dst to be i16, i32, f16 or f32 on A2/A3, got bf16}}
  pto.tadd ins(%a, %a : !bf16, !bf16) outs(%a : !bf16)
  return
}

// -----

!f32 = !pto.tile_buf<vec, 8x16xf32>
!f16 = !pto.tile_buf<vec, 8x16xf16>
func.func @f(%a: !f32, %b: !f16) {
  // expected-error @+1 {{src0 and src1 to have the same element type, got f32 and f16}}
  pto.tadd ins(%a, %b : !f32, !f16) outs(%a : !f32)
  return
}

// -----

!f32 = !pto.tile_buf<vec, 8x16xf32>
!part = !pto.tile_buf<vec, 8x16xf32, valid=4x16>
func.func @f(%a: !f32, %b: !part) {
  // expected-error @+1 {{same valid shape, got 8x16 and 4x16}}
  pto.tsub ins(%a, %b : !f32, !part) outs(%a : !f32)
  return
}

// -----

!flipped = !pto.tile_buf<vec, 8x16xf32, blayout=col_major>
func.func @f(%a: !flipped) {
  // expected-error @+1 {{expects src to be row_major, got col_major}}
  pto.texp ins(%a : !flipped) outs(%a : !flipped)
  return
}

// -----

!mat = !pto.tile_buf<mat, 16x16xf16, valid=8x8, blayout=col_major, slayout=row_major, pad=1>
func.func @f(%a: !mat) {
  // expected-error @+1 {{expects src to be in vec, got mat}}
  pto.tabs ins(%a : !mat) outs(%a : !mat)
  return
}

// -----

!beyond = !pto.tile_buf<vec, 8x16xf32, valid=9x16>
func.func @f(%a: !beyond) {
  // expected-error @+1 {{valid shape of src to fit in 8x16, got 9x16}}
  pto.tabs ins(%a : !beyond) outs(%a : !beyond)
  return
}

// -----

!part = !pto.tile_buf<vec, 8x16xf32, valid=4x16>
!f32 = !pto.tile_buf<vec, 8x16xf32>
module attributes {pto.target_arch = "a5"} {
  func.func @f(%a: !part, %s_f32: f32, %d: !f32) {
    // expected-error @+1 {{src0 to have at least 8 valid rows to cover dst, got 4}}
    pto.tmuls ins(%a, %s_f32 : !part, f32) outs(%d : !f32)
    return
  }
}

// -----

!f32 = !pto.tile_buf<vec, 8x16xf32>
func.func @f(%a: !f32) {
  // expected-error @+1 {{one tile and one scalar in ins, got 2 tiles}}
  pto.tdivs ins(%a, %a : !f32, !f32) outs(%a : !f32)
  return
}

// -----

!f32 = !pto.tile_buf<vec, 8x16xf32>
module attributes {pto.target_arch = "a5"} {
  func.func @f(%a: !f32, %d: !f32) {
    // expected-error @+1 {{expects tmp when precisionType is high_precision}}
    pto.trsqrt ins(%a : !f32) outs(%d : !f32) {precisionType = #pto<rsqrt_precision high_precision>}
    return
  }
}
