// RUN: ROUNDTRIP

!src = !pto.tile_buf<vec, 8x32xf32>
!scale = !pto.tile_buf<vec, 8x1xf32, blayout=col_major>
!dst = !pto.tile_buf<vec, 8x32xi8>
!zero = !pto.tile_buf<vec, 8x1xf32, blayout=col_major>
!udst = !pto.tile_buf<vec, 8x32xui8>
!tmp = !pto.tile_buf<vec, 8x32xf32>
// CHECK-LABEL: @integers(
func.func @integers(%src: !src, %scale: !scale, %dst: !dst, %zero: !zero, %udst: !udst, %tmp: !tmp) {
  // CHECK: pto.tquant ins(%arg0, %arg1 : {{.*}}) outs(%arg2, %arg5 : {{.*}}) {quant_type = #pto<quant_type INT8_SYM>}
  pto.tquant ins(%src, %scale : !src, !scale) outs(%dst, %tmp : !dst, !tmp) {quant_type = #pto<quant_type INT8_SYM>}
  // CHECK: pto.tquant ins(%arg0, %arg1, %arg3 : {{.*}}) outs(%arg4, %arg5 : {{.*}}) {quant_type = #pto<quant_type INT8_ASYM>}
  pto.tquant ins(%src, %scale, %zero : !src, !scale, !zero) outs(%udst, %tmp : !udst, !tmp) {quant_type = #pto<quant_type INT8_ASYM>}
  // CHECK: pto.tdequant ins(%arg2, %arg1, %arg3 : {{.*}}) outs(%arg0 : {{.*}})
  pto.tdequant ins(%dst, %scale, %zero : !dst, !scale, !zero) outs(%src : !src)
  return
}

// -----

!src = !pto.tile_buf<vec, 8x32xf32>
!dst = !pto.tile_buf<vec, 8x32xi8>
!exps = !pto.tile_buf<vec, 1x32xui8, valid=1x8>
!tops = !pto.tile_buf<vec, 1x8xf32>
!scales = !pto.tile_buf<vec, 1x64xf32, valid=1x8>
// CHECK-LABEL: @along_rows(
module attributes {pto.target_arch = "a5"} {
  func.func @along_rows(%src: !src, %dst: !dst, %exps: !exps, %tops: !tops, %scales: !scales) {
    // CHECK: pto.tquant.mx ins(%arg0 : {{.*}}) outs(%arg1, %arg2, %arg3, %arg4 : {{.*}}) {grpAxis = #pto<mx_group_axis axis1>, interleave = false, quantScaleAlg = #pto<quant_scale_alg nv>, quant_type = #pto<quant_type MXFP8>}
    pto.tquant.mx ins(%src : !src) outs(%dst, %exps, %tops, %scales : !dst, !exps, !tops, !scales) {grpAxis = #pto<mx_group_axis axis1>, interleave = false, quantScaleAlg = #pto<quant_scale_alg nv>, quant_type = #pto<quant_type MXFP8>}
    return
  }
}

// -----

!src = !pto.tile_buf<vec, 64x64xbf16>
!dst = !pto.tile_buf<vec, 64x32x!pto.f4E2M1x2>
!exps = !pto.tile_buf<vec, 1x128xui8>
!tops = !pto.tile_buf<vec, 2x64xbf16>
!scales = !pto.tile_buf<vec, 2x64xbf16>
// CHECK-LABEL: @down_columns(
module attributes {pto.target_arch = "a5"} {
  func.func @down_columns(%src: !src, %dst: !dst, %exps: !exps, %tops: !tops, %scales: !scales) {
    // CHECK: pto.tquant.mx ins(%arg0 : {{.*}}) outs(%arg1, %arg2, %arg3, %arg4 : {{.*}}) {grpAxis = #pto<mx_group_axis axis0>, interleave = true, quantScaleAlg = #pto<quant_scale_alg ocp>, quant_type = #pto<quant_type MXFP4_E2M1>}
    pto.tquant.mx ins(%src : !src) outs(%dst, %exps, %tops, %scales : !dst, !exps, !tops, !scales) {grpAxis = #pto<mx_group_axis axis0>, interleave = true, quantScaleAlg = #pto<quant_scale_alg ocp>, quant_type = #pto<quant_type MXFP4_E2M1>}
    return
  }
}
