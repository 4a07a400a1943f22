// RUN: DIAGNOSTICS

!a = !pto.tile_buf<mat, 16x32xf16, blayout=col_major, slayout=row_major>
!b = !pto.tile_buf<right, 32x16xf16, slayout=col_major>
!c = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
func.func @spaces(%a: !a, %b: !b, %c: !c) {
  // expected-error @+1 {{lhs to be in left, got mat}}
  pto.tmatmul ins(%a, %b : !a, !b) outs(%c : !c)
  return
}

// -----

!a = !pto.tile_buf<left, 16x32xf16, slayout=row_major>
!b = !pto.tile_buf<right, 16x16xf16, slayout=col_major>
!c = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
func.func @shapes(%a: !a, %b: !b, %c: !c) {
  // expected-error @+1 {{got 16x32, 16x16, 16x16}}
  pto.tmatmul ins(%a, %b : !a, !b) outs(%c : !c)
  return
}

// -----

!a = !pto.tile_buf<left, 16x32xf16, slayout=row_major>
!b = !pto.tile_buf<right, 32x16xbf16, slayout=col_major>
!c = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
func.func @mixed_factors(%a: !a, %b: !b, %c: !c) {
  // expected-error @+1 {{got f16 and bf16}}
  pto.tmatmul ins(%a, %b : !a, !b) outs(%c : !c)
  return
}

// -----

!a = !pto.tile_buf<left, 16x32xf16, slayout=row_major>
!b = !pto.tile_buf<right, 32x16xf16, slayout=col_major>
!c = !pto.tile_buf<acc, 16x16xi32, blayout=col_major, slayout=row_major, fractal=1024>
func.func @accumulator_type(%a: !a, %b: !b, %c: !c) {
  // expected-error @+1 {{dst to be f32 on A2/A3, got i32}}
  pto.tmatmul ins(%a, %b : !a, !b) outs(%c : !c)
  return
}

// -----

!a = !pto.tile_buf<left, 16x4096xf16, slayout=row_major>
!b = !pto.tile_buf<right, 4096x16xf16, slayout=col_major>
!c = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
func.func @long_k(%a: !a, %b: !b, %c: !c) {
  // expected-error @+1 {{at most 4095, got 4096}}
  pto.tmatmul ins(%a, %b : !a, !b) outs(%c : !c)
  return
}

// -----

!a = !pto.tile_buf<left, 16x32xf16, blayout=col_major, slayout=row_major>
!b = !pto.tile_buf<right, 32x16xf16, slayout=row_major>
!c = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
module attributes {pto.target_arch = "a5"} {
  func.func @a5_layouts(%a: !a, %b: !b, %c: !c) {
    // expected-error @+1 {{rhs to be laid out ZN}}
    pto.tmatmul ins(%a, %b : !a, !b) outs(%c : !c)
    return
  }
}

// -----

!a = !pto.tile_buf<left, 16x32xf16, slayout=row_major>
!b = !pto.tile_buf<right, 32x16xf16, slayout=col_major>
!c = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
func.func @tall_gemv(%a: !a, %b: !b, %c: !c) {
  // expected-error @+1 {{one valid row, got 16}}
  pto.tgemv ins(%a, %b : !a, !b) outs(%c : !c)
  return
}

// -----

!a = !pto.tile_buf<left, 16x32xf16, slayout=row_major>
!b = !pto.tile_buf<right, 32x16xf16, slayout=col_major>
!c = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
!bias = !pto.tile_buf<bias, 1x16xf16>
func.func @bias_type(%a: !a, %b: !b, %c: !c, %bias: !bias) {
  // expected-error @+1 {{same element type, got f16 and f32}}
  pto.tmatmul.bias ins(%a, %b, %bias : !a, !b, !bias) outs(%c : !c)
  return
}

// -----

!a = !pto.tile_buf<left, 16x32xf16, slayout=row_major>
!b = !pto.tile_buf<right, 32x16xf16, slayout=col_major>
!c = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
func.func @result(%a: !a, %b: !b, %c: !c) {
  // expected-error @+1 {{expects no result}}
  %r = pto.tmatmul ins(%a, %b : !a, !b) outs(%c : !c) -> !c
  return
}

// -----

!a = !pto.tile_buf<left, 1x64xf8E4M3FN, blayout=col_major, slayout=row_major>
!sa = !pto.tile_buf<scaling, 1x2x!pto.f8E8M0, slayout=row_major, fractal=32>
!b = !pto.tile_buf<right, 64x32xf8E5M2, slayout=col_major>
!sb = !pto.tile_buf<scaling, 2x32x!pto.f8E8M0, blayout=col_major, slayout=col_major, fractal=32>
!c = !pto.tile_buf<acc, 1x32xf32, blayout=col_major, slayout=row_major, fractal=1024>
func.func @mx_needs_a5(%a: !a, %sa: !sa, %b: !b, %sb: !sb, %c: !c) {
  // expected-error @+1 {{needs A5}}
  pto.tmatmul.mx ins(%a, %sa, %b, %sb : !a, !sa, !b, !sb) outs(%c : !c)
  return
}

// -----

!a = !pto.tile_buf<left, 1x64xf8E4M3FN, blayout=col_major, slayout=row_major>
!sa = !pto.tile_buf<scaling, 1x2x!pto.f8E8M0, slayout=row_major, fractal=32>
!b = !pto.tile_buf<right, 64x32x!pto.f4E2M1x2, slayout=col_major>
!sb = !pto.tile_buf<scaling, 2x32x!pto.f8E8M0, blayout=col_major, slayout=col_major, fractal=32>
!c = !pto.tile_buf<acc, 1x32xf32, blayout=col_major, slayout=row_major, fractal=1024>
module attributes {pto.target_arch = "a5"} {
  func.func @fp8_with_fp4(%a: !a, %sa: !sa, %b: !b, %sb: !sb, %c: !c) {
    // expected-error @+1 {{got f8E4M3FN and !pto.f4E2M1x2}}
    pto.tmatmul.mx ins(%a, %sa, %b, %sb : !a, !sa, !b, !sb) outs(%c : !c)
    return
  }
}

// -----

!a = !pto.tile_buf<left, 1x64xf8E4M3FN, blayout=col_major, slayout=row_major>
!sa = !pto.tile_buf<scaling, 1x4x!pto.f8E8M0, slayout=row_major, fractal=32>
!b = !pto.tile_buf<right, 64x32xf8E5M2, slayout=col_major>
!sb = !pto.tile_buf<scaling, 2x32x!pto.f8E8M0, blayout=col_major, slayout=col_major, fractal=32>
!c = !pto.tile_buf<acc, 1x32xf32, blayout=col_major, slayout=row_major, fractal=1024>
module attributes {pto.target_arch = "a5"} {
  func.func @scale_count(%a: !a, %sa: !sa, %b: !b, %sb: !sb, %c: !c) {
    // expected-error @+1 {{a_scale to be 1x2}}
    pto.tmatmul.mx ins(%a, %sa, %b, %sb : !a, !sa, !b, !sb) outs(%c : !c)
    return
  }
}

// -----

!a = !pto.tile_buf<mat, 1x64xf8E4M3FN>
!sa = !pto.tile_buf<scaling, 1x2x!pto.f8E8M0, slayout=row_major, fractal=32>
module attributes {pto.target_arch = "a5"} {
  func.func @scales_of_mat(%a: !a, %sa: !sa) {
    // expected-error @+1 {{left or right, got mat}}
    pto.tget_scale_addr ins(%a : !a) outs(%sa : !sa)
    return
  }
}
