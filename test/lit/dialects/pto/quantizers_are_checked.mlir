// RUN: DIAGNOSTICS

!src = !pto.tile_buf<vec, 8x32xf32>
!scale = !pto.tile_buf<vec, 8x1xf32, blayout=col_major>
!dst = !pto.tile_buf<vec, 8x32xi8>
func.func @missing_offset(%src: !src, %scale: !scale, %dst: !dst) {
  // expected-error @+1 {{an offset operand for INT8_ASYM}}
  pto.tquant ins(%src, %scale : !src, !scale) outs(%dst : !dst) {quant_type = #pto<quant_type INT8_ASYM>}
  return
}

// -----

!src = !pto.tile_buf<vec, 8x32xf32>
!scale = !pto.tile_buf<vec, 8x8xf32>
!dst = !pto.tile_buf<vec, 8x32xi8>
func.func @row_scales(%src: !src, %scale: !scale, %dst: !dst) {
  // expected-error @+1 {{fp to be laid out DN}}
  pto.tquant ins(%src, %scale : !src, !scale) outs(%dst : !dst) {quant_type = #pto<quant_type INT8_SYM>}
  return
}

// -----

!src = !pto.tile_buf<vec, 8x32xf32>
!scale = !pto.tile_buf<vec, 8x1xf32, blayout=col_major>
!dst = !pto.tile_buf<vec, 8x32xi8>
!tmp = !pto.tile_buf<vec, 8x8xf32>
func.func @small_scratch(%src: !src, %scale: !scale, %dst: !dst, %tmp: !tmp) {
  // expected-error @+1 {{shape of src on A2/A3, 8x32, got 8x8}}
  pto.tquant ins(%src, %scale : !src, !scale) outs(%dst, %tmp : !dst, !tmp) {quant_type = #pto<quant_type INT8_SYM>}
  return
}

// -----

!src = !pto.tile_buf<vec, 8x32xf32>
!scale = !pto.tile_buf<vec, 4x8xf32>
!dst = !pto.tile_buf<vec, 8x32xi8>
func.func @too_few_scales(%src: !src, %scale: !scale, %dst: !dst) {
  // expected-error @+1 {{each of the 8 valid rows of dst, got 4x8}}
  pto.tdequant ins(%dst, %scale, %scale : !dst, !scale, !scale) outs(%src : !src)
  return
}

// -----

!src = !pto.tile_buf<vec, 8x32xf32>
!dst = !pto.tile_buf<vec, 8x32xi8>
!exps = !pto.tile_buf<vec, 1x32xui8, valid=1x8>
!tops = !pto.tile_buf<vec, 1x8xf32>
!scales = !pto.tile_buf<vec, 1x64xf32, valid=1x8>
func.func @mx_needs_a5(%src: !src, %dst: !dst, %exps: !exps, %tops: !tops, %scales: !scales) {
  // expected-error @+1 {{needs A5}}
  pto.tquant.mx ins(%src : !src) outs(%dst, %exps, %tops, %scales : !dst, !exps, !tops, !scales) {grpAxis = #pto<mx_group_axis axis1>, interleave = false, quantScaleAlg = #pto<quant_scale_alg ocp>, quant_type = #pto<quant_type MXFP8>}
  return
}

// -----

!src = !pto.tile_buf<vec, 8x32xf32, valid=8x16>
!dst = !pto.tile_buf<vec, 8x32xi8>
!exps = !pto.tile_buf<vec, 1x32xui8, valid=1x8>
!tops = !pto.tile_buf<vec, 1x8xf32>
!scales = !pto.tile_buf<vec, 1x64xf32, valid=1x8>
module attributes {pto.target_arch = "a5"} {
  func.func @partial_group(%src: !src, %dst: !dst, %exps: !exps, %tops: !tops, %scales: !scales) {
    // expected-error @+1 {{multiple of 32, got 8x16}}
    pto.tquant.mx ins(%src : !src) outs(%dst, %exps, %tops, %scales : !dst, !exps, !tops, !scales) {grpAxis = #pto<mx_group_axis axis1>, interleave = false, quantScaleAlg = #pto<quant_scale_alg ocp>, quant_type = #pto<quant_type MXFP8>}
    return
  }
}

// -----

!src = !pto.tile_buf<vec, 8x32xf32>
!dst = !pto.tile_buf<vec, 8x32xi8>
!exps = !pto.tile_buf<vec, 1x32xui8, valid=1x8>
!tops = !pto.tile_buf<vec, 1x8xf32>
!scales = !pto.tile_buf<vec, 1x64xf32, valid=1x8>
module attributes {pto.target_arch = "a5"} {
  func.func @interleaved_rows(%src: !src, %dst: !dst, %exps: !exps, %tops: !tops, %scales: !scales) {
    // expected-error @+1 {{interleave only with grpAxis axis0}}
    pto.tquant.mx ins(%src : !src) outs(%dst, %exps, %tops, %scales : !dst, !exps, !tops, !scales) {grpAxis = #pto<mx_group_axis axis1>, interleave = true, quantScaleAlg = #pto<quant_scale_alg ocp>, quant_type = #pto<quant_type MXFP8>}
    return
  }
}

// -----

!src = !pto.tile_buf<vec, 8x32xf32>
!dst = !pto.tile_buf<vec, 8x32xi8>
!exps = !pto.tile_buf<vec, 1x32xui8, valid=1x8>
!tops = !pto.tile_buf<vec, 1x8xf32>
!scales = !pto.tile_buf<vec, 1x8xf32>
module attributes {pto.target_arch = "a5"} {
  func.func @short_scaling(%src: !src, %dst: !dst, %exps: !exps, %tops: !tops, %scales: !scales) {
    // expected-error @+1 {{scaling to span at least the 256 bytes}}
    pto.tquant.mx ins(%src : !src) outs(%dst, %exps, %tops, %scales : !dst, !exps, !tops, !scales) {grpAxis = #pto<mx_group_axis axis1>, interleave = false, quantScaleAlg = #pto<quant_scale_alg ocp>, quant_type = #pto<quant_type MXFP8>}
    return
  }
}

// -----

!src = !pto.tile_buf<vec, 8x32xf32>
!dst = !pto.tile_buf<vec, 8x64xi8, valid=8x32>
!exps = !pto.tile_buf<vec, 1x32xui8, valid=1x8>
!tops = !pto.tile_buf<vec, 1x8xf32>
!scales = !pto.tile_buf<vec, 1x64xf32, valid=1x8>
module attributes {pto.target_arch = "a5"} {
  func.func @wider_destination(%src: !src, %dst: !dst, %exps: !exps, %tops: !tops, %scales: !scales) {
    // expected-error @+1 {{dst to have 32 columns}}
    pto.tquant.mx ins(%src : !src) outs(%dst, %exps, %tops, %scales : !dst, !exps, !tops, !scales) {grpAxis = #pto<mx_group_axis axis1>, interleave = false, quantScaleAlg = #pto<quant_scale_alg ocp>, quant_type = #pto<quant_type MXFP8>}
    return
  }
}

// -----

!src = !pto.tile_buf<vec, 8x32xf32>
!dst = !pto.tile_buf<vec, 8x32xi8>
!exps = !pto.tile_buf<vec, 1x32xui8, valid=1x8>
!tops = !pto.tile_buf<vec, 1x8xf32>
!scales = !pto.tile_buf<vec, 1x64xf32, valid=1x8>
module attributes {pto.target_arch = "a5"} {
  func.func @fp4_from_f32(%src: !src, %dst: !dst, %exps: !exps, %tops: !tops, %scales: !scales) {
    // expected-error @+1 {{f16 or bf16 on A5, got f32}}
    pto.tquant.mx ins(%src : !src) outs(%dst, %exps, %tops, %scales : !dst, !exps, !tops, !scales) {grpAxis = #pto<mx_group_axis axis1>, interleave = false, quantScaleAlg = #pto<quant_scale_alg ocp>, quant_type = #pto<quant_type MXFP4_E2M1>}
    return
  }
}

// -----

!src = !pto.tile_buf<vec, 64x64xbf16>
!dst = !pto.tile_buf<vec, 64x32x!pto.f4E2M1x2>
!exps = !pto.tile_buf<vec, 1x128xui8>
!tops = !pto.tile_buf<vec, 2x64xbf16>
!scales = !pto.tile_buf<vec, 2x64xbf16>
module attributes {pto.target_arch = "a5"} {
  func.func @plain_exponents(%src: !src, %dst: !dst, %exps: !exps, %tops: !tops, %scales: !scales) {
    // expected-error @+1 {{exp to have the valid shape 2x64, got 1x128}}
    pto.tquant.mx ins(%src : !src) outs(%dst, %exps, %tops, %scales : !dst, !exps, !tops, !scales) {grpAxis = #pto<mx_group_axis axis0>, interleave = false, quantScaleAlg = #pto<quant_scale_alg ocp>, quant_type = #pto<quant_type MXFP4_E2M1>}
    return
  }
}

// -----

!src = !pto.tile_buf<vec, 64x33xbf16, valid=64x32>
!dst = !pto.tile_buf<vec, 64x17x!pto.f4E2M1x2, valid=64x16>
!exps = !pto.tile_buf<vec, 2x33xui8, valid=2x32>
!tops = !pto.tile_buf<vec, 2x33xbf16, valid=2x32>
module attributes {pto.target_arch = "a5"} {
  func.func @half_a_pair(%src: !src, %dst: !dst, %exps: !exps, %tops: !tops, %scales: !tops) {
    // expected-error @+1 {{src to have an even number of columns for MXFP4, got 33}}
    pto.tquant.mx ins(%src : !src) outs(%dst, %exps, %tops, %scales : !dst, !exps, !tops, !tops) {grpAxis = #pto<mx_group_axis axis0>, quant_type = #pto<quant_type MXFP4_E2M1>}
    return
  }
}

// -----

!src = !pto.tile_buf<vec, 160x32xbf16, valid=128x32>
!dst = !pto.tile_buf<vec, 128x32xi8>
!exps = !pto.tile_buf<vec, 2x64xui8>
!tops = !pto.tile_buf<vec, 4x32xbf16>
module attributes {pto.target_arch = "a5"} {
  func.func @unpaired_group(%src: !src, %dst: !dst, %exps: !exps, %tops: !tops, %scales: !tops) {
    // expected-error @+1 {{src to have a multiple of 64 rows to interleave, got 160}}
    pto.tquant.mx ins(%src : !src) outs(%dst, %exps, %tops, %scales : !dst, !exps, !tops, !tops) {grpAxis = #pto<mx_group_axis axis0>, interleave = true, quant_type = #pto<quant_type MXFP8>}
    return
  }
}
