// RUN: ptopy-opt %s --split-input-file -t cpp | filecheck %s

!a = !pto.tile_buf<left, 1x32xi8, slayout=row_major>
!b = !pto.tile_buf<right, 32x16xi8, slayout=col_major>
!c = !pto.tile_buf<acc, 1x16xi32, blayout=col_major, slayout=row_major, fractal=1024>
!bias = !pto.tile_buf<bias, 1x16xi32>
// CHECK-LABEL: void plain(
func.func @plain(%a: !a, %b: !b, %c: !c, %bias: !bias) {
  // CHECK: TMATMUL(c, a, b);
  pto.tmatmul ins(%a, %b : !a, !b) outs(%c : !c)
  // CHECK: TMATMUL_ACC<pto::AccPhase::Partial>(c, c, a, b);
  pto.tmatmul.acc ins(%c, %a, %b : !c, !a, !b) outs(%c : !c) {accPhase = #pto<acc_phase partial>}
  // CHECK: TMATMUL_BIAS(c, a, b, bias);
  pto.tmatmul.bias ins(%a, %b, %bias : !a, !b, !bias) outs(%c : !c)
  // CHECK: TGEMV(c, a, b);
  pto.tgemv ins(%a, %b : !a, !b) outs(%c : !c)
  // CHECK: TGEMV_ACC<pto::AccPhase::Partial>(c, c, a, b);
  pto.tgemv.acc ins(%c, %a, %b : !c, !a, !b) outs(%c : !c) {accPhase = #pto<acc_phase partial>}
  // CHECK: TGEMV_BIAS(c, a, b, bias);
  pto.tgemv.bias ins(%a, %b, %bias : !a, !b, !bias) outs(%c : !c)
  return
}

// -----

!a = !pto.tile_buf<left, 1x64xf8E4M3FN, blayout=col_major, slayout=row_major>
!sa = !pto.tile_buf<scaling, 1x2x!pto.f8E8M0, slayout=row_major, fractal=32>
!b = !pto.tile_buf<right, 64x32xf8E5M2, slayout=col_major>
!sb = !pto.tile_buf<scaling, 2x32x!pto.f8E8M0, blayout=col_major, slayout=col_major, fractal=32>
!c = !pto.tile_buf<acc, 1x32xf32, blayout=col_major, slayout=row_major, fractal=1024>
!bias = !pto.tile_buf<bias, 1x32xf32>
// CHECK-LABEL: void scaled(
module attributes {pto.target_arch = "a5"} {
  func.func @scaled(%a: !a, %sa: !sa, %b: !b, %sb: !sb, %c: !c, %bias: !bias) {
    // CHECK: TASSIGN(sa, GetScaleAddr(a.data()));
    pto.tget_scale_addr ins(%a : !a) outs(%sa : !sa)
    // CHECK: TMATMUL_MX(c, a, sa, b, sb);
    pto.tmatmul.mx ins(%a, %sa, %b, %sb : !a, !sa, !b, !sb) outs(%c : !c)
    // CHECK: TMATMUL_MX<pto::AccPhase::Partial>(c, c, a, sa, b, sb);
    pto.tmatmul.mx.acc ins(%c, %a, %sa, %b, %sb : !c, !a, !sa, !b, !sb) outs(%c : !c) {accPhase = #pto<acc_phase partial>}
    // CHECK: TMATMUL_MX(c, a, sa, b, sb, bias);
    pto.tmatmul.mx.bias ins(%a, %sa, %b, %sb, %bias : !a, !sa, !b, !sb, !bias) outs(%c : !c)
    // CHECK: TGEMV_MX(c, a, sa, b, sb);
    pto.tgemv.mx ins(%a, %sa, %b, %sb : !a, !sa, !b, !sb) outs(%c : !c)
    // CHECK: TGEMV_MX<pto::AccPhase::Partial>(c, c, a, sa, b, sb);
    pto.tgemv.mx.acc ins(%c, %a, %sa, %b, %sb : !c, !a, !sa, !b, !sb) outs(%c : !c) {accPhase = #pto<acc_phase partial>}
    // CHECK: TGEMV_MX(c, a, sa, b, sb, bias);
    pto.tgemv.mx.bias ins(%a, %sa, %b, %sb, %bias : !a, !sa, !b, !sb, !bias) outs(%c : !c)
    return
  }
}
